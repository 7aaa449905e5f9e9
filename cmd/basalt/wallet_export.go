package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/wallet/sheet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// maxCautioned is how many of a report's wallets have their doubts printed.
const maxCautioned = 20

func init() {
	register(command{name: "wallet export", summary: "Write a ledger's rows, or a year's disposals or income, to stdout as CSV or JSON", run: runWalletExport})
}

func runWalletExport(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet export", strings.Join(sheet.Tables, "|")+" [ADDRESS|OWNER...]", trackedChainUsage)
	flags.reports = true
	owner := flags.String("owner", "", "the wallets of the owner of this `name`")
	year := flags.String("year", "", "only this calendar `year`, in UTC")
	from := flags.String("from", "", "only from this `date` (YYYY-MM-DD) or RFC 3339 time on")
	to := flags.String("to", "", "only up to the end of this `date`, or before this RFC 3339 time")
	operands, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if !slices.Contains(sheet.Tables, operands[0]) {
		return usagef("say what to export first: basalt wallet export %s", flags.operands)
	}
	export := sheet.Export{Table: operands[0], JSON: flags.json}
	export.Period, err = syncer.ParsePeriod(*year, *from, *to)
	if err != nil {
		return usagef("%w", err)
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		export.Wallets, err = search.Chosen(ctx, operands[1:], *owner)
		if err != nil {
			return err
		}
		if search.Wallets == nil {
			return export.Write(ctx, os.Stdout, store.Reader{})
		}
		if err := export.Spool(ctx, os.Stdout, search.Wallets.Store); err != nil || !export.IsReport() {
			return err
		}
		cautions, err := export.Cautions(ctx, search.Wallets.Store.Reader)
		if len(cautions) > maxCautioned {
			cautions = append(cautions[:maxCautioned], fmt.Sprintf("and %d more wallets; see basalt wallet list", len(cautions)-maxCautioned))
		}
		printWarnings(cautions)
		return err
	})
}
