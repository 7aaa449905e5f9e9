package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet list", summary: "List the tracked wallets", run: runWalletList})
}

func runWalletList(ctx context.Context, args []string) error {
	flags := newWalletFlags("list", "[WORD...]", trackedChainUsage)
	state := flags.String("state", "", "only wallets in this `state`: queued, syncing, synced, failed or blacklisted")
	words, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	filter, err := signals.ParseFilter(strings.Join(words, " "), flags.chain, *state)
	if err != nil {
		return usagef("%w", err)
	}
	return flags.run(ctx, func(w *service.Service) error {
		wallets, err := signals.All(func(p signals.Paging) (signals.Page[signals.Wallet], error) { return w.Store.Wallets(ctx, filter, p) })
		switch {
		case err != nil:
			return err
		case flags.json:
			return printJSON(wallets)
		case len(wallets) == 0 && filter == signals.Filter{}:
			fmt.Fprintln(os.Stderr, "No wallets yet. Add one with: basalt wallet add ADDRESS")
		case len(wallets) == 0:
			fmt.Fprintln(os.Stderr, "No wallet matches.")
		default:
			printWallets(wallets)
		}
		return nil
	})
}

func printWallets(wallets []signals.Wallet) {
	table := newWalletTable("WALLET", "CHAIN", "STATE", "CHECKPOINT", "SYNCED", "ACTIONS", "REALISED", "NOTE")
	for _, w := range wallets {
		table.row(w.Wallet, string(w.Chain), string(w.State), blockOrDash(w.LastBlock), syncedAgo(w),
			format.Int(w.Actions), dollars(w.Realized), strings.Trim(w.Label+": "+w.Reason, ": "))
	}
	table.print()
}

func blockOrDash(block *int64) string {
	if block == nil {
		return "-"
	}
	return format.Int(*block)
}

func syncedAgo(w signals.Wallet) string {
	if w.SyncedAt == nil {
		return "never"
	}
	return format.Since(*w.SyncedAt, time.Now())
}

func dollars(d ledger.Decimal) string { return format.USD(monitor.Decimal(d.String())) }

// walletTable prints aligned columns of text that may come from a chain.
type walletTable struct{ out *tabwriter.Writer }

func newWalletTable(header ...string) walletTable {
	table := walletTable{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	table.row(header...)
	return table
}

func (t walletTable) row(cells ...string) {
	for i := range cells {
		cells[i] = text.Clean(cells[i])
	}
	fmt.Fprintln(t.out, strings.Join(cells, "\t"))
}

func (t walletTable) print() { _ = t.out.Flush() }
