package syncer_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

func TestWhatAStandInReadIsReadAgain(t *testing.T) {
	t.Parallel()
	small := func(c *config.Wallets) { c.RunActions = 1 }
	r := wallettest.New(t, small)
	const rows = `SELECT tx_hash FROM signals.actions ORDER BY block`
	buy := move(alice, 945, "buy", gold, 10)
	r.Chain.Append(buy, move(alice, 995, "forked", gold, -1))
	r.Track(alice)
	stop := r.Run()
	r.Settle()

	// The stand-in may not withdraw the forked sale, and cannot see the coin. The checkpoint leaves both far behind.
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Quality, c.Tip = wallet.TokensOnly, 1200
		c.Actions = []wallet.Action{buy, move(alice, 1010, "coin", wallet.Native, 1), move(alice, 1020, "token", gold, 1)}
	})
	r.Refresh(alice)
	r.Expect(rows, "(buy) (forked) (token)")
	r.Expect(`SELECT state, reason LIKE 'a stand-in read blocks 951-1200,%' FROM signals.wallets`, "(synced,t)")
	stop()

	r.Chain.Edit(func(c *wallettest.Chain) { c.Quality = wallet.Exact })
	r.Another(small).Run()
	r.Await(`SELECT state, reason FROM signals.wallets`, `(synced,"")`)
	r.Expect(rows, "(buy) (coin) (token)")
	r.Expect(`SELECT to_block, quality FROM signals.wallet_ranges`, "(1200,40)")
	r.ExpectRebuilt()
}
