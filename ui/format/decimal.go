package format

import (
	"math/big"
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// USD rounds an exact amount to cents: -$1,204.50.
func USD(d monitor.Decimal) string {
	sign, digits, ok := round(d, 2)
	if !ok {
		return Unknown
	}
	return sign + "$" + digits
}

// Quantity rounds an exact amount of tokens to about six digits. Dust stays
// distinct from nothing.
func Quantity(d monitor.Decimal) string {
	whole, _, _ := strings.Cut(strings.TrimLeft(string(d), "-0"), ".")
	sign, digits, ok := round(d, max(6-len(whole), 2))
	if !ok {
		return Unknown
	}
	digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	if digits == "0" && Sign(d) != 0 {
		return "<0.000001"
	}
	return sign + digits
}

// Sum adds amounts up. It is unknown if any of them is, or if there are none.
func Sum(amounts []monitor.Decimal) monitor.Decimal {
	if len(amounts) == 0 {
		return ""
	}
	total := new(big.Rat)
	for _, d := range amounts {
		r, ok := parse(d)
		if !ok {
			return ""
		}
		total.Add(total, r)
	}
	places, _ := total.FloatPrec()
	return monitor.Decimal(total.FloatString(places))
}

// Sign is -1, 0 or 1; an unknown amount gives 0.
func Sign(d monitor.Decimal) int {
	if r, ok := parse(d); ok {
		return r.Sign()
	}
	return 0
}

func parse(d monitor.Decimal) (*big.Rat, bool) {
	if strings.Trim(string(d), "-.0123456789") != "" { // an exponent could ask for any amount of memory
		return nil, false
	}
	return new(big.Rat).SetString(string(d))
}

func round(d monitor.Decimal, places int) (sign, digits string, ok bool) {
	r, ok := parse(d)
	if !ok {
		return "", "", false
	}
	whole, fraction, _ := strings.Cut(new(big.Rat).Abs(r).FloatString(places), ".")
	if r.Sign() < 0 && strings.Trim(whole+fraction, "0") != "" {
		sign = "-"
	}
	return sign, group(whole) + "." + fraction, true
}
