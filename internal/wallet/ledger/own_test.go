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

// ownedHistory is history with a wallet before each line, as in "hot 1 0 A 10 100". A line that
// ends in an arrow and a name has that other wallet of the owner's as its counterparty.
func ownedHistory(t *testing.T, lines string) []ledger.Entry {
	t.Helper()
	var plain, wallets, parties []string
	for line := range strings.SplitSeq(lines, ";") {
		address, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		rest, party, _ := strings.Cut(rest, " > ")
		plain = append(plain, rest)
		wallets = append(wallets, address)
		parties = append(parties, party)
	}
	entries := history(t, strings.Join(plain, ";"))
	for i := range entries {
		entries[i].Wallet = wallets[i]
		entries[i].Counterparty = parties[i]
		entries[i].OwnParty = parties[i] != ""
	}
	return entries
}

// outcome lists each booking after the first block as "id nature FIFO/average lots".
func outcome(r ledger.Result) string {
	var out []string
	for _, b := range r.Bookings {
		line := fmt.Sprintf("%s %s %s/%s", b.ID, b.Nature, show(b.Realized), show(b.Average))
		for _, lot := range b.Lots {
			line += fmt.Sprintf(" %s:%s@%s", lot.ActionID, lot.Amount, show(lot.Cost))
		}
		if b.Block > 1 {
			out = append(out, line)
		}
	}
	return strings.Join(out, "; ")
}

func TestOwnTransfers(t *testing.T) {
	for name, c := range map[string]struct{ lines, want string }{
		"lots keep their cost": {
			"x 1 0 A 10 100; x 2 0 A -10 150; y 2 0 A 10 150; y 3 0 A -10 180",
			"a2 own_transfer 0/0 a1:10@100; a3 own_transfer 0/0 a1:10@100; a4 transfer 80/80 a1:10@100",
		},
		"and are sold by the date on which they were first acquired": {
			"y 0 0 A 10 100; x 1 0 A 10 300; y 2 0 A -10 0; x 2 0 A 10 0; x 3 0 A -10 400",
			"a4 own_transfer 0/0 a1:10@100; a3 own_transfer 0/0 a1:10@100; a5 transfer 300/200 a1:10@100",
		},
		"a lot that comes back is whole again": {
			"x 1 0 A 9 10; x 2 0 A -3 0; y 2 0 A 3 0; y 3 0 A -3 0; x 3 0 A 3 0; x 4 0 A -9 19",
			"a2 own_transfer 0/0 a1:3@3.33; a3 own_transfer 0/0 a1:3@3.33; a5 own_transfer 0/0 a1:3@3.33; a4 own_transfer 0/0 a1:3@3.33; a6 transfer 9/9 a1:9@10",
		},
		"a tax on the way is a disposal": {
			"x 1 0 A 10 100; x 2 0 A -10 200; y 2 0 A 9 180",
			"a2 own_transfer 10/10 a1:9@90 a1:1@10; a3 own_transfer 0/0 a1:9@90",
		},
		"so is the fee": {
			"x 1 0 native 1000 100; x 2 0 native -900 180; x 2 0 fee -10 2; y 2 0 native 900 180",
			"a2 own_transfer 0/0 a1:900@90; a3 fee 1/1 a1:10@1; a4 own_transfer 0/0 a1:900@90",
		},
		"a trade between own wallets is two own transfers": {
			"x 1 0 A 10 100; y 1 1 usd 50 50; x 2 0 A -10 50; x 2 0 usd 50 50; y 2 0 A 10 50; y 2 0 usd -50 50",
			"a4 own_transfer 0/0 a2:50@50; a3 own_transfer 0/0 a1:10@100; a5 own_transfer 0/0 a1:10@100; a6 own_transfer 0/0 a2:50@50",
		},
		"a swap that one wallet pays for and another receives has one value": {
			"x 1 0 usd 100 100; x 2 0 usd -100 100; y 2 0 A 9 90; y 3 0 A -9 90",
			"a2 trade 0/0 a1:100@100; a3 trade 0/0 a3:9@100; a4 transfer -10/-10 a3:9@100",
		},
		"which an unlisted token takes as its cost": {
			"y 1 0 native 10 80; y 2 0 native -10 100; x 2 0 A 9 ?; x 3 0 A -9 ?; x 3 0 usd 150 150",
			"a3 trade 0/0 a3:9@100; a2 trade 20/20 a1:10@80; a5 trade 0/0 a5:150@150; a4 trade 50/50 a3:9@100",
		},
		"or which carries a cost over": {
			"x 1 0 A 10 70; x 2 0 A -10 ?; y 2 0 B 4 ?",
			"a2 trade 0/0 a1:10@70; a3 trade 0/0 a3:4@70",
		},
		"change that the payer gets back is a part of it": {
			"x 1 0 usd 100 100; x 2 0 usd -100 100; x 2 0 native 1 5; y 2 0 A 9 ?",
			"a3 trade 0/0 a3:1@5; a2 trade 0/0 a1:100@100; a4 trade 0/0 a4:9@95",
		},
		"two whole swaps in one transaction stay apart": {
			"x 1 0 usd 100 100; y 1 1 usd 10 10; x 2 0 usd -100 100; x 2 0 A 9 ?; y 2 0 usd -10 10; y 2 0 B 1 ?",
			"a4 trade 0/0 a4:9@100; a3 trade 0/0 a1:100@100; a6 trade 0/0 a6:1@10; a5 trade 0/0 a2:10@10",
		},
		"a receiver that is not stored": {"x 1 0 A 10 100; x 2 0 A -10 150 > y", "a2 own_transfer 0/0 a1:10@100"},
		"a sender that is not stored":   {"y 2 0 A 10 150 > x; y 3 0 A -10 180", "a1 own_transfer 0/0 a1:10@?; a2 transfer ?/? a1:10@?"},
		"what the sender never had has no known cost": {
			"x 1 0 A 10 100; x 2 0 A -15 0; y 2 0 A 15 0",
			"a2 own_transfer 0/0 a1:10@100; a3 own_transfer 0/0 a1:10@100 a2:5@?",
		},
		"a payment to both is no move between them": {"x 2 0 A 10 100; y 2 0 A 10 100", "a1 transfer 0/0 a1:10@100; a2 transfer 0/0 a2:10@100"},
	} {
		var result ledger.Result
		ledger.Books{}.Apply(ownedHistory(t, c.lines), &result)
		if got := outcome(result); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

// household is a history of three wallets that never oversell, and what it comes to.
type household struct {
	entries []ledger.Entry
	held    map[[2]string]int64
	// paidIn is the market value of all that came from others, less that of all that went to them.
	paidIn int64
	prices map[string]int64
}

func drawHousehold(t *rapid.T) *household {
	h := &household{held: map[[2]string]int64{}}
	wallets := rapid.SampledFrom([]string{"x", "y", "z"})
	block := int64(0)
	for tx := range rapid.IntRange(1, 50).Draw(t, "length") {
		if tx == 0 || rapid.Bool().Draw(t, "new block") {
			block++
			h.prices = map[string]int64{"A": 1, "B": rapid.Int64Range(1, 99).Draw(t, "B"), wallet.Native: rapid.Int64Range(1, 99).Draw(t, "coin")}
		}
		move := func(address, token string, kind wallet.Kind, amount int64) (value int64) {
			h.held[[2]string{address, token}] += amount
			value = amount * h.prices[token]
			h.entries = append(h.entries, ledger.Entry{
				Action: wallet.Action{
					ID: fmt.Sprint("a", len(h.entries)), Wallet: address, TxHash: fmt.Sprint(tx), Block: block, TxIndex: tx,
					Token: token, Kind: kind, Amount: big.NewInt(amount),
				},
				USD: ledger.NewDecimal(big.NewInt(max(value, -value)), 0), Stablecoin: token == "A",
			})
			return value
		}
		from, to := wallets.Draw(t, "from"), wallets.Draw(t, "to")
		pair := rapid.Permutation(tokens).Draw(t, "tokens")
		part := rapid.Int64Range(0, h.held[[2]string{from, pair[0]}]).Draw(t, "part")
		switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
		case part < 2 || kind == 0:
			h.paidIn += move(from, pair[0], wallet.Move, rapid.Int64Range(1, 1000).Draw(t, "deposit"))
		case kind == 1:
			h.paidIn += move(from, pair[0], wallet.Move, -part)
		case kind == 2 || from == to:
			move(from, pair[0], wallet.Move, -part)
			move(to, pair[1], wallet.Move, rapid.Int64Range(1, 1000).Draw(t, "bought"))
		default:
			h.paidIn += move(from, pair[0], wallet.Move, -part)
			h.paidIn += move(to, pair[0], wallet.Move, part+rapid.Int64Range(-1, 1).Draw(t, "tax or gift"))
		}
		if h.held[[2]string{from, wallet.Native}] > 0 {
			h.paidIn += move(from, wallet.Native, wallet.Fee, -1)
		}
	}
	return h
}

func TestAnOwnersValueIsMoneyInLessOutPlusGains(t *testing.T) {
	dollars := func(n int64) ledger.Decimal { return ledger.NewDecimal(big.NewInt(n), 0) }
	rapid.Check(t, func(t *rapid.T) {
		h := drawHousehold(t)
		books := ledger.Books{}
		var result ledger.Result
		books.Apply(rapid.Permutation(h.entries).Draw(t, "arrival"), &result)

		value, byFIFO, byAverage := ledger.Zero, dollars(h.paidIn), dollars(h.paidIn)
		for _, b := range result.Bookings {
			byFIFO = byFIFO.Add(b.Realized)
		}
		for _, row := range result.Performance {
			byAverage = byAverage.Add(row.Realized)
		}
		for at, amount := range h.held {
			position, worth := books[at[0]][at[1]], dollars(amount*h.prices[at[1]])
			value = value.Add(worth)
			byAverage = byAverage.Add(worth.Sub(position.Cost))
			byFIFO = byFIFO.Add(worth)
			for _, lot := range position.Lots {
				byFIFO = byFIFO.Sub(position.Open(lot).Cost)
			}
			if position.Held.Int64() != amount || !slices.IsSortedFunc(position.Lots, func(a, b ledger.Lot) int { return int(a.Block - b.Block) }) {
				t.Fatalf("%s holds %d, and its position is %+v", at, amount, position)
			}
		}
		if !byFIFO.Equal(value) || !byAverage.Equal(value) {
			t.Fatalf("the holdings are worth %s, and the flows and gains come to %s by FIFO and %s by average cost", value, byFIFO, byAverage)
		}
	})
}

func TestSalesAddUpToTheirBooking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, b := range (ledger.Book{}).Apply(drawHistory(t, true)).Bookings {
			proceeds, gain := ledger.Zero, ledger.Zero
			for _, sale := range b.Sales() {
				proceeds = proceeds.Add(sale.Proceeds)
				if sale.ActionID != "" {
					gain = gain.Add(sale.Gain)
				}
			}
			if !b.Inflow() && (!proceeds.Equal(b.Value) || !gain.Equal(b.Realized)) {
				t.Fatalf("%s has proceeds of %s and a gain of %s, and its sales %s and %s", b.ID, b.Value, b.Realized, proceeds, gain)
			}
		}
	})
}
