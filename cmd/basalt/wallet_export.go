package main

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/sheet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

func init() {
	register(command{name: "wallet export", summary: "Write actions, signals, lots or performance to stdout, as CSV or JSON", run: runWalletExport})
}

func runWalletExport(ctx context.Context, args []string) error {
	flags := newWalletFlags("export", strings.Join(sheet.Tables, "|")+" [ADDRESS...]", trackedChainUsage)
	operands, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if !slices.Contains(sheet.Tables, operands[0]) {
		return usagef("say what to export first: basalt wallet export %s", flags.operands)
	}
	return flags.run(ctx, func(w *service.Service) error {
		keys, err := flags.findOrAll(ctx, w, operands[1:])
		if err != nil {
			return err
		}
		export := sheet.Export{Table: operands[0], Wallets: keys, JSON: flags.json}
		return w.Store.Snapshot(ctx, func(r signals.Reader) error { return export.Write(ctx, os.Stdout, r) })
	})
}
