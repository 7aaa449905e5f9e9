package endpoints

import (
	"math"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

func (t *Tab) detailView(w, h int) draw.Block {
	e := t.selected()
	facts := t.facts(e, w-4, h >= 30)
	panel := header(e, true, w)
	panel.Foot, panel.Status = draw.Dim.S(e.URL).Clip(w*2/3), t.detail.Stale()
	top := panel.Around(w, min(len(facts)+2, h/3), facts)
	return draw.Stack(top, t.history(e, w, h-len(top)))
}

func (t *Tab) history(e monitor.Endpoint, w, h int) draw.Block {
	if !t.detail.Has(e.Name) {
		return t.detail.Pending(w, h)
	}
	if t.errors != nil {
		return t.faultsInFull(w, h)
	}
	faults := max(min(len(t.detail.Answer.Errors)+2, h/3, h-11), 3)
	return draw.Stack(t.charts(e, w, h-faults), t.faults(w, faults))
}

func (t *Tab) facts(e monitor.Endpoint, w int, roomy bool) draw.Block {
	traffic := append([]draw.Line{draw.Plain.S(format.Count(e.Requests, "request")), draw.Plain.S(format.Count(e.Errors, "error"))}, errorCounts(e)...)
	facts := []widget.Fact{{Label: "traffic", Parts: traffic}}
	if why := t.why(e); why != nil {
		facts = append([]widget.Fact{{Label: "why", Value: why}}, facts...)
	}
	if roomy && !e.Wallet {
		load := draw.Plain.F("at most %d in flight so far", e.MaxInFlight)
		if e.BatchCap > 0 {
			load = draw.Dots(load, draw.Plain.F("takes batches of up to %d calls", e.BatchCap))
		}
		facts = append(facts,
			widget.Fact{Label: "holds", Value: draw.Plain.F("%s (%s) → %s (%s)",
				format.Height(e.Earliest), format.Minute(e.EarliestTime), format.Height(e.Latest), format.Minute(e.LatestTime))},
			widget.Fact{Label: "load", Value: load})
	}
	return widget.Facts(w, facts...)
}

func (t *Tab) charts(e monitor.Endpoint, w, h int) draw.Block {
	rate := t.chart("req/s", e.Load.PerSec, (draw.Accent | draw.Bold).S(format.Rate(e.Load.PerSec)),
		t.series(draw.Accent, func(l monitor.Load) float64 { return l.PerSec }))
	busy := t.chart("in flight", float64(e.Load.InFlight), (draw.Violet | draw.Bold).S(inFlight(e)),
		t.series(draw.Violet, func(l monitor.Load) float64 { return float64(l.InFlight) }))
	latency := t.chart("latency, ms", e.Load.P99,
		draw.Join(draw.Space(2), draw.Good.S("p50 "+format.Millis(e.Load.P50)), draw.Blue.S("p95 "+format.Millis(e.Load.P95)), draw.Warn.S("p99 "+format.Millis(e.Load.P99))),
		t.series(draw.Blue, func(l monitor.Load) float64 { return measured(l.P95) }),
		t.series(draw.Warn, func(l monitor.Load) float64 { return measured(l.P99) }),
		t.series(draw.Good, func(l monitor.Load) float64 { return measured(l.P50) }))
	return draw.Stack(draw.Beside(rate(w/2, h/2), busy(w-w/2, h/2)), latency(w, h-h/2))
}

// measured leaves a gap in a line where no latency was measured.
func measured(ms float64) float64 {
	if ms <= 0 {
		return math.NaN()
	}
	return ms
}

func (t *Tab) series(ink draw.Ink, pick func(monitor.Load) float64) widget.Series {
	samples := t.detail.Answer.Samples
	series := widget.Series{Ink: ink}
	for _, s := range samples {
		if age := samples[len(samples)-1].At.Sub(s.At); age <= timeSpans[t.timeSpan] {
			series.Points = append(series.Points, widget.XY{X: 1 - age.Seconds()/timeSpans[t.timeSpan].Seconds(), Y: pick(s.Load)})
		}
	}
	return series
}

// chart has an axis that holds the largest value in its note.
func (t *Tab) chart(title string, largest float64, note draw.Line, series ...widget.Series) func(w, h int) draw.Block {
	plot := widget.Plot{Series: series, Holds: []float64{largest}, Label: format.Short, Ticks: widget.Ago(timeSpans[t.timeSpan])}
	return func(w, h int) draw.Block {
		return draw.Panel{Title: draw.Bold.S(title), Note: note}.Draw(w, h, plot.View)
	}
}
