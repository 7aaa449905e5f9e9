package main

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

func init() {
	register(command{name: "wallet remove", summary: "Stop tracking wallets and delete their rows",
		run: func(ctx context.Context, args []string) error {
			return changeWallets(ctx, newChangeFlags("remove"), args, "Removed %s.\n", (*service.Service).Remove)
		}})
	register(command{name: "wallet resync", summary: "Have wallets fetched to the head at once",
		run: func(ctx context.Context, args []string) error {
			return changeWallets(ctx, newChangeFlags("resync"), args, "Queued %s. A running basalt fetches it.\n", (*service.Service).Resync)
		}})
	register(command{name: "wallet blacklist", summary: "Stop fetching wallets and keep their rows", run: runWalletBlacklist})
	register(command{name: "wallet unblacklist", summary: "Resume blacklisted wallets, free of the transaction limit",
		run: func(ctx context.Context, args []string) error {
			return changeWallets(ctx, newChangeFlags("unblacklist"), args, "Resumed %s, with no transaction limit.\n", (*service.Service).Unblacklist)
		}})
}

func newChangeFlags(verb string) *walletFlags {
	return newWalletFlags(verb, "ADDRESS...", "the chain's `name` or id, for an address that is tracked on several")
}

func runWalletBlacklist(ctx context.Context, args []string) error {
	flags := newChangeFlags("blacklist")
	reason := flags.String("reason", "", "the `text` to show beside the wallets")
	return changeWallets(ctx, flags, args, "Blacklisted %s.\n", func(w *service.Service, ctx context.Context, key signals.Key) error {
		return w.Blacklist(ctx, key, *reason)
	})
}

// changeWallets changes no wallet unless it finds all that args name.
func changeWallets(ctx context.Context, flags *walletFlags, args []string, done string,
	change func(*service.Service, context.Context, signals.Key) error,
) error {
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(w *service.Service) error {
		keys, err := flags.findExactly(ctx, w, addresses)
		if err != nil {
			return err
		}
		for _, key := range keys {
			if err := change(w, ctx, key); err != nil {
				return err
			}
			if !flags.json {
				fmt.Printf(done, text.Clean(key.String()))
			}
		}
		if flags.json {
			return printJSON(keys)
		}
		return nil
	})
}
