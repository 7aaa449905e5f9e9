package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet list", summary: "List the tracked wallets", run: runWalletList})
}

func runWalletList(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet list", "[WORD...]", trackedChainUsage)
	flags.reports = true
	state := flags.String("state", "", "only wallets in this `state`: queued, syncing, synced, failed or blacklisted")
	owner := flags.String("owner", "", "only the wallets of the owner of this `name`")
	words, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	filter, err := store.ParseFilter(strings.Join(words, " "), flags.chain, *state)
	if err == nil {
		filter.Owner, err = store.ParseOwner(*owner)
	}
	if err != nil {
		return usagef("%w", err)
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		wallets := []store.Wallet{}
		if w := search.Wallets; w != nil {
			wallets, err = store.All(func(p store.Paging) (store.Page[store.Wallet], error) { return w.Store.Wallets(ctx, filter, p) })
		}
		switch {
		case err != nil:
			return err
		case flags.json:
			return printJSON(wallets)
		case len(wallets) == 0 && filter == store.Filter{}:
			fmt.Fprintln(os.Stderr, "No wallets yet. Add one with: basalt wallet add ADDRESS")
		case len(wallets) == 0:
			fmt.Fprintln(os.Stderr, "No wallet matches.")
		default:
			printWallets(wallets)
		}
		return nil
	})
}

// printWallets keeps the chain's id in the second column, where scripts read it.
func printWallets(wallets []store.Wallet) {
	table := newColumns("WALLET", "CHAIN", "STATE", "CHECKPOINT", "SYNCED", "ACTIONS", "REALISED", "NETWORK", "NOTE")
	for _, w := range wallets {
		table.row(w.Wallet, string(w.Chain), string(w.State), blockOrDash(w.LastBlock), syncedAgo(w),
			format.Int(w.Actions), dollars(w.Realized), w.Chain.Network().Name, walletNote(w))
	}
	table.print()
}

// walletNote is a wallet's owner and label, its reason, and the doubts about its total.
func walletNote(w store.Wallet) string {
	note := strings.Trim(w.Label+": "+w.Reason, ": ")
	if w.Owner != "" {
		note = strings.TrimSpace("[" + w.Owner + "] " + note)
	}
	if doubts := w.Doubts(); len(doubts) > 0 {
		note = strings.TrimSpace(note + " (" + strings.Join(doubts, ", ") + ")")
	}
	return note
}

func blockOrDash(block *int64) string {
	if block == nil {
		return "-"
	}
	return format.Int(*block)
}

func syncedAgo(w store.Wallet) string {
	if w.SyncedAt == nil {
		return "never"
	}
	return format.Since(*w.SyncedAt, time.Now())
}

func dollars(d ledger.Decimal) string { return format.USD(monitor.Decimal(d.String())) }
