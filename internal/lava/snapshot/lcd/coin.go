package lcd

import (
	"fmt"
	"math/big"
	"strings"
)

// maxDigits is what a numeric(40,0) column holds.
const maxDigits = 40

// Coin is an amount as the chain writes it.
type Coin struct {
	Denom  string `json:"denom"`
	Amount string `json:"amount"`
}

// Units returns the amount in base units. It accepts a fraction of zeros, and never rounds.
func (c Coin) Units() (*big.Int, error) {
	whole, fraction, _ := strings.Cut(c.Amount, ".")
	if whole == "" || len(whole) > maxDigits || strings.Trim(whole, "0123456789") != "" || strings.Trim(fraction, "0") != "" {
		return nil, fmt.Errorf("the amount %.80q of %.80q is not a whole number of at most %d digits", c.Amount, c.Denom, maxDigits)
	}
	units, _ := new(big.Int).SetString(whole, 10)
	return units, nil
}
