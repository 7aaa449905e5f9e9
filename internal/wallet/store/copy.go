package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// These are from the format of PostgreSQL's binary COPY.
const (
	copyHeader      = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer     = math.MaxUint16
	nullLength      = math.MaxUint32
	epochMicros     = 946_684_800_000_000 // 2000-01-01
	jsonbVersion    = 1
	numericNegative = 0x4000
)

// rows builds the input of a binary COPY, without pgx's slow conversion of big numbers. Each method
// writes one column, and must be that of the column's type.
type rows struct {
	buf, scratch []byte
	columns      uint16
	// words and groups are room for the number that is being written.
	words  []big.Word
	groups []uint16
}

var spareRows = sync.Pool{New: func() any { return new(rows) }}

// copyRows sends what fill writes to a table, given with its columns.
func copyRows(ctx context.Context, tx pgx.Tx, table string, fill func(*rows)) error {
	r, _ := spareRows.Get().(*rows)
	defer spareRows.Put(r)
	r.columns = uint16(strings.Count(table, ",") + 1)
	r.buf = binary.BigEndian.AppendUint16(append(r.buf[:0], copyHeader...), r.columns)
	empty := len(r.buf)
	fill(r)
	if len(r.buf) == empty {
		return nil
	}
	binary.BigEndian.PutUint16(r.buf[len(r.buf)-2:], copyTrailer)
	_, err := tx.Conn().PgConn().CopyFrom(ctx, bytes.NewReader(r.buf), "COPY "+table+" FROM STDIN (FORMAT binary)")
	return err
}

// end writes what begins the next row. After the last, the trailer takes its place.
func (r *rows) end() { r.buf = binary.BigEndian.AppendUint16(r.buf, r.columns) }

// sized returns the rows so far, with the length of a value that is to follow.
func (r *rows) sized(length int) []byte { return binary.BigEndian.AppendUint32(r.buf, uint32(length)) }

func (r *rows) next(buf []byte) *rows {
	r.buf = buf
	return r
}

func (r *rows) null() *rows          { return r.next(binary.BigEndian.AppendUint32(r.buf, nullLength)) }
func (r *rows) text(s string) *rows  { return r.next(append(r.sized(len(s)), s...)) }
func (r *rows) bytes(b []byte) *rows { return r.next(append(r.sized(len(b)), b...)) }
func (r *rows) int(n int64) *rows {
	return r.next(binary.BigEndian.AppendUint64(r.sized(8), uint64(n)))
}
func (r *rows) integer(n int) *rows {
	return r.next(binary.BigEndian.AppendUint32(r.sized(4), uint32(n)))
}
func (r *rows) smallint(n int) *rows {
	return r.next(binary.BigEndian.AppendUint16(r.sized(2), uint16(n)))
}
func (r *rows) time(t time.Time) *rows { return r.int(t.UnixMicro() - epochMicros) }

func (r *rows) bool(b bool) *rows {
	if b {
		return r.text("\x01")
	}
	return r.text("\x00")
}

func (r *rows) textOrNull(s string) *rows {
	if s == "" {
		return r.null()
	}
	return r.text(s)
}

func (r *rows) intOrNull(n *int64) *rows {
	if n == nil {
		return r.null()
	}
	return r.int(*n)
}

func (r *rows) units(n *big.Int) *rows { return r.numeric(cmp.Or(n, ledger.Zero.Units()), 0) }

func (r *rows) unitsOrNull(n *big.Int) *rows {
	if n == nil {
		return r.null()
	}
	return r.units(n)
}

func (r *rows) decimal(d ledger.Decimal) *rows {
	if !d.Known() {
		return r.null()
	}
	return r.numeric(d.Units(), ledger.Places)
}

// numeric writes n / 10^places without trailing zeros, in groups of four digits that are counted from the point.
func (r *rows) numeric(n *big.Int, places int) *rows {
	groups := r.groupsOf(n, places%4)
	weight := len(groups) - 1 - (places+3)/4
	for len(groups) > 0 && groups[0] == 0 {
		groups = groups[1:]
	}
	scale, sign := 0, 0
	if len(groups) > 0 {
		scale = 4 * (len(groups) - 1 - weight)
		for last := groups[0]; last%10 == 0; last /= 10 {
			scale--
		}
	}
	if n.Sign() < 0 {
		sign = numericNegative
	}
	b := r.sized(2 * (4 + len(groups)))
	for _, field := range [...]int{len(groups), weight, sign, max(scale, 0)} {
		b = binary.BigEndian.AppendUint16(b, uint16(field))
	}
	for _, group := range slices.Backward(groups) {
		b = binary.BigEndian.AppendUint16(b, group)
	}
	return r.next(b)
}

// groupsOf returns n's digits in fours, the lowest first. Unless odd is 0, the first group has only that many, and then zeros.
func (r *rows) groupsOf(n *big.Int, odd int) []uint16 {
	r.words = append(r.words[:0], n.Bits()...)
	r.groups = r.groups[:0]
	if odd > 0 {
		divisor := [...]uint{1, 10, 100, 1000}[odd]
		r.groups = append(r.groups, uint16(r.divideWords(divisor)*(1e4/divisor)))
	}
	for len(r.words) > 0 {
		eight := r.divideWords(1e8)
		r.groups = append(r.groups, uint16(eight%1e4), uint16(eight/1e4))
	}
	return r.groups
}

// divideWords divides words in place, and returns the remainder.
func (r *rows) divideWords(divisor uint) (rest uint) {
	for i, word := range slices.Backward(r.words) {
		var quotient uint
		quotient, rest = bits.Div(rest, uint(word), divisor)
		r.words[i] = big.Word(quotient)
	}
	if n := len(r.words); n > 0 && r.words[n-1] == 0 {
		r.words = r.words[:n-1]
	}
	return rest
}
