package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "portfolio", summary: "Show what an owner or an address holds, what that is worth, and its gains", run: runPortfolio})
}

// portfolioReport is what `basalt portfolio -json` prints.
type portfolioReport struct {
	store.Portfolio
	Daily []store.DailyValue `json:"daily,omitzero"`
}

func runPortfolio(ctx context.Context, args []string) error {
	flags := newWalletFlags("portfolio", "NAME|ADDRESS...", trackedChainUsage)
	flags.reports = true
	offline := flags.Bool("offline", false, "use only stored prices, however old")
	daily := flags.Bool("daily", false, "add the value at the end of each day")
	names, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		keys, err := search.Chosen(ctx, names, "")
		if err != nil {
			return fmt.Errorf("no owner or tracked wallet goes by that name (basalt wallet list shows both): %w", err)
		}
		var report portfolioReport
		err = search.Wallets.Store.View(ctx, func(r store.Reader) (err error) {
			report.Portfolio, err = r.Portfolio(ctx, keys)
			if err == nil && *daily {
				report.Daily, err = r.DailyValues(ctx, keys, store.Period{})
			}
			return err
		})
		if err != nil {
			return err
		}
		if source := search.Wallets.Prices; source != nil && !*offline {
			if err := overview.Requote(ctx, source, &report.Portfolio, 2*search.Wallets.Config.PriceRefresh); err != nil {
				printWarnings([]string{"some prices could not be refreshed: " + secrets.Redact(err.Error())})
			}
		}
		if flags.json {
			return printJSON(report)
		}
		printPortfolio(strings.Join(names, ", "), &report.Portfolio)
		printHoldings(&report.Portfolio)
		printTrading(report.Trading)
		printDaily(report.Daily)
		return nil
	})
}

func printPortfolio(name string, p *store.Portfolio) {
	table := newColumns("Portfolio", name+", "+format.Count(len(p.Wallets), "wallet"))
	value := dollars(p.Value)
	if p.PricedAt != nil {
		value += ", at prices from " + format.Since(*p.PricedAt, time.Now())
	}
	table.row("Value", value)
	table.row("Unrealised", dollars(p.Unrealized))
	table.row("Realised", dollars(p.Realized)+" by average cost")
	table.row("Fees", dollars(p.Fees))
	table.row("Money in", dollars(p.In))
	table.row("Money out", dollars(p.Out))
	if notes := overview.Omissions(p, dollars); len(notes) > 0 {
		table.row("Left out", strings.Join(notes, ", "))
	}
	for _, w := range overview.Unsettled(p) {
		table.row("Not whole", fmt.Sprintf("%s on %s: %s", w.Wallet, w.Chain.Network().Name, strings.Join(append([]string{string(w.State)}, w.Doubts()...), ", ")))
	}
	table.print()
}

func printHoldings(p *store.Portfolio) {
	if len(p.Holdings) == 0 {
		return
	}
	fmt.Println()
	table := newColumns("TOKEN", "HOLDING", "VALUE", "COST", "UNREALISED", "PRICED", "CHAIN", "WALLET")
	for _, h := range p.Holdings {
		priced := "no price"
		if h.PricedAt != nil {
			priced = format.Since(*h.PricedAt, time.Now())
		}
		table.row(overview.Name(h.Symbol, text.Clip(h.Token, 10)), quantity(h.Quantity), dollars(h.Value), dollars(h.Cost), dollars(h.Unrealized),
			priced, h.Chain.Network().Name, text.Clip(h.Wallet, 11))
	}
	table.print()
}

func printTrading(periods []store.Trading) {
	if len(periods) == 0 {
		return
	}
	fmt.Println()
	table := newColumns("PERIOD", "TRADES", "WON", "LOST", "UNPRICED", "GAIN", "VOLUME")
	for _, t := range periods {
		table.row(t.Period, format.Int(t.Trades), format.Int(t.Wins), format.Int(t.Losses), format.Int(t.Unpriced), dollars(t.Gain), dollars(t.Volume))
	}
	table.print()
}

func printDaily(days []store.DailyValue) {
	if len(days) == 0 {
		return
	}
	fmt.Println()
	table := newColumns("DAY", "VALUE", "HOLDINGS", "UNPRICED")
	for _, d := range days {
		table.row(d.Day, dollars(d.Value), format.Int(d.Holdings), format.Int(d.Unpriced))
	}
	table.print()
}
