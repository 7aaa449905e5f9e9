package ops

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

type walletChange func(context.Context, *service.Service, store.Key, monitor.Command) error

// onWallet makes the handler of a change to one tracked wallet.
func onWallet(change walletChange, message string) handler {
	return func(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
		key, err := overview.Resolve(ctx, t.Wallets.Store, cmd.Wallet)
		if err == nil {
			err = change(ctx, t.Wallets, key, cmd)
		}
		if err != nil {
			return monitor.Result{}, overview.Classify(err)
		}
		return done(1, message, key)
	}
}

func removeWallet(ctx context.Context, w *service.Service, key store.Key, _ monitor.Command) error {
	return w.Remove(ctx, key)
}

func resyncWallet(ctx context.Context, w *service.Service, key store.Key, _ monitor.Command) error {
	return w.Resync(ctx, key)
}

func blacklistWallet(ctx context.Context, w *service.Service, key store.Key, cmd monitor.Command) error {
	return w.Blacklist(ctx, key, cmd.Reason)
}

func unblacklistWallet(ctx context.Context, w *service.Service, key store.Key, _ monitor.Command) error {
	return w.Unblacklist(ctx, key)
}

// reindexWallets puts wallets in line. Its result is Unchanged if the same request is still under way.
func reindexWallets(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	since, err := syncer.ParseSince(cmd.Since)
	if err != nil {
		return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, err)
	}
	if cmd.AllWallets == (len(cmd.Wallets) > 0) {
		return monitor.Result{}, fmt.Errorf("%w: give either wallets or all_wallets", monitor.ErrInvalid)
	}
	var keys []store.Key
	for _, entry := range cmd.Wallets {
		key, err := overview.Resolve(ctx, t.Wallets.Store, entry.WalletKey)
		if err == nil {
			err = t.Wallets.CheckActive(ctx, key)
		}
		if err != nil {
			return monitor.Result{}, overview.Classify(err)
		}
		keys = append(keys, key)
	}
	var chains []wallet.Chain
	if cmd.AllWallets {
		chains, err = ReindexChains(t.Wallets, nil, cmd.Wallet.Chain)
		if err != nil {
			return monitor.Result{}, err
		}
	}
	resumed, err := t.Wallets.Reindex(ctx, keys, chains, since)
	if resumed {
		return monitor.Result{Message: "Resuming the reindex that was under way.", Unchanged: 1}, err
	}
	return monitor.Result{Message: "The reindex is queued."}, err
}
