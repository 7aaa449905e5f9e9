// Package ledger derives signals, FIFO lots and weighted-average-cost performance from the actions
// of one wallet on one chain. It does no I/O and uses no floats. docs/wallets.md has the rules.
package ledger

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Entry is an action with its unsigned value in dollars at the time.
type Entry struct {
	wallet.Action
	USD Decimal
}

// Inflow reports whether the entry adds to the holding. A fee never does.
func (e *Entry) Inflow() bool { return e.Kind == wallet.Move && e.Amount.Sign() > 0 }

// Result is what a run of blocks adds to the derived tables, each list in ledger order.
type Result struct {
	Signals     []Signal
	Bookings    []Booking
	Performance []Performance
}

// Performance is the gain that one block realised on one token, by weighted-average cost.
type Performance struct {
	Token string
	Block int64
	Time  time.Time
	// Cost is the average cost of what was disposed of, and Percent the gain over it.
	Realized, Cost, Percent Decimal
	// Oversold is set if part of a disposal had no known cost and was left out.
	Oversold bool
}

// Book is a wallet's positions, by token. An empty one starts a history, and one restored with
// [Position] and [Position.Reach] continues it.
type Book map[string]*Position

// Apply books whole blocks that follow those already booked. Spam must be left out. The order of
// the entries does not matter and repeats count once; the slice is reordered.
func (b Book) Apply(entries []Entry) Result {
	slices.SortFunc(entries, compare)
	result := Result{Bookings: make([]Booking, 0, len(entries))}
	var block []*Entry
	for i := range entries {
		e := &entries[i]
		if len(block) > 0 && block[0].Block != e.Block {
			b.applyBlock(block, &result)
			block = block[:0]
		}
		if e.Amount.Sign() != 0 && (i == 0 || entries[i-1].ID != e.ID) {
			block = append(block, e)
		}
	}
	b.applyBlock(block, &result)
	return result
}

func (b Book) applyBlock(block []*Entry, result *Result) {
	costs := findCosts(block)
	result.Signals = appendSignals(result.Signals, block, costs)
	first := len(result.Performance)
	for i, e := range block {
		position := b[e.Token]
		if position == nil {
			position = &Position{Acquired: new(big.Int), Held: new(big.Int), Cost: Zero}
			b[e.Token] = position
		}
		booking := Booking{Entry: e, Ordinal: i}
		if e.Inflow() {
			position.acquire(&booking)
		} else if sale := position.dispose(&booking); !costs[i] || len(booking.Lots) > 0 {
			result.Performance = addSale(result.Performance, first, sale)
		}
		booking.Acquired, booking.Held, booking.HeldCost = position.Acquired, position.Held, position.Cost
		result.Bookings = append(result.Bookings, booking)
	}
	for i := first; i < len(result.Performance); i++ {
		row := &result.Performance[i]
		row.Percent = row.Realized.percentOf(row.Cost)
	}
}

// addSale adds a sale to its token's row among the current block's, which begin at first.
func addSale(rows []Performance, first int, sale Performance) []Performance {
	for i := first; i < len(rows); i++ {
		if row := &rows[i]; row.Token == sale.Token {
			row.Realized, row.Cost = row.Realized.Add(sale.Realized), row.Cost.Add(sale.Cost)
			row.Oversold = row.Oversold || sale.Oversold
			return rows
		}
	}
	return append(rows, sale)
}

// compare is the ledger's total order.
func compare(a, b Entry) int {
	if a.Block != b.Block {
		return cmp.Compare(a.Block, b.Block)
	}
	return cmp.Or(cmp.Compare(a.place(), b.place()), cmp.Compare(a.TxHash, b.TxHash),
		cmp.Compare(a.turn(), b.turn()), cmp.Compare(a.Token, b.Token), cmp.Compare(a.ID, b.ID))
}

// place is the position in the block. Where it is unknown, acquisitions go first and disposals
// last, so that a guess never invents an oversell.
func (e *Entry) place() int {
	if e.TxIndex == wallet.NoIndex && !e.Inflow() {
		return math.MaxInt
	}
	return e.TxIndex
}

// turn is the order within a transaction: what came in, what went out, the fee.
func (e *Entry) turn() int {
	switch {
	case e.Inflow():
		return 0
	case e.Kind == wallet.Move:
		return 1
	}
	return 2
}
