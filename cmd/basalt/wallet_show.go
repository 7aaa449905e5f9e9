package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet show", summary: "Show a wallet's positions and signals, checked against a provider's balances", run: runWalletShow})
}

func runWalletShow(ctx context.Context, args []string) error {
	flags := newChangeFlags("show")
	flags.operands = "ADDRESS"
	offline := flags.Bool("offline", false, "do not ask a provider for balances")
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if len(addresses) > 1 {
		return usagef("wallet show takes one address, and was given %d; name a chain with -chain", len(addresses))
	}
	return flags.run(ctx, func(w *service.Service) error {
		keys, err := flags.findExactly(ctx, w, addresses)
		if err != nil {
			return err
		}
		balances := w.Balances
		if *offline {
			balances = nil
		}
		report, err := overview.Report(ctx, w.Store, balances, keys[0])
		if err != nil {
			return err
		}
		report.Balances.Error = secrets.Redact(report.Balances.Error)
		if flags.json {
			return printJSON(report)
		}
		printWalletSummary(report)
		printPositions(report.Positions)
		printSignals(report.Signals)
		printBalances(report.Balances)
		return nil
	})
}

func printWalletSummary(r overview.WalletReport) {
	table := newWalletTable("Wallet", strings.TrimSpace(r.Key.String()+"  "+r.Label))
	table.row("State", strings.TrimSuffix(fmt.Sprintf("%s, last synced %s: %s", r.State, syncedAgo(r.Wallet), r.Reason), ": "))
	for _, blocks := range r.Ranges {
		table.row("Blocks", fmt.Sprintf("%s to %s, %s", format.Int(blocks.From), format.Int(blocks.To), blocks.Quality))
	}
	table.row("Stored", format.Count(r.Actions, "action")+" in "+format.Count(r.Transactions, "transaction"))
	realised := dollars(r.Realized) + " by average cost"
	if r.Unpriced > 0 {
		realised += ", leaving out " + format.Count(r.Unpriced, "unpriced sale")
	}
	if r.Oversold > 0 {
		realised += ", with " + format.Count(r.Oversold, "sale") + " beyond the known holding"
	}
	table.row("Realised", realised)
	table.print()
}

func quantity(whole string) string { return format.Quantity(monitor.Decimal(whole)) }

func printPositions(positions []signals.Position) {
	if len(positions) == 0 {
		return
	}
	fmt.Println()
	table := newWalletTable("SYMBOL", "HOLDING", "COST", "REALISED", "TOKEN", "NOTE")
	for _, p := range positions {
		table.row(p.Symbol, quantity(p.Quantity), dollars(p.Cost), dollars(p.Realized), p.Token, overview.Note(p))
	}
	table.print()
}

func printSignals(recent []signals.Signal) {
	if len(recent) == 0 {
		return
	}
	fmt.Println()
	table := newWalletTable("TIME", "BLOCK", "SIGNAL", "MOVES")
	for _, s := range recent {
		var legs []string
		for _, a := range s.Actions {
			legs = append(legs, fmt.Sprintf("%s %s (%s)", quantity(a.Quantity), overview.Name(a.Symbol, text.Clip(a.Token, 10)), dollars(a.USD)))
		}
		table.row(format.Minute(s.Time), format.Int(s.Block), string(s.Type), text.Clip(strings.Join(legs, ", "), 200))
	}
	table.print()
}

func printBalances(check overview.BalanceCheck) {
	switch {
	case check.Error != "":
		fmt.Printf("\nBalances were not compared: %s\n", text.Clean(check.Error))
	case !check.Compared:
	case len(check.Differences) == 0:
		fmt.Println("\nThe ledger's holdings match the provider's balances.")
	default:
		fmt.Printf("\nThe ledger differs from the provider's balances in %s:\n", format.Count(len(check.Differences), "token"))
		table := newWalletTable("SYMBOL", "LEDGER", "PROVIDER", "DIFFERENCE", "TOKEN")
		for _, d := range check.Differences {
			table.row(d.Symbol, d.Ledger, d.Provider, d.Difference, d.Token)
		}
		table.print()
		fmt.Println(check.Advice)
	}
}
