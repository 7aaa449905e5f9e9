// Package data is the tab that shows what the database holds.
package data

import (
	"context"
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
	panels
)

var panelNames = [panels]string{"Daily", "Providers", "Chains", "Snapshots", "Aggregates", "Tables", "Anomalies"}

// Tab is the Data tab.
type Tab struct {
	env      *tab.Env
	data     tab.Query[struct{}, monitor.Data]
	focus    panel
	enlarged bool
	cursors  [panels]widget.Cursor
	// The dates under the two cursors that move sideways; zero until they are moved.
	day  time.Time
	slot string
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.data.Fetch = func(ctx context.Context, m monitor.Monitor, _ struct{}) (monitor.Data, error) { return m.Data(ctx) }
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
func (t *Tab) Scope() keys.Scope { return keys.Data }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() { t.data.Ask(t.env, struct{}{}) }

func (t *Tab) rows(p panel) int {
	d := t.data.Answer
	return [panels]int{0, len(d.TopProviders), len(d.TopChains), len(d.Snapshotters), len(d.Aggregates), len(d.Tables), len(d.Anomalies)}[p]
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch action {
	case keys.Next:
		t.focus = (t.focus + 1) % panels
	case keys.Prev:
		t.focus = (t.focus + panels - 1) % panels
	case keys.Open:
		t.enlarged = !t.enlarged
	case keys.Back:
		t.enlarged = false
	case keys.Left:
		t.stepDate(-1)
	case keys.Right:
		t.stepDate(1)
	case keys.Retry:
		t.retry()
	default:
		t.cursors[t.focus].Move(action, t.rows(t.focus))
	}
}

func (t *Tab) stepDate(by int) {
	switch t.focus {
	case daily:
		t.stepDay(by)
	case snapshots:
		t.stepSlot(by)
	default:
		t.env.Refuse("Only Daily and Snapshots have dates; n goes to the next panel.")
	}
}

// View implements tab.Tab.
func (t *Tab) View(w, h int) draw.Block {
	switch {
	case !t.data.Loaded:
		return t.data.Pending(w, h)
	case t.enlarged:
		return t.draw(t.focus, w, h)
	case w >= 120 && h >= 34:
		return t.everything(w, h)
	}
	return draw.Stack(draw.Block{t.strip(w)}, t.page(w, h-1))
}

func (t *Tab) everything(w, h int) draw.Block {
	middle := max(len(t.data.Answer.Snapshotters)+5, min(len(t.data.Answer.Aggregates)+4, 11), 6)
	bottom := min((h-middle)*2/5, max(t.rows(tables), t.rows(anomalies), 4)+4)
	top, side := h-middle-bottom, w*2/5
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
	case snapshots, aggregates:
		return draw.Stack(t.draw(snapshots, w, h/2), t.draw(aggregates, w, h-h/2))
	default:
		return draw.Stack(t.draw(tables, w, h-h/2), t.draw(anomalies, w, h/2))
	}
}

// strip names all panels, and flags those with a fault.
func (t *Tab) strip(w int) draw.Line {
	labels := make([]draw.Line, panels)
	for p, name := range panelNames {
		if labels[p] = draw.Dim.S(name); panel(p) == t.focus {
			labels[p] = (draw.Accent | draw.Bold).S("▸ " + name)
		}
		if t.faulty(panel(p)) {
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
	return p == anomalies && t.data.Answer.AnomalyCount > 0
}

func (t *Tab) draw(p panel, w, h int) draw.Block {
	box := draw.Titled(panelNames[p])
	if p == t.focus {
		box.Title, box.Focused, box.Foot = (draw.Accent | draw.Bold).S("▸ "+panelNames[p]), true, t.data.Stale()
	}
	switch p {
	case daily:
		return t.dailyPanel(box, w, h)
	case providers:
		return t.usagePanel(p, box, t.data.Answer.TopProviders, w, h)
	case chains:
		return t.usagePanel(p, box, t.data.Answer.TopChains, w, h)
	case snapshots:
		return t.snapshotPanel(box, w, h)
	case aggregates:
		return t.aggregatePanel(box, w, h)
	case tables:
		return t.tablePanel(box, w, h)
	default:
		return t.anomalyPanel(box, w, h)
	}
}
