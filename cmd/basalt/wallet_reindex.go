package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
	"github.com/basalt-indexer/basalt/ui/format"
)

func runWalletReindex(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet reindex", "[ADDRESS...]", trackedChainUsage)
	cmd := monitor.Command{Op: monitor.ReindexWallets}
	flags.StringVar(&cmd.Since, "since", "", sinceUsage+"; without it, what was fetched before")
	flags.fetches = true
	addresses, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		keys, err := search.Named(ctx, addresses)
		if err != nil {
			return err
		}
		chains, err := ops.ReindexChains(search.Wallets, keys, flags.chain)
		if err != nil {
			return usagef("%w", err)
		}
		cmd.AllWallets = len(keys) == 0
		cmd.Wallet.Chain = flags.chain
		for _, key := range keys {
			cmd.Wallets = append(cmd.Wallets, monitor.WalletEntry{WalletKey: overview.KeyOf(key)})
		}
		result, err := ops.Table{Wallets: search.Wallets}.Do(ctx, cmd)
		if err != nil {
			return err
		}
		if result.Unchanged > 0 {
			fmt.Fprintln(os.Stderr, result.Message)
		}
		var total, failed int64
		bar := newProgress()
		err = ops.FollowReindex(ctx, search.Wallets, chains, func(now syncer.ReindexProgress) {
			total = max(total, now.Left)
			failed = now.Retrying
			if now.Left > 0 {
				bar.show(fmt.Sprintf("%s of %s done, %s", format.Int(total-now.Left), format.Int(total), cmp.Or(now.Reason, "at "+now.Current.Wallet)), false)
			}
		})
		if err := bar.end(err, "a running basalt carries on with the reindex, and so does this command when it is run again"); err != nil {
			return err
		}
		return reportReindex(flags.json, total, failed)
	})
}

func reportReindex(asJSON bool, total, failed int64) error {
	done := max(total-failed, 0)
	if !asJSON {
		fmt.Printf("Reindexed %s.\n", format.Count(done, "wallet"))
	} else if err := printJSON(struct {
		Reindexed int64 `json:"reindexed"`
		Failed    int64 `json:"failed"`
	}{done, failed}); err != nil {
		return err
	}
	if failed > 0 {
		return exitError{fmt.Errorf("%s could not be fetched, which a running basalt tries again; basalt wallet list has the reasons",
			format.Count(failed, "wallet")), exitHoles}
	}
	return nil
}
