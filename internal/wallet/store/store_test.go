package store_test

import (
	"fmt"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

var alice = wallettest.Wallet(1)

func entry(block int64, tx, token string, amount, usd int64) ledger.Entry {
	return ledger.Entry{Action: wallettest.Move(alice, block, tx, token, amount), USD: ledger.NewDecimal(big.NewInt(usd), 0)}
}

func replace(t *testing.T, r *wallettest.Rig, from, to int64, quality wallet.Quality, entries ...ledger.Entry) (change store.Replaced) {
	t.Helper()
	r.Must(r.Store.Edit(t.Context(), alice, func(e *store.Edit) (err error) {
		change, err = e.Replace(t.Context(), store.Reading{Blocks: span.Range{From: from, To: to}, Quality: quality, Entries: entries})
		return err
	}))
	return change
}

func TestRebuildNeedsOnlyTheDocumentedColumns(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Exec(`INSERT INTO signals.actions (id, chain, wallet, tx_hash, block, tx_index, block_time, token, kind, amount, decimals, usd_value) VALUES
		(E'"odd\\\t', 'evm:1', 'w', 't1', 1, 0, now(), 'A', 'move', 1e77, 18, 100),
		('b', 'evm:1', 'w', 't2', 2, NULL, now(), 'A', 'move', -25e75, 18, 40.5),
		('c', 'evm:1', 'w', 't2', 2, NULL, now(), 'B', 'move', 7, 0, NULL),
		('d', 'evm:1', 'w', 't2', 2, NULL, now(), 'native', 'fee', -1, 18, 0.01)`)
	r.Rebuild()
	r.Expect(`SELECT block, type, count(*) FROM signals.signals JOIN signals.signal_actions ON id = signal_id GROUP BY 1, 2 ORDER BY 1`, "(1,BUY,1) (2,SWAP,2)")
	r.Expect(`SELECT token, realized_usd, realized_pct FROM signals.performance`, "(A,15.5,62)")
	r.Expect(`SELECT realized_usd, lots->0->>'action_id' = E'"odd\\\t', (lots->0->>'amount')::numeric = 25e75 FROM signals.token_lots WHERE action_id = 'b'`, "(15.5,t,t)")

	want := r.Derived()
	r.Exec(`DELETE FROM signals.signals WHERE type = 'SWAP'; UPDATE signals.token_lots SET realized_usd = 1;
		INSERT INTO signals.performance VALUES ('gone', 'A', 'solana', 9, 1, 1); INSERT INTO signals.token_lots VALUES ('gone', '[]', 1)`)
	if r.Rebuild(); r.Derived() != want {
		t.Errorf("a rebuild left damage behind:\n%s", r.Derived())
	}
}

func TestPoorerSourceNeverReplacesABetterOne(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	const rows = `SELECT block, token, amount FROM signals.actions ORDER BY 1, 2`
	sale, proceeds := entry(10, "sale", "A", -5, 5), entry(10, "sale", wallet.Native, 9, 9)
	replace(t, r, 1, 20, wallet.Exact, sale, proceeds, entry(20, "refunded", wallet.Native, -3, 3))
	replace(t, r, 5, 30, wallet.NoInternal, sale, entry(22, "refunded", wallet.Native, -4, 4), entry(25, "new", "A", 1, 1))
	r.Expect(rows, "(10,A,-5) (10,native,9) (22,native,-3) (25,A,1)")
	r.Expect(`SELECT from_block, to_block, quality FROM signals.wallet_ranges ORDER BY 1`, "(1,20,40) (21,30,20)")

	replace(t, r, 21, 26, wallet.Exact, entry(22, "refunded", wallet.Native, -3, 3), entry(25, "new", "A", 2, 2))
	r.Expect(rows, "(10,A,-5) (10,native,9) (22,native,-3) (25,A,2)")
	r.Expect(`SELECT from_block, to_block, quality FROM signals.wallet_ranges ORDER BY 1`, "(1,26,40) (27,30,20)")
	r.ExpectRebuilt()
}

func TestATokenIsSpamForAllOfAWalletOrNone(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	flagged := entry(2, "sale", "A", -1, 9)
	flagged.Spam = true
	replace(t, r, 1, 1, wallet.Exact, entry(1, "buy", "A", 5, 5), entry(1, "buy", "B", -1, 5))
	replace(t, r, 2, 2, wallet.Exact, flagged)
	replace(t, r, 3, 3, wallet.Exact, entry(3, "rest", "A", -4, 9))
	r.Expect(`SELECT token, spam, count(*) FROM signals.actions GROUP BY 1, 2 ORDER BY 1`, "(A,t,3) (B,f,1)")
	r.Expect(`SELECT block, type FROM signals.signals`, "(1,SELL)")
	r.ExpectRebuilt()
}

func TestCollidingIDOverwritesNothing(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	first := entry(1, "tx", "A", 1, 1)
	replace(t, r, 1, 1, wallet.Exact, first)
	err := r.Store.Edit(t.Context(), wallettest.Wallet(2), func(e *store.Edit) error {
		first.Wallet = e.Key.Wallet
		_, err := e.Replace(t.Context(), store.Reading{Blocks: span.At(1), Quality: wallet.Exact, Entries: []ledger.Entry{first}})
		return err
	})
	if !pg.IsDataFault(err) {
		t.Fatalf("the second wallet's write gave %v", err)
	}
	r.Expect(`SELECT wallet FROM signals.actions UNION ALL SELECT wallet FROM signals.wallet_ranges`, "("+alice.Wallet+") ("+alice.Wallet+")")
}

func TestAppendingToALargeWalletTouchesOnlyItsEnd(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	var entries []ledger.Entry
	for n := range int64(10_000) {
		entries = append(entries, entry(n/3, fmt.Sprint("tx", n), "A", 10, n))
	}
	replace(t, r, 0, 4000, wallet.Exact, entries...)
	r.Expect(`SELECT amount, cost_usd FROM signals.positions`, "(100000,49995000)")

	reread := store.Reading{Blocks: span.Range{From: 3300, To: 4001}, Quality: wallet.Exact,
		Entries: append(entries[9900:], entry(4001, "sale", "A", -25, 100))}
	r.Must(r.Store.Edit(t.Context(), alice, func(e *store.Edit) error {
		const counts = `SELECT sum(seq_tup_read + idx_tup_fetch), sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_xact_user_tables WHERE schemaname = 'signals'`
		var read, written [2]int
		r.Must(e.Tx.QueryRow(t.Context(), counts).Scan(&read[0], &written[0]))
		_, err := e.Replace(t.Context(), reread)
		r.Must(err)
		r.Must(e.Tx.QueryRow(t.Context(), counts).Scan(&read[1], &written[1]))
		if n, m := read[1]-read[0], written[1]-written[0]; n > 300 || m != 7 {
			t.Errorf("one more action read %d rows and wrote %d", n, m)
		}
		return nil
	}))
	r.Expect(`SELECT realized_usd, jsonb_array_length(lots) FROM signals.token_lots WHERE NOT opened`, "(98,3)")
}

func TestAnyOrderOfReadingsEqualsARebuild(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	history := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) ledger.Entry {
		tx := rapid.Int64Range(0, 59).Draw(t, "tx")
		e := entry(tx/2, fmt.Sprint(tx), rapid.SampledFrom([]string{"A", "B"}).Draw(t, "token"),
			int64(rapid.Uint64().Draw(t, "amount")*7919%250)-100, rapid.Int64Range(0, 999).Draw(t, "usd"))
		if tx%17 == 16 {
			e.USD = ledger.Decimal{}
		}
		return e
	}), 30, 50, func(e ledger.Entry) string { return e.ID })
	within := func(entries []ledger.Entry, from, to int64) []ledger.Entry {
		return slices.DeleteFunc(slices.Clone(entries), func(e ledger.Entry) bool { return e.Block < from || e.Block > to })
	}
	// Each round is another history of the same blocks, read in overlapping pieces and out of order.
	for seed := range 6 {
		entries := history.Example(seed)
		for _, from := range rapid.Permutation([]int64{0, 5, 10, 15, 20, 25}).Example(seed) {
			replace(t, r, from, from+7, wallet.Exact, within(entries, from, from+7)...)
		}
		r.Expect(`SELECT count(*) FROM signals.actions`, fmt.Sprintf("(%d)", len(entries)))
		r.ExpectRebuilt()
	}
}

func TestDamagedLotsAreNamedNotBooked(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	replace(t, r, 1, 2, wallet.Exact, entry(1, "a", "A", 5, 5), entry(2, "b", "A", 5, 5))
	r.Exec(`DELETE FROM signals.token_lots WHERE block = 1`)
	err := r.Store.Edit(t.Context(), alice, func(e *store.Edit) error {
		_, err := e.Replace(t.Context(), store.Reading{Blocks: span.At(3), Quality: wallet.Exact, Entries: []ledger.Entry{entry(3, "c", "A", -7, 9)}})
		return err
	})
	if want := "the stored lots of A do not add up to its position: run basalt wallet rebuild " + alice.Wallet; fmt.Sprint(err) != want {
		t.Fatalf("the sale gave %v", err)
	}
}
