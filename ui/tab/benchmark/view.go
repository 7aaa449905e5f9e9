package benchmark

import (
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	if !t.state.Loaded {
		return t.state.Pending(w, h)
	}
	lower := min(max(h*2/5, 9), 11)
	side := min(max(w*3/10, 29), 40)
	if w >= 130 {
		return draw.Stack(t.top(w, h-lower), draw.Beside(t.planPanel(side, lower), t.levels(w-2*side, lower), t.advicePanel(side, lower)))
	}
	return draw.Stack(
		t.top(w, h-lower-1),
		draw.Beside(t.planPanel(side, lower), t.levels(w-side, lower)),
		draw.Block{draw.Cat(draw.Space(1), t.verdict())})
}

func (t *Tab) top(w, h int) draw.Block {
	if t.run() != nil {
		return t.charts(w, h)
	}
	return draw.Titled("What can the nodes take?").Draw(w, h, draw.Block{
		draw.Plain.S("A sweep loads each node with ever more requests at once,"),
		draw.Plain.S("and finds the knee: where more load only adds latency."),
		nil,
		draw.Dim.S("Indexing yields meanwhile. Ask before loading a node that is not yours."),
		nil,
		widget.Key("s", "starts the sweep"),
	}.Centre)
}

func (t *Tab) planPanel(w, h int) draw.Block {
	panel := draw.Panel{Title: draw.Bold.S("Plan"), Note: t.runState(), Foot: t.state.Stale(), Focused: true}
	return panel.Draw(w, h, func(w, h int) draw.Block { return t.form.view(w, h, t.progress) })
}

func (t *Tab) runState() draw.Line {
	run := t.run()
	if run == nil {
		return nil
	}
	ink, glyph := draw.Warn, "○"
	switch run.State {
	case monitor.BenchRunning:
		ink, glyph = draw.Accent, "◐"
	case monitor.BenchDone:
		ink, glyph = draw.Good, "✓"
	case monitor.BenchFailed:
		ink, glyph = draw.Bad, "✕"
	}
	return ink.F("%s run %d %s", glyph, run.Number, run.State)
}

// progress says how far the sweep has come with an endpoint.
func (t *Tab) progress(endpoint string) draw.Line {
	if t.run() == nil {
		return nil
	}
	for _, c := range t.run().Curves {
		switch {
		case c.Endpoint != endpoint:
		case c.Measuring > 0:
			return draw.Accent.F("◐ %d", c.Measuring)
		case c.Knee > 0:
			return draw.Bold.F("◆ %d", c.Knee)
		case c.Stopped != "":
			return draw.Warn.S("▲")
		}
	}
	return nil
}

func (t *Tab) levels(w, h int) draw.Block {
	curve := t.curve()
	panel := draw.Panel{Title: draw.Dots(draw.Bold.S("Levels"), t.form.ink(curve.Endpoint).S(curve.Endpoint)), Foot: draw.Warn.S(curve.Stopped)}
	switch {
	case curve.Measuring > 0:
		panel.Note = draw.Accent.F("measuring %d…", curve.Measuring)
	case curve.Knee > 0:
		panel.Note = draw.Bold.F("◆ knee at %d", curve.Knee)
	}
	if len(curve.Points) == 0 {
		return panel.Draw(w, h, draw.Block{draw.Dim.S("Nothing measured yet.")}.Centre)
	}
	best := 0.0
	for _, p := range curve.Points {
		best = max(best, p.PerSec)
	}
	return panel.Draw(w, h, widget.Table{
		Columns: []widget.Column{
			{Title: "n", Width: 4, Right: true}, {Title: "req/s", Width: 6, Right: true}, {Width: 10, Drop: 1},
			{Title: "blocks/s", Width: 8, Right: true, Drop: 2}, {Title: "p50", Width: 6, Right: true}, {Title: "p99", Width: 6, Right: true, Drop: 4},
			{Title: "errors", Width: 6, Right: true, Drop: 3}, {Title: "verdict", Width: 13, Grow: 1},
		},
		Total:  len(curve.Points),
		Cursor: &widget.Cursor{Index: t.point(curve)},
		Row: func(i int) []draw.Line {
			p, errors := curve.Points[i], draw.Dim
			if p.Errors > 0 {
				errors = draw.Bad
			}
			return []draw.Line{
				draw.Bold.F("%d", p.Concurrency), draw.Plain.S(format.Rate(p.PerSec)), widget.Meter(p.PerSec/best, 10, t.form.ink(curve.Endpoint)),
				draw.Plain.S(format.Rate(p.Blocks)), draw.Plain.S(format.Millis(p.P50)), draw.Plain.S(format.Millis(p.P99)),
				errors.S(format.Int(p.Errors)), verdictLabel(p, curve.Knee),
			}
		},
	}.View)
}

func verdictLabel(p monitor.Point, knee int) draw.Line {
	label := draw.Bad.F("↘ %s", p.Verdict)
	switch p.Verdict {
	case monitor.Gaining:
		label = draw.Good.F("↗ %s", p.Verdict)
	case monitor.Flat:
		label = draw.Warn.F("≈ %s", p.Verdict)
	}
	if p.Concurrency == knee {
		return draw.Cat(label, draw.Bold.S(" ◆"))
	}
	return label
}

// verdict is the outcome of the run in one line.
func (t *Tab) verdict() draw.Line {
	switch run := t.run(); {
	case run != nil && run.Error != "":
		return draw.Bad.S("✕ " + run.Error)
	case run == nil || run.Advice == nil:
		return draw.Dim.S("Settings are recommended once a sweep has finished.")
	default:
		var limits draw.Line
		for _, limit := range run.Advice.Limits {
			limits = draw.Join(draw.Dim.S("/"), limits, t.form.ink(limit.Endpoint).F("%d", limit.MaxInFlight))
		}
		settings := draw.Bold.F("%d workers, batches of %d", run.Advice.Workers, run.Advice.BatchSize)
		if limits != nil {
			settings = draw.Cat(settings, draw.Bold.S(", at most "), limits, draw.Bold.S(" in flight"))
		}
		return draw.Join(draw.Space(2), draw.Cat(draw.Dim.S("Advice: "), settings), t.applyHint(run.Advice))
	}
}

func (t *Tab) applyHint(advice *monitor.BenchAdvice) draw.Line {
	switch {
	case advice.Applied:
		return draw.Good.S("✓ applied")
	case t.env.Process.ReadOnly:
		return nil
	case t.env.Alone:
		return widget.Key("W", "saves")
	}
	return widget.Key("a", "applies")
}

func (t *Tab) advicePanel(w, h int) draw.Block {
	panel := draw.Titled("Advice")
	if t.run() == nil || t.run().Advice == nil {
		return panel.Draw(w, h, draw.Block{t.verdict()}.Centre)
	}
	advice := t.run().Advice
	panel.Status = t.applyHint(advice)
	return panel.Draw(w, h, func(w, _ int) draw.Block {
		setting := func(name draw.Line, value int) draw.Line {
			return draw.Spread(draw.Cat(draw.Space(2), name), draw.Bold.F("%d", value), w)
		}
		out := draw.Block{
			draw.Dim.S("indexer"),
			setting(draw.Plain.S("fetch_workers"), advice.Workers),
			setting(draw.Plain.S("fetch_batch_size"), advice.BatchSize),
		}
		if len(advice.Limits) > 0 {
			out = append(out, nil, draw.Dim.S("max_in_flight"))
		}
		for _, limit := range advice.Limits {
			out = append(out, setting(t.form.ink(limit.Endpoint).S(limit.Endpoint), limit.MaxInFlight))
		}
		return out
	})
}
