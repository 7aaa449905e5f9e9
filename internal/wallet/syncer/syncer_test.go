package syncer_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mr-tron/base58"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

var (
	alice, bob = wallettest.Wallet(1), wallettest.Wallet(2)
	gold, junk = wallettest.Address(1), wallettest.Address(2)
	move       = wallettest.Move
)

const (
	gains    = `SELECT block, realized_usd FROM signals.performance ORDER BY block`
	openings = `SELECT amount, inferred FROM signals.opening_lots ORDER BY token`
	states   = `SELECT state, action_count, last_block FROM signals.wallets LEFT JOIN signals.checkpoints USING (wallet, chain) ORDER BY wallet`
)

// daily is one purchase in each block from first to last.
func daily(key store.Key, first, last int64) (actions []wallet.Action) {
	for block := first; block <= last; block++ {
		actions = append(actions, move(key, block, fmt.Sprint("tx", block), gold, 1))
	}
	return actions
}

func TestFirstWindowThenOlderHistory(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Chain.Append(move(alice, 100, "ancient", gold, 10), move(alice, 900, "old", gold, 10), move(alice, 990, "sale", gold, -10))
	r.Track(alice)
	r.Run()
	r.Settle()
	r.Expect(states, "(synced,1,1000)")
	r.Expect(`SELECT realized_usd, oversold FROM signals.performance`, "(,f)")
	r.Expect(openings, "(20,f)")

	for _, step := range []struct {
		since           time.Time
		gains, openings string
	}{{wallettest.TimeOf(800), "(990,)", "(10,f)"}, {syncer.Always, "(990,4900)", ""}} {
		_, err := r.Add(t.Context(), []syncer.Addition{{Key: alice, Since: step.since}})
		r.Must(err)
		r.Settle()
		r.Expect(gains, step.gains)
		r.Expect(openings, step.openings)
		r.Expect(`SELECT amount FROM signals.positions`, "(10)")
		r.ExpectRebuilt()
	}
	r.Expect(`SELECT from_block, to_block, quality FROM signals.wallet_ranges`, "(0,1000,40)")
	r.ExpectRebuilt()
}

func TestContinuationWaitsUnlessPrompted(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.RunActions, c.EVM.Continuation = 10, time.Hour })
	r.Chain.Append(daily(alice, 961, 1000)...)
	r.Track(alice)
	r.Run()
	r.Settle()
	r.Expect(states, "(syncing,10,970)")
	r.Expect(`SELECT scheduled_at > now() + interval '59 minutes' FROM river_job WHERE finalized_at IS NULL AND kind = 'wallet_sync'`, "(t)")

	// From here on, the reorg buffer alone holds more than a run's worth of actions.
	r.Refresh(alice)
	r.Expect(states, "(synced,40,1000)")
	r.ExpectRebuilt()
}

func TestReorgInsideTheBuffer(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	buy := move(alice, 945, "buy", gold, 10)
	r.Chain.Append(buy, move(alice, 951, "dropped", gold, -2), move(alice, 995, "moved", gold, -3))
	r.Track(alice)
	r.Run()
	r.Settle()
	r.Expect(gains, "(951,12) (995,150)")
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Tip, c.Actions = 1002, []wallet.Action{buy, move(alice, 1001, "moved", gold, -4)}
	})
	r.Refresh(alice)
	r.Expect(gains, "(1001,224)")
	r.Expect(states, "(synced,2,1002)")
	r.ExpectRebuilt()
}

func TestPromptDuringARunIsNotLost(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	var once atomic.Bool
	r.Chain.Before = func(provider.Query) (err error) {
		if !once.Swap(true) {
			r.Chain.Append(move(alice, 1001, "late", gold, 1))
			_, err = r.Prompt(t.Context(), alice.Chain, []string{alice.Wallet, bob.Wallet}, 1001)
		}
		return err
	}
	r.Track(alice)
	r.Run()
	r.Settle()
	r.Expect(states, "(synced,1,1001)")

	// A webhook can be ahead of the providers.
	_, err := r.Prompt(t.Context(), alice.Chain, []string{alice.Wallet}, 1002)
	r.Must(err)
	r.Await(`SELECT count(*) > 0 FROM river_job WHERE kind = 'wallet_sync' AND scheduled_at > created_at + interval '1 second'`, "(t)")
	r.Chain.Append(move(alice, 1002, "announced", gold, 1))
	r.Await(states, "(synced,2,1002)")
}

func TestRemovalDuringARunLeavesNothing(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Chain.Append(daily(alice, 990, 995)...)
	r.Chain.Before = func(provider.Query) error { return r.Remove(t.Context(), alice) }
	r.Track(alice)
	r.Run()
	r.Settle()
	r.Expect(`SELECT wallet FROM signals.actions UNION SELECT wallet FROM signals.checkpoints UNION SELECT wallet FROM signals.token_lots`, "")
	r.Expect(`SELECT count(*) FROM river_job WHERE state = 'cancelled'`, "(0)")
}

func TestSweepFindsRowsInsertedByHandAndSkipsTheCurrent(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.Sweep.Chunk = 2 })
	for n := range 5 {
		r.Exec(`INSERT INTO signals.wallets (wallet, chain) VALUES ($1, 'evm:1')`, strings.ToUpper(wallettest.Wallet(n).Wallet))
	}
	r.Exec(`INSERT INTO signals.wallets (wallet, chain) VALUES ('nonsense', 'evm:1')`)
	stop := r.Run()
	r.Await(`SELECT state, count(*) FROM signals.wallets GROUP BY 1 ORDER BY 1`, "(failed,1) (synced,5)")
	r.Await(`SELECT metadata->>'subject', attempt FROM river_job WHERE state = 'cancelled'`, `("nonsense on evm:1",1)`)
	stop()

	r.Exec(`UPDATE signals.checkpoints SET last_block = 999 WHERE wallet = $1`, bob.Wallet)
	r.Chain.Edit(func(c *wallettest.Chain) { c.Tip, c.Queries = 1050, nil })
	r.Another().Run()
	r.Await(`SELECT last_block, count(*) FROM signals.checkpoints GROUP BY 1 ORDER BY 1`, "(1000,4) (1050,1)")
	r.Settle()
	r.Chain.Edit(func(c *wallettest.Chain) {
		if len(c.Queries) != 1 || c.Queries[0].Range.String() != "950-1050" {
			t.Errorf("the sweep asked for %+v", c.Queries)
		}
	})
}

func TestSweepAsksNothingAboutChainsWithoutWallets(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Run()
	r.Await(`SELECT count(*) FROM river_job WHERE kind = 'wallet_sweep' AND state = 'completed'`, "(2)")
	r.Chain.Edit(func(c *wallettest.Chain) {
		if c.Heads > 0 {
			t.Errorf("the head was asked for %d times", c.Heads)
		}
	})
}

func TestSolanaPollWalksOnFromItsStoredOffset(t *testing.T) {
	t.Parallel()
	onlySolana := func(c *config.Wallets) { c.AcceptedChains, c.Solana.PollWallets = []wallet.Chain{wallet.Solana}, 2 }
	r := wallettest.New(t, onlySolana)
	for n := range byte(3) {
		r.Exec(`WITH w AS (INSERT INTO signals.wallets (wallet, chain, state) VALUES ($1, 'solana', 'synced'))
			INSERT INTO signals.checkpoints VALUES ($1, 'solana', 0)`, base58.Encode(slices.Repeat([]byte{n + 1}, 32)))
	}
	r.Exec(`INSERT INTO signals.wallets (wallet, chain) VALUES ($1, 'evm:1')`, alice.Wallet)
	for turn, want := range []string{"(1001) (1001) (0)", "(1002) (1001) (1002)"} {
		r.Chain.Edit(func(c *wallettest.Chain) { c.Tip = 1001 + int64(turn) })
		stop := r.Another(onlySolana).Run()
		r.Await(`SELECT last_block FROM signals.checkpoints ORDER BY wallet`, want)
		r.Settle()
		stop()
	}
	r.Expect(`SELECT state FROM signals.wallets WHERE chain = 'evm:1'`, "(queued)")
}

func TestOutagesWaitAndFaultsBecomeDeadLetters(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	var refusals atomic.Int32
	r.Chain.Before = func(q provider.Query) error {
		if q.Wallet == bob.Wallet {
			return errors.New("a reply that makes no sense")
		} else if refusals.Add(1) <= 4 {
			return provider.ErrUnavailable
		}
		return nil
	}
	r.Track(alice, bob)
	r.Run()
	r.Await(`SELECT state, reason FROM signals.wallets ORDER BY wallet`, `(synced,"") (failed,"a reply that makes no sense")`)
	r.Settle()
	r.Expect(`SELECT args->>'wallet', attempt FROM river_job WHERE state = 'cancelled'`, "("+bob.Wallet+",2)")

	r.Chain.Edit(func(c *wallettest.Chain) { c.Before = nil })
	r.Refresh(bob)
	r.Expect(`SELECT DISTINCT state, reason FROM signals.wallets`, `(synced,"")`)
	r.Await(`SELECT count(*) FROM river_job WHERE state = 'cancelled'`, "(0)")
}

// prune makes the chain refuse blocks below 500, and grow with every request.
func prune(r *wallettest.Rig) {
	r.Chain.Before = func(q provider.Query) error {
		if r.Chain.Edit(func(c *wallettest.Chain) { c.Tip++ }); q.Range.From < 500 {
			return provider.ErrInvalid
		}
		return nil
	}
}

func TestOlderHistoryThatFailsIsADeadLetterThoughTheHeadMoves(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	prune(r)
	r.Track(alice)
	stop := r.Run()
	r.Settle()
	stop()
	_, err := r.Add(t.Context(), []syncer.Addition{{Key: alice, Since: syncer.Always}})
	r.Must(err)
	// A failure that was excused would wait for this hour.
	r.Another(func(c *config.Wallets) { c.RetryDelay = time.Hour }).Run()
	r.Await(`SELECT kind FROM river_job WHERE state = 'cancelled'`, "(wallet_sync)")
	r.Expect(states, "(failed,0,1001)")
}

func TestAskingForLessHistoryMendsAWalletThatAskedForTooMuch(t *testing.T) {
	t.Parallel()
	r, carol := wallettest.New(t), wallettest.Wallet(3)
	prune(r)
	r.Chain.Append(slices.Concat(daily(alice, 699, 701), daily(bob, 699, 701), daily(carol, 699, 701))...)
	r.Track(bob, carol)
	r.Run()
	r.Settle()
	for _, step := range []struct {
		since time.Time
		want  string
	}{{syncer.Always, "(failed,0)"}, {wallettest.TimeOf(700), "(synced,2)"}} {
		_, err := r.Add(t.Context(), []syncer.Addition{{Key: alice, Since: step.since}, {Key: bob, Since: step.since}})
		r.Must(err)
		_, err = r.Reindex(t.Context(), []store.Key{carol}, nil, step.since)
		r.Must(err)
		r.Settle()
		r.Expect(`SELECT DISTINCT state, action_count FROM signals.wallets`, step.want)
	}
	r.Expect(`SELECT DISTINCT first_block, from_block FROM signals.checkpoints JOIN signals.wallet_ranges USING (wallet)`, "(700,700)")
}

func TestBlacklistIsVisibleAndReversible(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.RunActions, c.MaxTransactions = 10, 20 })
	r.Chain.Append(slices.Concat(daily(alice, 951, 1000), daily(bob, 981, 1000))...)
	r.Track(alice, bob)
	r.Run()
	r.Settle()
	r.Expect(`SELECT state, reason, tx_count FROM signals.wallets ORDER BY wallet`, `(blacklisted,"more than 20 transactions",30) (synced,"",20)`)
	if err := r.Resync(t.Context(), alice); !errors.Is(err, syncer.ErrBlacklisted) {
		t.Fatalf("a resync gave %v", err)
	}
	r.Must(r.Unblacklist(t.Context(), alice))
	r.Settle()
	r.Expect(states, "(synced,50,1000) (synced,20,1000)")
}

func TestKnownWhaleIsNotFetchedAndKeepsItsSince(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Chain.Nonce = 10_001
	r.Chain.Append(move(alice, 5, "ancient", gold, 1))
	_, err := r.Add(t.Context(), []syncer.Addition{{Key: alice, Since: syncer.Always}})
	r.Must(err)
	r.Run()
	r.Settle()
	r.Expect(states, "(blacklisted,0,)")
	r.Must(r.Unblacklist(t.Context(), alice))
	r.Settle()
	r.Expect(states, "(synced,1,1000)")
}

func TestSpamIsStoredButNotBooked(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	airdrop := move(alice, 990, "airdrop", junk, 5)
	airdrop.Spam, airdrop.Symbol = true, "\\N\t\n"
	r.Chain.Append(airdrop, move(alice, 991, "buy", gold, 1))
	r.Track(alice)
	stop := r.Run()
	r.Settle()
	r.Expect(`SELECT block, spam, length(symbol), usd_value FROM signals.actions ORDER BY block`, "(990,t,4,) (991,f,42,991)")
	r.Expect(`SELECT block FROM signals.signals`, "(991)")
	stop()

	r.Another(func(c *config.Wallets) {
		c.Spam.Allow, c.Spam.Deny = map[wallet.Chain][]string{alice.Chain: {junk}}, map[wallet.Chain][]string{alice.Chain: {gold}}
	}).Run()
	r.Await(`SELECT block, held_cost_usd FROM signals.token_lots`, "(990,4950)")
}

func TestMissingPriceStaysUnknownUntilItIsFound(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.PriceRetry = 100 * time.Millisecond })
	known := r.Chain.Price
	r.Chain.Price = func(_ string, block int64) int64 { return max(block-985, 0) * 100 }
	for _, key := range []store.Key{alice, bob} {
		r.Chain.Append(move(key, 980, "buy", gold, 2), move(key, 995, "sale", gold, -1))
	}
	r.Track(alice, bob)
	r.Run()
	r.Await(gains, "(995,) (995,)")
	r.Chain.Edit(func(c *wallettest.Chain) { c.Price = known })
	r.Await(gains, "(995,20) (995,20)") // The sale keeps the price that it was first given.
	r.Expect(`SELECT usd FROM signals.token_prices ORDER BY at`, "(980) (1000)")
	r.ExpectRebuilt()
}

func TestATokenOfUnknownDecimalsHasNoValue(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.PriceRetry = 100 * time.Millisecond })
	const rows = `SELECT decimals, usd_value FROM signals.actions WHERE wallet = (SELECT min(wallet) FROM signals.wallets)`
	described := move(alice, 990, "buy", gold, 200)
	described.Decimals = 2
	bare := move(alice, 990, "buy", gold, 200)
	bare.Symbol = ""
	// Bob's purchase puts the price in the cache, where the retry would find it.
	r.Chain.Append(bare, move(bob, 990, "buy", gold, 1))
	r.Track(bob, alice)
	r.Run()
	r.Await(`SELECT count(*) > 0 FROM river_job WHERE kind = 'wallet_prices' AND args->>'chain' = 'evm:1' AND state = 'completed'
		AND created_at > ALL(SELECT coalesce(synced_at, 'infinity') FROM signals.wallets)`, "(t)")
	r.Expect(rows, "(0,)")
	for _, read := range []wallet.Action{described, bare} {
		r.Chain.Edit(func(c *wallettest.Chain) { c.Actions[0] = read })
		r.Must(r.Resync(t.Context(), alice))
		r.Await(`SELECT bool_and(requests = served) FROM signals.wallets`, "(t)")
		r.Expect(rows, "(2,1980)")
	}
}

func TestOneFailingPriceServiceDoesNotHoldUpTheBacklog(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Chain.PriceFault = errors.New("the second service refused its key")
	r.Exec(`INSERT INTO signals.actions (id, chain, wallet, tx_hash, block, block_time, token, kind, amount, decimals)
		SELECT n, 'evm:1', 'w', n, n, now(), n, 'move', 1, 1 FROM generate_series(1, 600) n`)
	r.Run()
	r.Await(`SELECT count(*) FROM river_job WHERE kind = 'wallet_prices' AND state = 'completed'`, "(2)")
	r.Expect(`SELECT count(usd_value) FROM signals.actions`, "(600)")
}
