// Package ledger derives signals, FIFO lots and weighted-average-cost performance from the actions
// of one wallet, or of one owner's wallets, on one chain. It does no I/O and uses no floats.
// docs/wallets.md and docs/portfolios.md have the rules.
package ledger

import (
	"math/big"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Opening is the kind of an entry that is no action: what the wallet held when its history begins.
// It opens a lot at its Cost, and makes no signal.
const Opening wallet.Kind = "opening"

// Entry is an action and what it was worth.
type Entry struct {
	wallet.Action
	// USD is the unsigned market value at the time.
	USD Decimal
	// Stablecoin is set if the token is known to track the dollar.
	Stablecoin bool
	// OwnParty is set if the counterparty is another wallet of the same owner.
	OwnParty bool
	Corrected

	// Trade is the entry's share of its trade's one value, which [Books.Apply] sets. It is unknown
	// outside a trade, and in one that carries a cost over.
	Trade Decimal
	// Nature is set by [Books.Apply] too.
	Nature Nature
	// Shared is set by it for a side of a trade that several of the owner's wallets made together.
	Shared bool

	// own is how much of the amount moved within the owner's wallets, and paired how much of that
	// has its other end among the entries. Both are unsigned, and nil for nothing.
	own, paired *big.Int
}

// Inflow reports whether the entry adds to the holding. A fee never does.
func (e *Entry) Inflow() bool { return e.Kind != wallet.Fee && e.Amount.Sign() > 0 }

// Result is what a run of blocks adds to the derived tables. Each list has a wallet's rows in ledger order.
type Result struct {
	Signals     []Signal
	Bookings    []Booking
	Performance []Performance
}

// Performance is the gain that one block realised on one token, by weighted-average cost.
type Performance struct {
	Wallet, Token string
	Block         int64
	Time          time.Time
	// Cost is the average cost of what was disposed of, and Percent the gain over it.
	Realized, Cost, Percent Decimal
	// Oversold is set if part of a disposal had no known cost and was left out.
	Oversold bool
}

// Book is a wallet's positions, by token. An empty one starts a history, and one restored with
// [Position] and [Position.Reach] continues it.
type Book map[string]*Position

// Apply is [Books.Apply] for a wallet that stands alone.
func (b Book) Apply(entries []Entry) (result Result) {
	if len(entries) > 0 {
		Books{entries[0].Wallet: b}.Apply(entries, &result)
	}
	return result
}

func (b Book) position(token string) *Position {
	if b[token] == nil {
		b[token] = NewPosition()
	}
	return b[token]
}

// Books are those of one owner's wallets, by address. A position that may receive lots from
// another wallet must hold all its open lots.
type Books map[string]Book

func (b Books) of(address string) Book {
	if b[address] == nil {
		b[address] = Book{}
	}
	return b[address]
}

// Apply books whole blocks that follow those already booked, and adds their rows to result. Spam must
// be left out, and all the wallets' moves in one transaction given together. The order of the entries does not
// matter and repeats count once; the slice is reordered.
func (b Books) Apply(entries []Entry, result *Result) {
	slices.SortFunc(entries, compare)
	result.Bookings = slices.Grow(result.Bookings, len(entries))
	var block []*Entry
	for i := range entries {
		e := &entries[i]
		if len(block) > 0 && block[0].Block != e.Block {
			b.applyBlock(block, result)
			block = block[:0]
		}
		if e.Amount.Sign() != 0 && (i == 0 || entries[i-1].ID != e.ID) {
			block = append(block, e)
		}
	}
	b.applyBlock(block, result)
}

// sheet gathers what one wallet did in one block.
type sheet struct {
	wallet string
	booked int
	traded []*Entry
	gains  []Performance
}

func (b Books) applyBlock(block []*Entry, result *Result) {
	var sheets []sheet
	for left := steps(block); len(left) > 0; {
		i := b.next(left)
		moving := b.send(left[i])
		legs := b.appraise(left[i])
		for _, tx := range left[i] {
			at := slices.IndexFunc(sheets, func(s sheet) bool { return s.wallet == tx[0].Wallet })
			if at < 0 {
				at = len(sheets)
				sheets = append(sheets, sheet{wallet: tx[0].Wallet})
			}
			legs = b.of(tx[0].Wallet).applyTransaction(tx, legs, moving, &sheets[at], result)
		}
		left = slices.Delete(left, i, i+1)
	}
	for _, s := range sheets {
		for _, row := range s.gains {
			row.Percent = row.Realized.percentOf(row.Cost)
			result.Performance = append(result.Performance, row)
		}
		result.Signals = appendSignals(result.Signals, s.traded)
	}
}

// applyTransaction books one wallet's part of a transaction, whose own transfers have left their senders.
// Its legs are the first ones, and it returns the others.
func (b Book) applyTransaction(tx transaction, legs []leg, moving *transit, s *sheet, result *Result) []leg {
	for _, e := range tx {
		position := b.position(e.Token)
		booking := Booking{Entry: e, Ordinal: s.booked, Realized: Zero, Average: Zero, Value: Zero, Own: e.own}
		s.booked++
		e.Nature = OwnTransfer
		e.Trade = Decimal{}
		if e.own != nil {
			booking.Lots = moving.settle(e, position)
		}
		if !e.allOwn() {
			l := legs[0]
			legs = legs[1:]
			sale := position.book(l, &booking)
			e.Nature = e.natureBeside(l.nature)
			e.Trade = l.trade
			// A fee that is paid from nothing is no sale.
			if !e.Inflow() && (tx.trades(e) || len(booking.Lots) > 0) {
				s.gains = addSale(s.gains, sale)
				booking.Average = sale.Realized
			}
		}
		booking.Acquired = position.Acquired
		booking.Held = position.Held
		booking.HeldCost = position.Cost
		result.Bookings = append(result.Bookings, booking)
		if tx.trades(e) {
			s.traded = append(s.traded, e)
		}
	}
	return legs
}

// addSale adds a sale to its token's row among those of one block.
func addSale(rows []Performance, sale Performance) []Performance {
	i := slices.IndexFunc(rows, func(row Performance) bool { return row.Token == sale.Token })
	if i < 0 {
		return append(rows, sale)
	}
	rows[i].Realized = rows[i].Realized.Add(sale.Realized)
	rows[i].Cost = rows[i].Cost.Add(sale.Cost)
	rows[i].Oversold = rows[i].Oversold || sale.Oversold
	return rows
}
