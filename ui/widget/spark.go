package widget

import (
	"math"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"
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

// headroom keeps a sparkline clear of the caption above it.
const headroom = 1.2

// Spark draws the last w values, scaled to the largest of them.
func Spark(values []float64, w, h int, ink draw.Ink) draw.Block {
	values = Tail(values, w)
	if h > 2 {
		return area(values, headroom*Peak(values), w, h, ink)
	}
	return columns(values, headroom*Peak(values), w, h, ink)
}

// part gives v as a part of top, from 0 to 1, and at least one of so many steps
// if it is above 0. ntcharts gets nothing else: it has no guard against NaN,
// infinity or a zero scale.
func part(v, top float64, steps int) float64 {
	if !finite(v) || v <= 0 || top <= 0 {
		return 0
	}
	return min(max(v/top, 1/float64(steps)), 1)
}

// picture reads glyphs onto a baseline, which tells an idle series from a blank.
func picture(w, h int, ink draw.Ink, baseline rune, glyph func(x, y int) rune) draw.Block {
	out := make(draw.Block, h)
	cells := make([]draw.Cell, w)
	for y := range out {
		for x := range cells {
			cells[x] = draw.Cell{Glyph: glyph(x, y), Ink: ink}
			if cells[x].Glyph == runes.BrailleBlockOffset {
				cells[x].Glyph = 0
			}
			if y == h-1 && cells[x].Glyph == 0 {
				cells[x] = draw.Cell{Glyph: baseline, Ink: draw.Rule}
			}
		}
		out[y] = draw.Cells(cells)
	}
	return out
}

// area is columns in braille, which is lighter on the eye when tall.
func area(values []float64, top float64, w, h int, ink draw.Ink) draw.Block {
	if w <= 0 || h <= 0 {
		return nil
	}
	dots := graph.NewBrailleGrid(w, h, 0, 1, 0, 1)
	rows := 4 * h
	for i, v := range values {
		own, before := part(v, top, rows), part(values[max(i-1, 0)], top, rows)
		for half, height := range [2]float64{(own + before) / 2, own} {
			for y := range int(math.Round(height * float64(rows))) {
				dots.Set(canvas.Point{X: 2*(w-len(values)+i) + half, Y: rows - 1 - y})
			}
		}
	}
	patterns := dots.BraillePatterns()
	return picture(w, h, ink, '⣀', func(x, y int) rune { return patterns[y][x] })
}

// columns draws up to w values against top, flush right.
func columns(values []float64, top float64, w, h int, ink draw.Ink) draw.Block {
	if w <= 0 || h <= 0 {
		return nil
	}
	chart := sparkline.New(w, h, sparkline.WithNoAutoMaxValue())
	for _, v := range values {
		chart.Push(part(v, top, 8*h))
	}
	chart.DrawColumnsOnly()
	return picture(w, h, ink, '▁', func(x, y int) rune { return chart.Canvas.Cell(canvas.Point{X: x, Y: y}).Rune })
}

// Meter fills a share, from 0 to 1, of w cells. Any share above 0 shows.
func Meter(share float64, w int, ink draw.Ink) draw.Line {
	filled := int(math.Round(part(share, 1, max(w, 1)) * float64(w)))
	return draw.Cat(ink.Repeat('━', filled), draw.Rule.Repeat('─', w-filled))
}
