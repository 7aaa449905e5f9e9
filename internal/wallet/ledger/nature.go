package ledger

import (
	"fmt"
	"slices"
	"strings"
)

// Nature is what a movement meant for the wallet's owner.
type Nature string

// The natures of a signal.
const (
	// Trade is a transaction that both paid and received something.
	Trade Nature = "trade"
	// Transfer is a payment to or from somebody else.
	Transfer Nature = "transfer"
	// OwnTransfer is a move between one owner's wallets.
	OwnTransfer Nature = "own_transfer"
	// Income is a receipt that a correction calls so.
	Income Nature = "income"
)

// The natures of bookings that make no signal.
const (
	FeeOrTip   Nature = "fee"
	OpeningLot Nature = "opening"
)

var natureSeparators = strings.NewReplacer(" ", "_", "-", "_")

// ParseNature reads the nature of a signal as people type it.
func ParseNature(s string) (Nature, error) {
	nature := Nature(natureSeparators.Replace(strings.ToLower(strings.TrimSpace(s))))
	if !slices.Contains([]Nature{Trade, Transfer, OwnTransfer, Income}, nature) {
		return "", fmt.Errorf("the nature is %.40q: want trade, transfer, own_transfer or income", s)
	}
	return nature, nil
}

// Corrected is what an operator has said of an entry.
type Corrected struct {
	// Priced is set if the entry's USD is the operator's, which a trade trusts above any market's.
	Priced bool
	// Declared is the nature that the entry is booked with, unless it is empty.
	Declared Nature
	// Cost is that of an opening lot, or of an own transfer whose sender is not among the entries.
	Cost Decimal
}

// exchanges reports whether the entry may be a side of a trade.
func (tx transaction) exchanges(e *Entry) bool {
	return tx.trades(e) && (e.Declared == "" || e.Declared == Trade)
}

// natureAlone is the entry's nature unless it turns out to be a side of a trade.
func (tx transaction) natureAlone(e *Entry) Nature {
	switch {
	case e.Kind == Opening:
		return OpeningLot
	case e.Declared != "":
		return e.Declared
	case !tx.trades(e):
		return FeeOrTip
	}
	return Transfer
}

// natureOfSignal is a trade if any of the moves is, else what they all are, else a transfer.
func natureOfSignal(moves []*Entry) Nature {
	switch {
	case slices.ContainsFunc(moves, func(e *Entry) bool { return e.Nature == Trade }):
		return Trade
	case slices.ContainsFunc(moves, func(e *Entry) bool { return e.Nature != moves[0].Nature || e.Nature == FeeOrTip }):
		return Transfer
	}
	return moves[0].Nature
}
