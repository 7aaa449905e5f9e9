package syncer_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// node is a scripted chain that can be watched. Every third block asked for fails.
type node struct {
	*wallettest.Chain
	asked, served atomic.Int64
}

func (*node) Watches(chain wallet.Chain) bool { return chain.IsEVM() }

func (n *node) WatchedHead(ctx context.Context, chain wallet.Chain) (int64, error) {
	return n.Head(ctx, chain)
}

func (n *node) Watch(ctx context.Context, chain wallet.Chain, block int64) (provider.Sighting, error) {
	if n.asked.Add(1)%3 == 0 {
		return provider.Sighting{}, errors.New("not yet")
	}
	defer n.served.Add(1)
	seen := provider.Sighting{Block: block}
	seen.Hash, _ = n.BlockHash(ctx, chain, block)
	seen.Parent, _ = n.BlockHash(ctx, chain, block-1)
	n.Edit(func(c *wallettest.Chain) {
		for _, a := range c.Actions {
			if a.Block == block {
				seen.Parties = append(seen.Parties, a.Wallet)
			}
		}
	})
	return seen, nil
}

func TestFollowingTheHeadRunsOnlyTheWalletsInNewOrReplacedBlocks(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.HeadPoll = 10 * time.Millisecond })
	watched, quiet := &node{Chain: r.Chain}, slog.New(slog.DiscardHandler)
	prices := price.NewCache(r.Store, price.CacheOptions{Resolution: time.Minute, Log: quiet})
	r.Syncer = syncer.NewSyncer(r.Admin, watched, prices, r.Config, quiet)
	trader, other, idle := wallettest.Wallet(1), wallettest.Wallet(2), wallettest.Wallet(3)
	r.Track(trader, other, idle)
	r.Run()
	r.Settle()
	for watched.served.Load() == 0 {
		time.Sleep(time.Millisecond)
	}
	const signals = `SELECT right(wallet, 1), block FROM signals.signals ORDER BY 2`
	r.Chain.Append(wallettest.Move(trader, 1001, "buy", "A", 5), wallettest.Move(wallettest.Wallet(9), 1001, "untracked", "A", 5))
	r.Await(signals, "(1,1001)")

	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Actions = slices.Replace(c.Actions, 0, 1, wallettest.Move(other, 1001, "instead", "A", 5))
		c.Tip = 1002
	})
	r.Await(signals, "(2,1001)")
	r.Expect(`SELECT requests > 0 FROM signals.wallets ORDER BY wallet`, "(t) (t) (f)")
}
