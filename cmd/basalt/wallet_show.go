package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet show", summary: "Show a wallet's positions and signals, checked against a provider's balances", run: runWalletShow})
}

func runWalletShow(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet show", "ADDRESS", oneChainUsage)
	flags.reports = true
	offline := flags.Bool("offline", false, "do not ask a provider for balances")
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if len(addresses) > 1 {
		return usagef("wallet show takes one address, and was given %d; name a chain with -chain", len(addresses))
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		keys, err := search.OneEach(ctx, addresses)
		if err != nil {
			return err
		}
		balances := search.Wallets.Balances
		if *offline {
			balances = nil
		}
		report, err := overview.Report(ctx, search.Wallets.Store, balances, keys[0])
		if err != nil {
			return err
		}
		report.Balances.Error = secrets.Redact(report.Balances.Error)
		if flags.json {
			return printJSON(report)
		}
		printWalletSummary(report)
		printPositions(report.Wallet, report.Positions)
		printSignals(report.Signals)
		printStoredDifferences(report)
		printBalances(report.Balances)
		return nil
	})
}

func printWalletSummary(r overview.WalletReport) {
	table := newColumns("Wallet", strings.TrimSpace(r.Key.String()+"  "+r.Label))
	table.row("Network", r.Chain.Network().Name)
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
	if r.Rederiving {
		realised += ", which may change: it is being derived again"
	}
	table.row("Realised", realised)
	if r.OpeningLots > 0 {
		opening := format.Count(r.OpeningLots, "token") + " held before the first block, at an unknown cost"
		if r.Check.Inferred > 0 {
			opening += fmt.Sprintf("; %d worked back from a later balance", r.Check.Inferred)
		}
		table.row("Opening", opening)
		if r.FirstBlock != nil && *r.FirstBlock > 0 {
			table.row("", fmt.Sprintf("Older history has the cost: basalt wallet add -since all -chain %s %s", r.Chain.Network().Name, r.Wallet.Wallet))
		}
	}
	table.row("Checked", describeCheck(r.Check))
	table.print()
}

func describeCheck(check store.BalanceCheck) string {
	switch check.Verdict {
	case store.Agrees:
		return "the history agrees with the chain's balances at block " + blockOrDash(check.Block)
	case store.Differs:
		return "the history is partial: it differs from the chain in " + format.Count(check.Differing, "token")
	}
	return strings.TrimSuffix("not compared with the chain's balances: "+check.Error, ": ")
}

// printStoredDifferences prints what the last sync found, unless a provider has just been asked.
func printStoredDifferences(r overview.WalletReport) {
	if r.Balances.Compared || r.Check.Differing == 0 {
		return
	}
	fmt.Println()
	table := newColumns("SYMBOL", "LEDGER", "CHAIN", "DIFFERENCE", "BLOCK", "TOKEN")
	for _, d := range r.Check.Differences {
		table.row(d.Symbol, d.Ledger, d.Chain, d.Difference, format.Int(d.Block), d.Token)
	}
	table.print()
	fmt.Println(overview.Advise(r.Wallet))
}

func quantity(whole string) string { return format.Quantity(monitor.Decimal(whole)) }

func printPositions(w store.Wallet, positions []store.Position) {
	if len(positions) == 0 {
		return
	}
	fmt.Println()
	table := newColumns("SYMBOL", "HOLDING", "COST", "REALISED", "TOKEN", "NOTE")
	for _, p := range positions {
		table.row(p.Symbol, quantity(p.Quantity), dollars(p.Cost), dollars(p.Realized), p.Token, overview.Note(w, p))
	}
	table.print()
}

func printSignals(recent []store.Signal) {
	if len(recent) == 0 {
		return
	}
	fmt.Println()
	table := newColumns("TIME", "BLOCK", "SIGNAL", "MOVES")
	for _, s := range recent {
		var legs []string
		for _, a := range s.Actions {
			value := a.USD
			if a.Trade.Known() {
				value = a.Trade
			}
			legs = append(legs, fmt.Sprintf("%s %s (%s)", quantity(a.Quantity), overview.Name(a.Symbol, text.Clip(a.Token, 10)), dollars(value)))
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
		table := newColumns("SYMBOL", "LEDGER", "PROVIDER", "DIFFERENCE", "TOKEN")
		for _, d := range check.Differences {
			table.row(d.Symbol, d.Ledger, d.Provider, d.Difference, d.Token)
		}
		table.print()
		fmt.Println(check.Advice)
	}
}
