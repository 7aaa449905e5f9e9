package ledger

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// findOwn works out how much of each move stayed with the owner, given all its wallets' entries in
// one transaction. What one wallet lost of a token and another gained has moved between them.
func findOwn(entries []*Entry) {
	for _, e := range entries {
		e.own = nil
		e.paired = nil
	}
	if entries[0].Wallet != entries[len(entries)-1].Wallet {
		pairOff(entries)
	}
	for _, e := range entries {
		e.own = e.paired
		isOtherEnd := func(other *Entry) bool {
			return other.Wallet == e.Counterparty && other.Token == e.Token && other.Kind == wallet.Move
		}
		// The other wallet's history may not be stored, or not yet.
		unseen := e.OwnParty && e.mayBeOwn() && e.paired == nil && !slices.ContainsFunc(entries, isOtherEnd)
		if unseen || e.Declared == OwnTransfer {
			e.own = new(big.Int).Abs(e.Amount)
		}
	}
}

func (e *Entry) mayBeOwn() bool {
	return e.Kind == wallet.Move && (e.Declared == "" || e.Declared == OwnTransfer)
}

// pairOff matches senders with receivers: first those that name each other, then any.
func pairOff(entries []*Entry) {
	for _, byName := range []bool{true, false} {
		for _, from := range entries {
			if !from.mayBeOwn() || from.Inflow() {
				continue
			}
			for _, to := range entries {
				named := from.Counterparty == to.Wallet || to.Counterparty == from.Wallet
				if to.Token == from.Token && to.Inflow() && to.mayBeOwn() && (named || !byName) {
					pair(from, to)
				}
			}
		}
	}
}

func pair(from, to *Entry) {
	amount := slices.MinFunc([]*big.Int{from.less(from.paired), to.less(to.paired)}, (*big.Int).Cmp)
	if amount.Sign() > 0 {
		from.paired = new(big.Int).Add(amount, cmp.Or(from.paired, new(big.Int)))
		to.paired = new(big.Int).Add(amount, cmp.Or(to.paired, new(big.Int)))
	}
}

// less returns the entry's unsigned amount less a part, which may be nil.
func (e *Entry) less(part *big.Int) *big.Int {
	rest := new(big.Int).Abs(e.Amount)
	if part != nil {
		rest.Sub(rest, part)
	}
	return rest
}

func (e *Entry) allOwn() bool { return e.own != nil && e.own.CmpAbs(e.Amount) == 0 }

// natureBeside is the entry's nature, given that of the part which did not stay with the owner.
func (e *Entry) natureBeside(rest Nature) Nature {
	if e.own != nil && rest != Trade && e.own.Cmp(e.less(e.own)) >= 0 {
		return OwnTransfer
	}
	return rest
}

// withoutOwn returns what the transaction did between the wallet and others.
func (tx transaction) withoutOwn() transaction {
	if !slices.ContainsFunc(tx, func(e *Entry) bool { return e.own != nil }) {
		return tx
	}
	var outside transaction
	for _, e := range tx {
		switch {
		case e.own == nil:
			outside = append(outside, e)
		case !e.allOwn():
			rest := *e
			rest.Amount = e.less(e.own)
			rest.USD = e.USD.Share(rest.Amount, e.less(nil))
			if !e.Inflow() {
				rest.Amount.Neg(rest.Amount)
			}
			outside = append(outside, &rest)
		}
	}
	return outside
}

// transit holds the lots of a transaction's own transfers, between their senders and their receivers.
type transit struct {
	pool Book
	sent map[*Entry][]Slice
}

// send takes a step's own transfers from their senders. It returns nil if there are none.
func (b Books) send(s step) (t *transit) {
	for _, tx := range s {
		for _, e := range tx {
			if e.own == nil || e.Inflow() {
				continue
			}
			if t == nil {
				t = &transit{pool: Book{}, sent: map[*Entry][]Slice{}}
			}
			t.take(e, b.of(e.Wallet).position(e.Token))
		}
	}
	return t
}

// take moves the oldest lots into the pool. What the sender lacks becomes a lot of this date, which
// costs nothing within the tolerance of an oversell, and past it an unknown sum.
func (t *transit) take(e *Entry, from *Position) {
	held, uncovered := from.cover(e.own)
	lots, cost := from.release(held)
	t.sent[e] = markOwn(lots)
	pool := t.pool.position(e.Token)
	pool.receive(lots, cost)
	if lacking := new(big.Int).Sub(e.own, held); lacking.Sign() > 0 {
		lot := Slice{ActionID: e.ID, Block: e.Block, Amount: lacking}
		if uncovered == nil {
			lot.Cost = Zero
		}
		pool.receive([]Slice{lot}, lot.Cost)
	}
}

// settle returns the lots that an entry sent, or gives a position those that it receives.
func (t *transit) settle(e *Entry, p *Position) (lots []Slice) {
	if !e.Inflow() {
		return t.sent[e]
	}
	unseen := e.own
	if e.paired != nil {
		var cost Decimal
		lots, cost = t.pool[e.Token].release(e.paired)
		p.receive(markOwn(lots), cost)
		unseen = new(big.Int).Sub(e.own, e.paired)
	}
	if unseen.Sign() > 0 {
		cost := e.Cost.Share(unseen, e.Amount)
		lots = append(lots, p.acquire(Slice{ActionID: e.ID, Block: e.Block, Amount: unseen, Cost: cost}, cost))
	}
	return lots
}

func markOwn(lots []Slice) []Slice {
	for i := range lots {
		lots[i].Own = true
	}
	return lots
}

// receive adds lots, oldest first, that another position gave up. They take their places by the
// dates on which they were first acquired, and the parts of one lot join up again.
func (p *Position) receive(lots []Slice, averageCost Decimal) {
	if len(lots) == 0 {
		return
	}
	kept := len(p.Lots)
	for kept > 0 && p.Lots[kept-1].Block >= lots[0].Block {
		kept--
	}
	var tail []Slice
	for _, lot := range p.Lots[kept:] {
		tail = append(tail, p.Open(lot))
	}
	for _, part := range tail {
		p.Acquired = new(big.Int).Sub(p.Acquired, part.Amount)
		p.Held = new(big.Int).Sub(p.Held, part.Amount)
	}
	p.Lots = p.Lots[:kept]
	tail = append(tail, lots...)
	slices.SortStableFunc(tail, func(a, b Slice) int { return cmp.Compare(a.Block, b.Block) })
	for _, lot := range rejoin(tail) {
		p.acquire(lot, Zero)
	}
	p.Cost = p.Cost.Add(averageCost)
}

// rejoin adds each part of a lot to the first.
func rejoin(parts []Slice) (lots []Slice) {
	places := make(map[string]int, len(parts))
	for _, part := range parts {
		i, seen := places[part.ActionID]
		if !seen {
			places[part.ActionID] = len(lots)
			lots = append(lots, part)
			continue
		}
		lots[i].Amount = new(big.Int).Add(lots[i].Amount, part.Amount)
		lots[i].Cost = lots[i].Cost.Add(part.Cost)
	}
	return lots
}

// Replay restores a position's open lots from its bookings. Give it, in order, the lots of each
// acquisition since the position was last closed and then none, each with the holding afterwards.
func (p *Position) Replay(lots []Slice, acquired, held *big.Int) {
	p.Acquired = new(big.Int).Set(acquired)
	p.Held = new(big.Int).Set(held)
	carried := 0
	for _, lot := range lots {
		p.Acquired.Sub(p.Acquired, lot.Amount)
		p.Held.Sub(p.Held, lot.Amount)
		if lot.Own {
			carried++
		}
	}
	p.dropSpent()
	p.receive(lots[:carried], Zero)
	for _, lot := range lots[carried:] {
		p.acquire(lot, Zero)
	}
}
