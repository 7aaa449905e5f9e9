package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

type run struct {
	text  string
	width int
	ink   Ink
}

// Line is one row of styled text. Its methods return new lines.
type Line []run

// Space is n blank cells.
func Space(n int) Line { return Plain.Repeat(' ', n) }

// Cat puts lines end to end.
func Cat(parts ...Line) Line { return slices.Concat(parts...) }

// Join puts sep between the parts that are not empty.
func Join(sep Line, parts ...Line) Line {
	var out Line
	for _, p := range parts {
		if len(p) > 0 && len(out) > 0 {
			out = append(out, sep...)
		}
		out = append(out, p...)
	}
	return out
}

// Dots joins parts with middle dots.
func Dots(parts ...Line) Line { return Join(Dim.S(" · "), parts...) }

// Leading joins as many of the first parts as fit in w cells.
func Leading(w int, sep Line, parts ...Line) Line {
	var out Line
	for _, p := range parts {
		next := Join(sep, out, p)
		if next.Width() > w && len(out) > 0 {
			break
		}
		out = next
	}
	return out.Clip(w)
}

// Width is the number of cells that the line takes.
func (l Line) Width() int {
	w := 0
	for _, r := range l {
		w += r.width
	}
	return w
}

// String is the text without its style.
func (l Line) String() string {
	var b strings.Builder
	for _, r := range l {
		b.WriteString(r.text)
	}
	return b.String()
}

// Slice keeps the cells from from up to, but not including, to. Half of a wide
// character becomes a blank.
func (l Line) Slice(from, to int) Line {
	var out Line
	at := 0
	for _, r := range l {
		lo, hi := max(from-at, 0), min(to-at, r.width)
		at += r.width
		switch {
		case hi <= lo:
		case hi-lo == r.width:
			out = append(out, r)
		default:
			out = append(out, run{cut(r.text, lo, hi), hi - lo, r.ink})
		}
	}
	return out
}

func cut(s string, lo, hi int) string {
	var b strings.Builder
	for at := 0; s != "" && at < hi; {
		cluster, w := ansi.FirstGraphemeCluster(s, ansi.GraphemeWidth)
		if at >= lo && at+w <= hi {
			b.WriteString(cluster)
		} else {
			b.WriteString(strings.Repeat(" ", max(min(at+w, hi)-max(at, lo), 0)))
		}
		s = s[len(cluster):]
		at += w
	}
	return b.String()
}

// Clip shortens the line to at most w cells, and marks the cut.
func (l Line) Clip(w int) Line {
	switch {
	case w <= 0:
		return nil
	case l.Width() <= w:
		return l
	}
	return Cat(l.Slice(0, w-1), Dim.S("…"))
}

// Left fits the line to exactly w cells, aligned to the left.
func (l Line) Left(w int) Line { return Cat(l.Clip(w), Space(w-l.Width())) }

// Right fits the line to exactly w cells, aligned to the right.
func (l Line) Right(w int) Line { return Cat(Space(w-l.Width()), l.Clip(w)) }

// Centre fits the line to exactly w cells, in the middle.
func (l Line) Centre(w int) Line { return Cat(Space((w-l.Width())/2), l).Left(w) }

// Spread puts left and right at the ends of w cells. Left is clipped first.
func Spread(left, right Line, w int) Line {
	if len(right) == 0 {
		return left.Left(w)
	}
	return Cat(left.Clip(w-right.Width()-1).Left(w-right.Width()), right.Clip(w))
}

// Put writes top over the line, from cell x on.
func (l Line) Put(x int, top Line) Line {
	w := l.Width()
	return Cat(l.Slice(0, x), Space(x-w), top, l.Slice(x+top.Width(), w))
}

// In is the same text, all in one ink.
func (l Line) In(ink Ink) Line {
	out := slices.Clone(l)
	for i := range out {
		out[i].ink = ink
	}
	return out
}

// Wrap breaks the line at spaces into rows of at most w cells.
func (l Line) Wrap(w int) Block {
	var out Block
	for w > 0 && l.Width() > w {
		head := ansi.Truncate(l.Slice(0, w+3).String(), w+1, "")
		end := max(ansi.StringWidth(ansi.Truncate(head, w, "")), 1) // not within a wide character
		next := end
		if i := strings.LastIndexByte(head, ' '); i > 0 {
			end = ansi.StringWidth(head[:i])
			next = end + 1
		}
		out = append(out, l.Slice(0, end))
		l = l.Slice(next, l.Width())
	}
	return append(out, l)
}

// Cell is one character of a Cells line. Its glyph must be one cell wide.
type Cell struct {
	Glyph rune
	Ink   Ink
}

// Cells makes a line of characters that each have their own ink. A cell with no
// glyph is blank.
func Cells(cells []Cell) Line {
	var out Line
	for len(cells) > 0 {
		ink := cells[0].Ink
		n := 0
		var b strings.Builder
		for ; n < len(cells) && cells[n].Ink == ink; n++ {
			b.WriteRune(max(cells[n].Glyph, ' '))
		}
		out = append(out, run{b.String(), n, ink})
		cells = cells[n:]
	}
	return out
}
