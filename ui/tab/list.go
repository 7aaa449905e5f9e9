package tab

import (
	"slices"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// PageSize is how many rows a List holds: a stride either side of the cursor's
// own, which is more than any screen shows.
const (
	PageSize = 3 * stride
	stride   = 100
)

// Question asks for PageSize rows of a List.
type Question struct {
	Filter       string
	Sort, Offset int
}

// List is a cursor on a long list that the monitor filters and sorts, and of
// which only the nearby rows are loaded.
type List[Row, Page any] struct {
	widget.Cursor
	Page Query[Question, Page]
	// Filter and Sort take effect with the next Want or Refresh.
	Filter string
	Sort   int
	Total  int

	offset int
	rows   []Row
}

// question starts at the top whenever the filter or the order is new.
func (l *List[Row, Page]) question() Question {
	if l.Behind() {
		return Question{l.Filter, l.Sort, 0}
	}
	return Question{l.Filter, l.Sort, max(l.Index/stride-1, 0) * stride}
}

// Behind reports whether the rows are still those of an earlier filter or order.
func (l *List[Row, Page]) Behind() bool {
	return l.Filter != l.Page.Asked.Filter || l.Sort != l.Page.Asked.Sort
}

// Refresh asks for the page again.
func (l *List[Row, Page]) Refresh(f Frame) { l.Page.Ask(f, l.question()) }

// Want asks for the page that the cursor, the filter and the order now need, unless it is here.
func (l *List[Row, Page]) Want(f Frame) { l.Page.Want(f, l.question()) }

// Load takes the rows of a page that has arrived in place of the answer to before.
// In the same list, the cursor stays on the row that it was on.
func (l *List[Row, Page]) Load(before Question, rows []Row, total int, same func(a, b Row) bool) {
	asked := l.Page.Asked
	if asked.Filter != before.Filter || asked.Sort != before.Sort {
		l.Cursor = widget.Cursor{}
	} else if was, ok := l.Selected(); ok {
		if i := slices.IndexFunc(rows, func(row Row) bool { return same(was, row) }); i >= 0 {
			l.Index = asked.Offset + i
		}
	}
	l.offset = asked.Offset
	l.rows = rows
	l.Total = total
	l.Clamp(total)
}

// Row gives row i, if it is loaded.
func (l *List[Row, Page]) Row(i int) (row Row, ok bool) {
	i -= l.offset
	if i >= 0 && i < len(l.rows) {
		return l.rows[i], true
	}
	return row, false
}

// Selected gives the row under the cursor, if it is loaded.
func (l *List[Row, Page]) Selected() (Row, bool) { return l.Row(l.Index) }

// Chosen gives the row for a key to act on, or else tells the operator why there is none.
// A key typed ahead of a filter's answer must not reach a row that the filter will hide.
func (l *List[Row, Page]) Chosen(f Frame, noun string) (Row, bool) {
	row, ok := l.Selected()
	switch {
	case l.Behind():
		f.Refuse("The list is still loading; press that again.")
		return row, false
	case !ok:
		f.Refuse("No %s is selected.", noun)
	}
	return row, ok
}

// Panel is a box for the list, with the filter, the position and any staleness in its border.
func (l *List[Row, Page]) Panel(title string, note draw.Line) draw.Panel {
	if l.Behind() {
		note = draw.Accent.S("◐ loading…")
	}
	return draw.Panel{
		Title: draw.Join(draw.Space(2), draw.Bold.S(title), FilterCaption(l.Filter).Clip(32)), Note: note,
		Foot: l.Page.Stale(), Status: widget.Position(l.Cursor, l.Total), Focused: true,
	}
}

// Table draws the rows in view.
func (l *List[Row, Page]) Table(columns []widget.Column, cells func(i int, row Row) []draw.Line) widget.Table {
	return widget.Table{Columns: columns, Total: l.Total, Cursor: &l.Cursor, Row: func(i int) []draw.Line {
		if row, ok := l.Row(i); ok {
			return cells(i, row)
		}
		return nil
	}}
}

// Empty fills a list without rows: with the statement and the advice, unless the filter is the cause.
func (l *List[Row, Page]) Empty(statement draw.Line, advice string) func(w, h int) draw.Block {
	if filter := l.Page.Asked.Filter; filter != "" {
		statement, advice = draw.Warn.F("Nothing matches %q.", filter), "esc clears the filter."
	}
	return func(w, h int) draw.Block { return widget.Notice(w, h, statement, advice) }
}
