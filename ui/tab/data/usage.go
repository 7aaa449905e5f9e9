package data

import (
	"cmp"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// historyFresh is how many refreshes a provider's or chain's own history lasts.
const historyFresh = 5

// subject gives the provider or chain under the cursor, if one of their panels has the keys.
func (t *Tab) subject() (usage monitor.Usage, q monitor.UsageQuery, ok bool) {
	at := t.cursors[t.focus].Index
	switch d := t.data.Answer; {
	case t.focus == providers && at < len(d.TopProviders):
		return d.TopProviders[at], monitor.UsageQuery{Provider: d.TopProviders[at].Name}, true
	case t.focus == chains && at < len(d.TopChains):
		return d.TopChains[at], monitor.UsageQuery{Chain: d.TopChains[at].Name}, true
	}
	return usage, q, false
}

// wantHistory loads the history that is in view, if one is.
func (t *Tab) wantHistory(afresh bool) {
	switch _, q, ok := t.subject(); {
	case !ok || !t.enlarged:
	case afresh:
		t.history.Ask(t.env, q)
	default:
		t.history.Want(t.env, q)
	}
}

// historyView is the enlarged panel of the providers or the chains, with the selected one's chart.
func (t *Tab) historyView(usage monitor.Usage, q monitor.UsageQuery, w, h int) draw.Block {
	box := draw.Titled(cmp.Or(usage.Moniker, usage.Name))
	box.Title = box.Title.Clip(w / 3)
	partners := draw.Panel{Title: draw.Bold.S("Its chains"), Note: draw.Dim.S("all time")}
	if t.focus == chains {
		partners.Title = draw.Bold.S("Its providers")
	}
	lower := min(max(h*2/5, 7), max(t.rows(t.focus), 4)+3)
	list := t.draw(t.focus, w/2, lower)
	if !t.history.Has(q) {
		return draw.Stack(box.Draw(w, h-lower, t.history.Pending), draw.Beside(list, partners.Around(w-w/2, lower, nil)))
	}
	if usage.Moniker != "" && w >= 100 {
		box.Foot = draw.Dim.S(usage.Name)
	}
	if stale := t.history.Stale(); stale != nil {
		box.Foot = stale
	}
	history := t.history.Answer
	ranked := usageList(history.Partners, w-w/2)
	table := widget.Table{Columns: ranked.columns, Total: len(history.Partners), Row: ranked.row}
	return draw.Stack(t.chartPanel(box, history.Days, w, h-lower), draw.Beside(list, partners.Draw(w-w/2, lower, table.View)))
}

func usageList(usage []monitor.Usage, w int) list {
	return list{
		columns: []widget.Column{
			{Title: "name", Width: 14, Grow: 1}, {Width: meterWidth(w), Drop: 2},
			{Title: "CU", Width: 5, Right: true}, {Title: "relays", Width: 6, Right: true, Drop: 1},
		},
		row: func(i int) []draw.Line {
			u := usage[i]
			name := draw.Plain.S(u.Name)
			if u.Moniker != "" { // which anybody may take, so the address stays beside it
				name = draw.Cat(draw.Plain.S(u.Moniker), draw.Dim.S(" "+u.Name))
			}
			return []draw.Line{
				name, widget.Meter(u.CU/usage[0].CU, meterWidth(w), draw.Accent), draw.Plain.S(format.Short(u.CU)), draw.Dim.S(format.Short(u.Relays)),
			}
		},
		empty: draw.Dim.S("None yet."),
	}
}
