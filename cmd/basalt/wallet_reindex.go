package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	walletsync "github.com/basalt-indexer/basalt/internal/wallet/sync"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet reindex", summary: "Fetch wallets' history again, one wallet at a time", run: runWalletReindex})
}

func runWalletReindex(ctx context.Context, args []string) error {
	flags := newWalletFlags("reindex", "[ADDRESS...]", trackedChainUsage)
	sinceText := flags.String("since", "", sinceUsage+"; without it, what was fetched before")
	flags.fetches = true
	addresses, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	since, err := walletsync.ParseSince(*sinceText)
	if err != nil {
		return usagef("%w", err)
	}
	return flags.run(ctx, func(w *service.Service) error {
		keys, err := flags.find(ctx, w, addresses)
		if err != nil {
			return err
		}
		chains, err := reindexChains(ctx, w, keys, wallet.Chain(flags.chain))
		if err != nil {
			return err
		}
		resumed, err := w.Reindex(ctx, keys, chains, since)
		if err != nil {
			return err
		}
		if resumed {
			fmt.Fprintln(os.Stderr, "Resuming the reindex that was under way.")
		}
		total, last, err := followReindex(ctx, w, chains)
		if err != nil {
			return err
		}
		return reportReindex(flags.json, total, last.Retrying)
	})
}

// reindexChains returns the chains to reindex, having checked that all that was asked for can be.
func reindexChains(ctx context.Context, w *service.Service, keys []signals.Key, only wallet.Chain) ([]wallet.Chain, error) {
	var chains []wallet.Chain
	for _, key := range keys {
		if err := w.CheckActive(ctx, key); err != nil {
			return nil, err
		}
		chains = append(chains, key.Chain)
	}
	if only != "" {
		chains = []wallet.Chain{only}
	}
	for _, chain := range chains {
		if !slices.Contains(w.Chains(), chain) {
			return nil, usagef("this configuration does not fetch %s: check wallets.providers and wallets.accepted_chains", chain)
		}
	}
	switch {
	case chains != nil:
		return chains, nil
	case len(w.Chains()) == 0:
		return nil, usagef("a reindex needs wallets.providers; to derive again from the stored actions, use basalt wallet rebuild")
	}
	return w.Chains(), nil
}

// followReindex works on the reindex, unless a running basalt gets there first, until it is over.
func followReindex(ctx context.Context, w *service.Service, chains []wallet.Chain) (total int64, now walletsync.ReindexProgress, err error) {
	if now, err = w.ReindexProgress(ctx, chains); err != nil {
		return 0, now, err
	}
	w.RegisterReindex()
	group, working := errgroup.WithContext(ctx)
	working, stop := context.WithCancel(working)
	progress := newWalletProgress()
	group.Go(func() error { return w.Jobs.Run(working) })
	group.Go(func() (err error) {
		defer stop()
		for now.Left > 0 && err == nil {
			total = max(total, now.Left)
			doing := "at " + now.Current.Wallet
			if now.Reason != "" {
				doing = now.Reason
			}
			progress.show("%s of %s done, %s", format.Int(total-now.Left), format.Int(total), text.Clean(doing))
			time.Sleep(200 * time.Millisecond)
			now, err = w.ReindexProgress(working, chains)
		}
		return err
	})
	err = group.Wait()
	return total, now, progress.end(err, "a running basalt carries on with the reindex, and so does this command when it is run again")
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
