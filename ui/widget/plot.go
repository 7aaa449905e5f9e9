package widget

import (
	"math"

	"github.com/NimbleMarkets/ntcharts/canvas"
	"github.com/NimbleMarkets/ntcharts/canvas/graph"
	"github.com/NimbleMarkets/ntcharts/canvas/runes"

	"github.com/basalt-indexer/basalt/ui/draw"
)

// XY is a value at a place, from 0 to 1, along the horizontal axis. A value
// that is not finite breaks the line.
type XY struct{ X, Y float64 }

// Series is one line of a Plot.
type Series struct {
	Points []XY
	Ink    draw.Ink
}

// Marker is a glyph drawn on a point.
type Marker struct {
	XY
	draw.Cell
}

// Plot is a line chart with axes. Later series are drawn over earlier ones.
type Plot struct {
	Series  []Series
	Markers []Marker
	// Guides are places along the horizontal axis that get a vertical line.
	Guides []float64
	// Log spreads values by their logarithm, and leaves out those not above 0.
	Log   bool
	Label func(float64) string
	Ticks []Tick
	// Holds are values that the axis reaches, though they are not drawn.
	Holds []float64
}

// View draws the chart.
func (p Plot) View(w, h int) draw.Block {
	cols, rows := w-gutter, h-1
	if cols < 1 || rows < 1 {
		return nil
	}
	grid := make([][]draw.Cell, rows)
	for y := range grid {
		grid[y] = make([]draw.Cell, cols)
		for _, at := range p.Guides {
			grid[y][CellAt(at, cols)] = draw.Cell{Glyph: '┊', Ink: draw.Rule}
		}
	}
	s := p.scale()
	if s.signed() {
		for x := range cols {
			grid[rowAt(s.place(0), rows)][x] = draw.Cell{Glyph: '╌', Ink: draw.Rule}
		}
	}
	for _, series := range p.Series {
		trace(grid, series, s)
	}
	for _, m := range p.Markers {
		if dot, ok := s.dot(m.XY, cols, rows); ok {
			grid[dot.Y/4][dot.X/2] = m.Cell
		}
	}
	picture := make(draw.Block, rows)
	for y := range grid {
		picture[y] = draw.Cells(grid[y])
	}
	return withAxes(picture, w, s.levels(rows), p.Label, p.Ticks)
}

func trace(grid [][]draw.Cell, series Series, s scale) {
	cols, rows := len(grid[0]), len(grid)
	dots := graph.NewBrailleGrid(cols, rows, 0, 1, 0, 1)
	var last canvas.Point
	joined := false
	for _, point := range series.Points {
		dot, ok := s.dot(point, cols, rows)
		if ok {
			dots.Set(dot)
		}
		if ok && joined {
			for _, between := range graph.GetLinePoints(last, dot) {
				dots.Set(between)
			}
		}
		last, joined = dot, ok
	}
	for y, row := range dots.BraillePatterns() {
		for x, glyph := range row {
			if glyph > runes.BrailleBlockOffset {
				grid[y][x] = draw.Cell{Glyph: runes.CombineBraillePatterns(grid[y][x].Glyph, glyph), Ink: series.Ink}
			}
		}
	}
}

// scale spans the vertical axis; with log set, its ends are powers of ten.
type scale struct {
	low, high float64
	log       bool
}

func (p Plot) scale() scale {
	low, high := math.Inf(1), math.Inf(-1)
	include := func(v float64) {
		if finite(v) && (!p.Log || v > 0) {
			low, high = min(low, v), max(high, v)
		}
	}
	for _, v := range p.Holds {
		include(v)
	}
	for _, series := range p.Series {
		for _, point := range series.Points {
			include(point.Y)
		}
	}
	switch {
	case low > high || low == 0 && high == 0:
		return scale{0, 1, p.Log}
	case p.Log:
		low = math.Floor(math.Log10(low))
		return scale{low, max(math.Log10(roundUp(high)), low+1), true}
	}
	return scale{-roundUp(-low), roundUp(high), false}
}

func (s scale) place(v float64) float64 { return (v - s.low) / (s.high - s.low) }

func (s scale) signed() bool { return !s.log && s.low < 0 && s.high > 0 }

// levels are round values, and include zero where there are losses as well as gains.
func (s scale) levels(rows int) (levels []level) {
	switch {
	case s.signed():
		return []level{{s.place(0), 0}, {0, s.low}, {1, s.high}}
	case !s.log:
		return evenLevels(s.low, s.high, rows)
	}
	steps := []float64{1}
	if float64(rows) > 6*(s.high-s.low) {
		steps = []float64{1, 2, 5}
	}
	for power := s.low; power <= s.high; power++ {
		for _, step := range steps {
			if at := s.place(power + math.Log10(step)); at <= 1 {
				levels = append(levels, level{at, step * math.Pow(10, power)})
			}
		}
	}
	return append(levels, level{1, math.Pow(10, s.high)})
}

// dot places a point on the braille grid. It always lands inside, since
// ntcharts walks a line however far it leads.
func (s scale) dot(p XY, cols, rows int) (canvas.Point, bool) {
	if s.log {
		p.Y = math.Log10(p.Y)
	}
	up := CellAt(s.place(p.Y), 4*rows)
	return canvas.Point{X: CellAt(p.X, 2*cols), Y: 4*rows - 1 - up}, finite(p.Y)
}
