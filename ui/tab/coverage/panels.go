package coverage

import (
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

func (t *Tab) rates(w, h int) draw.Block {
	chart := func(title string, now float64, history []float64, ink draw.Ink, w int) draw.Block {
		panel := draw.Panel{Title: draw.Bold.S(title), Note: (ink | draw.Bold).S(format.Rate(now))}
		return panel.Draw(w, h, func(w, h int) draw.Block { return widget.RateWith(now, history, w, h, ink) })
	}
	return draw.Beside(
		chart("blocks/s", t.env.Rates.Blocks, t.env.Charts.Rates.BlockHistory, draw.Accent, w/2),
		chart("rows/s", t.env.Rates.Rows, t.env.Charts.Rates.RowHistory, draw.Violet, w-w/2))
}

func (t *Tab) details(w, h int) draw.Block {
	switch {
	case t.inspecting:
		return draw.Beside(t.inspector(w-w*2/5, h), t.stretchList(w*2/5, h))
	case w < 110:
		return draw.Beside(t.thisRun(w/2, h), t.runs(w-w/2, h))
	case h < 12:
		return draw.Beside(t.thisRun(w/3, h), t.waits(w/3, h), t.runs(w-w/3*2, h))
	}
	nodes := min(max(len(t.blockNodes())+2, 6), h/2)
	return draw.Beside(
		draw.Stack(t.thisRun(w/3, h-6), t.waits(w/3, 6)),
		t.stretchList(w/3, h),
		draw.Stack(t.runs(w-w/3*2, h-nodes), t.nodes(w-w/3*2, nodes)))
}

func (t *Tab) blockNodes() []monitor.Endpoint {
	return slices.DeleteFunc(slices.Clone(t.env.Endpoints), func(e monitor.Endpoint) bool { return e.Wallet })
}

func (t *Tab) nodes(w, h int) draw.Block {
	return draw.Titled("Share of the requests").Draw(w, h, func(w, _ int) draw.Block {
		var out draw.Block
		for i, e := range t.blockNodes() {
			out = append(out, draw.Cat(widget.Health(e.Health).Slice(0, 2), draw.Plain.S(e.Name).Left(w/3), draw.Space(1),
				widget.Meter(e.Share, w-w/3-9, draw.Nth(i)), draw.Plain.S(format.Share(e.Share)).Right(6)))
		}
		return out
	})
}

func (t *Tab) thisRun(w, h int) draw.Block {
	s := t.env.Snapshot
	var run monitor.Run
	for _, r := range s.Runs {
		if r.Current {
			run = r
		}
	}
	database := draw.Plain.S(format.Bytes(s.Database.SizeBytes))
	if s.Database.Error != "" {
		database = draw.Bad.S("✕ " + s.Database.Error)
	}
	reading := "nothing"
	if s.Rates.Bytes >= 1 {
		reading = format.Bytes(int64(s.Rates.Bytes)) + "/s"
	}
	facts := []widget.Fact{
		{Label: "stored", Value: draw.Dots(draw.Plain.S(format.Short(float64(run.Blocks))+" blocks"), draw.Plain.S(format.Short(float64(run.Rows))+" rows"))},
		{Label: "workers", Value: draw.Plain.F("%d of %d busy · batch %d", s.Workers.Busy, s.Workers.Count, s.Workers.BatchSize)},
		{Label: "reading", Value: draw.Plain.S(reading)},
		{Label: "database", Value: database},
		{Label: "tip", Value: draw.Dots(draw.Plain.S(format.Since(s.Chain.TipTime, s.At)), draw.Plain.S("lag "+format.Int(s.Chain.Lag)))},
		{Label: "window", Value: draw.Plain.S(format.Range(t.current().window))},
		{Label: "genesis", Value: draw.Plain.S(format.Date(s.Chain.GenesisTime))},
		{Label: "memory", Value: draw.Plain.S(format.Bytes(s.Process.MemoryBytes))},
	}
	for i := range facts {
		facts[i].Value = facts[i].Value.Clip(w - 14)
	}
	panel := draw.Panel{Title: draw.Bold.S("This run"), Note: draw.Dim.S(format.Duration(s.At.Sub(s.Process.StartedAt)))}
	return panel.Around(w, h, widget.Facts(w-4, facts...))
}

func (t *Tab) waits(w, h int) draw.Block {
	waits := t.env.Waits
	return draw.Titled("Where the time goes").Draw(w, h, func(w, _ int) draw.Block {
		meter := func(label string, part float64, ink draw.Ink) draw.Line {
			return draw.Cat(draw.Dim.S(label).Left(14), widget.Meter(part, w-20, ink), draw.Plain.S(format.Share(part)).Right(6))
		}
		return draw.Block{
			meter("nodes", waits.Nodes, draw.Accent),
			meter("decoding", waits.Decoding, draw.Violet),
			meter("database", waits.Database, draw.Warn),
			meter("writers idle", waits.WritersIdle, draw.Good),
		}
	})
}

func (t *Tab) runs(w, h int) draw.Block {
	runs := t.env.Runs
	all := t.env.Lifetime
	panel := draw.Panel{Title: draw.Bold.S("Runs"), Status: draw.Leading(w-5, draw.Dim.S(" · "),
		draw.Dim.S(format.Count(all.Runs, "run")), draw.Dim.S(format.Duration(all.Duration)), draw.Dim.S(format.Short(float64(all.Rows))+" rows"))}
	return panel.Draw(w, h, widget.Table{
		Columns: []widget.Column{
			{Title: "started", Width: 11}, {Title: "for", Width: 6, Right: true, Grow: 1}, {Title: "blocks", Width: 6, Right: true},
			{Title: "rows", Width: 5, Right: true, Drop: 1}, {Title: "ended", Width: 7, Grow: 1},
		},
		Total: len(runs),
		Row: func(i int) []draw.Line {
			r := runs[i]
			return []draw.Line{
				draw.Plain.S(r.StartedAt.UTC().Format("01-02 15:04")), draw.Plain.S(format.Rough(r.Duration())),
				draw.Plain.S(format.Short(float64(r.Blocks))), draw.Plain.S(format.Short(float64(r.Rows))), t.ending(r),
			}
		},
	}.View)
}

// silentAfter is how many seconds without a heartbeat mean that a run was killed.
const silentAfter = 120

func (t *Tab) ending(r monitor.Run) draw.Line {
	switch {
	case r.Current:
		return draw.Good.S("running")
	case !r.EndedAt.IsZero():
		return draw.Dim.S(r.EndReason)
	case t.env.Now().Sub(r.Heartbeat).Seconds() < silentAfter:
		return draw.Accent.S("open")
	}
	return draw.Warn.S("lost")
}

// stretchList names the holes in view or, while inspecting, every stretch selected.
func (t *Tab) stretchList(w, h int) draw.Block {
	r, title := t.axis().Range, "Holes"
	if t.inspecting {
		r, title = t.selection(), "Stretches"
	}
	var listed []stretch
	total := 0
	for _, s := range t.current().within(r) {
		s.Range = s.Intersect(r)
		if !s.Empty() && (t.inspecting || s.isHole()) {
			total++
			if len(listed) < h {
				listed = append(listed, s)
			}
		}
	}
	panel := draw.Panel{Title: draw.Bold.S(title), Note: draw.Dim.S(format.Int(total))}
	if total == 0 {
		return panel.Draw(w, h, draw.Block{draw.Good.S("✓ No holes in view.")}.Centre)
	}
	return panel.Draw(w, h, widget.Table{
		Columns: []widget.Column{{Width: 1}, {Title: "heights", Width: 21, Grow: 1}, {Title: "count", Width: 9, Right: true, Drop: 1}, {Title: "state", Width: 10, Drop: 2}},
		Total:   len(listed),
		Row: func(i int) []draw.Line {
			s := listed[i]
			return []draw.Line{s.state.glyph(), draw.Plain.S(format.Range(s.Range)), draw.Plain.S(format.Int(s.Len())), draw.Dim.S(looks[s.state].name)}
		},
	}.View)
}

func (t *Tab) inspector(w, h int) draw.Block {
	q := t.inspected()
	panel := draw.Panel{
		Title: draw.Bold.S("Inspect " + format.Range(q.Heights)), Note: draw.Dim.S(format.Count(q.Heights.Len(), "height")),
		Foot: draw.Join(draw.Space(2), widget.Key("o", "rows"), widget.Key("f", "fetch first"), widget.Key("esc", "close")), Focused: true,
	}
	var counts []draw.Line
	for s, n := range t.current().count(q.Heights) {
		if n > 0 {
			counts = append(counts, draw.Cat(state(s).label(), draw.Bold.S(" "+format.Int(n))))
		}
	}
	rows, dates := t.stored(q)
	return panel.Around(w, h, widget.Facts(w-4,
		widget.Fact{Label: "handler", Value: draw.Plain.S(q.Handler)},
		widget.Fact{Label: "heights", Parts: counts},
		widget.Fact{Label: "rows", Value: rows},
		widget.Fact{Label: "dated", Value: dates},
		widget.Fact{Label: "held by", Value: t.holders(q.Heights)}))
}

func (t *Tab) stored(q monitor.InspectQuery) (rows, dates draw.Line) {
	found := t.inspection.Answer
	rows, dates = draw.Plain.S(format.Int(found.Rows)), draw.Plain.S(format.Unknown)
	switch {
	case t.inspection.Err != nil:
		return draw.Bad.F("✕ %v", t.inspection.Err), dates
	case !t.inspection.Has(q):
		return draw.Dim.S("counting…"), dates
	case found.Capped:
		rows = draw.Cat(draw.Plain.S("at least "), rows)
	}
	if !found.From.IsZero() {
		dates = draw.Plain.F("%s → %s", format.Minute(found.From), format.Minute(found.To))
	}
	return rows, dates
}

func (t *Tab) holders(r span.Range) draw.Line {
	var names []draw.Line
	for _, e := range t.blockNodes() {
		switch held := (span.Range{From: e.Earliest, To: e.Latest}); {
		case held.Covers(r):
			names = append(names, draw.Plain.S(e.Name))
		case !held.Intersect(r).Empty():
			names = append(names, draw.Cat(draw.Plain.S(e.Name), draw.Dim.S(" (part)")))
		}
	}
	if names == nil {
		return draw.Warn.S("no node: add an archive node")
	}
	return draw.Dots(names...)
}
