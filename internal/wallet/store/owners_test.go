package store_test

import (
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const householdBlocks = 30

var household = []store.Key{wallettest.Wallet(1), wallettest.Wallet(2), wallettest.Wallet(3)}

// householdHistory has three wallets buy from, sell to and pay strangers and each other, two
// transactions a block. It also returns the market value of what came in, less what went out.
func householdHistory(random *rand.Rand) (entries []ledger.Entry, paidIn int64) {
	held := map[store.Key]int64{}
	for tx := range int64(2 * householdBlocks) {
		block, price := tx/2, 1+random.Int64N(99)
		move := func(key store.Key, amount int64, counterparty string) {
			e := ledger.Entry{Action: wallettest.Move(key, block, fmt.Sprint("tx", tx), "A", amount)}
			e.USD = ledger.NewDecimal(big.NewInt(max(amount, -amount)*price), 0)
			e.TxIndex = int(tx)
			if tx%3 > 0 { // Some sources show none.
				e.Counterparty = counterparty
			}
			entries = append(entries, e)
			held[key] += amount
			paidIn += amount * price
		}
		from, to := household[random.IntN(3)], household[random.IntN(3)]
		switch part := random.Int64N(held[from] + 1); {
		case part < 2 || random.IntN(5) == 0:
			move(from, 1+random.Int64N(1000), wallettest.Address(9))
		case from == to:
			move(from, -part, wallettest.Address(9))
		default:
			move(from, -part, to.Wallet)
			move(to, part-random.Int64N(2), from.Wallet)
		}
	}
	return entries, paidIn
}

// read stores a wallet's part of some blocks of a history.
func read(t *testing.T, r *wallettest.Rig, key store.Key, blocks span.Range, history []ledger.Entry) error {
	own := slices.DeleteFunc(slices.Clone(history), func(e ledger.Entry) bool { return e.Wallet != key.Wallet || !blocks.Contains(e.Block) })
	return r.Store.Edit(t.Context(), key, func(e *store.Edit) error {
		_, err := e.Replace(t.Context(), store.Reading{Blocks: blocks, Quality: wallet.Exact, Entries: own})
		return err
	})
}

func own(t *testing.T, r *wallettest.Rig, owner string, keys ...store.Key) {
	t.Helper()
	for _, key := range keys {
		_, err := r.Add(t.Context(), []store.Addition{{Key: key, Owner: owner}})
		r.Must(err)
	}
}

// booked is the derived rows, without the wallets' counts, which only a sync keeps.
func booked(r *wallettest.Rig) string {
	return r.Query(`SELECT t::text FROM signals.signals t UNION ALL SELECT t::text FROM signals.signal_actions t
		UNION ALL SELECT t::text FROM signals.token_lots t UNION ALL SELECT t::text FROM signals.performance t ORDER BY 1`)
}

func expectAsRebuilt(t *testing.T, r *wallettest.Rig, when string) string {
	t.Helper()
	before := booked(r)
	r.Exec(`DELETE FROM signals.signals; DELETE FROM signals.signal_actions; DELETE FROM signals.token_lots; DELETE FROM signals.performance`)
	r.Rebuild()
	if after := booked(r); after != before {
		t.Fatalf("%s, the rows were\n%.2000s\nand a rebuild gives\n%.2000s", when, before, after)
	}
	return before
}

func TestAnOwnersLedgerIsTheSameInAnyOrderOfArrival(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 17))
		history, paidIn := householdHistory(random)
		var results []string
		for range 2 {
			r.Exec(`TRUNCATE signals.wallets, signals.actions, signals.wallet_ranges, signals.signals, signals.signal_actions, signals.token_lots, signals.performance`)
			var events []func()
			for _, key := range household {
				events = append(events, func() { own(t, r, "family", key) })
				for from := int64(0); from < householdBlocks; from += 8 {
					events = append(events, func() {
						r.Track(key)
						r.Must(read(t, r, key, span.Range{From: from, To: from + 9}, history))
					})
				}
			}
			random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
			for i, event := range events {
				event()
				if i == len(events)/2 {
					expectAsRebuilt(t, r, fmt.Sprint("half way through seed ", seed))
				}
			}
			results = append(results, expectAsRebuilt(t, r, fmt.Sprint("with seed ", seed)))
		}
		if results[0] != results[1] {
			t.Fatalf("with seed %d, two orders gave different rows", seed)
		}
		// Value = in - out + realised + unrealised, and unrealised = value - cost, whatever the price is now.
		r.Expect(`SELECT trim_scale((SELECT sum(cost_usd) FROM signals.positions) - (SELECT sum(realized_usd) FROM signals.performance))`, fmt.Sprintf("(%d)", paidIn))
		expectFIFOTotals(t, r, paidIn)
	}
}

// expectFIFOTotals checks the same sum by FIFO, from the open lots and the report of disposals.
func expectFIFOTotals(t *testing.T, r *wallettest.Rig, paidIn int64) {
	t.Helper()
	cost, gain := ledger.Zero, ledger.Zero
	for _, key := range household {
		r.Must(store.Each(func(p store.Paging) (store.Page[store.OpenLot], error) { return r.Store.OpenLots(t.Context(), key, p) },
			func(lot store.OpenLot) error { cost = cost.Add(lot.Cost); return nil }))
		r.Must(store.Each(func(p store.Paging) (store.Page[store.Disposal], error) {
			return r.Store.Disposals(t.Context(), key, p)
		},
			func(d store.Disposal) error { gain = gain.Add(d.Gain); return nil }))
	}
	r.Expect(`SELECT trim_scale(sum(realized_usd)) FROM signals.token_lots`, "("+gain.String()+")")
	if got := cost.Sub(gain).String(); got != fmt.Sprint(paidIn) {
		t.Fatalf("the open lots less the gains come to %s, and %d was paid in", got, paidIn)
	}
}

func TestOwnersMayBeSetChangedAndRemovedLater(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	history, _ := householdHistory(rand.New(rand.NewPCG(7, 17)))
	all := span.Range{To: householdBlocks}
	r.Track(household...)
	for _, key := range household {
		r.Must(read(t, r, key, all, history))
	}
	apart := booked(r)
	r.Expect(`SELECT count(*) FROM signals.signals WHERE nature <> 'transfer'`, "(0)")

	own(t, r, "family", household...)
	together := expectAsRebuilt(t, r, "with one owner")
	own(t, r, "heir", household[1])
	expectAsRebuilt(t, r, "with two owners")
	r.Expect(`SELECT count(DISTINCT wallet) FROM signals.signals WHERE nature = 'own_transfer'`, "(2)")
	r.Must(r.SetOwner(t.Context(), household[1], "family"))
	if booked(r) != together {
		t.Fatal("a wallet that came back did not get its rows back")
	}

	// A reorg takes back the last third of one wallet, and another is removed.
	r.Must(read(t, r, household[0], span.Range{From: 20, To: householdBlocks}, nil))
	expectAsRebuilt(t, r, "after a reorg")
	r.Must(r.Remove(t.Context(), household[2]))
	expectAsRebuilt(t, r, "after a removal")

	own(t, r, "family", household[2])
	for _, key := range household {
		r.Must(read(t, r, key, all, history))
		r.Must(r.SetOwner(t.Context(), key, ""))
	}
	if booked(r) != apart {
		t.Fatal("wallets without an owner are not as they were")
	}
}

func TestAnOwnersWalletsMayBeWrittenAtOnce(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	history, _ := householdHistory(rand.New(rand.NewPCG(8, 17)))
	own(t, r, "family", household...)
	var group errgroup.Group
	for _, key := range household {
		process := r.Another()
		group.Go(func() error {
			for from := int64(0); from < householdBlocks; from += 5 {
				if err := read(t, process, key, span.Range{From: from, To: from + 4}, history); err != nil {
					return err
				}
				if err := process.SetOwner(t.Context(), key, []string{"heir", "family"}[from/5%2]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	r.Must(group.Wait())
	expectAsRebuilt(t, r, "after writers met")
}

func TestASwapAcrossAnOwnersWalletsHasOneValue(t *testing.T) {
	t.Parallel()
	hot, cold := household[0], household[1]
	history := []ledger.Entry{entry(1, "buy", "A", 2, 10), entry(2, "swap", "A", -2, 30), {Action: wallettest.Move(cold, 2, "swap", "B", 5)}}
	const swap = `SELECT type, s.nature, value_usd FROM signals.signals s JOIN signals.token_lots USING (wallet, block) WHERE block = 2 ORDER BY 1`
	r := wallettest.New(t)
	own(t, r, "family", hot, cold)
	for _, last := range []store.Key{hot, cold} {
		r.Must(read(t, r, hot, span.Range{To: 9}, history))
		r.Must(read(t, r, cold, span.Range{To: 9}, history))
		r.Expect(swap, "(BUY,trade,30) (SELL,trade,30)")
		r.Must(read(t, r, last, span.Range{From: 2, To: 9}, nil))
		r.Expect(`SELECT nature FROM signals.signals WHERE block = 2`, "(transfer)")
		r.Must(read(t, r, last, span.Range{To: 9}, history))
		r.Expect(swap, "(BUY,trade,30) (SELL,trade,30)")
	}
	expectAsRebuilt(t, r, "with one owner")
	own(t, r, "heir", cold)
	r.Expect(swap, "(BUY,transfer,) (SELL,transfer,30)")
}

func TestACommitReadsNothingOfItsOwnersUnlinkedWallets(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Exec(`INSERT INTO signals.wallets (wallet, chain, owner) SELECT 'w' || n, 'evm:1', 'exchange' FROM generate_series(1, 1000) n;
		INSERT INTO signals.actions (id, chain, wallet, tx_hash, block, block_time, token, kind, amount, decimals)
		SELECT n, 'evm:1', 'w' || n, n, 100 + n, now(), 'A', 'move', 1, 0 FROM generate_series(1, 1000) n`)
	r.Rebuild()
	own(t, r, "exchange", household[0])
	const rowsRead = `SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relnamespace = 'signals'::regnamespace`
	var before, after int64
	r.Must(r.Store.Edit(t.Context(), household[0], func(e *store.Edit) error {
		r.Must(e.Tx.QueryRow(t.Context(), rowsRead).Scan(&before))
		move := entry(1, "deposit", "A", 2, 10)
		move.Counterparty = wallettest.Address(9)
		_, err := e.Replace(t.Context(), store.Reading{Blocks: span.Range{To: 2000}, Quality: wallet.Exact, Entries: []ledger.Entry{move}})
		r.Must(err)
		return e.Tx.QueryRow(t.Context(), rowsRead).Scan(&after)
	}))
	if read := after - before; read == 0 || read > 20 {
		t.Errorf("a commit of one action read %d rows", read)
	}
}

func TestAnOwnerSetBySQLIsPickedUp(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	hot, cold := household[0], household[1]
	r.Chain.Append(wallettest.Move(hot, 980, "buy", "A", 2), wallettest.Move(hot, 990, "move", "A", -2), wallettest.Move(cold, 990, "move", "A", 2))
	r.Track(hot, cold)
	stop := r.Run()
	r.Settle()
	stop()
	r.Expect(`SELECT sum(realized_usd) FROM signals.token_lots`, "(20)")
	r.Exec(`UPDATE signals.wallets SET owner = 'family'`)
	r.Another().Run()
	r.Await(`SELECT sum(realized_usd), count(*) FILTER (WHERE nature = 'own_transfer') FROM signals.token_lots`, "(0,2)")
}

func TestLotsGoBackAndForthAcrossChunks(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	hot, cold := household[0], household[1]
	own(t, r, "family", hot, cold)
	history := []ledger.Entry{entry(0, "old", "A", 7, 100), entry(1, "new", "A", 7, 300)}
	for block := int64(2); block < 2102; block++ {
		amount := 9 * (1 - block%2*2)
		history = append(history, ledger.Entry{Action: wallettest.Move(hot, block, fmt.Sprint(block), "A", -amount)},
			ledger.Entry{Action: wallettest.Move(cold, block, fmt.Sprint(block), "A", amount)})
	}
	history = append(history, entry(3000, "sale", "A", -7, 500))
	r.Must(read(t, r, cold, span.Range{To: 3000}, history))
	r.Must(read(t, r, hot, span.Range{To: 3000}, history))
	r.Expect(`SELECT block, realized_usd, jsonb_array_length(lots), lots->0->'block' FROM signals.token_lots WHERE realized_usd IS DISTINCT FROM 0`, "(3000,400,1,0)")
}

// recorder is a feed that notes the signals and totals of one wallet.
type recorder struct {
	of    store.Key
	heard []string
}

func (f *recorder) Publish(_ context.Context, _ pgx.Tx, key store.Key, event store.Event) error {
	if key != f.of {
		return nil
	}
	for _, s := range event.Signals {
		f.heard = append(f.heard, fmt.Sprint(s.Change, " ", s.Type, " ", s.Nature))
	}
	if event.Status != nil {
		f.heard = append(f.heard, "total "+event.Status.Realized.String())
	}
	return nil
}

func (f *recorder) Wake(_ context.Context, _ pgx.Tx, key store.Key) error {
	if key == f.of {
		f.heard = append(f.heard, "woken")
	}
	return nil
}

func TestConsumersHearOfAWalletThatAnothersSyncChanges(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	hot, cold := household[0], household[1]
	own(t, r, "family", hot, cold)
	feed := &recorder{of: hot}
	var err error
	r.Store, err = store.Open(t.Context(), r.Store.DB, feed)
	r.Must(err)
	history := []ledger.Entry{entry(1, "buy", "A", 2, 10), entry(2, "move", "A", -2, 30), {Action: wallettest.Move(cold, 2, "move", "A", 2)}}
	r.Must(read(t, r, hot, span.Range{To: 9}, history))
	r.Must(read(t, r, cold, span.Range{To: 9}, history))
	want := []string{"new BUY transfer", "new SELL transfer", "woken", "changed SELL own_transfer", "total 0", "woken"}
	if !slices.Equal(feed.heard, want) {
		t.Errorf("the feed heard %q, want %q", feed.heard, want)
	}
}

func TestLongTermIsMoreThanAYear(t *testing.T) {
	for dates, want := range map[[2]string]string{
		{"2024-01-01", "2025-01-01"}: "366 short", {"2024-01-01", "2025-01-02"}: "367 long",
		{"2023-03-01", "2024-03-01"}: "366 short", {"2023-02-28", "2024-02-29"}: "366 short",
		{"2024-02-29", "2025-02-28"}: "365 short", {"2024-02-29", "2025-03-01"}: "366 long",
	} {
		acquired, _ := time.Parse(time.DateOnly, dates[0])
		sold, _ := time.Parse(time.DateOnly, dates[1])
		if days, term := store.HoldingPeriod(acquired.Add(23*time.Hour), sold); fmt.Sprint(days, " ", term) != want {
			t.Errorf("%s is %d days and %s, want %s", dates, days, term, want)
		}
	}
}
