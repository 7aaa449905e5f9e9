package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// walletFlags are what all the wallet commands take.
type walletFlags struct {
	flagSet
	settings *configFlags
	chain    string
	json     bool
	// fetches is set for a command that cannot go on if the providers are misconfigured.
	fetches bool
	// adds is set for a command whose chain may be all.
	adds bool
	// reports is set for a command that changes nothing, and so makes no wallet tables.
	reports bool
}

const (
	newChainUsage     = "the chain's `name` or id, such as base or 8453, or all for every served one; without it, ethereum or solana by the address"
	trackedChainUsage = "only this chain, by `name` or id"
	oneChainUsage     = "the chain's `name` or id, for an address that is tracked on several"
	fetchedLater      = " A running basalt fetches it."
	sinceUsage        = "fetch history back to this `date` (YYYY-MM-DD), or all"
)

func newWalletFlags(name, operands, chainUsage string) *walletFlags {
	f := &walletFlags{flagSet: newFlags(name, operands)}
	f.settings = addConfigFlags(f.flagSet)
	f.StringVar(&f.chain, "chain", "", chainUsage)
	f.BoolVar(&f.json, "json", false, "print the result as JSON")
	return f
}

// addresses parses args, and checks the chain and that there are at least least addresses.
func (f *walletFlags) addresses(args []string, least int) ([]string, error) {
	operands, err := f.parse(args)
	if err != nil {
		return nil, err
	}
	if len(operands) < least {
		return nil, f.missingOperand()
	}
	if f.chain != "" && (!f.adds || !syncer.MeansEveryChain(f.chain)) {
		chain, err := wallet.ParseChain(f.chain)
		if err != nil {
			return nil, usagef("-chain: %w", err)
		}
		f.chain = string(chain)
	}
	return operands, nil
}

// run opens the wallet pipeline without starting it.
func (f *walletFlags) run(ctx context.Context, run func(ops.WalletSearch) error) error {
	open := app.Connect
	if f.reports {
		open = app.ConnectForReport
	}
	return f.settings.withDatabase(ctx, open, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
		if f.reports {
			if exists, err := store.Exists(ctx, db.DB); err != nil {
				return err
			} else if !exists {
				return run(ops.WalletSearch{Chain: f.chain})
			}
		}
		client, err := app.NewJobs(cfg, db, log)
		if err != nil {
			return err
		}
		wallets, err := app.OpenWallets(ctx, cfg, db, client, log)
		if errors.As(err, new(*config.Error)) && !f.fetches {
			printWarnings([]string{secrets.Redact(err.Error())})
			cfg.Wallets.Providers, cfg.Wallets.AcceptedChains = nil, nil
			wallets, err = app.OpenWallets(ctx, cfg, db, client, log)
		}
		if err != nil {
			return err
		}
		return run(ops.WalletSearch{Wallets: wallets, Chain: f.chain})
	})
}

// changeWallets gives a command on each wallet that args name, and on none unless all are found.
func changeWallets(ctx context.Context, action ops.Action, args []string) error {
	cmd := monitor.Command{Op: action.Op}
	flags := newWalletFlags(action.Name, "ADDRESS...", oneChainUsage)
	addArguments(flags.flagSet, action.Flags, &cmd)
	addresses, err := flags.addresses(args, 1)
	if err != nil {
		return err
	}
	return flags.run(ctx, func(search ops.WalletSearch) error {
		keys, err := search.OneEach(ctx, addresses)
		if err != nil {
			return err
		}
		for _, key := range keys {
			cmd.Wallet = overview.KeyOf(key)
			result, err := ops.Table{Wallets: search.Wallets}.Do(ctx, cmd)
			if err != nil {
				return err
			}
			if cmd.Op == monitor.ResyncWallet {
				result.Message += fetchedLater
			}
			if !flags.json {
				fmt.Println(text.Clean(result.Message))
			}
		}
		if flags.json {
			return printJSON(keys)
		}
		return nil
	})
}
