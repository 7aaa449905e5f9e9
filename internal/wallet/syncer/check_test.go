package syncer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

const (
	held     = `SELECT amount, cost_usd FROM signals.positions ORDER BY token`
	signals  = `SELECT block, type FROM signals.signals ORDER BY 1, 2`
	txHashes = `SELECT tx_hash FROM signals.actions ORDER BY block, tx_hash`
)

// synced returns a running rig that has synced alice.
func synced(t *testing.T, script func(*wallettest.Chain), configure ...func(*config.Wallets)) *wallettest.Rig {
	t.Helper()
	r := wallettest.New(t, configure...)
	r.Chain.Edit(script)
	r.Track(alice)
	r.Run()
	r.Settle()
	return r
}

// expectStatus compares alice's state, verdict, differences and doubts.
func expectStatus(t *testing.T, r *wallettest.Rig, want string) {
	t.Helper()
	w, err := r.Store.Wallet(t.Context(), alice)
	r.Must(err)
	words := []string{string(w.State), string(w.Check.Verdict)}
	for _, d := range w.Check.Differences {
		words = append(words, fmt.Sprintf("%s%s=%s", d.Ledger, strings.Replace("+"+d.Difference, "+-", "-", 1), d.Chain))
	}
	if w.Partial {
		words = append(words, "partial")
	}
	if got := fmt.Sprint(strings.Join(words, " "), " ", w.Doubts()); got != want {
		t.Fatalf("the wallet is %s, want %s", got, want)
	}
}

// asked returns the ranges of the queries since it was last called.
func asked(r *wallettest.Rig) string {
	var ranges []string
	r.Chain.Edit(func(c *wallettest.Chain) {
		for _, q := range c.Queries {
			ranges = append(ranges, q.Range.String())
		}
		c.Queries = nil
	})
	return strings.Join(ranges, " ")
}

func hides(txs ...string) func(wallet.Action) bool {
	return func(a wallet.Action) bool { return slices.Contains(txs, a.TxHash) }
}

func unlisted(token string, block int64) int64 {
	if token == junk {
		return 0
	}
	return block
}

func TestWhatWasHeldBeforeTheWindowIsAnOpeningLot(t *testing.T) {
	t.Parallel()
	for _, pruned := range []bool{false, true} {
		silver := wallettest.Address(3)
		r := synced(t, func(c *wallettest.Chain) {
			c.Pruned = pruned
			c.Actions = []wallet.Action{
				move(alice, 100, "old", gold, 100), move(alice, 100, "old", silver, 7),
				move(alice, 980, "buy", gold, 10), move(alice, 990, "sale", gold, -104),
			}
		})
		r.Expect(openings, fmt.Sprintf("(100,%.1[1]s) (7,%.1[1]s)", fmt.Sprint(pruned)))
		r.Expect(held, "(6,) (7,)")
		r.Expect(signals, "(980,BUY) (990,SELL)")
		r.Expect(txHashes, "(buy) (sale)")
		expectStatus(t, r, "synced agrees [1 unpriced sale 2 opening lots]")
		lots, err := r.Store.OpenLots(t.Context(), alice, store.Paging{Limit: 9})
		if err != nil || len(lots.Items) != 2 || lots.Items[0].Quantity != "7" || lots.Items[0].Cost.Known() || lots.Items[1].Cost.String() != "5880" {
			t.Errorf("the open lots are %+v, %v", lots.Items, err)
		}
		r.ExpectRebuilt()

		_, err = r.Add(t.Context(), []syncer.Addition{{Key: alice, Since: syncer.Always}})
		r.Must(err)
		r.Settle()
		r.Expect(held, "(6,1080) (7,700)")
		expectStatus(t, r, "synced agrees []")
		r.ExpectRebuilt()
		r.Must(r.Remove(t.Context(), alice))
		r.Expect(`SELECT wallet FROM signals.wallet_balances UNION SELECT wallet FROM signals.token_lots`, "")
	}
}

func TestAnInferredLotGivesWayToAnActionThatArrivesLate(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Pruned = true
		c.Actions = []wallet.Action{move(alice, 100, "old", gold, 5), move(alice, 999, "late", gold, 2)}
		c.Hides = hides("late")
	})
	r.Expect(openings, "(7,t)")
	r.Chain.Edit(func(c *wallettest.Chain) { c.Hides = nil })
	r.Refresh(alice)
	r.Expect(openings, "(5,t)")
	expectStatus(t, r, "synced agrees [1 opening lot]")
	r.ExpectRebuilt()
}

func TestOneRefetchMendsAReplyThatWasIncomplete(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Actions = []wallet.Action{move(alice, 945, "missed", gold, 3), move(alice, 990, "seen", gold, 1)}
		c.Hides = func(a wallet.Action) bool { return a.TxHash == "missed" && len(c.Queries) == 1 }
	})
	r.Expect(txHashes, "(missed) (seen)")
	expectStatus(t, r, "synced agrees []")
	if got := asked(r); got != "940-1000 940-1000" {
		t.Errorf("the queries were %s", got)
	}
}

func TestADifferenceThatRemainsIsShownAndNotFetchedAgain(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) { c.Actions = daily(alice, 945, 945) })
	asked(r)
	r.Chain.Append(move(alice, 1100, "missed", gold, 3))
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Tip = 1200
		c.Hides = hides("missed")
	})
	r.Refresh(alice)
	expectStatus(t, r, "synced differs 1+3=4 partial [1 balance differs]")
	r.Refresh(alice)
	if got := asked(r); got != "951-1200 1001-1200 1151-1200" {
		t.Errorf("the queries were %s", got)
	}

	r.Chain.Edit(func(c *wallettest.Chain) { c.Hides = nil })
	reindex(t, r)
	expectStatus(t, r, "synced agrees []")
}

func reindex(t *testing.T, r *wallettest.Rig) {
	t.Helper()
	_, err := r.Reindex(t.Context(), []store.Key{alice}, nil, time.Time{})
	r.Must(err)
	r.Settle()
}

func TestEveryOneOfManyTokensIsCompared(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		for n := range 120 {
			c.Actions = append(c.Actions, move(alice, 100, "old", wallettest.Address(100+n), 2), move(alice, 990, "new", wallettest.Address(100+n), 1))
		}
	})
	r.Expect(`SELECT count(*), min(amount) FROM signals.positions`, "(120,3)")
	expectStatus(t, r, "synced agrees [120 opening lots]")
}

func TestBalancesThatCannotBeHadFailNoSync(t *testing.T) {
	t.Parallel()
	for _, fault := range []error{provider.ErrUnavailable, provider.ErrCannotTell} {
		r := synced(t, func(c *wallettest.Chain) {
			c.BalanceFault = fault
			c.Actions = slices.Concat(daily(alice, 100, 100), daily(alice, 990, 990))
		})
		expectStatus(t, r, "synced unchecked [balances unchecked]")
		r.Expect(`SELECT check_error FROM signals.wallets`, fmt.Sprintf("(%q)", fault))
		r.Chain.Edit(func(c *wallettest.Chain) { c.BalanceFault = nil })
		r.Refresh(alice)
		expectStatus(t, r, "synced agrees [1 opening lot]")
	}
}

func TestATokenThatGivesNoBalanceDoesNotAgree(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Mute = gold
		c.Actions = daily(alice, 990, 990)
	})
	expectStatus(t, r, "synced unchecked [balances unchecked]")
	r.Chain.Edit(func(c *wallettest.Chain) { c.Mute = "" })
	r.Refresh(alice)
	expectStatus(t, r, "synced agrees []")
}

func TestAPoorSourceMarksTheHistoryPartial(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Quality = wallet.TokensOnly
		c.Actions = []wallet.Action{move(alice, 945, "coin", wallet.Native, 1e18), move(alice, 990, "token", gold, 1)}
	})
	expectStatus(t, r, "synced differs 0+1=1 partial [1 balance differs tokens-only history]")
}

// listening has messages queued, and never delivered.
func listening(c *config.Wallets) {
	c.Consumers = []config.Consumer{{Name: "app", URL: "http://127.0.0.1:1", Secret: "whsec_" + strings.Repeat("A", 32), Workers: 1, RetryDelay: time.Hour}}
}

const signalMessages = `SELECT s->>'change', s->>'type', s->>'block' FROM signals.outbox,
	jsonb_array_elements(convert_from(body, 'UTF8')::jsonb->'data'->'signals') s ORDER BY seq`

func TestForgedTransfersMakeNoSignal(t *testing.T) {
	t.Parallel()
	out, in := move(alice, 980, "out", junk, -5000), move(alice, 990, "in", junk, 250_000)
	for name, script := range map[string]func(*wallettest.Chain){
		"a payment of what was never held": func(c *wallettest.Chain) { c.Forged = []wallet.Action{out} },
		"a gift that balanceOf denies":     func(c *wallettest.Chain) { c.Forged = []wallet.Action{in} },
		"both, adding up to the balance":   func(c *wallettest.Chain) { c.Forged = []wallet.Action{out, move(alice, 990, "in", junk, 5000)} },
		"a payment, without past balances": func(c *wallettest.Chain) {
			c.Forged = []wallet.Action{out}
			c.Pruned = true
		},
		"a payment, without any balances": func(c *wallettest.Chain) {
			c.Forged = []wallet.Action{out}
			c.BalanceFault = provider.ErrCannotTell
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := synced(t, func(c *wallettest.Chain) {
				c.Price = unlisted
				c.Actions = daily(alice, 970, 970)
				script(c)
			}, listening)
			r.Expect(signalMessages, "(new,BUY,970)")
			r.Expect(held, "(1,970)")
			r.Expect(`SELECT DISTINCT spam FROM signals.actions WHERE block > 970`, "(t)")
			r.Expect(`SELECT count(*) FROM signals.wallet_balances WHERE chain_amount <> ledger_amount AND NOT forged`, "(0)")
			r.ExpectRebuilt()
		})
	}
}

func TestAForgedTokenTakesNoShareOfTheWalletsOwnSwap(t *testing.T) {
	t.Parallel()
	// A wallet buys 2 of the coin at $950 and swaps them at $990, in a transaction that also shows the token EXTRA.
	swap := func(key store.Key, bought string) []wallet.Action {
		return []wallet.Action{move(key, 950, "buy", wallet.Native, 2), move(key, 990, "swap", wallet.Native, -2), move(key, 990, "swap", bought, 1)}
	}
	r := wallettest.New(t)
	r.Chain.Price = func(token string, block int64) int64 {
		return map[string]int64{wallet.Native: block, "LISTED": 900}[token]
	}
	cases := []struct {
		bought string
		extra  int64
		real   bool
		want   string
	}{
		{"LISTED", 20, false, "(LISTED,1980)"},
		{"UNLISTED", 20, false, "(UNLISTED,1980)"},
		{"LISTED", -20, false, "(LISTED,1980)"},
		{"LISTED", 20, true, "(EXTRA,1080) (LISTED,900)"},
	}
	// The first of each two wallets is read by itself, and the second in an import.
	for i := range 2 * len(cases) {
		key, c := wallettest.Wallet(i), cases[i/2]
		r.Chain.Append(swap(key, c.bought)...)
		extra := move(key, 990, "swap", "EXTRA", c.extra)
		if c.real {
			r.Chain.Append(extra)
		} else {
			r.Chain.Forged = append(r.Chain.Forged, extra)
		}
		if i%2 == 0 {
			r.Track(key)
		}
	}
	_, err := r.Add(t.Context(), imported())
	r.Must(err)
	r.Run()
	r.Settle()
	for i := range 2 * len(cases) {
		ofWallet := ` WHERE wallet = '` + wallettest.Wallet(i).Wallet + `'`
		r.Expect(`SELECT symbol, cost_usd FROM signals.positions`+ofWallet+` AND amount > 0 ORDER BY 1`, cases[i/2].want)
		r.Expect(`SELECT token, realized_usd FROM signals.performance`+ofWallet, "(native,80)")
	}
	r.ExpectRebuilt()
}

func TestATokenThatWasPaidForKeepsItsCostWhateverItsBalance(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Price = unlisted
		c.Actions = []wallet.Action{move(alice, 950, "buy", gold, 1), move(alice, 990, "swap", gold, -1)}
		c.Forged = []wallet.Action{move(alice, 990, "swap", junk, 20)}
	})
	r.Expect(held, "(0,0) (20,990)")
	expectStatus(t, r, "synced differs 20-20=0 partial [1 balance differs]")
}

func TestAnUnlistedTokenThatTheChainBearsOutIsNotForged(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Price = unlisted
		c.Actions = []wallet.Action{move(alice, 100, "old", junk, 9), move(alice, 980, "out", junk, -9), move(alice, 990, "in", junk, 4)}
	})
	r.Expect(signals, "(980,SELL) (990,BUY)")
	r.Expect(held, "(4,)")
}

func TestATokenIsForgedNoLongerOnceTheWalletTradesIt(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Price = unlisted
		c.Actions = []wallet.Action{move(alice, 970, "gift", junk, 4)}
		c.Forged = []wallet.Action{move(alice, 971, "shrinks", junk, 6)}
	})
	r.Expect(signals, "")
	r.Chain.Append(move(alice, 1001, "sale", junk, -4), move(alice, 1001, "sale", gold, 1))
	r.Refresh(alice)
	r.Expect(signals, "(970,BUY) (971,BUY) (1001,SWAP)")
	expectStatus(t, r, "synced differs 6-6=0 partial [1 balance differs 1 unpriced sale]")
	r.ExpectRebuilt()
}

func TestForgedTransfersOfEarlierPagesAreWithdrawn(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Price = unlisted
		c.Forged = []wallet.Action{move(alice, 950, "in", junk, 9)}
		c.Actions = daily(alice, 990, 990)
	}, listening, func(c *config.Wallets) { c.RunActions = 1 })
	r.Await(signalMessages, "(new,BUY,950) (new,BUY,990) (withdrawn,BUY,950)")
	r.ExpectRebuilt()
}

func TestASurplusThatARefetchLeavesShowsAForgedTokenUntilItHasAPrice(t *testing.T) {
	t.Parallel()
	r := synced(t, func(c *wallettest.Chain) {
		c.Price = unlisted
		c.Actions = []wallet.Action{move(alice, 970, "gift", junk, 4), move(alice, 971, "silent", junk, 1e9)}
		c.Hides = hides("silent")
	}, func(c *config.Wallets) { c.PriceRetry = 200 * time.Millisecond })
	r.Expect(signals, "")
	expectStatus(t, r, "synced agrees []")

	r.Chain.Edit(func(c *wallettest.Chain) { c.Price = func(string, int64) int64 { return 1 } })
	r.Await(`SELECT usd_value FROM signals.actions`, "(4)")
	r.Refresh(alice)
	r.Expect(signals, "(970,BUY)")
}
