package ledger

import "math/big"

// Sale is the part of a disposal that consumed one lot.
type Sale struct {
	// Slice has no ActionID for the part that no lot covered.
	Slice
	Proceeds, Gain Decimal
}

// Sales divides the proceeds of a stored disposal among its lots, so that the gains add up to its
// Realized exactly. If that is unknown, so are they. It reads Lots, Value, Realized and Uncovered.
func (b *Booking) Sales() (sales []Sale) {
	whole := new(big.Int)
	for _, lot := range b.Lots {
		if !lot.Own {
			sales = append(sales, Sale{Slice: lot})
			whole.Add(whole, lot.Amount)
		}
	}
	if b.Uncovered != nil && b.Uncovered.Sign() > 0 {
		sales = append(sales, Sale{Slice: Slice{Amount: b.Uncovered}})
		whole.Add(whole, b.Uncovered)
	}
	reached, given := new(big.Int), Zero
	for i := range sales {
		s := &sales[i]
		due := b.Value.Share(reached.Add(reached, s.Amount), whole)
		s.Proceeds = due.Sub(given)
		given = due
		if b.Realized.Known() {
			s.Gain = s.Proceeds.Sub(s.Cost)
		}
	}
	return sales
}
