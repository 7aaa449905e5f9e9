package widget

import (
	"math"

	"github.com/basalt-indexer/basalt/ui/draw"
)

// Tick is a label at a place, from 0 to 1, along the horizontal axis.
type Tick struct {
	At    float64
	Label draw.Line
}

// CellAt maps a place from 0 to 1 onto one of n cells or dots.
func CellAt(at float64, n int) int {
	if !finite(at) {
		return 0
	}
	return int(math.Round(min(max(at, 0), 1) * float64(max(n-1, 0))))
}

// Ruler centres labels on their places. Where two would touch, the later is left out.
func Ruler(w int, ticks ...Tick) draw.Line {
	line, taken := draw.Space(w), make([]bool, max(w, 0))
next:
	for _, t := range ticks {
		size := t.Label.Width()
		if size > w || size == 0 {
			continue
		}
		x := min(max(CellAt(t.At, w)-size/2, 0), w-size)
		for i := max(x-1, 0); i < min(x+size+1, w); i++ {
			if taken[i] {
				continue next
			}
		}
		for i := range size {
			taken[x+i] = true
		}
		line = line.Put(x, t.Label)
	}
	return line
}

// roundUp gives the next round number, so that a scale seldom moves.
func roundUp(v float64) float64 {
	if v <= 0 {
		return 0
	}
	unit := math.Pow(10, math.Floor(math.Log10(v)))
	for _, step := range [...]float64{1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10} {
		if r := step * unit; r >= v && finite(r) {
			return r
		}
	}
	return v
}

// gutter is the width of the vertical axis with its labels. It is fixed so that
// charts line up and hold still.
const gutter = 7

// withAxes labels the side of a picture, and rules its foot.
func withAxes(picture draw.Block, w int, value func(part float64) string, ticks []Tick) draw.Block {
	h := len(picture)
	out, parts := make(draw.Block, h, h+1), 1
	if h > 4 {
		parts = 2
	}
	if h > 14 {
		parts = 4
	}
	for y, row := range picture {
		label, axis := "", "│"
		for i := range parts + 1 {
			if at := float64(i) / float64(parts); y == h-1-CellAt(at, h) {
				label, axis = value(at), "┤"
			}
		}
		out[y] = draw.Cat(draw.Dim.S(label).Right(gutter-1), draw.Rule.S(axis), row)
	}
	return append(out, draw.Cat(draw.Space(gutter), Ruler(w-gutter, ticks...)))
}

// PlotWidth is the number of columns for data in a chart w cells wide.
func PlotWidth(w int) int { return max(w-gutter, 0) }

// Bars is a column chart with axes, a value to a column, flush right.
type Bars struct {
	Values []float64
	Ink    draw.Ink
	Label  func(float64) string
	Ticks  []Tick
	// Solid draws blocks instead of braille, for values that stand apart.
	Solid bool
}

// View draws the chart.
func (b Bars) View(w, h int) draw.Block {
	if w <= gutter || h < 2 {
		return nil
	}
	values := Tail(b.Values, w-gutter)
	top := roundUp(Peak(values))
	if top == 0 {
		top = 1
	}
	label := func(part float64) string { return b.Label(part * top) }
	fill := area
	if b.Solid {
		fill = columns
	}
	return withAxes(fill(values, top, w-gutter, h-1, b.Ink), w, label, b.Ticks)
}
