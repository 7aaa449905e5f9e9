package ledger

import (
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// oversellDivisor allows a sale to exceed the holding by a fiftieth: 2 %.
var oversellDivisor = big.NewInt(50)

// Position is the holding of one token.
//
// Think of every unit ever acquired as laid out on a line, in order. Lots are stretches of that
// line and FIFO eats it from the left, so the holding is always its last Held units. Three numbers
// therefore say which lots are open, and a history resumes from any [Booking] without a replay.
// Only lots from an own transfer, which keep their dates, rearrange the line: see [Position.Replay].
type Position struct {
	Acquired, Held *big.Int
	// Cost is the holding's weighted-average cost in all.
	Cost Decimal
	// Lots are the open lots, oldest first. A restored position needs only those within its Reach.
	Lots []Lot
}

// NewPosition returns the position of a token that has never been held.
func NewPosition() *Position {
	return &Position{Acquired: new(big.Int), Held: new(big.Int), Cost: Zero}
}

// Lot is one acquisition.
type Lot struct {
	ActionID string
	Block    int64
	Amount   *big.Int
	Cost     Decimal
	// End is the position's Acquired just after it.
	End *big.Int
}

// Slice is a lot, or the part of one that a disposal consumed.
type Slice struct {
	ActionID string
	Block    int64
	Amount   *big.Int
	Cost     Decimal
	// Own is set if it moved between the owner's wallets, and so was neither bought nor sold.
	Own bool
}

// Booking is what one entry did to its position.
type Booking struct {
	*Entry
	// Ordinal is the entry's place in its block.
	Ordinal int
	// Lots is the lot opened or the lots consumed, after any that moved between the owner's wallets.
	Lots []Slice
	// Realized is the FIFO gain: zero for an acquisition, unknown if a price was.
	Realized Decimal
	// Average is the same by average cost.
	Average Decimal
	// Own is how much moved between the owner's wallets, or nil. Value is the cost or the proceeds of the rest.
	Own   *big.Int
	Value Decimal
	// Uncovered is the part of a disposal that had no known cost; nil if there is none.
	Uncovered *big.Int

	// The position afterwards.
	Acquired, Held *big.Int
	HeldCost       Decimal
}

// Reach returns the stretch of the line, past after and up to upTo, that disposals of this size in
// all could consume. The position must hold the lots that overlap it.
func (p *Position) Reach(outflow *big.Int) (after, upTo *big.Int) {
	after = wallet.NewAmount().Sub(p.Acquired, p.Held)
	if outflow.Cmp(p.Held) >= 0 {
		return after, p.Acquired
	}
	return after, wallet.NewAmount().Add(after, outflow)
}

// Open returns what is left of a lot that the position has not used up.
func (p *Position) Open(lot Lot) Slice {
	return lot.cut(wallet.NewAmount().Sub(p.Acquired, p.Held), lot.End)
}

// cut returns the lot's part of a stretch of the line. Its cost is the difference of two rounded
// running totals, so the parts of a lot add up to its cost exactly, however it is cut.
func (l Lot) cut(from, to *big.Int) Slice {
	part := Slice{ActionID: l.ActionID, Block: l.Block, Amount: l.Amount, Cost: l.Cost}
	start := wallet.NewAmount().Sub(l.End, l.Amount)
	if to.Cmp(l.End) < 0 {
		part.Amount = wallet.NewAmount().Sub(to, start)
		part.Cost = l.Cost.Share(part.Amount, l.Amount)
	}
	if from.Cmp(start) > 0 {
		gone := start.Sub(from, start)
		part.Cost = part.Cost.Sub(l.Cost.Share(gone, l.Amount))
		part.Amount = gone.Sub(part.Amount, gone)
	}
	return part
}

// book applies a leg and adds it to a booking. If it is a disposal, sale is its gain by average cost.
func (p *Position) book(l leg, b *Booking) (sale Performance) {
	b.Value = l.fifo
	if l.Inflow() {
		b.Lots = append(b.Lots, p.acquire(Slice{ActionID: l.ID, Block: l.Block, Amount: l.Amount, Cost: l.fifo}, l.average))
		return Performance{}
	}
	amount := wallet.NewAmount().Abs(l.Amount)
	sold, uncovered := p.cover(amount)
	if uncovered != nil {
		l.fifo = l.fifo.Share(sold, amount)
		l.average = l.average.Share(sold, amount)
	}
	lots, cost := p.release(sold)
	b.Realized = l.fifo.Sub(costOfAll(lots))
	if len(b.Lots) > 0 {
		lots = slices.Concat(b.Lots, lots)
	}
	b.Lots = lots
	b.Uncovered = uncovered
	return Performance{
		Wallet: l.Wallet, Token: l.Token, Block: l.Block, Time: l.Time,
		Realized: l.average.Sub(cost), Cost: cost, Oversold: uncovered != nil,
	}
}

// acquire lays a lot at the end of the line, and returns it.
func (p *Position) acquire(lot Slice, averageCost Decimal) Slice {
	p.Acquired = wallet.NewAmount().Add(p.Acquired, lot.Amount)
	p.Held = wallet.NewAmount().Add(p.Held, lot.Amount)
	p.Cost = p.Cost.Add(averageCost)
	p.Lots = append(p.Lots, Lot{ActionID: lot.ActionID, Block: lot.Block, Amount: lot.Amount, Cost: lot.Cost, End: p.Acquired})
	return lot
}

// release gives up an amount that is held, and returns its lots by FIFO and its average cost.
func (p *Position) release(amount *big.Int) (lots []Slice, averageCost Decimal) {
	lots = p.oldest(amount)
	averageCost = p.Cost.Share(amount, p.Held)
	p.Held = wallet.NewAmount().Sub(p.Held, amount)
	p.Cost = p.Cost.Sub(averageCost)
	if p.Held.Sign() == 0 {
		p.Cost = Zero // Closing a position also ends an unknown cost.
	}
	p.dropSpent()
	return lots, averageCost
}

func (p *Position) dropSpent() {
	spent := wallet.NewAmount().Sub(p.Acquired, p.Held)
	for len(p.Lots) > 0 && p.Lots[0].End.Cmp(spent) <= 0 {
		p.Lots = p.Lots[1:]
	}
}

// cover returns how much of a disposal the holding supplies, and the excess if that is past the tolerance.
func (p *Position) cover(amount *big.Int) (sold, uncovered *big.Int) {
	if amount.Cmp(p.Held) <= 0 {
		return amount, nil
	}
	excess := wallet.NewAmount().Sub(amount, p.Held)
	if wallet.NewAmount().Mul(excess, oversellDivisor).Cmp(p.Held) > 0 {
		return p.Held, excess
	}
	return p.Held, nil
}

// costOf returns what a disposal would cost by each method, which is unknown for an oversell.
func (p *Position) costOf(amount *big.Int) (fifo, average Decimal) {
	sold, uncovered := p.cover(amount)
	if uncovered != nil {
		return Decimal{}, Decimal{}
	}
	return costOfAll(p.oldest(sold)), p.Cost.Share(sold, p.Held)
}

// oldest returns the lots, or parts of them, that FIFO gives up for an amount that is held.
func (p *Position) oldest(amount *big.Int) (parts []Slice) {
	from, to := p.Reach(amount)
	for i := 0; from.Cmp(to) < 0; i++ {
		parts = append(parts, p.Lots[i].cut(from, to))
		from = p.Lots[i].End
	}
	return parts
}

func costOfAll(lots []Slice) Decimal {
	sum := Zero
	for _, lot := range lots {
		sum = sum.Add(lot.Cost)
	}
	return sum
}

// Covers reports whether a restored position has every lot within the reach of an outflow.
func (p *Position) Covers(outflow *big.Int) bool {
	next, upTo := p.Reach(outflow)
	for _, lot := range p.Lots {
		if lot.Amount.Sign() <= 0 || wallet.NewAmount().Sub(lot.End, lot.Amount).Cmp(next) > 0 {
			return false
		}
		next = lot.End
	}
	return next.Cmp(upTo) >= 0
}
