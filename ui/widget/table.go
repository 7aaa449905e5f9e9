package widget

import (
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
)

// Column describes one column of a Table.
type Column struct {
	Title string
	Width int  // the least
	Grow  int  // its weight in sharing out spare width
	Right bool // for numbers
	// Drop orders the columns that give way in a narrow table: 1 goes first, 0 never.
	Drop int
}

// Table draws only the rows in view, so its length costs nothing.
type Table struct {
	Columns []Column
	Total   int
	// Row gives a cell for each column, or nil for a row that has not arrived.
	Row func(i int) []draw.Line
	// Cursor is nil for a table that does not scroll.
	Cursor *Cursor
	// Idle hides the cursor of a table that does not have the keys.
	Idle bool
}

// View draws the headings and as many rows as fit.
func (t Table) View(w, h int) draw.Block {
	cursor, gutter := t.Cursor, 2
	if cursor == nil {
		cursor, gutter = &Cursor{}, 0
	}
	widths := t.widths(w - gutter)
	titles := make([]draw.Line, len(t.Columns))
	for i, c := range t.Columns {
		titles[i] = draw.Dim.S(c.Title)
	}
	out := draw.Block{draw.Cat(draw.Space(gutter), t.line(titles, widths))}
	from, to := cursor.Window(t.Total, h-1)
	for i := from; i < to; i++ {
		line := draw.Dim.S("…")
		if cells := t.Row(i); cells != nil {
			line = t.line(cells, widths)
		}
		if t.Cursor != nil {
			line = Row(line, w, i == cursor.Index && !t.Idle)
		}
		out = append(out, line)
	}
	return out
}

// Row indents a line of a list, and marks the selected one by a character as
// well as by colour.
func Row(line draw.Line, w int, selected bool) draw.Line {
	if selected {
		return draw.Cat(draw.Plain.S("▸ "), line).Left(w).In(draw.Accent | draw.Reverse)
	}
	return draw.Cat(draw.Space(2), line)
}

// Position is a caption such as "3 of 1,200".
func Position(c Cursor, total int) draw.Line {
	if total == 0 {
		return nil
	}
	return draw.Dim.F("%s of %s", format.Int(min(c.Index+1, total)), format.Int(total))
}

const columnGap = 2

func (t Table) line(cells []draw.Line, widths []int) draw.Line {
	fitted := make([]draw.Line, len(cells))
	for i, cell := range cells {
		if t.Columns[i].Right {
			fitted[i] = cell.Right(widths[i])
		} else {
			fitted[i] = cell.Left(widths[i])
		}
	}
	return draw.Join(draw.Space(columnGap), fitted...)
}

// widths gives 0 to the columns that are dropped.
func (t Table) widths(w int) []int {
	widths := make([]int, len(t.Columns))
	spare := w + columnGap
	weight := 0
	for i, c := range t.Columns {
		widths[i] = c.Width
		spare = spare - c.Width - columnGap
		weight += c.Grow
	}
	for turn := 1; spare < 0 && turn <= len(t.Columns); turn++ {
		for i, c := range t.Columns {
			if c.Drop == turn {
				widths[i] = 0
				spare = spare + c.Width + columnGap
				weight -= c.Grow
			}
		}
	}
	for i, c := range t.Columns {
		if c.Grow > 0 && widths[i] > 0 {
			extra := spare * c.Grow / weight
			widths[i] = max(widths[i]+extra, 1)
			spare -= extra
			weight -= c.Grow
		}
	}
	return widths
}

// Fact is a label and its value.
type Fact struct {
	Label string
	Value draw.Line
	// Parts stands in for a Value that is a list, and is wrapped only between its items.
	Parts []draw.Line
}

func (f Fact) rows(w int) (out draw.Block) {
	if len(f.Parts) == 0 {
		return f.Value.Wrap(w)
	}
	for _, part := range f.Parts {
		if n := len(out); n > 0 && draw.Dots(out[n-1], part).Width() <= w {
			out[n-1] = draw.Dots(out[n-1], part)
		} else {
			out = append(out, part)
		}
	}
	return out
}

// Facts lines values up beside their labels, wrapping them within w cells.
func Facts(w int, facts ...Fact) draw.Block {
	indent := 0
	for _, f := range facts {
		indent = max(indent, min(draw.Plain.S(f.Label).Width(), w/3)+columnGap)
	}
	var out draw.Block
	for _, f := range facts {
		label := draw.Dim.S(f.Label).Clip(indent - columnGap)
		for _, row := range f.rows(w - indent) {
			out = append(out, draw.Cat(label.Left(indent), row))
			label = nil
		}
	}
	return out
}

// Notice fills an empty space with a statement and, below it, what to do.
func Notice(w, h int, statement draw.Line, advice string) draw.Block {
	return draw.Block{statement, draw.Dim.S(advice)}.Centre(w, h)
}
