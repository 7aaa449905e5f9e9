package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"math/big"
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

func (r *rows) units(n *big.Int) *rows {
	if n == nil {
		return r.numeric([]byte("0"))
	}
	r.scratch = ledger.AppendWhole(r.scratch[:0], n, 0)
	return r.numeric(r.scratch)
}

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
	r.scratch = d.Append(r.scratch[:0])
	return r.numeric(r.scratch)
}

// numeric writes plain digits, with an optional sign and point, in groups of four that are counted from the point.
func (r *rows) numeric(text []byte) *rows {
	sign := 0
	if text[0] == '-' {
		sign = numericNegative
		text = text[1:]
	}
	whole, fraction, _ := bytes.Cut(text, []byte("."))
	before, after := (len(whole)+3)/4, (len(fraction)+3)/4
	b := r.sized(2 * (4 + before + after))
	for _, field := range [...]int{before + after, before - 1, sign, len(fraction)} {
		b = binary.BigEndian.AppendUint16(b, uint16(field))
	}
	return r.next(appendGroups(appendGroups(b, whole, len(whole)-4*before), fraction, 0))
}

// appendGroups appends digits four at a time from an index on, with zeros for those out of range.
func appendGroups(b, digits []byte, from int) []byte {
	for ; from < len(digits); from += 4 {
		var group uint16
		for i := from; i < from+4; i++ {
			group *= 10
			if i >= 0 && i < len(digits) {
				group += uint16(digits[i] - '0')
			}
		}
		b = binary.BigEndian.AppendUint16(b, group)
	}
	return b
}
