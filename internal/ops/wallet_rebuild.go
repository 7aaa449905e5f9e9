package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

func rebuildWallets(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	if cmd.AllWallets == (len(cmd.Wallets) > 0) {
		return monitor.Result{}, fmt.Errorf("%w: give either wallets or all_wallets", monitor.ErrInvalid)
	}
	w := t.Wallets
	keys, err := keysToRebuild(ctx, w, cmd)
	if err != nil {
		return monitor.Result{}, overview.Classify(err)
	}
	task := Task{Name: "wallet rebuild", Unit: "wallet", IfStopped: "every wallet is whole, either as it was or rebuilt"}
	task.Run = func(ctx context.Context, progress func(done, total int64)) (Outcome, error) {
		// A process has stored its rules as it started, or only shows wallets whose rules are another's.
		if t.Background == nil {
			if err := w.ApplyRules(ctx, w.Config); err != nil {
				return Outcome{}, err
			}
		}
		did, err := w.Store.RebuildAll(ctx, keys, func(did store.Rebuilt) { progress(int64(did.Wallets), int64(len(keys))) })
		if err != nil {
			return Outcome{}, err
		}
		return newOutcome(did, nil, fmt.Sprintf("Rebuilt %s from %s.", monitor.Counted(int64(did.Wallets), "wallet"), monitor.Counted(did.Actions, "action")))
	}
	return t.perform(ctx, task)
}

// keysToRebuild takes an address without a chain for that address on every chain.
func keysToRebuild(ctx context.Context, w *service.Service, cmd monitor.Command) (keys []store.Key, err error) {
	find := func(chain string, addresses ...string) ([]store.Key, error) {
		if chain == "" {
			return WalletSearch{Wallets: w}.NamedOrAll(ctx, addresses)
		}
		canonical, err := wallet.ParseChain(chain)
		if err != nil {
			return nil, monitor.Classed(monitor.ErrInvalid, err)
		}
		return WalletSearch{Wallets: w, Chain: string(canonical)}.NamedOrAll(ctx, addresses)
	}
	if cmd.AllWallets {
		return find(cmd.Wallet.Chain)
	}
	for _, entry := range cmd.Wallets {
		found, err := find(cmp.Or(entry.Chain, cmd.Wallet.Chain), entry.Address)
		if err != nil {
			return nil, err
		}
		keys = append(keys, found...)
	}
	slices.SortFunc(keys, store.Key.Compare)
	return slices.Compact(keys), nil
}
