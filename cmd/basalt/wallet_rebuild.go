package main

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet rebuild", summary: "Derive signals, lots and performance again from the stored actions", run: runWalletRebuild})
}

func runWalletRebuild(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet rebuild", "[ADDRESS...]", trackedChainUsage)
	addresses, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		keys, err := search.NamedOrAll(ctx, addresses)
		if err != nil {
			return err
		}
		w := search.Wallets
		if err := w.ApplyRules(ctx, w.Config); err != nil {
			return err
		}
		bar := newProgress()
		done, err := w.Store.RebuildAll(ctx, keys, func(done store.Rebuilt) {
			bar.show("Rebuilding: "+format.Int(done.Wallets)+" of "+format.Count(len(keys), "wallet"), false)
		})
		if err := bar.end(err, "every wallet is whole, either as it was or rebuilt"); err != nil {
			return err
		}
		if flags.json {
			return printJSON(done)
		}
		fmt.Printf("Rebuilt %s from %s.\n", format.Count(done.Wallets, "wallet"), format.Count(done.Actions, "action"))
		return nil
	})
}
