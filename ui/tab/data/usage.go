package data

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// ownFresh is how many refreshes a provider's or chain's own history lasts.
const ownFresh = 5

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

// wantOwn loads the history that is in view, if one is.
func (t *Tab) wantOwn(afresh bool) {
	switch _, q, ok := t.subject(); {
	case !ok || !t.enlarged:
	case afresh:
		t.own.Ask(t.env, q)
	default:
		t.own.Want(t.env, q)
	}
}

// ownView is the enlarged panel of the providers or the chains, with the selected one's chart.
func (t *Tab) ownView(usage monitor.Usage, q monitor.UsageQuery, w, h int) draw.Block {
	box := draw.Titled(cmp.Or(usage.Moniker, usage.Name))
	box.Title = box.Title.Clip(w / 3)
	partners := draw.Panel{Title: draw.Bold.S("Its chains"), Note: draw.Dim.S("all time")}
	if t.focus == chains {
		partners.Title = draw.Bold.S("Its providers")
	}
	lower := min(max(h*2/5, 7), max(t.rows(t.focus), 4)+3)
	list := t.draw(t.focus, w/2, lower)
	if !t.own.Has(q) {
		return draw.Stack(box.Draw(w, h-lower, t.own.Pending), draw.Beside(list, partners.Around(w-w/2, lower, nil)))
	}
	if usage.Moniker != "" && w >= 100 {
		box.Foot = draw.Dim.S(usage.Name)
	}
	if stale := t.own.Stale(); stale != nil {
		box.Foot = stale
	}
	history := t.own.Answer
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

// browse opens the rows behind the line under the cursor.
func (t *Tab) browse() {
	const payments = "relay_payments"
	at := t.cursors[t.focus].Index
	_, q, _ := t.subject()
	switch d := t.data.Answer; {
	case q.Provider != "":
		t.env.Follow(tab.Link{Table: payments, Filter: "provider=" + q.Provider})
	case q.Chain != "":
		t.env.Follow(tab.Link{Table: payments, Filter: `chain="` + q.Chain + `"`})
	case t.focus == daily:
		t.env.Follow(tab.Link{Table: payments})
	case t.focus == tables && at < len(d.Tables):
		name := d.Tables[at].Name
		t.env.Follow(tab.Link{Table: name[strings.LastIndexByte(name, '.')+1:]})
	case t.focus == anomalies && at < len(d.Anomalies):
		t.env.Follow(tab.Link{Table: d.Anomalies[at].Handler, Filter: strconv.FormatInt(d.Anomalies[at].Height, 10)})
	default:
		t.env.Refuse("Only providers, chains, tables and anomalies lead to rows.")
	}
}
