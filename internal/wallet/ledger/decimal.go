package ledger

import (
	"fmt"
	"math/big"
	"strings"
)

// Places is the number of decimal places that a [Decimal] keeps.
const Places = 18

// Decimal is an immutable amount of dollars, or a percentage. Its zero value is unknown, which is
// not the same as zero, and whatever is computed from an unknown is unknown.
type Decimal struct{ units *big.Int }

// Zero is a known nothing.
var Zero = Decimal{new(big.Int)}

var powersOfTen = func() (powers [128]*big.Int) {
	for i := range powers {
		powers[i] = new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(i)), nil)
	}
	return powers
}()

func pow10(n int) *big.Int {
	if n < len(powersOfTen) {
		return powersOfTen[n]
	}
	return new(big.Int).Exp(powersOfTen[1], big.NewInt(int64(n)), nil)
}

// NewDecimal returns coefficient × 10^exponent, rounded to [Places].
func NewDecimal(coefficient *big.Int, exponent int) Decimal {
	shift := exponent + Places
	if shift >= 0 {
		return Decimal{new(big.Int).Mul(coefficient, pow10(shift))}
	}
	return Decimal{divide(new(big.Int).Set(coefficient), pow10(-shift))}
}

// divide rounds n/d half away from zero, into n. The divisor is positive.
func divide(n, d *big.Int) *big.Int {
	var rest big.Int
	sign := n.Sign()
	n.QuoRem(n, d, &rest)
	if rest.Lsh(&rest, 1).CmpAbs(d) >= 0 {
		n.Add(n, big.NewInt(int64(sign)))
	}
	return n
}

// Known reports whether d has a value.
func (d Decimal) Known() bool { return d.units != nil }

// Equal reports whether both are unknown or both have the same value.
func (d Decimal) Equal(e Decimal) bool { return d.Compare(e) == 0 }

// Compare orders by value, with an unknown below all others.
func (d Decimal) Compare(e Decimal) int {
	switch {
	case d.Known() && e.Known():
		return d.units.Cmp(e.units)
	case d.Known():
		return 1
	case e.Known():
		return -1
	}
	return 0
}

// Add returns d + e.
func (d Decimal) Add(e Decimal) Decimal {
	if !d.Known() || !e.Known() {
		return Decimal{}
	}
	return Decimal{new(big.Int).Add(d.units, e.units)}
}

// Sub returns d - e.
func (d Decimal) Sub(e Decimal) Decimal {
	if !d.Known() || !e.Known() {
		return Decimal{}
	}
	return Decimal{new(big.Int).Sub(d.units, e.units)}
}

// share returns d × part / whole.
func (d Decimal) share(part, whole *big.Int) Decimal {
	switch {
	case part.Sign() == 0:
		return Zero
	case !d.Known() || part.Cmp(whole) == 0:
		return d
	}
	return Decimal{divide(new(big.Int).Mul(d.units, part), whole)}
}

// percentOf returns d as a percentage of base, which is unknown for a base of zero.
func (d Decimal) percentOf(base Decimal) Decimal {
	if !d.Known() || !base.Known() || base.units.Sign() <= 0 {
		return Decimal{}
	}
	return Decimal{divide(new(big.Int).Mul(d.units, pow10(Places+2)), base.units)}
}

// String is the exact value without trailing zeros, or "" if it is unknown.
func (d Decimal) String() string {
	if !d.Known() {
		return ""
	}
	return Whole(d.units, Places)
}

// Round is the value to a fixed number of places, at most [Places], or "" if it is unknown.
func (d Decimal) Round(places int) string {
	if !d.Known() {
		return ""
	}
	return fixed(divide(new(big.Int).Set(d.units), pow10(Places-places)), places)
}

// ParseDecimal reads plain digits with an optional sign and point, as PostgreSQL writes them.
func ParseDecimal(s string) (Decimal, error) {
	whole, fraction, _ := strings.Cut(s, ".")
	coefficient, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok || strings.ContainsAny(fraction, "+-") {
		return Decimal{}, fmt.Errorf("%.40q is not a decimal number", s)
	}
	return NewDecimal(coefficient, -len(fraction)), nil
}

// Scan reads a nullable numeric column.
func (d *Decimal) Scan(src any) (err error) {
	*d = Decimal{}
	if src != nil {
		*d, err = ParseDecimal(fmt.Sprint(src))
	}
	return err
}

// MarshalJSON writes a string, since a JSON number loses digits in most readers, or null.
func (d Decimal) MarshalJSON() ([]byte, error) { return d.AppendJSON(nil), nil }

// UnmarshalJSON reads what [Decimal.MarshalJSON] writes.
func (d *Decimal) UnmarshalJSON(raw []byte) (err error) {
	if *d = (Decimal{}); string(raw) != "null" {
		*d, err = ParseDecimal(strings.Trim(string(raw), `"`))
	}
	return err
}

// AppendJSON appends what [Decimal.MarshalJSON] returns.
func (d Decimal) AppendJSON(b []byte) []byte {
	if !d.Known() {
		return append(b, "null"...)
	}
	return append(append(append(b, '"'), d.String()...), '"')
}

// Whole writes an amount of base units in whole tokens, exactly and without trailing zeros.
func Whole(amount *big.Int, decimals int) string {
	if decimals <= 0 {
		return amount.String()
	}
	return strings.TrimSuffix(strings.TrimRight(fixed(amount, decimals), "0"), ".")
}

func fixed(units *big.Int, places int) string {
	digits, sign := units.String(), ""
	if places == 0 {
		return digits
	}
	if units.Sign() < 0 {
		digits, sign = digits[1:], "-"
	}
	if short := places + 1 - len(digits); short > 0 {
		digits = strings.Repeat("0", short) + digits
	}
	point := len(digits) - places
	return sign + digits[:point] + "." + digits[point:]
}
