package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/sheet"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

func init() {
	register(command{name: "wallet import", summary: "Track the wallets in a list or a CSV file", run: runWalletImport})
}

func runWalletAdd(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet add", "ADDRESS...", newChainUsage)
	flags.adds = true
	owner := flags.String("owner", "", "the `name` of their owner, between whose wallets a move realises nothing")
	label := flags.String("label", "", "a `name` to show beside the address")
	since := flags.String("since", "", sinceUsage)
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	additions := make([]syncer.Addition, len(addresses))
	for i, address := range addresses {
		named := monitor.WalletKey{Address: address, Chain: flags.chain}
		additions[i], err = syncer.ParseEntry(monitor.WalletEntry{WalletKey: named, Label: *label, Owner: *owner, Since: *since})
		if err != nil {
			return usagef("%w", err)
		}
		if warning := wallet.ChecksumWarning(address); warning != "" {
			printWarnings([]string{warning})
		}
	}
	return addWallets(ctx, flags, additions)
}

func runWalletImport(ctx context.Context, args []string) error {
	flags := newWalletFlags("wallet import", "FILE|-", "the chain, by `name` or id, of lines that give none; without it, ethereum or solana by the address")
	since := flags.String("since", "", sinceUsage+", for lines that give none")
	flags.adds = true
	owner := flags.String("owner", "", "the owner's `name`, for lines that give none")
	dryRun := flags.Bool("dry-run", false, "print the wallets that the file holds, and add none")
	paths, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if len(paths) > 1 {
		return usagef("wallet import takes one file, and was given %d", len(paths))
	}
	if _, err := syncer.ParseSince(*since); err != nil {
		return usagef("%w", err)
	}
	list, err := readWalletList(paths[0], sheet.Defaults{Chain: flags.chain, Owner: *owner, Since: *since})
	if err != nil {
		return err
	}
	printWarnings(list.Warnings)
	switch {
	case !*dryRun:
		return addWallets(ctx, flags, list.Wallets)
	case flags.json:
		return printJSON(list.Wallets)
	}
	for _, w := range list.Wallets {
		if w.EveryChain {
			w.Chain = "every served chain"
		}
		if w.Owner != "" {
			w.Label = strings.TrimSpace(w.Label + "  (owner: " + w.Owner + ")")
		}
		fmt.Println(strings.TrimSpace(w.String() + "  " + w.Label))
	}
	return nil
}

func readWalletList(path string, defaults sheet.Defaults) (list sheet.List, err error) {
	file := os.Stdin
	if path != "-" {
		file, err = os.Open(path)
		if err != nil {
			return list, usagef("%w", err)
		}
		defer file.Close()
	}
	list, err = sheet.Read(file, defaults)
	if err != nil {
		return list, usagef("nothing was imported from %s:\n%w", text.Clean(file.Name()), err)
	}
	return list, nil
}

func addWallets(ctx context.Context, flags *walletFlags, additions []syncer.Addition) error {
	entries := make([]monitor.WalletEntry, len(additions))
	for i, a := range additions {
		entries[i] = monitor.WalletEntry{WalletKey: overview.KeyOf(a.Key), Label: a.Label, Owner: a.Owner}
		if a.EveryChain {
			entries[i].Chain = monitor.EveryChain
		}
		if !a.Since.IsZero() {
			entries[i].Since = a.Since.Format(time.RFC3339)
		}
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		result, err := ops.Table{Wallets: search.Wallets}.Do(ctx, monitor.Command{Op: monitor.AddWallet, Wallets: entries})
		if err != nil {
			return err
		}
		if result.Count == 1 && result.Unchanged == 0 {
			result.Message += fetchedLater
		}
		return printResult(result, flags.json, struct {
			Added   int64 `json:"added"`
			Tracked int64 `json:"already_tracked"`
		}{result.Count, result.Unchanged})
	})
}
