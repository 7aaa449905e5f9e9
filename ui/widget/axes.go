package widget

import (
	"math"
	"slices"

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
	line := draw.Space(w)
	taken := make([]bool, max(w, 0))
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

// level is a value to label, at its place from 0 to 1 up the vertical axis.
type level struct{ at, value float64 }

// evenLevels divides an axis from low to high into as many parts as suit its rows.
func evenLevels(low, high float64, rows int) (levels []level) {
	parts := 1
	if rows > 4 {
		parts = 2
	}
	if rows > 14 {
		parts = 4
	}
	for i := range parts + 1 {
		at := float64(i) / float64(parts)
		levels = append(levels, level{at, low*(1-at) + high*at})
	}
	return levels
}

// rowAt gives the row, from the top, of the braille dot at a place up the axis.
func rowAt(at float64, rows int) int { return rows - 1 - CellAt(at, 4*rows)/4 }

// withAxes labels the side of a picture, and rules its foot. Of two levels in one row, the first shows.
func withAxes(picture draw.Block, w int, levels []level, label func(float64) string, ticks []Tick) draw.Block {
	var out draw.Block
	for y, row := range picture {
		text, axis := "", "│"
		if i := slices.IndexFunc(levels, func(l level) bool { return rowAt(l.at, len(picture)) == y }); i >= 0 {
			text, axis = label(levels[i].value), "┤"
		}
		out = append(out, draw.Cat(draw.Dim.S(text).Right(gutter-1), draw.Rule.S(axis), row))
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
	// Holds is a value that the axis reaches, though it is not drawn.
	Holds float64
}

// View draws the chart.
func (b Bars) View(w, h int) draw.Block {
	if w <= gutter || h < 2 {
		return nil
	}
	values := Tail(b.Values, w-gutter)
	top := roundUp(Peak([]float64{Peak(values), b.Holds}))
	if top == 0 {
		top = 1
	}
	fill := area
	if b.Solid {
		fill = columns
	}
	return withAxes(fill(values, top, w-gutter, h-1, b.Ink), w, evenLevels(0, top, h-1), b.Label, b.Ticks)
}
