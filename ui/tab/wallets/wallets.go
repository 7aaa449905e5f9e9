// Package wallets is the tab that lists the tracked wallets and shows one's ledger.
package wallets

import (
	"context"
	"errors"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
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
	preview bool // the list was last drawn with the selected wallet's ledger beside it
	focus   section
	cursors [sections]widget.Cursor
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.rows.Page.Fetch = func(ctx context.Context, m monitor.Monitor, q tab.Question) (monitor.WalletPage, error) {
		return m.Wallets(ctx, monitor.WalletQuery{Filter: q.Filter, Offset: q.Offset, Limit: tab.PageSize})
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
	widget.Follow(&t.cursors[positions], old.Positions, fresh.Positions, func(a, b monitor.Position) bool { return a.Token == b.Token })
	widget.Follow(&t.cursors[lots], old.Lots, fresh.Lots, func(a, b monitor.Lot) bool { return a.Token == b.Token && a.Block == b.Block })
	widget.Follow(&t.cursors[signals], old.Signals, fresh.Signals, func(a, b monitor.Signal) bool { return a.Block == b.Block && a.Type == b.Type })
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope {
	if t.open {
		return keys.Wallet
	}
	return keys.Wallets
}

// Refresh implements tab.Tab.
func (t *Tab) Refresh() {
	t.rows.Refresh(t.env)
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
	switch action {
	case keys.Filter:
		t.env.Filter(t.rows.Filter, "part of an address, a chain, a label or a state", func(filter string) {
			t.rows.Filter = filter
			t.want()
		})
	case keys.Add:
		t.env.Ask(tab.Prompt{Label: "Add wallet", Placeholder: "an address, then a chain such as evm:1 or solana", Accept: t.add})
	case keys.Back:
		if !t.open {
			t.rows.Filter = ""
		}
		t.open = false
	case keys.Next:
		t.focus = (t.focus + 1) % sections
	case keys.Prev:
		t.focus = (t.focus + sections - 1) % sections
	case keys.Open, keys.Retry, keys.Copy:
		t.onSelected(action)
	default:
		if t.open {
			t.cursors[t.focus].Move(action, t.length(t.focus))
		} else {
			t.rows.Move(action, t.rows.Total)
		}
	}
	t.want()
}

func (t *Tab) onSelected(action keys.Action) {
	wallet, ok := t.rows.Chosen(t.env, "wallet")
	switch {
	case !ok:
	case action == keys.Open:
		t.open = true
	case action == keys.Copy:
		t.env.Copy("the address", wallet.Address)
	default:
		t.env.Do(monitor.Command{Op: monitor.ResyncWallet, Wallet: wallet.WalletKey})
	}
}

func (t *Tab) add(typed string) error {
	words := strings.Fields(strings.ReplaceAll(typed, ",", " "))
	if len(words) == 0 || len(words) > 2 {
		return errors.New("give one address and, after a space, its chain")
	}
	key := monitor.WalletKey{Address: words[0], Chain: strings.Join(words[1:], "")}
	t.env.Do(monitor.Command{Op: monitor.AddWallet, Wallet: key}, func(monitor.Result) {
		if t.rows.Total >= tab.PageSize/10 || t.rows.Filter != "" { // it would land out of sight
			t.rows.Filter = key.Address
		}
	})
	return nil
}
