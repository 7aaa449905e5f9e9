// Package data is the tab that shows what the database holds.
package data

import (
	"context"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// panel is one part of the tab. One at a time has the keys.
type panel int

const (
	daily panel = iota
	providers
	chains
	snapshots
	aggregates
	tables
	anomalies
	sinks // only where there are any
	panels
)

var panelNames = [panels]string{"Daily", "Providers", "Chains", "Snapshots", "Aggregates", "Tables", "Anomalies", "Sinks"}

// Tab is the Data tab.
type Tab struct {
	env        *tab.Env
	data       tab.Query[struct{}, monitor.Data]
	history    tab.Query[monitor.UsageQuery, monitor.UsageHistory]
	historyAge int // in refreshes
	period     period
	focus      panel
	enlarged   bool
	cursors    [panels]widget.Cursor
	// The dates under the two cursors that move sideways; zero until they are moved.
	day  time.Time
	slot string
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.data.Fetch = func(ctx context.Context, m monitor.Monitor, _ struct{}) (monitor.Data, error) { return m.Data(ctx) }
	t.history.Fetch = func(ctx context.Context, m monitor.Monitor, q monitor.UsageQuery) (monitor.UsageHistory, error) {
		return m.UsageHistory(ctx, q)
	}
	t.data.Arrived = func(_ struct{}, old monitor.Data) {
		fresh := t.data.Answer
		sameUsage := func(a, b monitor.Usage) bool { return a.Name == b.Name }
		widget.Follow(&t.cursors[providers], old.TopProviders, fresh.TopProviders, sameUsage)
		widget.Follow(&t.cursors[chains], old.TopChains, fresh.TopChains, sameUsage)
		widget.Follow(&t.cursors[snapshots], old.Snapshotters, fresh.Snapshotters, func(a, b monitor.Snapshotter) bool { return a.Name == b.Name })
		widget.Follow(&t.cursors[aggregates], old.Aggregates, fresh.Aggregates, func(a, b monitor.Aggregate) bool { return a.Name == b.Name })
		widget.Follow(&t.cursors[tables], old.Tables, fresh.Tables, func(a, b monitor.Table) bool { return a.Name == b.Name })
		widget.Follow(&t.cursors[anomalies], old.Anomalies, fresh.Anomalies, func(a, b monitor.Anomaly) bool { return a == b })
	}
	return t
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope {
	if t.focus == sinks {
		return keys.Sinks
	}
	return keys.Data
}

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	t.data.Ask(t.env, struct{}{})
	t.historyAge++
	t.wantHistory(t.historyAge%historyFresh == 0)
}

// InDetail implements tab.Nested.
func (t *Tab) InDetail() bool { return t.enlarged }

func (t *Tab) rows(p panel) int {
	d := t.data.Answer
	return [panels]int{0, len(d.TopProviders), len(d.TopChains), len(d.Snapshotters), len(d.Aggregates), len(d.Tables), len(d.Anomalies), len(t.env.Sinks)}[p]
}

// shown is how many panels there are.
func (t *Tab) shown() panel {
	if len(t.env.Sinks) == 0 && t.focus != sinks {
		return sinks
	}
	return panels
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch action {
	case keys.Next:
		t.focus = (t.focus + 1) % t.shown()
	case keys.Prev:
		t.focus = (t.focus + t.shown() - 1) % t.shown()
	case keys.Open:
		t.enlarged = !t.enlarged
	case keys.Back:
		t.enlarged = false
	case keys.Left:
		t.stepDate(-1)
	case keys.Right:
		t.stepDate(1)
	case keys.Retry, keys.Start:
		if t.focus == sinks {
			t.moveSink(action)
		} else {
			t.retry()
		}
	case keys.Cycle:
		t.period = (t.period + 1) % periods
	case keys.Browse:
		t.browse()
	default:
		t.cursors[t.focus].Move(action, t.rows(t.focus))
	}
	t.wantHistory(false)
}

func (t *Tab) stepDate(by int) {
	switch _, _, hasSubject := t.subject(); {
	case t.focus == daily:
		t.stepDay(t.data.Answer.Days, by)
	case hasSubject && t.enlarged:
		t.stepDay(t.history.Answer.Days, by)
	case t.focus == snapshots:
		t.stepSlot(by)
	default:
		t.env.Refuse("Only the charts and Snapshots have dates; n goes to the next panel.")
	}
}

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	switch usage, q, hasSubject := t.subject(); {
	case !t.data.Loaded:
		return t.data.Pending(w, h)
	case t.enlarged && hasSubject:
		return t.historyView(usage, q, w, h)
	case t.enlarged:
		return t.draw(t.focus, w, h)
	case w >= 120 && h >= 34 && t.shown() == sinks:
		return t.everything(w, h)
	case w >= 120 && h >= 34:
		strip := min(t.rows(sinks)+5, h/4)
		return draw.Stack(t.everything(w, h-strip), t.draw(sinks, w, strip))
	}
	return draw.Stack(draw.Block{t.strip(w)}, t.page(w, h-1))
}

func (t *Tab) everything(w, h int) draw.Block {
	middle := max(len(t.data.Answer.Snapshotters)+5, min(len(t.data.Answer.Aggregates)+4, 11), 6)
	bottom := min((h-middle)*2/5, max(t.rows(tables), t.rows(anomalies), 4)+4)
	top := h - middle - bottom
	side := w * 2 / 5
	return draw.Stack(
		draw.Beside(t.draw(daily, w-side, top), draw.Stack(t.draw(providers, side, top/2), t.draw(chains, side, top-top/2))),
		draw.Beside(t.draw(snapshots, w/2, middle), t.draw(aggregates, w-w/2, middle)),
		draw.Beside(t.draw(tables, w/2, bottom), t.draw(anomalies, w-w/2, bottom)))
}

// page shows the focused panel with its neighbours, where not all fit.
func (t *Tab) page(w, h int) draw.Block {
	switch t.focus {
	case daily, providers, chains:
		lower := h * 2 / 5
		return draw.Stack(t.draw(daily, w, h-lower), draw.Beside(t.draw(providers, w/2, lower), t.draw(chains, w-w/2, lower)))
	case sinks:
		return t.draw(sinks, w, h)
	case snapshots, aggregates:
		return draw.Stack(t.draw(snapshots, w, h/2), t.draw(aggregates, w, h-h/2))
	default:
		return draw.Stack(t.draw(tables, w, h-h/2), t.draw(anomalies, w, h/2))
	}
}

func (t *Tab) name(p panel) string {
	if p == daily {
		return periodLooks[t.period].title
	}
	return panelNames[p]
}

// strip names all panels, and flags those with a fault.
func (t *Tab) strip(w int) draw.Line {
	labels := make([]draw.Line, t.shown())
	for p := range t.shown() {
		name := t.name(p)
		labels[p] = draw.Dim.S(name)
		if p == t.focus {
			labels[p] = (draw.Accent | draw.Bold).S("▸ " + name)
		}
		if t.faulty(p) {
			labels[p] = draw.Cat(labels[p], draw.Bad.S("!"))
		}
	}
	return draw.Cat(draw.Space(1), draw.Join(draw.Space(min(max(w/36, 1), 3)), labels...))
}

func (t *Tab) faulty(p panel) bool {
	for _, s := range t.data.Answer.Snapshotters {
		if p == snapshots && countSlots(s, monitor.SlotFailed) > 0 {
			return true
		}
	}
	for _, a := range t.data.Answer.Aggregates {
		if p == aggregates && a.Error != "" {
			return true
		}
	}
	if p == sinks {
		return slices.ContainsFunc(t.env.Sinks, monitor.Sink.Down)
	}
	return p == anomalies && t.data.Answer.AnomalyCount > 0
}

func (t *Tab) draw(p panel, w, h int) draw.Block {
	box := draw.Titled(t.name(p))
	if p == t.focus {
		box.Title = (draw.Accent | draw.Bold).S("▸ " + t.name(p))
		box.Focused = true
		box.Foot = t.data.Stale()
	}
	switch p {
	case daily:
		return t.chartPanel(box, t.data.Answer.Days, w, h)
	case providers:
		return t.usagePanel(p, box, t.data.Answer.TopProviders, w, h)
	case chains:
		return t.usagePanel(p, box, t.data.Answer.TopChains, w, h)
	case snapshots:
		return t.snapshotPanel(box, w, h)
	case aggregates:
		return t.aggregatePanel(box, w, h)
	case sinks:
		return t.sinkPanel(box, w, h)
	case tables:
		return t.tablePanel(box, w, h)
	default:
		return t.anomalyPanel(box, w, h)
	}
}
