package solanarpc

import (
	"cmp"
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	pageSize      = 1000
	maxSignatures = 100_000 // listed for one wallet in one fetch
	maxAccounts   = 10_000
)

type signature struct {
	Signature string      `json:"signature"`
	Slot      wire.Scalar `json:"slot"`
	slot      int64
}

// signatures lists an address's transactions, newest first, down to the
// range's start or until there are atMost. Those above the range are included.
func (n *Node) signatures(ctx context.Context, address string, slots span.Range, atMost int) ([]signature, error) {
	var all []signature
	c, last := wire.Check{Chain: wallet.Solana}, span.MaxHeight
	// With a minimum slot, a lagging node behind a balancer refuses rather than list less.
	for options := (config{Commitment: finalized, Limit: pageSize, MinSlot: slots.To}); len(all) < atMost; {
		page, err := wire.Call[[]signature](ctx, n.client, "getSignaturesForAddress", address, options)
		if err != nil {
			return nil, err
		}
		if len(page) == 0 || page[len(page)-1].Signature == options.Before { // a short page need not be the last
			break
		}
		for _, s := range page {
			s.slot = c.Int("slot", s.Slot)
			if s.slot > last {
				c.Failf("slot %d is listed after slot %d", s.slot, last)
			}
			last = s.slot
			if last < slots.From || c.Err() != nil {
				return all, c.Err()
			}
			options.Before = c.Hash(s.Signature)
			all = append(all, s)
		}
	}
	return all, c.Err()
}

// Count counts the transactions that name the wallet itself.
func (n *Node) Count(ctx context.Context, address string, atMost int64) (int64, error) {
	all, err := n.signatures(ctx, address, span.Range{}, int(min(atMost, maxSignatures)))
	return int64(len(all)), err
}

// walk reads the transactions of a wallet and of its token accounts, oldest
// first. A transfer to a token account need not name its owner.
type walk struct {
	*Node
	batch    *provider.Batch
	accounts map[string]bool // token accounts, open or closed
	listed   map[string]bool // signatures
	unread   []signature     // by slot
	txs      []*wallet.Tx
}

// History reads a page's worth before it reports any of it: a transaction can
// reveal a closed token account, whose own history starts earlier.
func (n *Node) History(ctx context.Context, b *provider.Batch) ([]provider.Step, error) {
	first, err := n.firstSlot(ctx)
	if err != nil {
		return nil, err
	}
	if first > b.Range.From {
		return nil, pruned(first)
	}
	if err := n.AddOpenAccounts(ctx, b); err != nil {
		return nil, err
	}
	w := &walk{Node: n, batch: b, accounts: map[string]bool{}, listed: map[string]bool{}}
	if err := w.list(ctx, append(w.learn(b.Accounts), b.Wallet)); err != nil {
		return nil, err
	}
	for actions := 0; len(w.unread) > 0 && err == nil; {
		if w.complete() >= b.Range.From && (actions >= b.Limit && w.caughtUp() || b.Overdue()) {
			break
		}
		var more int
		more, err = w.read(ctx)
		actions += more
	}
	for _, tx := range w.txs {
		b.Add(tx)
	}
	return []provider.Step{w.report(err)}, nil
}

// report is the step that hands over what was read, and then the failure, if any.
func (w *walk) report(failure error) provider.Step {
	if failure == nil {
		w.batch.Range.To = w.complete()
	}
	reported := false
	return func(context.Context) (int64, error) {
		if reported {
			return 0, failure
		}
		reported = true
		return w.complete(), nil
	}
}

// complete returns the slot through which everything listed has been read.
func (w *walk) complete() int64 {
	if len(w.unread) > 0 {
		return w.unread[0].slot - 1
	}
	return w.batch.Range.To
}

// caughtUp reports whether stopping now would waste nothing that has been read.
func (w *walk) caughtUp() bool {
	through := w.complete()
	return !slices.ContainsFunc(w.txs, func(tx *wallet.Tx) bool { return tx.Block > through })
}

// learn returns those of the token accounts that are new.
func (w *walk) learn(accounts []string) (fresh []string) {
	for _, account := range accounts {
		if !w.accounts[account] {
			w.accounts[account], fresh = true, append(fresh, account)
		}
	}
	return fresh
}

func (w *walk) list(ctx context.Context, addresses []string) error {
	if len(w.accounts) > maxAccounts {
		return fleet.Faultf(fleet.TooLarge, "the wallet has over %d token accounts: use helius for it", maxAccounts)
	}
	slots := w.batch.Range
	for group := range slices.Chunk(addresses, wire.Width) {
		lists, err := wire.Map(ctx, group, func(ctx context.Context, address string) ([]signature, error) {
			return w.signatures(ctx, address, slots, maxSignatures+1)
		})
		if err != nil {
			return err
		}
		for _, list := range lists {
			for _, s := range list {
				if s.slot <= slots.To && !w.listed[s.Signature] {
					w.listed[s.Signature], w.unread = true, append(w.unread, s)
				}
			}
			if max(len(list), len(w.listed)) > maxSignatures {
				return fleet.Faultf(fleet.TooLarge, "the wallet has over %d transactions since slot %d: use helius for it, or ask for less history", maxSignatures, slots.From)
			}
		}
	}
	slices.SortFunc(w.unread, func(a, b signature) int { return cmp.Compare(a.slot, b.slot) })
	return nil
}

// read takes the next few transactions, and returns how many actions they hold.
// They count as read only once the accounts that they reveal are listed.
func (w *walk) read(ctx context.Context) (actions int, err error) {
	group := slices.Clone(w.unread[:min(wire.Width, len(w.unread))])
	replies, err := wire.Map(ctx, group, w.transaction)
	if err != nil {
		return 0, err
	}
	b := w.batch
	var txs []*wallet.Tx
	var fresh []string
	for i, reply := range replies {
		tx := group[i].tx(b)
		fresh = append(fresh, w.learn(reply.apply(&b.Check, tx, w.accounts))...)
		txs, actions = append(txs, tx), actions+len(tx.AppendActions(nil))
	}
	if err := b.Err(); err != nil {
		return 0, err
	}
	b.Accounts, w.unread = append(b.Accounts, fresh...), w.unread[len(group):]
	if err := w.list(ctx, fresh); err != nil {
		// Nothing read so far is known to be complete.
		w.unread = []signature{{slot: b.Range.From}}
		return 0, err
	}
	w.txs = append(w.txs, txs...)
	return actions, nil
}
