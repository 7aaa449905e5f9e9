package syncer_test

import (
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

// storeAsBefore has alice's first sync store a history, and leaves it as a release without balance checks would.
func storeAsBefore(t *testing.T, history ...wallet.Action) *wallettest.Rig {
	t.Helper()
	r := synced(t, func(c *wallettest.Chain) {
		c.Forged = history
		c.BalanceFault = provider.ErrUnavailable
	}, func(c *config.Wallets) { c.PriceRetry = 100 * time.Millisecond })
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Forged = nil
		c.BalanceFault = nil
	})
	return r
}

func TestWhatWasStoredUnderASecondFaceIsReadAgainUnasked(t *testing.T) {
	t.Parallel()
	// The stale rows add up to nothing, so no balance speaks against them.
	for _, face := range []string{wallet.SystemAddress, wallet.Ethereum.Network().Wrapped} {
		r := storeAsBefore(t,
			move(alice, 941, "wrap", wallet.Native, -5), move(alice, 941, "wrap", face, 5),
			move(alice, 942, "unwrap", wallet.Native, 5), move(alice, 942, "unwrap", face, -5))
		r.Expect(txHashes, "(wrap) (wrap) (unwrap) (unwrap)")
		r.Refresh(alice)
		r.Expect(txHashes, "")
		expectStatus(t, r, "synced agrees []")
		asked(r)
		r.Refresh(alice)
		if got := asked(r); got != "951-1000" {
			t.Errorf("the next run asked for %s", got)
		}
	}
}

func TestAReindexThatLacksTheProceedsOfASaleKeepsThem(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Actions = []wallet.Action{move(alice, 944, "buy", gold, 1), move(alice, 945, "sale", gold, -1), move(alice, 945, "sale", wallet.Native, 5)}
	})
	r.Chain.Edit(func(c *wallettest.Chain) { c.Hides = func(a wallet.Action) bool { return a.Token == wallet.Native } })
	reindex(t, r)
	r.Expect(signals, "(944,BUY) (945,SWAP)")
}

func TestDecimalsThatANodeOnceWithheldReachOldActions(t *testing.T) {
	t.Parallel()
	// With a symbol, the amount was valued as so many whole tokens. Without one, it had no value.
	for _, symbol := range []string{"GOLD", ""} {
		old := move(alice, 945, "buy", gold, 200)
		old.Symbol = symbol
		r := storeAsBefore(t, old)
		r.Chain.Edit(func(c *wallettest.Chain) {
			c.Actions = []wallet.Action{old}
			c.Hashless = true
			c.Decimals = map[string]int{gold: 2}
		})
		r.Refresh(alice)
		r.Await(`SELECT decimals, usd_value FROM signals.actions`, "(2,1890)")
		r.Expect(held, "(200,1890)")
		r.ExpectRebuilt()
	}
}
