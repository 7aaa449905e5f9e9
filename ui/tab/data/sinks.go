package data

import (
	"cmp"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/widget"
)

func (t *Tab) sinkPanel(box draw.Panel, w, h int) draw.Block {
	all := t.env.Sinks
	t.cursors[sinks].Clamp(t.rows(sinks))
	return t.listPanel(sinks, box, list{
		columns: []widget.Column{
			{Title: "name", Width: 12, Grow: 1}, {Title: "type", Width: 5, Drop: 1}, {Title: "state", Width: 12},
			{Title: "gets", Width: 19, Grow: 2, Drop: 2}, {Title: "waiting", Width: 28, Grow: 1, Right: true},
			{Title: "lag", Width: 7, Right: true}, {Title: "last sent", Width: 11, Right: true, Drop: 3},
		},
		row: func(i int) []draw.Line {
			s := all[i]
			lag := format.Unknown
			if s.LagHeights > 0 {
				lag = format.Rough(s.Lag.Round(time.Second))
			}
			return []draw.Line{
				draw.Plain.S(s.Name), draw.Dim.S(s.Type), sinkState(s), draw.Dim.S(format.SinkContents(s)),
				draw.Plain.S(format.SinkBacklog(s)), draw.Plain.S(lag), draw.Dim.S(format.Since(s.DeliveredAt, t.env.Now())),
			}
		},
		more:  func(i int) draw.Line { return t.sinkDetail(all[i]) },
		empty: draw.Dim.S("No sinks."),
	}, w, h)
}

func sinkState(s monitor.Sink) draw.Line {
	switch {
	case s.Down():
		return draw.Bad.S("✕ " + s.State())
	case s.Failures > 0:
		return draw.Warn.S("◐ " + s.State())
	case s.LagHeights+s.WalletMessages > 0:
		return draw.Accent.S("◐ " + s.State())
	}
	return draw.Good.S("● " + s.State())
}

func (t *Tab) sinkDetail(s monitor.Sink) draw.Line {
	switch {
	case s.Failures > 0:
		return draw.Dots(draw.Bad.S(s.Error), draw.Dim.S("first failed "+format.Since(s.FailingSince, t.env.Now())))
	case len(s.Tables) == 0:
		return draw.Dim.S("gets " + format.SinkContents(s))
	}
	return draw.Dim.F("gets %s · position %d · sent from %s", format.SinkContents(s), s.Position, cmp.Or(s.Host, "no host now"))
}

func (t *Tab) moveSink(action keys.Action) {
	if t.rows(sinks) == 0 {
		t.env.Refuse("There is no sink.")
		return
	}
	t.cursors[sinks].Clamp(t.rows(sinks))
	s := t.env.Sinks[t.cursors[sinks].Index]
	give := func(op monitor.Op) func() { return func() { t.env.Do(monitor.Command{Op: op, Sink: s.Name}) } }
	switch {
	case len(s.Tables) == 0:
		t.env.Refuse("%s gets only the wallets' messages, which have no position.", s.Name)
	case action == keys.Retry:
		t.env.Confirm("Rewind "+s.Name, "Every stored row of its tables is sent again.", give(monitor.RewindSink))
	default:
		t.env.Confirm("Start "+s.Name+" from now", "The changes of "+format.Count(s.LagHeights, "height")+" that it has not had are left out.", give(monitor.SkipSink))
	}
}
