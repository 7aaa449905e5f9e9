package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// walletFlags are what all the wallet commands take.
type walletFlags struct {
	flagSet
	settings *configFlags
	chain    string
	json     bool
	// fetches is set for a command that cannot go on if the providers are misconfigured.
	fetches bool
}

const (
	newChainUsage     = "the chain's `name` or id, such as base or 8453; without it, ethereum or solana by the address"
	trackedChainUsage = "only this chain, by `name` or id"
	sinceUsage        = "fetch history back to this `date` (YYYY-MM-DD), or all"
)

func newWalletFlags(verb, operands, chainUsage string) *walletFlags {
	f := &walletFlags{flagSet: newFlags("wallet "+verb, operands)}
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
		return nil, usagef("an argument is missing: basalt %s [flags] %s", f.Name(), f.operands)
	}
	if f.chain != "" {
		chain, err := wallet.ParseChain(f.chain)
		if err != nil {
			return nil, usagef("-chain: %w", err)
		}
		f.chain = string(chain)
	}
	return operands, nil
}

// run opens the wallet pipeline without starting it.
func (f *walletFlags) run(ctx context.Context, run func(*service.Service) error) error {
	return f.settings.withDatabase(ctx, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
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
		return run(wallets)
	})
}

// find returns the wallets that addresses stand for, on every chain that has them unless -chain
// names one. No addresses give nil.
func (f *walletFlags) find(ctx context.Context, w *service.Service, addresses []string) (keys []signals.Key, err error) {
	for _, address := range addresses {
		// A row that was inserted by hand may hold any text, and must still be removable.
		key, malformed := signals.ParseKey(address, f.chain)
		if malformed == nil {
			address = key.Wallet
		}
		found, err := w.Store.Find(ctx, address)
		if err != nil {
			return nil, err
		}
		found = f.onChain(found)
		switch {
		case len(found) > 0:
			keys = append(keys, found...)
		case malformed != nil:
			return nil, usagef("%w", malformed)
		case f.chain != "":
			return nil, fmt.Errorf("%s is %w; see basalt wallet list", key, signals.ErrUnknown)
		default:
			return nil, fmt.Errorf("%s is %w; see basalt wallet list", address, signals.ErrUnknown)
		}
	}
	slices.SortFunc(keys, signals.Key.Compare)
	return slices.Compact(keys), nil
}

func (f *walletFlags) onChain(keys []signals.Key) []signals.Key {
	return slices.DeleteFunc(keys, func(k signals.Key) bool { return f.chain != "" && string(k.Chain) != f.chain })
}

// findOrAll is find, but no addresses mean every wallet that has rows.
func (f *walletFlags) findOrAll(ctx context.Context, w *service.Service, addresses []string) ([]signals.Key, error) {
	if len(addresses) > 0 {
		return f.find(ctx, w, addresses)
	}
	keys, err := w.Store.Holders(ctx)
	return f.onChain(keys), err
}

// findExactly is find for commands that must not guess which chain is meant.
func (f *walletFlags) findExactly(ctx context.Context, w *service.Service, addresses []string) ([]signals.Key, error) {
	keys, err := f.find(ctx, w, addresses)
	for i := 1; i < len(keys); i++ {
		if keys[i].Wallet == keys[i-1].Wallet {
			return nil, usagef("%s is tracked on %s and on %s: say which with -chain", keys[i].Wallet, keys[i-1].Chain, keys[i].Chain)
		}
	}
	return keys, err
}

// warnUnserved says so if wallets were added that this configuration cannot fetch.
func warnUnserved(w *service.Service, keys []signals.Key) {
	var chains []string
	for _, key := range keys {
		if !slices.Contains(chains, string(key.Chain)) && !slices.Contains(w.History.Chains(), key.Chain) {
			chains = append(chains, string(key.Chain))
		}
	}
	if len(chains) > 0 {
		printWarnings([]string{"none of wallets.providers serves " + strings.Join(chains, ", ") + ", so nothing is fetched there until one does"})
	}
}

// walletProgress shows progress on stderr: on one line for a terminal, and now and then otherwise.
type walletProgress struct {
	terminal bool
	shown    time.Time
	line     string
}

func newWalletProgress() *walletProgress {
	return &walletProgress{terminal: term.IsTerminal(int(os.Stderr.Fd()))}
}

func (p *walletProgress) show(format string, args ...any) {
	every, layout := 2*time.Second, "%s\n"
	if p.terminal {
		every, layout = 100*time.Millisecond, "\r\x1b[K%.79s"
	}
	if line := fmt.Sprintf(format, args...); line != p.line && time.Since(p.shown) >= every {
		p.line, p.shown = line, time.Now()
		fmt.Fprintf(os.Stderr, layout, line)
	}
}

// end clears the line and returns err, with the way to go on if it was an interruption.
func (p *walletProgress) end(err error, ifInterrupted string) error {
	if p.terminal && p.line != "" {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; " + ifInterrupted)
	}
	return err
}
