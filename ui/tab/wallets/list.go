package wallets

import (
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
	wallet, selected := t.rows.Selected()
	t.open = t.open && selected
	if !t.open {
		t.form = nil
	}
	if t.form != nil {
		return t.form.view(w, h).Over(t.portfolioView(wallet, w, h))
	}
	if t.open {
		return t.portfolioView(wallet, w, h)
	}
	top := min(max(len(t.env.Wallets.Queues)+3, 5), max(h/5, 5))
	summary := draw.Beside(t.queues(w/2, top), t.rate(w-w/2, top))
	t.preview = w >= 150 && h >= 28
	if t.preview && selected {
		left := max(w*11/20, 90)
		return draw.Stack(summary, draw.Beside(t.list(left, h-top), t.portfolioView(wallet, w-left, h-top)))
	}
	return draw.Stack(summary, t.list(w, h-top))
}

func (t *Tab) queues(w, h int) draw.Block {
	queues := t.env.Wallets.Queues
	var waiting int64
	for _, q := range queues {
		waiting += q.Waiting
	}
	panel := draw.Panel{Title: draw.Bold.S("Queues"), Note: draw.Bold.S(format.Int(waiting) + " waiting")}
	if len(queues) == 0 {
		return panel.Draw(w, h, draw.Block{draw.Dim.S("No jobs.")}.Centre)
	}
	if more := len(queues) - (h - 3); more > 0 {
		panel.Status = draw.Dim.F("%d more", more)
	}
	return panel.Draw(w, h, widget.Table{
		Columns: []widget.Column{
			{Title: "name", Width: 10, Grow: 1}, {Title: "waiting", Width: 7, Right: true},
			{Title: "running", Width: 7, Right: true}, {Title: "later", Width: 6, Right: true, Drop: 1},
		},
		Total: len(queues),
		Row: func(i int) []draw.Line {
			q := queues[i]
			return []draw.Line{draw.Plain.S(q.Name), draw.Plain.S(format.Int(q.Waiting)), draw.Accent.S(format.Int(q.Running)), draw.Dim.S(format.Int(q.Scheduled))}
		},
	}.View)
}

func (t *Tab) rate(w, h int) draw.Block {
	panel := draw.Panel{Title: draw.Bold.S("actions/s"), Note: (draw.Accent | draw.Bold).S(format.Rate(t.env.Wallets.Actions))}
	return panel.Draw(w, h, func(w, h int) draw.Block {
		return widget.RateWith(t.env.Wallets.Actions, t.env.Charts.Wallets.ActionHistory, w, h, draw.Accent)
	})
}

func (t *Tab) list(w, h int) draw.Block {
	all := t.env.Wallets
	o := orderOf(t.rows.Page.Asked.Sort)
	synced := format.Int(all.Synced)
	if o.owners {
		synced = format.Count(all.Synced, "wallet")
	}
	note := draw.Good.S(synced + " synced")
	if all.Failed > 0 {
		note = draw.Dots(note, draw.Bad.S(format.Int(all.Failed)+" failed"))
	}
	if all.Blacklisted > 0 {
		note = draw.Dots(note, draw.Violet.S(format.Int(all.Blacklisted)+" blacklisted"))
	}
	panel := t.rows.Panel(format.Count(t.rows.Total, o.noun()), note)
	if wallet, ok := t.rows.Selected(); ok && panel.Foot == nil {
		panel.Foot = draw.Dots(stateLabel(wallet.State), draw.Warn.S(wallet.Reason), doubts(wallet)).Clip(w - 20)
	}
	switch {
	case t.rows.Total > 0:
	case o.owners:
		return panel.Draw(w, h, t.rows.Empty(draw.Plain.S("○ No wallet has an owner."), "v shows the wallets, and o gives one an owner."))
	default:
		return panel.Draw(w, h, t.rows.Empty(draw.Plain.S("○ No wallets yet."), "a adds one; basalt wallet import adds a list."))
	}
	laid := o.layOut(w - 4)
	return panel.Draw(w, h, t.rows.Table(laid, func(_ int, row monitor.Wallet) []draw.Line {
		return cellsOf(row, o.columns(), laid, t.env.Now())
	}).View)
}
