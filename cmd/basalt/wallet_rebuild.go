package main

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet rebuild", summary: "Derive signals, lots and performance again from the stored actions", run: runWalletRebuild})
}

func runWalletRebuild(ctx context.Context, args []string) error {
	flags := newWalletFlags("rebuild", "[ADDRESS...]", trackedChainUsage)
	addresses, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(w *service.Service) error {
		keys, err := flags.findOrAll(ctx, w, addresses)
		if err != nil {
			return err
		}
		if err := w.ApplyLists(ctx, w.Config.Spam); err != nil {
			return err
		}
		progress := newWalletProgress()
		done, err := w.Store.RebuildAll(ctx, keys, func(done signals.Rebuilt) {
			progress.show("Rebuilding: %s of %s", format.Int(done.Wallets), format.Count(len(keys), "wallet"))
		})
		if err := progress.end(err, "every wallet is whole, either as it was or rebuilt"); err != nil {
			return err
		}
		if flags.json {
			return printJSON(done)
		}
		fmt.Printf("Rebuilt %s from %s.\n", format.Count(done.Wallets, "wallet"), format.Count(done.Actions, "action"))
		return nil
	})
}
