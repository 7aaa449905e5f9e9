package ledger

import "math/big"

// oversellDivisor allows a sale to exceed the holding by a fiftieth: 2 %.
var oversellDivisor = big.NewInt(50)

// Position is the holding of one token.
//
// Think of every unit ever acquired as laid out on a line, in order. Lots are stretches of that
// line and FIFO eats it from the left, so the holding is always its last Held units. Three numbers
// therefore say which lots are open, and a history resumes from any [Booking] without a replay.
type Position struct {
	Acquired, Held *big.Int
	// Cost is the holding's weighted-average cost in all.
	Cost Decimal
	// Lots are the open lots, oldest first. A restored position needs only those within its Reach.
	Lots []Lot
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
}

// Booking is what one entry did to its position.
type Booking struct {
	*Entry
	// Ordinal is the entry's place in its block.
	Ordinal int
	// Lots is the lot opened or the lots consumed.
	Lots []Slice
	// Realized is the FIFO gain: zero for an acquisition, unknown if a price was.
	Realized Decimal
	// Uncovered is the part of a disposal that had no known cost; nil if there is none.
	Uncovered *big.Int

	// The position afterwards.
	Acquired, Held *big.Int
	HeldCost       Decimal
}

// Reach returns the stretch of the line, past after and up to upTo, that disposals of this size in
// all could consume. The position must hold the lots that overlap it.
func (p *Position) Reach(outflow *big.Int) (after, upTo *big.Int) {
	after = new(big.Int).Sub(p.Acquired, p.Held)
	if outflow.Cmp(p.Held) >= 0 {
		return after, p.Acquired
	}
	return after, new(big.Int).Add(after, outflow)
}

// Open returns what is left of a lot that the position has not used up.
func (p *Position) Open(lot Lot) Slice {
	return lot.cut(new(big.Int).Sub(p.Acquired, p.Held), lot.End)
}

// cut returns the lot's part of a stretch of the line. Its cost is the difference of two rounded
// running totals, so the parts of a lot add up to its cost exactly, however it is cut.
func (l Lot) cut(from, to *big.Int) Slice {
	start := new(big.Int).Sub(l.End, l.Amount)
	low, high := new(big.Int), l.Amount
	if from.Cmp(start) > 0 {
		low.Sub(from, start)
	}
	if to.Cmp(l.End) < 0 {
		high = start.Sub(to, start)
	}
	cost := l.Cost.share(high, l.Amount).Sub(l.Cost.share(low, l.Amount))
	return Slice{ActionID: l.ActionID, Block: l.Block, Amount: low.Sub(high, low), Cost: cost}
}

func (p *Position) acquire(b *Booking) {
	p.Acquired = new(big.Int).Add(p.Acquired, b.Amount)
	p.Held = new(big.Int).Add(p.Held, b.Amount)
	p.Cost = p.Cost.Add(b.USD)
	p.Lots = append(p.Lots, Lot{ActionID: b.ID, Block: b.Block, Amount: b.Amount, Cost: b.USD, End: p.Acquired})
	b.Lots = []Slice{{ActionID: b.ID, Block: b.Block, Amount: b.Amount, Cost: b.USD}}
	b.Realized = Zero
}

// dispose books a disposal by FIFO, and returns it by average cost.
func (p *Position) dispose(b *Booking) Performance {
	sold, proceeds := new(big.Int).Abs(b.Amount), b.USD
	if excess := new(big.Int).Sub(sold, p.Held); excess.Sign() > 0 {
		if new(big.Int).Mul(excess, oversellDivisor).Cmp(p.Held) > 0 {
			b.Uncovered, proceeds = excess, proceeds.share(p.Held, sold)
		}
		sold = p.Held
	}

	b.Lots, b.Realized = p.consume(sold), proceeds
	for _, slice := range b.Lots {
		b.Realized = b.Realized.Sub(slice.Cost)
	}

	cost := p.Cost.share(sold, p.Held)
	p.Held, p.Cost = new(big.Int).Sub(p.Held, sold), p.Cost.Sub(cost)
	if p.Held.Sign() == 0 {
		p.Cost = Zero // Closing a position also ends an unknown cost.
	}
	return Performance{
		Token: b.Token, Block: b.Block, Time: b.Time,
		Realized: proceeds.Sub(cost), Cost: cost, Oversold: b.Uncovered != nil,
	}
}

func (p *Position) consume(amount *big.Int) (consumed []Slice) {
	from, to := p.Reach(amount)
	for from.Cmp(to) < 0 {
		lot := p.Lots[0]
		consumed = append(consumed, lot.cut(from, to))
		if from = lot.End; from.Cmp(to) <= 0 {
			p.Lots = p.Lots[1:]
		}
	}
	return consumed
}

// Outflows sums the disposals of every token that the entries touch, for [Position.Reach].
func Outflows(entries []Entry) map[string]*big.Int {
	sums := map[string]*big.Int{}
	for i := range entries {
		e := &entries[i]
		if sums[e.Token] == nil {
			sums[e.Token] = new(big.Int)
		}
		if !e.Inflow() {
			sums[e.Token].Add(sums[e.Token], new(big.Int).Abs(e.Amount))
		}
	}
	return sums
}

// Covers reports whether a restored position has every lot within the reach of an outflow.
func (p *Position) Covers(outflow *big.Int) bool {
	next, upTo := p.Reach(outflow)
	for _, lot := range p.Lots {
		if lot.Amount.Sign() <= 0 || new(big.Int).Sub(lot.End, lot.Amount).Cmp(next) > 0 {
			return false
		}
		next = lot.End
	}
	return next.Cmp(upTo) >= 0
}
