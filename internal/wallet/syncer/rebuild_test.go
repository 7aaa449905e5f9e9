package syncer_test

import (
	"errors"
	"testing"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const statusMessages = `SELECT m->'data'->>'realized_usd', m->'data'->>'unpriced'
	FROM signals.outbox, LATERAL (SELECT convert_from(body, 'UTF8')::jsonb m) m WHERE m->>'type' = 'wallet.status' ORDER BY seq`

func TestAConfiguredStablecoinValuesTheTradesThatAreStored(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, listening)
	r.Chain.Append(move(alice, 950, "in", gold, 2), move(alice, 960, "swap", gold, -2), move(alice, 960, "swap", junk, 1))
	r.Track(alice)
	stop := r.Run()
	r.Settle()
	r.Expect(gains, "(960,-940)")
	stop()

	r.Exec(`DELETE FROM signals.outbox`)
	r.Another(listening, func(c *config.Wallets) {
		c.Chains = map[wallet.Chain]config.WalletChain{alice.Chain: {Stablecoins: []string{gold}}}
	}).Run()
	r.Await(gains, "(960,20)")
	r.Expect(`SELECT usd_value, trade_usd FROM signals.actions JOIN signals.token_lots ON action_id = id WHERE tx_hash = 'swap' ORDER BY 1`, "(960,1920) (1920,1920)")
	r.Expect(signalMessages, "(changed,SWAP,960)")
	r.Expect(statusMessages, "(20,0)")
	r.ExpectRebuilt() // by a process whose configuration does not have it
}

func TestAnInterruptedUpgradeDerivesOnlyTheRest(t *testing.T) {
	t.Parallel()
	r, carol := wallettest.New(t), wallettest.Wallet(3)
	for _, key := range []store.Key{alice, bob, carol} {
		r.Chain.Append(move(key, 950, "buy", gold, 1), move(key, 960, "sale", gold, -1))
	}
	r.Track(alice, bob, carol)
	stop := r.Run()
	r.Settle()
	stop()
	r.Must(r.Blacklist(t.Context(), carol, ""))

	// Alice's turn has been, and the jobs of the others are lost. No provider is needed.
	r.Exec(`UPDATE signals.performance SET realized_usd = 1; DELETE FROM river_job`)
	r.Exec(`UPDATE signals.wallets SET rederiving = wallet <> $1`, alice.Wallet)
	r.Another(func(c *config.Wallets) { c.AcceptedChains = []wallet.Chain{wallet.Solana} }).Run()
	r.Await(`SELECT realized_usd, rederiving FROM signals.performance JOIN signals.wallets USING (wallet) ORDER BY wallet`, "(1,f) (10,f) (10,f)")
}

func TestADoubtedPriceOfAnEarlierReleaseIsWithdrawn(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, listening)
	r.Chain.Append(move(alice, 950, "airdrop", junk, 1), move(alice, 951, "buy", gold, 1), move(alice, 960, "sale", junk, -1))
	r.Track(alice)
	stop := r.Run()
	r.Settle()
	stop()
	r.Exec(`UPDATE signals.token_prices SET unreviewed = true; DELETE FROM signals.outbox`)

	const values = `SELECT usd_value FROM signals.actions ORDER BY block`
	for _, round := range []struct {
		fault          error
		values, prices string
	}{
		{errors.New("the service is down"), "(950) (951) (960)", "(950,t) (951,t) (960,t)"},
		{nil, "() (951) ()", "(,f) (951,f) (,f)"},
	} {
		r.Chain.Edit(func(c *wallettest.Chain) {
			c.Doubt = junk
			c.PriceFault = round.fault
		})
		r.Exec(`DELETE FROM river_job`)
		stop := r.Another(listening).Run()
		r.Await(`SELECT count(*) FROM river_job WHERE kind = 'wallet_prices' AND state = 'completed'`, "(2)")
		stop()
		r.Expect(values, round.values)
		r.Expect(`SELECT usd, unreviewed FROM signals.token_prices ORDER BY at`, round.prices)
	}
	r.Expect(statusMessages, "(,1)")
	r.ExpectRebuilt()
}
