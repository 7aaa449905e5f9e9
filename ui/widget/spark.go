package widget

import (
	"math"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/sparkline"

	"github.com/basalt-indexer/basalt/ui/draw"
)

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

// Peak is the largest finite value, and at least 0.
func Peak(values []float64) float64 {
	peak := 0.0
	for _, v := range values {
		if finite(v) {
			peak = max(peak, v)
		}
	}
	return peak
}

// Tail gives the last n values.
func Tail(values []float64, n int) []float64 { return values[max(len(values)-max(n, 0), 0):] }

// Spark draws the last w values as columns, scaled to the largest of them.
func Spark(values []float64, w, h int, ink draw.Ink) draw.Block {
	values = Tail(values, w)
	return columns(values, Peak(values), w, h, ink)
}

// columns draws up to w values against top, flush right, on a baseline that
// tells an idle series from a blank.
func columns(values []float64, top float64, w, h int, ink draw.Ink) draw.Block {
	if w <= 0 || h <= 0 {
		return nil
	}
	// ntcharts gets parts of one: it has no guard against NaN, infinity or a zero scale.
	chart := sparkline.New(w, h, sparkline.WithNoAutoMaxValue())
	for _, v := range values {
		part := 0.0
		if finite(v) && v > 0 && top > 0 {
			part = min(max(v/top, 1/(8*float64(h))), 1)
		}
		chart.Push(part)
	}
	chart.DrawColumnsOnly()

	out, cells := make(draw.Block, h), make([]draw.Cell, w)
	for y := range out {
		for x := range cells {
			cells[x] = draw.Cell{Glyph: chart.Canvas.Cell(canvas.Point{X: x, Y: y}).Rune, Ink: ink}
			if y == h-1 && cells[x].Glyph == 0 {
				cells[x] = draw.Cell{Glyph: '▁', Ink: draw.Rule}
			}
		}
		out[y] = draw.Cells(cells)
	}
	return out
}

// Meter fills a part, from 0 to 1, of w cells. Any part above 0 shows.
func Meter(part float64, w int, ink draw.Ink) draw.Line {
	filled := 0
	if finite(part) && part > 0 && w > 0 {
		filled = max(int(math.Round(min(part, 1)*float64(w))), 1)
	}
	return draw.Cat(ink.Repeat('━', filled), draw.Rule.Repeat('─', w-filled))
}
