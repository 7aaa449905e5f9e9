// Package overview presents wallets to the operator: to the monitor, and to `basalt wallet show`.
package overview

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// Source is the monitor's view of the wallet workload.
type Source struct {
	Store *store.Store
	Jobs  *jobs.Client
	*syncer.Syncer
	// Served are the chains that have a provider here, whether or not this process syncs them.
	Served []wallet.Chain

	census census
}

// Summary counts wallets and jobs.
func (s *Source) Summary(ctx context.Context) (summary monitor.WalletSummary, err error) {
	counts, total, err := s.census.count(ctx, s.Store)
	if err != nil {
		return summary, err
	}
	summary.Total = total
	summary.Synced = counts[store.Synced]
	summary.Failed = counts[store.Failed]
	summary.Blacklisted = counts[store.Blacklisted]
	depths, err := s.Jobs.Depths(ctx)
	for _, d := range depths {
		if name, ours := strings.CutPrefix(d.Queue, "wallet_"); ours || strings.HasPrefix(name, "notify_") {
			name = strings.NewReplacer("evm_", "evm:", "notify_", "to ").Replace(name)
			name = wallet.Chain(name).Network().Name
			summary.Queues = append(summary.Queues, monitor.Queue{Name: name, Waiting: d.Ready, Running: d.Running, Scheduled: d.Delayed})
		}
	}
	return summary, err
}

// Wallets gives a page of the list.
func (s *Source) Wallets(ctx context.Context, q monitor.WalletQuery) (page monitor.WalletPage, err error) {
	filter, order := store.Filter{Words: q.Filter}, store.Order{By: string(q.Sort), Descending: q.Descending}
	page.Total, err = s.Store.CountMatching(ctx, filter, q.Owners)
	if err != nil {
		return page, err
	}
	if q.Owners {
		owners, err := s.Store.OwnersIn(ctx, filter, order, int64(q.Offset), int64(q.Limit))
		for _, owner := range owners {
			page.Rows = append(page.Rows, ownerRow(owner))
		}
		return page, Classify(err)
	}
	wallets, err := s.Store.WalletsIn(ctx, filter, order, int64(q.Offset), int64(q.Limit))
	if err == nil {
		page.Rows, err = s.rows(ctx, s.Store.Reader, wallets)
	}
	return page, Classify(err)
}

func (s *Source) rows(ctx context.Context, r store.Reader, wallets []store.Wallet) (rows []monitor.Wallet, err error) {
	keys := make([]store.Key, len(wallets))
	for i, w := range wallets {
		keys[i] = w.Key
	}
	totals, err := r.Totals(ctx, keys)
	for _, w := range wallets {
		rows = append(rows, s.row(w, totals[w.Key]))
	}
	return rows, err
}

func addDoubt(row *monitor.Wallet, n int64, noun string) {
	if n > 0 {
		row.Doubts = strings.TrimPrefix(row.Doubts+", "+monitor.Counted(n, noun), ", ")
	}
}

func addTotals(row *monitor.Wallet, t store.Totals) {
	row.Value, row.Unrealized = decimal(t.Value), decimal(t.Unrealized)
	row.Unpriced, row.Uncosted = t.UnpricedHoldings, t.UncostedHoldings
	addDoubt(row, t.UnpricedHoldings, "unpriced holding")
	addDoubt(row, t.UncostedHoldings, "uncosted holding")
}

func ownerRow(o store.Owner) monitor.Wallet {
	row := monitor.Wallet{
		WalletKey: monitor.OwnerKey(o.Name), Owner: o.Name, Wallets: o.Wallets, State: monitor.WalletSynced, Actions: o.Actions, Realized: decimal(o.Realized),
	}
	if o.Unsynced > 0 {
		row.State = monitor.WalletUnsynced
	}
	row.Partial = o.Partial > 0
	addDoubt(&row, o.Partial, "partial wallet")
	addDoubt(&row, o.Unsynced, "unsynced wallet")
	addDoubt(&row, o.Unpriced, "unpriced sale")
	addDoubt(&row, o.Oversold, "oversold sale")
	addTotals(&row, o.Totals)
	return row
}

func (s *Source) row(w store.Wallet, totals store.Totals) monitor.Wallet {
	row := monitor.Wallet{
		WalletKey: KeyOf(w.Key), ChainName: w.Chain.Network().Name,
		Label: w.Label, Owner: w.Owner, State: monitor.WalletState(w.State), Reason: w.Reason,
		Actions: w.Actions, Realized: decimal(w.Realized),
		Doubts: strings.Join(w.Doubts(), ", "), Partial: w.Partial,
	}
	addTotals(&row, totals)
	if w.LastBlock != nil {
		row.Checkpoint = *w.LastBlock
	}
	if w.SyncedAt != nil {
		row.SyncedAt = *w.SyncedAt
	}
	if w.State == store.Queued && row.Reason == "" && !slices.Contains(s.Served, w.Chain) {
		row.Reason = "no provider here serves " + row.ChainName
	}
	return row
}

// Resolve returns the wallet that a command or a query names. A row that was inserted by hand may
// hold any text, so one that matches to the letter comes first.
func Resolve(ctx context.Context, tables *store.Store, given monitor.WalletKey) (store.Key, error) {
	exact := store.Key{Wallet: given.Address, Chain: wallet.Chain(given.Chain)}
	found, err := tables.Find(ctx, strings.ReplaceAll(exact.Wallet, "\x00", "")) // PostgreSQL refuses a NUL
	if err != nil || slices.Contains(found, exact) {
		return exact, err
	}
	key, err := store.ParseKey(given.Address, given.Chain)
	if err != nil {
		return key, monitor.Classed(monitor.ErrInvalid, err)
	}
	return key, nil
}

// Classify makes the wallet pipeline's expected errors match the monitor's.
func Classify(err error) error {
	switch {
	case errors.Is(err, store.ErrUnknown):
		return monitor.Classed(monitor.ErrNotFound, err)
	case errors.Is(err, syncer.ErrBlacklisted), errors.Is(err, store.ErrQuestion):
		return monitor.Classed(monitor.ErrInvalid, err)
	}
	return err
}

// KeyOf names a wallet to the monitor.
func KeyOf(key store.Key) monitor.WalletKey {
	return monitor.WalletKey{Address: key.Wallet, Chain: string(key.Chain)}
}
