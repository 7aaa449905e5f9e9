// Package wallets is the tab that lists the tracked wallets or their owners, and shows one's portfolio.
package wallets

import (
	"context"
	"errors"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// Tab is the Wallets tab.
type Tab struct {
	env  *tab.Env
	rows tab.List[monitor.Wallet, monitor.WalletPage]

	ledger  tab.Query[monitor.WalletKey, monitor.WalletDetail]
	open    bool
	preview bool // the list was last drawn with the selected portfolio beside it
	gains   bool // the chart is of realised gain, not of value
	focus   section
	cursors [sections]widget.Cursor
	form    *form
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.rows.Page.Fetch = func(ctx context.Context, m monitor.Monitor, q tab.Question) (monitor.WalletPage, error) {
		o := orderOf(q.Sort)
		return m.Wallets(ctx, monitor.WalletQuery{
			Filter: q.Filter, Owners: o.owners, Sort: o.by().sort, Descending: o.descending(), Offset: q.Offset, Limit: tab.PageSize,
		})
	}
	t.rows.Page.Arrived = func(before tab.Question, _ monitor.WalletPage) {
		t.rows.Load(before, t.rows.Page.Answer.Rows, t.rows.Page.Answer.Total, func(a, b monitor.Wallet) bool { return a.WalletKey == b.WalletKey })
		t.want()
	}
	t.ledger.Fetch = func(ctx context.Context, m monitor.Monitor, key monitor.WalletKey) (monitor.WalletDetail, error) {
		return m.Wallet(ctx, key)
	}
	t.ledger.Arrived = t.followRows
	return t
}

func (t *Tab) followRows(before monitor.WalletKey, old monitor.WalletDetail) {
	fresh := t.ledger.Answer
	if before != t.ledger.Asked {
		t.cursors = [sections]widget.Cursor{}
		return
	}
	widget.Follow(&t.cursors[positions], old.Positions, fresh.Positions, func(a, b monitor.Position) bool { return a.ID == b.ID && a.Holder == b.Holder })
	widget.Follow(&t.cursors[signals], old.Signals, fresh.Signals, func(a, b monitor.Signal) bool { return a.ID == b.ID })
	widget.Follow(&t.cursors[corrections], old.Corrections, fresh.Corrections, func(a, b monitor.MadeCorrection) bool { return a.ID == b.ID })
	if before.IsOwner() {
		widget.Follow(&t.cursors[parts], old.Members, fresh.Members, func(a, b monitor.Wallet) bool { return a.WalletKey == b.WalletKey })
	} else {
		widget.Follow(&t.cursors[parts], old.Lots, fresh.Lots, func(a, b monitor.Lot) bool { return a.Token == b.Token && a.Block == b.Block })
	}
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope {
	switch {
	case t.form != nil:
		return keys.Correcting
	case t.open:
		return keys.Wallet
	}
	return keys.Wallets
}

// InDetail reports whether there is a view to go back from.
func (t *Tab) InDetail() bool { return t.open }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	if !t.open { // An order that changes must not take an open portfolio out of the page.
		t.rows.Refresh(t.env)
	}
	if wallet, ok := t.rows.Selected(); ok && (t.open || t.preview) {
		t.ledger.Ask(t.env, wallet.WalletKey)
	}
}

// want fetches whatever the cursor or the filter now needs.
func (t *Tab) want() {
	t.rows.Want(t.env)
	if wallet, ok := t.rows.Selected(); ok && (t.open || t.preview || !t.ledger.Loaded) {
		t.ledger.Want(t.env, wallet.WalletKey)
	}
}

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	switch {
	case t.form != nil:
		t.fillIn(action)
	case action == keys.Retry, action == keys.Remove, action == keys.Blacklist, action == keys.Assign:
		t.onWallet(action)
	case action == keys.Copy:
		t.copyName()
	case t.open:
		t.inPortfolio(action)
	default:
		t.inList(action)
	}
	t.want()
}

func (t *Tab) inList(action keys.Action) {
	o := orderOf(t.rows.Sort)
	switch action {
	case keys.Filter:
		t.env.Filter(t.rows.Filter, "part of an address, a chain, a label, an owner or a state", func(filter string) {
			t.rows.Filter = filter
			t.want()
		})
	case keys.Add:
		t.env.Ask(tab.Prompt{Label: "Add wallet", Placeholder: "an address, then a chain such as base or solana", Accept: t.add})
	case keys.Back:
		t.rows.Filter = ""
	case keys.Open:
		_, t.open = t.rows.Chosen(t.env, o.noun())
		t.focus = positions
	case keys.Cycle:
		o = order{owners: o.owners, column: (o.column + 1) % len(o.columns())}
	case keys.Reverse:
		o.reversed = !o.reversed
	case keys.Group:
		o = order{owners: !o.owners}
	default:
		t.rows.Move(action, t.rows.Total)
	}
	t.rows.Sort = o.code()
}

func (t *Tab) inPortfolio(action keys.Action) {
	switch action {
	case keys.Back:
		t.open = false
	case keys.Next:
		t.focus = (t.focus + 1) % sections
	case keys.Prev:
		t.focus = (t.focus + sections - 1) % sections
	case keys.Cycle:
		t.gains = !t.gains
	case keys.Correct:
		t.beginCorrection()
	case keys.Undo:
		t.undo()
	default:
		t.cursors[t.focus].Move(action, t.length(t.focus))
	}
}

// under returns the row under a section's cursor, if that section of the open portfolio has the keys.
func under[T any](t *Tab, s section, rows []T) (row T, ok bool) {
	selected, _ := t.rows.Selected()
	if !t.open || t.focus != s || !t.ledger.Has(selected.WalletKey) || t.cursors[s].Index >= len(rows) {
		return row, false
	}
	return rows[t.cursors[s].Index], true
}

// chosen is the selected row or, among an owner's wallets, the selected one of those.
func (t *Tab) chosen() (monitor.Wallet, bool) {
	if member, ok := under(t, parts, t.ledger.Answer.Members); ok {
		return member, true
	}
	row, ok := t.rows.Chosen(t.env, orderOf(t.rows.Sort).noun())
	if t.ledger.Has(row.WalletKey) && t.open {
		row.State, row.Owner, row.Actions = t.ledger.Answer.State, t.ledger.Answer.Owner, t.ledger.Answer.Actions
	}
	return row, ok
}

func (t *Tab) copyName() {
	row, ok := t.chosen()
	switch {
	case !ok:
	case row.IsOwner():
		t.env.Copy("the name", row.Owner)
	default:
		t.env.Copy("the address", row.Address)
	}
}

func (t *Tab) onWallet(action keys.Action) {
	wallet, ok := t.chosen()
	give := func(op monitor.Op) func() {
		return func() { t.env.Do(monitor.Command{Op: op, Wallet: wallet.WalletKey}) }
	}
	named := wallet.Address + " on " + chainOf(wallet) + "?"
	switch {
	case !ok:
	case wallet.IsOwner():
		t.env.Refuse("That key acts on a wallet: open the owner and choose one under Wallets.")
	case action == keys.Assign:
		t.askOwner(wallet)
	case action == keys.Remove:
		t.env.Confirm("Remove "+named, "Its "+format.Count(wallet.Actions, "action")+" and all that was derived from them are deleted.", func() {
			t.open = false
			give(monitor.RemoveWallet)()
		})
	case action == keys.Blacklist && wallet.State == monitor.WalletBlacklisted:
		t.env.Confirm("Resume "+named, "It is fetched again, with no transaction limit.", give(monitor.UnblacklistWallet))
	case action == keys.Blacklist:
		t.env.Confirm("Blacklist "+named, "It is no longer fetched. Its rows stay.", give(monitor.BlacklistWallet))
	default:
		give(monitor.ResyncWallet)()
	}
}

func (t *Tab) askOwner(wallet monitor.Wallet) {
	t.env.Ask(tab.Prompt{Label: "Owner", Placeholder: "a name, or nothing for no owner", Initial: wallet.Owner, Accept: func(name string) error {
		command := monitor.Command{Op: monitor.SetOwner, Wallet: wallet.WalletKey, Owner: name}
		if name == "" {
			command.Op = monitor.ClearOwner
		}
		if name != wallet.Owner {
			t.env.Do(command)
		}
		return nil
	}})
}

func (t *Tab) add(typed string) error {
	words := strings.Fields(strings.ReplaceAll(typed, ",", " "))
	if len(words) == 0 || len(words) > 2 {
		return errors.New("give one address and, after a space, its chain")
	}
	key := monitor.WalletKey{Address: words[0], Chain: strings.Join(words[1:], "")}
	t.env.Do(monitor.Command{Op: monitor.AddWallet, Wallet: key}, func(monitor.Result) {
		if orderOf(t.rows.Sort).owners {
			t.rows.Sort = order{}.code()
		}
		if t.rows.Page.Answer.Total >= tab.PageSize/10 || t.rows.Filter != "" { // it would land out of sight
			t.rows.Filter = key.Address
		}
	})
	return nil
}
