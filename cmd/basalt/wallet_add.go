package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/sheet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	walletsync "github.com/basalt-indexer/basalt/internal/wallet/sync"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "wallet add", summary: "Track wallets, or ask for their older history", run: runWalletAdd})
	register(command{name: "wallet import", summary: "Track the wallets in a list or a CSV file", run: runWalletImport})
}

func runWalletAdd(ctx context.Context, args []string) error {
	flags := newWalletFlags("add", "ADDRESS...", newChainUsage)
	label, since := flags.String("label", "", "a `name` to show beside the address"), flags.String("since", "", sinceUsage)
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	additions := make([]walletsync.Addition, len(addresses))
	for i, address := range addresses {
		if additions[i], err = walletsync.ParseAddition(address, flags.chain, *label, *since); err != nil {
			return usagef("%w", err)
		}
	}
	return addWallets(ctx, flags, additions)
}

func runWalletImport(ctx context.Context, args []string) error {
	flags := newWalletFlags("import", "FILE|-", "the chain, by `name` or id, of lines that give none; without it, ethereum or solana by the address")
	since := flags.String("since", "", sinceUsage+", for lines that give none")
	dryRun := flags.Bool("dry-run", false, "print the wallets that the file holds, and add none")
	paths, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	if len(paths) > 1 {
		return usagef("wallet import takes one file, and was given %d", len(paths))
	}
	if _, err := walletsync.ParseSince(*since); err != nil {
		return usagef("%w", err)
	}
	list, err := readWalletList(paths[0], sheet.Defaults{Chain: flags.chain, Since: *since})
	if err != nil {
		return err
	}
	if len(list.Ignored) > 0 {
		printWarnings([]string{fmt.Sprintf("ignoring the columns %s; those that count are address, chain, label and since",
			text.Clip(strings.Join(list.Ignored, ", "), 200))})
	}
	switch {
	case !*dryRun:
		return addWallets(ctx, flags, list.Wallets)
	case flags.json:
		return printJSON(list.Wallets)
	}
	for _, w := range list.Wallets {
		fmt.Println(strings.TrimSpace(w.String() + "  " + w.Label))
	}
	return nil
}

func readWalletList(path string, defaults sheet.Defaults) (list sheet.List, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return list, usagef("%w", err)
		}
		defer file.Close()
	}
	if list, err = sheet.Read(file, defaults); err != nil {
		return list, usagef("nothing was imported from %s:\n%w", text.Clean(file.Name()), err)
	}
	return list, nil
}

func addWallets(ctx context.Context, flags *walletFlags, additions []walletsync.Addition) error {
	keys := make([]signals.Key, len(additions))
	for i, a := range additions {
		keys[i] = a.Key
	}
	slices.SortFunc(keys, signals.Key.Compare)
	keys = slices.Compact(keys)
	return flags.run(ctx, func(w *service.Service) error {
		added, err := w.Add(ctx, additions)
		if err != nil {
			return err
		}
		warnUnserved(w, keys)
		known := len(keys) - len(added)
		var inactive error
		if len(keys) == 1 && known == 1 {
			inactive = w.CheckActive(ctx, keys[0])
		}
		switch {
		case flags.json:
			return printJSON(struct {
				Added   int `json:"added"`
				Tracked int `json:"already_tracked"`
			}{len(added), known})
		case len(keys) == 1 && known == 0:
			fmt.Printf("Added %s. A running basalt fetches it.\n", keys[0])
		case errors.Is(inactive, walletsync.ErrBlacklisted):
			fmt.Println(inactive)
		case len(keys) == 1 && !additions[0].Since.IsZero():
			fmt.Printf("%s is already tracked. A running basalt fetches its older history.\n", keys[0])
		case len(keys) == 1:
			fmt.Printf("%s is already tracked.\n", keys[0])
		default:
			fmt.Printf("Added %s; %s already tracked.\n", format.Count(len(added), "wallet"), format.Int(known))
		}
		return nil
	})
}
