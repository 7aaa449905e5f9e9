package main

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/ui/format"
)

func runWalletRebuild(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet rebuild", "[ADDRESS...]", trackedChainUsage)
	addresses, err := flags.addresses(args, 0)
	if err != nil {
		return err
	}
	cmd := monitor.Command{Op: monitor.RebuildWallets, AllWallets: len(addresses) == 0, Wallet: monitor.WalletKey{Chain: flags.chain}}
	for _, address := range addresses {
		cmd.Wallets = append(cmd.Wallets, monitor.WalletEntry{WalletKey: monitor.WalletKey{Address: address}})
	}
	shell := &foreground{bar: newProgress(), asJSON: flags.json}
	shell.count = func(done, total int64) {
		shell.bar.show("Rebuilding: "+format.Int(done)+" of "+format.Count(total, "wallet"), false)
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		_, err := ops.Table{Wallets: search.Wallets, Foreground: shell.perform}.Do(ctx, cmd)
		return err
	})
}
