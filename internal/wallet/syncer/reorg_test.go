package syncer_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

func TestADeepReorgIsWalkedBackToAHashThatHolds(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) { c.Actions = daily(alice, 945, 945) }, func(c *config.Wallets) { c.RunActions = 1 })
	r.Chain.Append(move(alice, 1410, "undone", gold, 9))
	for tip := int64(1100); tip <= 1600; tip += 100 {
		r.Chain.Edit(func(c *wallettest.Chain) { c.Tip = tip })
		r.Refresh(alice)
	}
	r.Expect(txHashes, "(tx945) (undone)")
	asked(r)

	// Without balances, only the hashes can show it. The new blocks take several runs.
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Pruned = true
		c.BalanceFault = fmt.Errorf("no balances")
		c.Actions = slices.Concat(daily(alice, 945, 945), daily(alice, 1405, 1406))
	})
	r.Refresh(alice)
	r.Expect(txHashes, "(tx945) (tx1405) (tx1406)")
	r.Expect(states, "(synced,3,1600)")
	var from int64
	if _, err := fmt.Sscanf(asked(r), "%d-", &from); err != nil || from <= 950 || from > 1405 {
		t.Errorf("the blocks were read again from %d", from)
	}
	r.ExpectRebuilt()
}

func TestAReorgToAShorterChainTakesBackTheBlocksAboveIt(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) { c.Actions = slices.Concat(daily(alice, 945, 945), daily(alice, 999, 999)) })
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Tip = 960
		c.Actions = daily(alice, 946, 946)
	})
	r.Refresh(alice)
	r.Expect(txHashes, "(tx946)")
	r.Expect(states, "(synced,1,960)")
	expectStatus(t, r, "synced agrees []")
}

func TestAProviderThatIsBehindTakesNothingBack(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) { c.Actions = daily(alice, 999, 999) })
	r.Chain.Edit(func(c *wallettest.Chain) { c.Tip = 960 })
	r.Refresh(alice)
	r.Expect(states, "(synced,1,1000)")
}

func TestAnEmptyReplyErasesNothingFromUnchangedBlocks(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) { c.Actions = []wallet.Action{move(alice, 990, "deposit", gold, 50)} })
	want := r.Derived()
	r.Chain.Edit(func(c *wallettest.Chain) { c.Hides = hides("deposit", "withdrawal") })
	r.Refresh(alice)
	reindex(t, r)
	if got := r.Derived(); got != want {
		t.Fatalf("the rows became %s", got)
	}
	expectStatus(t, r, "synced agrees []")

	// Erasing the deposit would now even make the balance agree.
	r.Chain.Append(move(alice, 1001, "withdrawal", gold, -50))
	r.Refresh(alice)
	r.Refresh(alice)
	r.Expect(txHashes, "(deposit)")
	expectStatus(t, r, "synced differs 50-50=0 partial [1 balance differs]")
}

func TestAReplyThatLacksAPartOfAnAmountChangesNothing(t *testing.T) {
	t.Parallel()
	refunded := move(alice, 990, "refunded", gold, 7)
	r := synced(t, func(c *wallettest.Chain) { c.Actions = []wallet.Action{refunded} })
	lacking := refunded
	lacking.Amount = big.NewInt(5)
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Forged = []wallet.Action{lacking}
		c.Hides = func(a wallet.Action) bool { return a.Amount.Int64() == 7 }
	})
	r.Refresh(alice)
	r.Expect(held, "(7,6930)")
}

func TestAFalseRowGoesWhenTheBalanceSaysSo(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Actions = daily(alice, 990, 990)
		c.Forged = []wallet.Action{move(alice, 945, "false", gold, 8)}
	})
	expectStatus(t, r, "synced differs 9-8=1 partial [1 balance differs]")
	r.Chain.Edit(func(c *wallettest.Chain) { c.Forged = nil })
	reindex(t, r)
	r.Expect(txHashes, "(tx990)")
	expectStatus(t, r, "synced agrees []")

	// So does one that was put into blocks which a balance had confirmed.
	r.Exec(`INSERT INTO signals.actions VALUES ('a', 'evm:1', $1, 'by hand', 946, 0, now(), $2, 'move', 3, 0, 1)`, alice.Wallet, gold)
	r.Rebuild()
	reindex(t, r)
	r.Expect(txHashes, "(tx990)")
	r.ExpectRebuilt()
}

func TestAReindexDropsTheRowsOfAnAlias(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Actions = []wallet.Action{move(alice, 945, "twice", wallet.SystemAddress, 1)}
	})
	r.Chain.Edit(func(c *wallettest.Chain) { c.Hides = hides("twice") })
	reindex(t, r)
	r.Expect(txHashes, "")
}

func TestWithoutHashesTheRefetchRestoresWhatAnEmptyReplyErased(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Hashless = true
		c.Actions = daily(alice, 990, 990)
	})
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Tip = 1200
		c.Queries = nil
		c.Hides = func(wallet.Action) bool { return len(c.Queries) == 1 }
	})
	r.Refresh(alice)
	r.Expect(txHashes, "(tx990)")
	if got := asked(r); got != "951-1200 990-1200" {
		t.Errorf("the queries were %s", got)
	}
}
