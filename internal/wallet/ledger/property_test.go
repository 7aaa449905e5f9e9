package ledger_test

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

var tokens = []string{"A", "B", wallet.Native}

// drawHistory gives entries in block order, with amounts that collide, oversell and overflow 64 bits.
func drawHistory(t *rapid.T, allPriced bool) (entries []ledger.Entry) {
	scale := new(big.Int).Lsh(big.NewInt(1), rapid.SampledFrom([]uint{0, 61, 240}).Draw(t, "scale"))
	block := int64(1)
	for i := range rapid.IntRange(1, 40).Draw(t, "length") {
		block += rapid.Int64Range(0, 1).Draw(t, "gap")
		e := ledger.Entry{Action: wallet.Action{
			ID: fmt.Sprint("a", i), Block: block, Kind: wallet.Move, Decimals: 3,
			TxIndex: rapid.IntRange(-1, 1).Draw(t, "index"), Token: rapid.SampledFrom(tokens).Draw(t, "token"),
			Amount: new(big.Int).Mul(scale, big.NewInt(rapid.Int64Range(-105, 150).Draw(t, "amount"))),
		}}
		e.Stablecoin = e.Token == "A"
		e.TxHash = fmt.Sprint(block, e.TxIndex)
		if e.Token == wallet.Native && e.Amount.Sign() < 0 && rapid.Bool().Draw(t, "fee") {
			e.Kind = wallet.Fee
		}
		if allPriced || rapid.IntRange(0, 2).Draw(t, "priced") > 0 {
			e.USD = ledger.NewDecimal(big.NewInt(rapid.Int64Range(0, 1e9).Draw(t, "usd")), -3)
		}
		entries = append(entries, e)
	}
	return entries
}

func dump(r ledger.Result) string {
	var b strings.Builder
	fmt.Fprintln(&b, signals(r), r.Performance)
	for _, s := range r.Signals {
		fmt.Fprintln(&b, s.ID)
	}
	for _, k := range r.Bookings {
		fmt.Fprintln(&b, k.ID, k.Ordinal, k.Trade, k.Lots, k.Realized, k.Uncovered, k.Acquired, k.Held, k.HeldCost)
	}
	return b.String()
}

func TestQuantityAndCostAreConserved(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		book := ledger.Book{}
		result := book.Apply(drawHistory(t, true))
		for token, position := range book {
			quantity, fifoCost, averageCost := new(big.Int), ledger.Zero, ledger.Zero
			for _, b := range result.Bookings {
				if b.Token == token && b.Inflow() {
					quantity.Add(quantity, b.Amount)
					fifoCost = fifoCost.Add(b.Lots[0].Cost)
					averageCost = averageCost.Add(b.Lots[0].Cost)
				} else if b.Token == token {
					for _, lot := range b.Lots {
						quantity.Sub(quantity, lot.Amount)
						fifoCost = fifoCost.Sub(lot.Cost)
					}
				}
			}
			for _, p := range result.Performance {
				if p.Token == token {
					averageCost = averageCost.Sub(p.Cost)
				}
			}
			if quantity.Cmp(position.Held) != 0 || !averageCost.Equal(position.Cost) {
				t.Fatalf("%s: %s left at %s, but the position is %+v", token, quantity, averageCost, position)
			}
			for _, lot := range position.Lots {
				open := position.Open(lot)
				quantity.Sub(quantity, open.Amount)
				fifoCost = fifoCost.Sub(open.Cost)
			}
			if quantity.Sign() != 0 || !fifoCost.Equal(ledger.Zero) {
				t.Fatalf("%s: the open lots are off by %s units and %s dollars", token, quantity, fifoCost)
			}
		}
	})
}

func TestMethodsAgreeOnceClosed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := drawHistory(t, true)
		for _, token := range tokens {
			entries = append(entries, ledger.Entry{USD: ledger.NewDecimal(big.NewInt(7), 70), Action: wallet.Action{
				ID: token, Block: 1000, Token: token, Kind: wallet.Move, Amount: new(big.Int).Lsh(big.NewInt(-1), 255),
			}})
		}
		result := ledger.Book{}.Apply(entries)
		gap := map[string]ledger.Decimal{"A": ledger.Zero, "B": ledger.Zero, wallet.Native: ledger.Zero}
		for _, b := range result.Bookings {
			gap[b.Token] = gap[b.Token].Add(b.Realized)
		}
		for _, p := range result.Performance {
			gap[p.Token] = gap[p.Token].Sub(p.Realized)
		}
		for token, d := range gap {
			if !d.Equal(ledger.Zero) {
				t.Fatalf("%s: FIFO and average cost differ by %q", token, d)
			}
		}
	})
}

func TestArrivalOrderAndRepeatsChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := drawHistory(t, false)
		repeats := rapid.SliceOf(rapid.SampledFrom(entries)).Draw(t, "repeats")
		shuffled := rapid.Permutation(slices.Concat(entries, repeats)).Draw(t, "order")
		if got, want := dump(ledger.Book{}.Apply(shuffled)), dump(ledger.Book{}.Apply(entries)); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

// restore makes a book from stored bookings as the database does: with only the lots within reach.
func restore(stored []ledger.Booking, next []ledger.Entry) ledger.Book {
	book := ledger.Book{}
	for _, b := range stored {
		book[b.Token] = &ledger.Position{Acquired: b.Acquired, Held: b.Held, Cost: b.HeldCost}
	}
	outflows := outflows(next)
	for _, b := range stored {
		if !b.Inflow() || outflows[b.Token] == nil {
			continue
		}
		p := book[b.Token]
		if after, upTo := p.Reach(outflows[b.Token]); b.Acquired.Cmp(after) > 0 && new(big.Int).Sub(b.Acquired, b.Amount).Cmp(upTo) < 0 {
			p.Lots = append(p.Lots, ledger.Lot{ActionID: b.ID, Block: b.Block, Amount: b.Amount, Cost: b.Lots[0].Cost, End: b.Acquired})
		}
	}
	return book
}

func TestIncrementalEqualsRebuilt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		entries := drawHistory(t, false)
		want := dump(ledger.Book{}.Apply(slices.Clone(entries)))
		var all ledger.Result
		for len(entries) > 0 {
			n := rapid.IntRange(1, len(entries)).Draw(t, "batch")
			for n < len(entries) && entries[n].Block == entries[n-1].Block {
				n++
			}
			part := restore(all.Bookings, entries[:n]).Apply(entries[:n])
			all.Signals = append(all.Signals, part.Signals...)
			all.Bookings = append(all.Bookings, part.Bookings...)
			all.Performance = append(all.Performance, part.Performance...)
			entries = entries[n:]
		}
		if got := dump(all); got != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	})
}

// outflows sums the disposals of every token that the entries touch.
func outflows(entries []ledger.Entry) map[string]*big.Int {
	sums := map[string]*big.Int{}
	for _, e := range entries {
		sums[e.Token] = cmp.Or(sums[e.Token], new(big.Int))
		if !e.Inflow() {
			sums[e.Token].Sub(sums[e.Token], e.Amount)
		}
	}
	return sums
}
