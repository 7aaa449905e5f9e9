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
	if t.open = t.open && selected; t.open {
		return t.ledgerView(wallet, w, h)
	}
	top := min(max(len(t.env.Wallets.Queues)+3, 5), max(h/5, 5))
	summary := draw.Beside(t.queues(w/2, top), t.rate(w-w/2, top))
	if t.preview = w >= 140 && h >= 28; t.preview && selected {
		spare := (h - top) / 2 // for the lots, if the list does not need it
		if t.rows.Total+3 > h-top-spare || !t.ledger.Loaded {
			spare = 0
		}
		left := draw.Stack(t.list(w/2, h-top-spare), t.section(lots, w/2, spare))
		return draw.Stack(summary, draw.Beside(left, t.ledgerView(wallet, w-w/2, h-top)))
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
	return panel.Draw(w, h, func(w, h int) draw.Block { return widget.Rate(t.env.Charts.Wallets.ActionHistory, w, h, draw.Accent) })
}

func (t *Tab) list(w, h int) draw.Block {
	all := t.env.Wallets
	note := draw.Good.S(format.Int(all.Synced) + " synced")
	if all.Failed > 0 {
		note = draw.Dots(note, draw.Bad.S(format.Int(all.Failed)+" failed"))
	}
	if all.Blacklisted > 0 {
		note = draw.Dots(note, draw.Violet.S(format.Int(all.Blacklisted)+" blacklisted"))
	}
	panel := t.rows.Panel(format.Count(t.rows.Total, "wallet"), note)
	if wallet, ok := t.rows.Selected(); ok && panel.Foot == nil {
		panel.Foot = draw.Warn.S(wallet.Reason).Clip(w - 26)
	}
	if t.rows.Total == 0 {
		return panel.Draw(w, h, t.rows.Empty(draw.Plain.S("○ No wallets yet."), "a adds one; basalt wallet import adds a list."))
	}
	return panel.Draw(w, h, t.table(w-4).View)
}

func (t *Tab) table(w int) widget.Table {
	address := 12
	if w >= 124 {
		address = 44
	}
	return t.rows.Table([]widget.Column{
		{Title: "wallet", Width: address}, {Title: "label", Width: 10, Grow: 1, Drop: 2}, {Title: "chain", Width: 9}, {Title: "state", Width: 13, Grow: 1},
		{Title: "checkpoint", Width: 11, Right: true, Drop: 5}, {Title: "synced", Width: 10, Right: true, Drop: 1},
		{Title: "actions", Width: 7, Right: true, Drop: 3}, {Title: "realised", Width: 12, Right: true},
	}, func(_ int, row monitor.Wallet) []draw.Line {
		return []draw.Line{
			abbreviate(row.Address, address), draw.Plain.S(row.Label), draw.Dim.S(row.Chain), stateLabel(row.State),
			draw.Plain.S(format.Height(row.Checkpoint)), draw.Dim.S(format.Since(row.SyncedAt, t.env.Now())),
			draw.Plain.S(format.Int(row.Actions)), gain(row.Realized),
		}
	})
}

// abbreviate keeps both ends of an address, which is how people tell them apart.
func abbreviate(address string, w int) draw.Line {
	line := draw.Plain.S(address)
	if n := line.Width(); n > w {
		return draw.Cat(line.Slice(0, w-5), draw.Dim.S("…"), line.Slice(n-4, n))
	}
	return line
}

func stateLabel(s monitor.WalletState) draw.Line {
	switch s {
	case monitor.WalletSynced:
		return draw.Good.F("● %s", s)
	case monitor.WalletSyncing:
		return draw.Accent.F("◐ %s", s)
	case monitor.WalletFailed:
		return draw.Bad.F("✕ %s", s)
	case monitor.WalletBlacklisted:
		return draw.Violet.F("▲ %s", s)
	default:
		return draw.Dim.F("○ %s", s)
	}
}

func gain(usd monitor.Decimal) draw.Line {
	switch format.Sign(usd) {
	case 1:
		return draw.Good.S("+" + format.USD(usd))
	case -1:
		return draw.Bad.S(format.USD(usd))
	}
	return draw.Dim.S(format.USD(usd))
}
