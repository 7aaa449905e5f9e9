package dead

import (
	"cmp"
	"math"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	if !t.rows.Page.Loaded {
		return t.rows.Page.Pending(w, h)
	}
	var top draw.Block
	if t.retry != nil {
		top = draw.Block{t.retry.view(w)}
		h--
	}
	t.enlarged = t.enlarged && t.rows.Total > 0
	if t.enlarged {
		return draw.Stack(top, t.detail(w, h))
	}
	if t.rows.Total == 0 {
		return draw.Stack(top, t.list(w, h))
	}
	lower := min(max(h*2/5, 7), 12)
	detail := t.detail(w, lower)
	if w >= 110 {
		detail = draw.Beside(t.detail(w-w/3, lower), t.causes(w/3, lower))
	}
	spare := min(h-lower-max(t.rows.Total+4, 10), 16)
	if spare < 7 || t.env.Chain.Tip == 0 {
		spare = 0
	}
	return draw.Stack(top, t.list(w, h-lower-spare), detail, t.alongTheChain(w, spare))
}

// alongTheChain shows where dead heights cluster. It is drawn only in rows that
// the list leaves spare, so every row is loaded.
func (t *Tab) alongTheChain(w, h int) draw.Block {
	return draw.Titled("Along the chain").Draw(w, h, func(w, h int) draw.Block {
		first, last := max(t.env.Chain.Start, 1), cmp.Or(t.env.Chain.End, t.env.Chain.Tip)
		place := func(height int64) float64 { return float64(height-first) / float64(max(last-first, 1)) }
		counts := make([]float64, max(widget.PlotWidth(w), 1))
		for _, row := range t.rows.Page.Answer.Rows {
			if row.JobID == 0 {
				counts[widget.CellAt(place(row.Heights.From), len(counts))] += float64(row.Count)
			}
		}
		var ticks []widget.Tick
		if row, ok := t.rows.Selected(); ok && row.JobID == 0 {
			ticks = append(ticks, widget.Tick{At: place(row.Heights.From), Label: (draw.Accent | draw.Bold).S("▴")})
		}
		for _, height := range []int64{first, last, (first + last) / 2} {
			ticks = append(ticks, widget.Tick{At: place(height), Label: draw.Dim.S(format.Int(height))})
		}
		return widget.Bars{Values: counts, Ink: draw.Bad, Label: wholeNumber, Ticks: ticks, Solid: true}.View(w, h)
	})
}

func wholeNumber(v float64) string {
	if v < 10 && v != math.Trunc(v) {
		return ""
	}
	return format.Short(math.Round(v))
}

func (t *Tab) list(w, h int) draw.Block {
	panel := t.rows.Panel(format.Count(t.rows.Page.Answer.Letters, "dead letter"), draw.Dim.S("by "+sorts[t.rows.Sort].name))
	if t.counting {
		panel.Note = draw.Accent.S("◐ counting…")
	}
	if len(t.marked) > 0 {
		panel.Status = draw.Dots(draw.Warn.F("%d marked", len(t.marked)), panel.Status)
	}
	if dismissed := t.env.Dead.Dismissed; panel.Foot == nil && dismissed > 0 && t.rows.Filter == "" {
		panel.Foot = draw.Dim.F("%s dismissed: filter by that word", format.Int(dismissed))
	}
	if t.rows.Total == 0 {
		return panel.Draw(w, h, t.rows.Empty(draw.Good.S("✓ No dead letters."), "A height or a job is listed here when it fails through a fault of its own."))
	}
	return panel.Draw(w, h, t.table(h-2).View)
}

func (t *Tab) table(h int) widget.Table {
	top, _ := t.rows.Window(t.rows.Total, h-1)
	count := widget.Column{Title: "count", Width: 6, Right: true}
	handler := widget.Column{Title: "handler", Width: 18, Drop: 1}
	if len(t.env.Handlers) > 1 { // a bad height is a letter for each, and they differ in nothing else
		count.Drop = 5
		handler.Drop = 0
		handler.Grow = 3
	}
	return t.rows.Table([]widget.Column{
		{Width: 1}, {Title: "cause", Width: 15}, {Title: "heights or job", Width: 19, Grow: 1}, count,
		{Title: "state", Width: 11}, {Title: "tries", Width: 5, Right: true, Drop: 4}, {Title: "failed", Width: 10, Right: true, Drop: 3},
		handler, {Title: "reason", Width: 28, Grow: 8, Drop: 2},
	}, func(i int, row monitor.DeadRow) []draw.Line {
		var mark draw.Line
		if t.markOf(row) >= 0 {
			mark = draw.Warn.S("●")
		}
		cause := draw.Bold.S(row.Class)
		if above, ok := t.rows.Row(i - 1); ok && i > top && above.Class == row.Class && sorts[t.rows.Sort].order == monitor.ByCause {
			cause = draw.Rule.S("│")
		}
		return []draw.Line{
			mark, cause, draw.Plain.S(subject(row)), draw.Plain.S(format.Int(row.Count)), stateLabel(row.State),
			draw.Plain.S(format.Int(row.Attempts)), draw.Dim.S(format.Since(row.LastAt, t.env.Now())),
			draw.Dim.S(row.Handler + row.JobKind), draw.Dim.S(row.Reason),
		}
	})
}

func subject(row monitor.DeadRow) string {
	switch {
	case row.JobID == 0:
		return format.Range(row.Heights)
	case row.Subject == "":
		return "job " + format.Int(row.JobID)
	}
	return row.Subject
}

func stateLabel(s monitor.DeadState) draw.Line {
	switch s {
	case monitor.Retrying:
		return draw.Warn.F("◐ %s", s)
	case monitor.Permanent:
		return draw.Bad.F("✕ %s", s)
	default:
		return draw.Violet.F("○ %s", s)
	}
}

func (t *Tab) facts(row monitor.DeadRow) []widget.Fact {
	var facts []widget.Fact
	if len(row.Replies) == 0 || !strings.Contains(row.Reason, row.Replies[0].Message) { // or it only repeats them
		facts = append(facts, widget.Fact{Label: "reason", Value: draw.Plain.S(row.Reason)})
	}
	if row.Advice != "" {
		facts = append(facts, widget.Fact{Label: "try next", Value: draw.Accent.S(row.Advice)})
	}
	for _, reply := range row.Replies {
		facts = append(facts, widget.Fact{Label: reply.Endpoint, Value: draw.Join(draw.Space(1), draw.Bad.S(reply.Class), draw.Plain.S(reply.Message))})
	}
	what := widget.Fact{Label: "heights", Value: draw.Plain.F("%s of %s", subject(row), row.Handler)}
	if row.JobID != 0 {
		what = widget.Fact{Label: "job", Value: draw.Dots(draw.Plain.F("%s %d", row.JobKind, row.JobID), draw.Plain.S(row.Subject))}
	}
	return append(facts, what,
		widget.Fact{Label: "cause", Value: draw.Dots(draw.Plain.S(row.Class), stateLabel(row.State), draw.Plain.S(format.Count(row.Attempts, "attempt")))},
		widget.Fact{Label: "failed", Value: draw.Plain.F("first %s, last %s UTC", format.Minute(row.FirstAt), format.Minute(row.LastAt))})
}

func (t *Tab) detail(w, h int) draw.Block {
	row, ok := t.rows.Selected()
	if !ok {
		return draw.Panel{}.Draw(w, h, t.rows.Page.Pending)
	}
	lines := widget.Facts(w-4, t.facts(row)...)
	panel := draw.Panel{Title: draw.Bold.S(subject(row)), Note: draw.Dim.S(row.Handler + row.JobKind), Focused: t.enlarged}
	if !t.enlarged {
		if len(lines) > h-2 {
			panel.Status = widget.Key("enter", "more")
		}
		return panel.Around(w, h, lines)
	}
	panel.Foot = widget.Key("esc", "back")
	return t.scroll.Around(panel, w, h, lines)
}

func (t *Tab) causes(w, h int) draw.Block {
	page := t.rows.Page.Answer
	return draw.Titled("Causes").Draw(w, h, func(w, _ int) draw.Block {
		var out draw.Block
		for _, c := range page.Causes {
			out = append(out, draw.Cat(draw.Plain.S(c.Class).Left(16),
				widget.Meter(float64(c.Count)/float64(page.Letters), w-24, draw.Bad), draw.Bold.S(format.Int(c.Count)).Right(8)))
		}
		return out
	})
}
