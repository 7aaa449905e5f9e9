package ledger

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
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
		return Decimal{wallet.NewAmount().Mul(coefficient, pow10(shift))}
	}
	return Decimal{divide(wallet.NewAmount().Set(coefficient), pow10(-shift))}
}

// divide rounds n/d half away from zero, and overwrites n. The divisor is positive.
func divide(n, d *big.Int) *big.Int {
	quotient, rest := wallet.NewAmount().QuoRem(n, d, n)
	if rest.Lsh(rest, 1).CmpAbs(d) >= 0 {
		quotient.Add(quotient, rest.SetInt64(int64(rest.Sign())))
	}
	return quotient
}

// Known reports whether d has a value.
func (d Decimal) Known() bool { return d.units != nil }

// Units is d × 10^[Places], or nil if it is unknown. It must not be changed.
func (d Decimal) Units() *big.Int { return d.units }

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
	switch {
	case !d.Known() || !e.Known():
		return Decimal{}
	case d.units.Sign() == 0:
		return e
	case e.units.Sign() == 0:
		return d
	}
	return Decimal{wallet.NewAmount().Add(d.units, e.units)}
}

// Sub returns d - e.
func (d Decimal) Sub(e Decimal) Decimal {
	switch {
	case !d.Known() || !e.Known():
		return Decimal{}
	case e.units.Sign() == 0:
		return d
	}
	return Decimal{wallet.NewAmount().Sub(d.units, e.units)}
}

// Share returns d × part / whole.
func (d Decimal) Share(part, whole *big.Int) Decimal {
	switch {
	case part.Sign() == 0:
		return Zero
	case !d.Known() || part.Cmp(whole) == 0:
		return d
	}
	return Decimal{divide(wallet.NewAmount().Mul(d.units, part), whole)}
}

// percentOf returns d as a percentage of base, which is unknown for a base of zero.
func (d Decimal) percentOf(base Decimal) Decimal {
	if !d.Known() || !base.Known() || base.units.Sign() <= 0 {
		return Decimal{}
	}
	return Decimal{divide(wallet.NewAmount().Mul(d.units, pow10(Places+2)), base.units)}
}

// String is the exact value without trailing zeros, or "" if it is unknown.
func (d Decimal) String() string { return string(d.Append(nil)) }

// Append appends what [Decimal.String] returns.
func (d Decimal) Append(b []byte) []byte {
	if !d.Known() {
		return b
	}
	return AppendWhole(b, d.units, Places)
}

// Round is the value to a fixed number of places, at most [Places], or "" if it is unknown.
func (d Decimal) Round(places int) string {
	if !d.Known() {
		return ""
	}
	return string(appendFixed(nil, divide(wallet.NewAmount().Set(d.units), pow10(Places-places)), places))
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
	*d = Decimal{}
	if string(raw) != "null" {
		*d, err = ParseDecimal(strings.Trim(string(raw), `"`))
	}
	return err
}

// AppendJSON appends what [Decimal.MarshalJSON] returns.
func (d Decimal) AppendJSON(b []byte) []byte {
	if !d.Known() {
		return append(b, "null"...)
	}
	return append(d.Append(append(b, '"')), '"')
}

// Whole writes an amount of base units in whole tokens, exactly and without trailing zeros.
func Whole(amount *big.Int, decimals int) string { return string(AppendWhole(nil, amount, decimals)) }

// AppendWhole appends what [Whole] returns.
func AppendWhole(b []byte, amount *big.Int, decimals int) []byte {
	if decimals <= 0 {
		return appendFixed(b, amount, 0)
	}
	return bytes.TrimSuffix(bytes.TrimRight(appendFixed(b, amount, decimals), "0"), []byte("."))
}

func appendFixed(b []byte, units *big.Int, places int) []byte {
	if units.Sign() < 0 {
		b = append(b, '-')
	}
	digits := appendDigits(make([]byte, 0, 40), units)
	point := max(len(digits)-places, 0)
	if point == 0 {
		b = append(b, '0')
	}
	b = append(b, digits[:point]...)
	if places == 0 {
		return b
	}
	return appendPadded(append(b, '.'), digits[point:], places)
}

// appendDigits appends a number without its sign. Nearly all fit two words, and so are spared the allocations of math/big.
func appendDigits(b []byte, n *big.Int) []byte {
	if n.BitLen() > 127 {
		return wallet.NewAmount().Abs(n).Append(b, 10)
	}
	raw := n.FillBytes(make([]byte, 16))
	high, low := bits.Div64(binary.BigEndian.Uint64(raw), binary.BigEndian.Uint64(raw[8:]), 1e19)
	if high == 0 {
		return strconv.AppendUint(b, low, 10)
	}
	return appendPadded(strconv.AppendUint(b, high, 10), strconv.AppendUint(make([]byte, 0, 19), low, 10), 19)
}

// appendPadded appends digits, after as many zeros as make up a width.
func appendPadded(b, digits []byte, width int) []byte {
	for range width - len(digits) {
		b = append(b, '0')
	}
	return append(b, digits...)
}
