// Package overview presents wallets to the operator: to the monitor, and to `basalt wallet show`.
package overview

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/internal/wallet/sync"
)

// Source is the monitor's view of the wallet workload.
type Source struct {
	Store *signals.Store
	Jobs  *jobs.Client
	*sync.Syncer
	// Served are the chains that have a provider here, whether or not this process syncs them.
	Served []wallet.Chain
}

// Summary counts wallets and jobs.
func (s *Source) Summary(ctx context.Context) (summary monitor.WalletSummary, err error) {
	counts, err := s.Store.Count(ctx)
	if err != nil {
		return summary, err
	}
	for _, n := range counts {
		summary.Total += n
	}
	summary.Synced, summary.Failed, summary.Blacklisted = counts[signals.Synced], counts[signals.Failed], counts[signals.Blacklisted]
	depths, err := s.Jobs.Depths(ctx)
	for _, d := range depths {
		if name, ours := strings.CutPrefix(d.Queue, "wallet_"); ours || strings.HasPrefix(name, "notify_") {
			name = strings.NewReplacer("evm_", "evm:", "notify_", "to ").Replace(name)
			summary.Queues = append(summary.Queues, monitor.Queue{Name: name, Waiting: d.Ready, Running: d.Running, Scheduled: d.Delayed})
		}
	}
	return summary, err
}

// Wallets gives a page of the list.
func (s *Source) Wallets(ctx context.Context, q monitor.WalletQuery) (page monitor.WalletPage, err error) {
	wallets, total, err := s.Store.WalletsAt(ctx, signals.Filter{Words: q.Filter}, q.Offset, q.Limit)
	page.Total = total
	for _, w := range wallets {
		page.Rows = append(page.Rows, s.row(w))
	}
	return page, err
}

func (s *Source) row(w signals.Wallet) monitor.Wallet {
	row := monitor.Wallet{
		WalletKey: monitor.WalletKey{Address: w.Wallet, Chain: string(w.Chain)},
		Label:     w.Label, State: monitor.WalletState(w.State), Reason: w.Reason,
		Actions: w.Actions, Realized: monitor.Decimal(w.Realized.String()),
	}
	if w.LastBlock != nil {
		row.Checkpoint = *w.LastBlock
	}
	if w.SyncedAt != nil {
		row.SyncedAt = *w.SyncedAt
	}
	if w.State == signals.Queued && row.Reason == "" && !slices.Contains(s.Served, w.Chain) {
		row.Reason = "no provider here serves " + string(w.Chain)
	}
	return row
}

// AddWallet carries out [monitor.AddWallet].
func (s *Source) AddWallet(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	key, err := parseKey(cmd.Wallet)
	if err != nil {
		return monitor.Result{}, err
	}
	added, err := s.Add(ctx, []sync.Addition{{Key: key}})
	switch {
	case len(added) == 0:
		return monitor.Result{Message: "That wallet is already tracked."}, err
	case !slices.Contains(s.Served, key.Chain):
		return monitor.Result{Message: fmt.Sprintf("Added, but no provider here serves %s.", key.Chain), Count: 1}, err
	}
	return monitor.Result{Message: fmt.Sprintf("Added %s.", key), Count: 1}, err
}

// ResyncWallet carries out [monitor.ResyncWallet].
func (s *Source) ResyncWallet(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	key, err := parseKey(cmd.Wallet)
	if err == nil {
		err = s.Resync(ctx, key)
	}
	return monitor.Result{Message: "Fetching the wallet to the head.", Count: 1}, expected(err)
}

func parseKey(given monitor.WalletKey) (signals.Key, error) {
	key, err := signals.ParseKey(given.Address, given.Chain)
	if err != nil {
		return key, fmt.Errorf("%w: %w", monitor.ErrInvalid, err)
	}
	return key, nil
}

func expected(err error) error {
	switch {
	case errors.Is(err, signals.ErrUnknown):
		return fmt.Errorf("%w: %w", monitor.ErrNotFound, err)
	case errors.Is(err, sync.ErrBlacklisted):
		return fmt.Errorf("%w: %w", monitor.ErrInvalid, err)
	}
	return err
}
