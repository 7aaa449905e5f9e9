package benchmark

import (
	"math"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// axis spreads concurrency by its logarithm.
type axis struct{ low, high int }

func (a axis) place(concurrency int) float64 {
	if a.high <= a.low {
		return 0.5
	}
	return math.Log2(float64(concurrency)/float64(a.low)) / math.Log2(float64(a.high)/float64(a.low))
}

func (a axis) ticks(cursor int) []widget.Tick {
	var ticks []widget.Tick
	if cursor > 0 {
		ticks = append(ticks, widget.Tick{At: a.place(cursor), Label: (draw.Accent | draw.Bold).F("%d", cursor)})
	}
	for c := max(a.low, 1); c < a.high; c *= 2 {
		ticks = append(ticks, widget.Tick{At: a.place(c), Label: draw.Dim.F("%d", c)})
	}
	return append(ticks, widget.Tick{At: a.place(a.high), Label: draw.Dim.F("%d", a.high)})
}

func perSec(p monitor.Point) float64 { return p.PerSec }
func p50(p monitor.Point) float64    { return p.P50 }
func p99(p monitor.Point) float64    { return p.P99 }

// add draws one measure of a curve, and marks its knee.
func (a axis) add(plot *widget.Plot, c monitor.Curve, ink draw.Ink, measure func(monitor.Point) float64) {
	series := widget.Series{Ink: ink}
	for _, p := range c.Points {
		if p.Concurrency < a.low || p.Concurrency > a.high {
			continue
		}
		at := widget.XY{X: a.place(p.Concurrency), Y: measure(p)}
		series.Points = append(series.Points, at)
		if p.Concurrency == c.Knee {
			plot.Markers = append(plot.Markers, widget.Marker{XY: at, Cell: draw.Cell{Glyph: '◆', Ink: ink | draw.Bold}})
		}
	}
	plot.Series = append(plot.Series, series)
}

// ghost is a curve drawn behind the one being read.
type ghost struct {
	monitor.Curve
	ink  draw.Ink
	name string
}

func (t *Tab) ghosts(read string) (ghosts []ghost, caption draw.Line) {
	switch previous := t.state.Answer.Previous; {
	case t.overlay == allEndpoints:
		for _, c := range t.run().Curves {
			if c.Endpoint != read && len(c.Points) > 0 {
				ghosts = append(ghosts, ghost{c, t.form.ink(c.Endpoint), c.Endpoint})
			}
		}
	case t.overlay == previousRun && previous == nil:
		caption = draw.Dim.S("no previous run")
	case t.overlay == previousRun:
		for _, c := range previous.Curves {
			if c.Endpoint == read {
				ghosts = append(ghosts, ghost{c, draw.Dim, "previous run"})
			}
		}
	}
	return ghosts, caption
}

func (t *Tab) charts(w, h int) draw.Block {
	curve := t.curve()
	x := axis{t.run().Plan.Min, t.run().Plan.Max}
	ink := t.form.ink(curve.Endpoint)
	throughput := widget.Plot{Label: format.Short, Ticks: x.ticks(0)}
	latency := widget.Plot{Label: format.Short, Ticks: x.ticks(0), Log: true}
	left := draw.Panel{Title: draw.Bold.S("req/s")}
	right := draw.Panel{Title: draw.Bold.S("latency, ms"), Foot: draw.Join(draw.Space(2), ink.S("─ p50"), draw.Bad.S("─ p99"), draw.Dim.S("◆ knee"))}

	ghosts, caption := t.ghosts(curve.Endpoint)
	legend := []draw.Line{(ink | draw.Bold).S("━ " + curve.Endpoint), caption}
	for _, g := range ghosts {
		x.add(&throughput, g.Curve, g.ink, perSec)
		if w >= 130 || len(ghosts) == 1 { // more lines would crowd a small chart
			x.add(&latency, g.Curve, g.ink|draw.Dim, p50)
		}
		legend = append(legend, g.ink.S("─ "+g.name))
	}
	left.Foot = draw.Leading(w/2-4, draw.Space(2), legend...)
	x.add(&throughput, curve, ink|draw.Bold, perSec)
	x.add(&latency, curve, draw.Bad, p99)
	x.add(&latency, curve, ink|draw.Bold, p50)

	if i := t.point(curve); i >= 0 {
		p := curve.Points[i]
		at := x.place(p.Concurrency)
		throughput.Guides = []float64{at}
		throughput.Ticks = x.ticks(p.Concurrency)
		latency.Guides, latency.Ticks = throughput.Guides, throughput.Ticks
		if p.Concurrency != curve.Knee {
			dot := draw.Cell{Glyph: '●', Ink: ink | draw.Bold}
			throughput.Markers = append(throughput.Markers, widget.Marker{XY: widget.XY{X: at, Y: p.PerSec}, Cell: dot})
			latency.Markers = append(latency.Markers, widget.Marker{XY: widget.XY{X: at, Y: p.P50}, Cell: dot})
		}
		left.Note = draw.Cat((ink | draw.Bold).S(format.Rate(p.PerSec)), draw.Dim.F(" at %d", p.Concurrency))
		right.Note = draw.Dots(ink.S(format.Millis(p.P50)), draw.Bad.S(format.Millis(p.P99)))
	}
	return draw.Beside(left.Draw(w/2, h, throughput.View), right.Draw(w-w/2, h, latency.View))
}
