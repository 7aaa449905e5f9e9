package wallet

// Quality says how much of a block range its source could see. Greater is
// better, and a poorer reading must never replace a better one. The numbers are
// stored, so they never change.
type Quality int16

// The qualities. A missing movement is worse than a rounded one.
const (
	// TokensOnly holds just the transactions in which a token moved: plain
	// transfers of the native coin and failed transactions are missing, as well
	// as what NoInternal lacks.
	TokensOnly Quality = 10
	// NoInternal lacks native coin paid out by contracts, such as the proceeds
	// of a sale or a router's refund.
	NoInternal Quality = 20
	// Approximate has amounts of the coin that went through floating point, or that
	// were worked out from balances and may belong to another transaction of their block.
	Approximate Quality = 30
	// Exact is every movement, to the last base unit.
	Exact Quality = 40
)

func (q Quality) String() string {
	switch q {
	case TokensOnly:
		return "tokens-only"
	case NoInternal:
		return "no-internal"
	case Approximate:
		return "approximate"
	case Exact:
		return "exact"
	}
	return "unknown"
}
