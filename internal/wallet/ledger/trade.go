package ledger

import (
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// leg is an entry and the dollars that it is booked at: its cost if it came in, its proceeds if it
// went out. The two methods differ only where a cost is carried over.
type leg struct {
	*Entry
	fifo, average Decimal
	// trade and nature become the entry's.
	trade  Decimal
	nature Nature
}

// side is all that a trade paid, or all that it received.
type side []*leg

// grade says how far a market value can be trusted. Lower is better.
type grade int

const (
	corrected grade = iota
	stablecoin
	nativeCoin
	priced
	unpriced
)

func (e *Entry) grade() grade {
	switch {
	case !e.USD.Known():
		return unpriced
	case e.Priced:
		return corrected
	case e.Stablecoin:
		return stablecoin
	case e.Token == wallet.Native:
		return nativeCoin
	}
	return priced
}

// grade is that of the side's worst leg.
func (s side) grade() (worst grade) {
	for _, l := range s {
		worst = max(worst, l.grade())
	}
	return worst
}

// market sums the market values of the legs of a grade or better.
func (s side) market(upTo grade) Decimal {
	sum := Zero
	for _, l := range s {
		if l.grade() <= upTo {
			sum = sum.Add(l.USD)
		}
	}
	return sum
}

// appraise gives each entry of a step, but for what stays with the owner, the dollars that it is booked at.
// That is its market value, unless it is a side of a trade.
func (b Books) appraise(s step) []leg {
	size := 0
	for _, tx := range s {
		size += len(tx)
	}
	legs := make([]leg, 0, size) // Sides point into it, so it must never move.
	var paid, received side
	for _, whole := range s {
		tx := whole.withoutOwn()
		for _, e := range tx {
			legs = append(legs, leg{Entry: e, fifo: e.USD, average: e.USD, nature: tx.natureAlone(e)})
			switch l := &legs[len(legs)-1]; {
			case e.Kind == Opening:
				l.fifo = e.Cost
				l.average = e.Cost
			case !tx.exchanges(e):
			case e.Inflow():
				received = append(received, l)
			default:
				paid = append(paid, l)
			}
		}
		if !slices.ContainsFunc(legs, func(l leg) bool { return l.Shared }) {
			b.value(paid, received)
			paid, received = nil, nil
		}
	}
	b.value(paid, received)
	return legs
}

// findShared marks the sides of a trade that takes several of an owner's wallets, given all their entries in one
// transaction. There is one if a wallet only paid or only received, and another did the opposite.
func findShared(entries []*Entry) {
	for _, e := range entries {
		e.Shared = false
	}
	if entries[0].Wallet == entries[len(entries)-1].Wallet {
		return
	}
	var sides []*Entry
	var anyPaid, anyReceived, oneSided bool
	for whole := range runs(entries, func(e *Entry) string { return e.Wallet }) {
		tx := transaction(whole).withoutOwn()
		var paid, received bool
		for i, e := range slices.DeleteFunc(slices.Clone(whole), (*Entry).allOwn) {
			if tx.exchanges(tx[i]) {
				sides = append(sides, e)
				paid = paid || !e.Inflow()
				received = received || e.Inflow()
			}
		}
		anyPaid = anyPaid || paid
		anyReceived = anyReceived || received
		oneSided = oneSided || paid != received
	}
	for _, e := range sides {
		e.Shared = anyPaid && anyReceived && oneSided
	}
}

// value gives the two sides one value, if there are two.
func (b Books) value(paid, received side) {
	if len(paid) == 0 || len(received) == 0 {
		return
	}
	for _, l := range slices.Concat(paid, received) {
		l.nature = Trade
	}
	if paid.grade() == unpriced && received.grade() == unpriced {
		b.carryOver(paid, received)
		return
	}
	value := tradeValue(paid, received)
	paid.take(value)
	received.take(value)
}

// tradeValue is the market value of the side with the better grade, or on a tie of what was
// received. It is never below the stablecoins received, so those always cost what they are worth.
func tradeValue(paid, received side) Decimal {
	if received.grade() <= paid.grade() {
		return received.market(priced)
	}
	return greater(paid.market(priced), received.market(stablecoin))
}

func (s side) take(value Decimal) {
	for i, share := range s.divide(value) {
		s[i].trade = share
		s[i].fifo = share
		s[i].average = share
	}
}

// divide shares a value among the legs. Grade by grade they take their market values, as far as the
// value reaches, and the worst grade takes all that is left.
func (s side) divide(value Decimal) []Decimal {
	shares := make([]Decimal, len(s))
	worst := s.grade()
	for g := corrected; g <= worst; g++ {
		var peers []int
		var weights []Decimal
		for i, l := range s {
			if l.grade() == g {
				peers = append(peers, i)
				weights = append(weights, l.USD)
			}
		}
		portion := value
		if g < worst && (!value.Known() || value.Compare(total(weights)) > 0) {
			portion = total(weights)
		}
		for i, share := range apportion(portion, weights) {
			shares[peers[i]] = share
		}
		value = value.Sub(portion)
	}
	return shares
}

// carryOver values a trade that has an unpriced token on each side. What was paid without a price
// leaves at its cost, and so realises nothing, unless the priced tokens received exceed all that was paid.
func (b Books) carryOver(paid, received side) {
	atCost := slices.DeleteFunc(slices.Clone(paid), func(l *leg) bool { return l.grade() != unpriced })
	for _, l := range atCost {
		l.fifo, l.average = b.of(l.Wallet).position(l.Token).costOf(new(big.Int).Abs(l.Amount))
	}
	carry := func(dollars func(*leg) *Decimal) {
		given := Zero
		for _, l := range paid {
			given = given.Add(*dollars(l))
		}
		value := greater(given, received.market(priced))
		for i, gain := range atCost.divide(value.Sub(given)) {
			*dollars(atCost[i]) = dollars(atCost[i]).Add(gain)
		}
		for i, share := range received.divide(value) {
			*dollars(received[i]) = share
		}
	}
	carry(func(l *leg) *Decimal { return &l.fifo })
	carry(func(l *leg) *Decimal { return &l.average })
}

// greater returns the greater of two amounts, which is unknown if the first is.
func greater(a, b Decimal) Decimal {
	if a.Known() && a.Compare(b) < 0 {
		return b
	}
	return a
}

func total(amounts []Decimal) Decimal {
	sum := Zero
	for _, d := range amounts {
		sum = sum.Add(d)
	}
	return sum
}

// apportion splits a value in proportion to weights, or evenly if those are unknown or all zero.
// Each part is the difference of two rounded running totals, so the parts add up exactly.
func apportion(value Decimal, weights []Decimal) []Decimal {
	if total(weights).Compare(Zero) <= 0 {
		weights = slices.Repeat([]Decimal{{big.NewInt(1)}}, len(weights))
	}
	whole := total(weights)
	parts := make([]Decimal, len(weights))
	reached, given := Zero, Zero
	for i, weight := range weights {
		reached = reached.Add(weight)
		due := value.Share(reached.units, whole.units)
		parts[i] = due.Sub(given)
		given = due
	}
	return parts
}
