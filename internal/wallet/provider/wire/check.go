package wire

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

const (
	maxDigits = 400 // of a number's text, so that parsing one is always quick
	maxSymbol = 32
	maxUnix   = 1 << 35
)

// Scalar is the text of a JSON number or boolean, which services send quoted or
// bare. It is empty for null and for a missing field.
type Scalar string

// UnmarshalJSON keeps the text; a [Check] judges it.
func (s *Scalar) UnmarshalJSON(data []byte) error {
	if string(data) == "null" {
		data = nil
	}
	*s = Scalar(bytes.Trim(data, `"`))
	return nil
}

// True reports whether s is true or 1.
func (s Scalar) True() bool { return s == "true" || s == "1" || s == "0x1" }

// Check reads the fields of a reply and remembers the first that is wrong, so
// that a parser reads straight through and asks for [Check.Err] once. What it
// returns for a wrong field is a harmless zero.
type Check struct {
	Chain wallet.Chain
	err   error
}

// Err returns the first failure, as a bad reply.
func (c *Check) Err() error { return c.err }

// Failf records a failure.
func (c *Check) Failf(format string, args ...any) {
	if c.err == nil {
		c.err = fleet.Faultf(fleet.BadReply, format, args...)
	}
}

func digitsOf(s Scalar) (digits string, base int) {
	if hex, ok := strings.CutPrefix(string(s), "0x"); ok {
		return hex, 16
	}
	return string(s), 10
}

// Int reads a count or a block number, in decimal or 0x hex.
func (c *Check) Int(field string, s Scalar) int64 {
	digits, base := digitsOf(s)
	n, err := strconv.ParseInt(digits, base, 64)
	if err != nil || n < 0 || n > span.MaxHeight {
		c.Failf("%s is %.80q, not a whole number", field, s)
		return 0
	}
	return n
}

// Index reads a position in a block, which may be missing.
func (c *Check) Index(s Scalar) int {
	if n, err := strconv.ParseInt(string(s), 0, 32); err == nil && n >= 0 {
		return int(n)
	}
	if s != "" && s != "0x" {
		c.Failf("the transaction index is %.80q, not a position", s)
	}
	return wallet.NoIndex
}

// Signed reads a whole number of base units of up to 256 bits.
func (c *Check) Signed(field string, s Scalar) *big.Int {
	if n := shortDecimal(s); n != nil {
		return n
	}
	if len(s) <= maxDigits {
		if n, ok := new(big.Int).SetString(digitsOf(s)); ok && n.BitLen() <= 256 {
			return n
		}
	}
	c.Failf("%s is %.80q, not a whole amount", field, s)
	return new(big.Int)
}

// shortDecimal reads up to 38 plain digits, far sooner than math/big does. It returns nil for anything else.
func shortDecimal(s Scalar) *big.Int {
	const half = 19
	if s == "" || len(s) > 2*half {
		return nil
	}
	var high, low uint64
	for i, c := range []byte(s) {
		switch digit := uint64(c - '0'); {
		case digit > 9:
			return nil
		case i < len(s)-half:
			high = 10*high + digit
		default:
			low = 10*low + digit
		}
	}
	if high == 0 {
		return wallet.NewAmount().SetUint64(low)
	}
	high, rest := bits.Mul64(high, 1e19)
	low, carry := bits.Add64(rest, low, 0)
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], high+carry)
	binary.BigEndian.PutUint64(raw[8:], low)
	return wallet.NewAmount().SetBytes(raw[:])
}

// Amount is [Check.Signed] for a number that cannot be negative.
func (c *Check) Amount(field string, s Scalar) *big.Int {
	n := c.Signed(field, s)
	if n.Sign() < 0 {
		c.Failf("%s is negative: %.80q", field, s)
		return new(big.Int)
	}
	return n
}

// Product reads two amounts and multiplies them.
func (c *Check) Product(field string, a, b Scalar) *big.Int {
	n := c.Amount(field, a)
	return wallet.NewAmount().Mul(n, c.Amount(field, b))
}

// Decimal reads a number that is not negative, such as 1.5 or 2e-7, exactly.
func (c *Check) Decimal(field string, s Scalar) *apd.Decimal {
	if len(s) <= maxDigits {
		d, _, err := apd.NewFromString(string(s))
		if err == nil && d.Form == apd.Finite && d.Sign() >= 0 && -maxDigits <= d.Exponent && d.Exponent <= maxDigits {
			return d
		}
	}
	c.Failf("%s is %.80q, not a decimal number", field, s)
	return new(apd.Decimal)
}

// Units reads an amount in whole tokens as base units. It is not exact if digits
// below one base unit had to be dropped.
func (c *Check) Units(field string, s Scalar, decimals int) (units *big.Int, exact bool) {
	d := c.Decimal(field, s)
	units, shift := d.Coeff.MathBigInt(), int64(d.Exponent)+int64(decimals)
	scale := new(big.Int).Exp(big.NewInt(10), big.NewInt(max(shift, -shift)), nil)
	if shift >= 0 {
		return units.Mul(units, scale), true
	}
	_, rest := units.QuoRem(units, scale, new(big.Int))
	return units, rest.Sign() == 0
}

// Unix reads a time in seconds.
func (c *Check) Unix(field string, s Scalar) time.Time {
	seconds := c.Int(field, s)
	if seconds > maxUnix {
		c.Failf("%s is %d, not a time in seconds", field, seconds)
	}
	return time.Unix(min(seconds, maxUnix), 0).UTC()
}

// Hash reads a transaction hash into canonical form.
func (c *Check) Hash(s string) string {
	hash, err := c.Chain.TxHash(s)
	if err != nil {
		c.Failf("%v", err)
	}
	return hash
}

// Address reads an address into canonical form.
func (c *Check) Address(s string) string {
	address, err := c.Chain.Address(s)
	if err != nil {
		c.Failf("%v", err)
	}
	return address
}

// Asset reads a token's description. A token chooses its own symbol and
// decimals, so nonsense in them is no fault of the service: it counts as none.
// Without decimals it gets no symbol either, which is what [wallet.Action.Unscaled] looks for.
func (c *Check) Asset(token string, decimals Scalar, symbol string) wallet.Asset {
	asset := wallet.Asset{Token: c.Address(token), Spam: wallet.LooksLikeSpam(symbol)}
	digits, base := digitsOf(decimals)
	if n, err := strconv.ParseUint(digits, base, 8); err == nil {
		asset.Decimals, asset.Symbol = int(n), text.Clean(text.Clip(strings.TrimSpace(symbol), maxSymbol))
	}
	return asset
}

// Whole reads a reply that is one whole number, unless its request failed.
func Whole(field string, s Scalar, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	var c Check
	n := c.Int(field, s)
	return n, c.Err()
}
