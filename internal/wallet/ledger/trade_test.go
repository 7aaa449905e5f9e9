package ledger_test

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

func TestBothSidesOfATradeTakeOneValue(t *testing.T) {
	for name, c := range map[string]struct{ history, want string }{
		"a stablecoin paid":              {"1 0 usdc -1 100; 1 0 A 1 90", "100 100"},
		"a stablecoin received":          {"1 0 A -1 90; 1 0 usdc 1 81", "81 81"},
		"a stablecoin before the coin":   {"1 0 usdc -1 100; 1 0 native 500 98", "100 100"},
		"the coin before a token":        {"1 0 native -500 100; 1 0 A 1 120", "100 100"},
		"two stablecoins":                {"1 0 usdc -1 100; 1 0 usdt 1 99", "99 99"},
		"two tokens":                     {"1 0 A -1 100; 1 0 B 1 97", "97 97"},
		"only the paid side priced":      {"1 0 A -1 100; 1 0 B 1 ?", "100 100"},
		"a stablecoin without a price":   {"1 0 usdc -1 ?; 1 0 B 1 7", "7 7"},
		"tokens share by market value":   {"1 0 usdc -1 90; 1 0 A 1 20; 1 0 B 1 40", "90 30 60"},
		"unpriced tokens share evenly":   {"1 0 A -1 ?; 1 0 B -9 ?; 1 0 usdc 1 90", "45 45 90"},
		"the unpriced take what is left": {"1 0 usdc -1 90; 1 0 A 1 20; 1 0 B 1 ?", "90 20 70"},
		"or nothing":                     {"1 0 usdc -1 90; 1 0 A 1 200; 1 0 B 1 ?", "90 90 0"},
		"liquidity in":                   {"1 0 usdc -1 50; 1 0 native -500 51; 1 0 LP 1 80", "50 51 101"},
		"liquidity out":                  {"1 0 LP -1 100; 1 0 native 500 45; 1 0 A 1 ?", "100 45 55"},
		"stablecoins cost their worth":   {"1 0 usdt -1 50; 1 0 usdc 1 70; 1 0 A 1 5", "70 70 0"},
		"fees and tips stay apart":       {"1 0 A -1 9; 1 0 B 1 8; 1 0 native -100 3; 1 0 fee -1 1", "8 8 ? ?"},
		"unrelated transactions":         {"1 0 usdc -1 100; 1 1 A 1 ?", "? ?"},
	} {
		entries := history(t, c.history)
		market := slices.Clone(entries)
		ledger.Book{}.Apply(entries)
		slices.SortFunc(entries, func(a, b ledger.Entry) int { return strings.Compare(a.ID, b.ID) })
		var values []string
		for i, e := range entries {
			values = append(values, show(e.Trade))
			if !e.USD.Equal(market[i].USD) {
				t.Errorf("%s: the market value of %s became %s", name, e.ID, e.USD)
			}
		}
		if got := strings.Join(values, " "); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// totals adds up the gains by FIFO and by average cost. A total is unknown if any of its gains is.
func totals(r ledger.Result) (fifo, average ledger.Decimal) {
	fifo, average = ledger.Zero, ledger.Zero
	for _, b := range r.Bookings {
		fifo = fifo.Add(b.Realized)
	}
	for _, p := range r.Performance {
		average = average.Add(p.Realized)
	}
	return fifo, average
}

func TestGainsOfTrades(t *testing.T) {
	const twoLots = "1 0 usdc 400 400; 2 0 usdc -100 100; 2 0 A 10 ?; 3 0 usdc -300 300; 3 0 A 10 ?; "
	for name, c := range map[string]struct{ history, want string }{
		"slippage and tax": {
			"1 0 usdc 10000 10000; 2 0 usdc -10000 10000; 2 0 A 9000 9000; 3 0 A -9000 9000; 3 0 usdc 8100 8100", "-1900 -1900",
		},
		"an unlisted token": {
			"1 0 native 10000 2000; 2 0 native -10000 2000; 2 0 A 7 ?; 3 0 A -7 ?; 3 0 native 50000 15000", "13000 13000",
		},
		"a carried cost realises nothing":  {twoLots + "4 0 A -10 ?; 4 0 B 5 ?", "0 0"},
		"each method carries its own cost": {twoLots + "4 0 A -10 ?; 4 0 B 5 ?; 5 0 B -5 ?; 5 0 usdc 250 250", "150 50"},
		"liquidity with an unlisted token": {
			"1 0 usdc 200 200; 2 0 usdc -100 100; 2 0 A 9 ?; 3 0 usdc -100 100; 3 0 A -9 ?; 3 0 LP 1 ?; " +
				"4 0 LP -1 ?; 4 0 usdc 120 120; 4 0 A 8 ?; 5 0 A -4 ?; 5 0 usdc 50 50", "10 10",
		},
		"more comes back than was paid":   {twoLots + "4 0 A -20 ?; 4 0 usdc 450 450; 4 0 B 1 ?", "50 50"},
		"an unknown cost stays unknown":   {"1 0 A 5 ?; 2 0 A -5 ?; 2 0 B 1 ?; 3 0 B -1 ?; 3 0 usdc 9 9", "? ?"},
		"an oversell carries no cost":     {"2 0 A -5 ?; 2 0 B 1 ?; 3 0 B -1 ?; 3 0 usdc 9 9", "? ?"},
		"a gift beside a payment is free": {"1 0 usdc 9 9; 2 0 usdc -9 9; 2 1 A 1 ?; 3 0 A -1 ?; 3 0 usdc 5 5", "? ?"},
	} {
		fifo, average := totals(ledger.Book{}.Apply(history(t, c.history)))
		if got := show(fifo) + " " + show(average); got != c.want {
			t.Errorf("%s: %s by FIFO and average cost, want %s", name, got, c.want)
		}
	}
}

func TestTradesWithoutPositionsFollowTheirTokens(t *testing.T) {
	entries := history(t, "1 0 usdc 9 9; 2 3 usdc -9 9; 2 3 A 1 ?; 2 2 A -1 ?; 2 2 B 1 ?; 2 1 B -1 ?; 2 1 usdc 12 12")
	for i := range entries {
		entries[i].TxIndex = wallet.NoIndex
	}
	if fifo, average := totals(ledger.Book{}.Apply(entries)); show(fifo) != "3" || show(average) != "3" {
		t.Errorf("the gain is %s by FIFO and %s by average cost, want 3", show(fifo), show(average))
	}
}

func TestAnOpeningLotHasNoCostAndNoSignal(t *testing.T) {
	entries := history(t, "1 -1 A 10 ?; 1 0 B -1 1; 2 0 A 10 50; 3 0 A -10 70; 4 0 A -10 80")
	entries[0].Kind = ledger.Opening
	result := ledger.Book{}.Apply(entries)
	if got, want := signals(result)+" "+fifo(result), "SELL[a2] BUY[a3] SELL[a4] SELL[a5] 0 uncovered 1; ? a1:10@?; 30 a3:10@50"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// trader draws trades that never spend more than is held, at any market prices or none.
type trader struct {
	t       *rapid.T
	held    map[string]int64
	entries []ledger.Entry
	txs     int
}

func (w *trader) move(token string, amount int64) {
	e := ledger.Entry{Stablecoin: strings.HasPrefix(token, "usd"), Action: wallet.Action{
		ID: fmt.Sprint("a", len(w.entries)), TxHash: fmt.Sprint(w.txs), Block: int64(w.txs / 3), TxIndex: w.txs,
		Token: token, Kind: wallet.Move, Amount: big.NewInt(amount),
	}}
	if token == wallet.Native {
		e.Amount.Mul(e.Amount, big.NewInt(2)) // More than a tip, which is spent and not traded.
	}
	if token == "usdc" {
		e.USD = ledger.NewDecimal(new(big.Int).Abs(e.Amount), 0)
	} else if rapid.Bool().Draw(w.t, "priced") {
		e.USD = ledger.NewDecimal(big.NewInt(rapid.Int64Range(0, 1e7).Draw(w.t, "usd")), -3)
	}
	w.held[token] += amount
	w.entries = append(w.entries, e)
}

func TestARoundTripRealisesTheChangeInBalance(t *testing.T) {
	all := []string{"usdc", "usdt", wallet.Native, "A", "B", "C"}
	rapid.Check(t, func(t *rapid.T) {
		const start = 10_000
		w := &trader{t: t, held: map[string]int64{}}
		w.move("usdc", start)
		amount := rapid.Int64Range(1, 9999)
		for range rapid.IntRange(0, 12).Draw(t, "trades") {
			w.txs++
			order := rapid.Permutation(all).Draw(t, "tokens")
			owned := slices.DeleteFunc(slices.Clone(order), func(token string) bool { return w.held[token] == 0 })
			paid := owned[:rapid.IntRange(1, min(len(owned), 3)).Draw(t, "paid")]
			others := slices.DeleteFunc(order, func(token string) bool { return slices.Contains(paid, token) })
			for _, token := range paid {
				w.move(token, -min(amount.Draw(t, "out"), w.held[token]))
			}
			for _, token := range others[:rapid.IntRange(1, 3).Draw(t, "received")] {
				w.move(token, amount.Draw(t, "in"))
			}
		}
		for _, token := range all[1:] {
			if w.held[token] > 0 {
				w.txs++
				w.move(token, -w.held[token])
				w.move("usdc", amount.Draw(t, "proceeds"))
			}
		}
		want := ledger.NewDecimal(big.NewInt(w.held["usdc"]-start), 0)
		if fifo, average := totals(ledger.Book{}.Apply(w.entries)); !fifo.Equal(want) || !average.Equal(want) {
			t.Fatalf("the balance changed by %s, and the gain is %q by FIFO and %q by average cost", want, fifo, average)
		}
	})
}
