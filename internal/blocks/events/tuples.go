package events

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Tuples is rows in the format of PostgreSQL's binary COPY, without its header and trailer.
type Tuples []byte

const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	nullLength  = math.MaxUint32
	// epochMicros is 2000-01-01, from which PostgreSQL counts time.
	epochMicros = 946_684_800_000_000
)

func (t Tuples) with32(v uint32) Tuples {
	return binary.BigEndian.AppendUint64(t, 4<<32|uint64(v))
}

func (t Tuples) with64(v uint64) Tuples {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(t, 8), v)
}

// timestamp encodes a timestamptz, cut to the microsecond.
func timestamp(at time.Time) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(at.UnixMicro()-epochMicros))
}

func (t Tuples) withBytes(v []byte) Tuples {
	return append(binary.BigEndian.AppendUint32(t, uint32(len(v))), v...)
}

// WithBlockRow appends a row of a height, a time, and values of bytes, where nil is NULL.
func (t Tuples) WithBlockRow(height int64, at time.Time, values ...[]byte) Tuples {
	t = binary.BigEndian.AppendUint16(t, uint16(2+len(values)))
	t = t.with64(uint64(height)).with64(uint64(at.UnixMicro() - epochMicros))
	for _, value := range values {
		if value == nil {
			t = binary.BigEndian.AppendUint32(t, nullLength)
		} else {
			t = t.withBytes(value)
		}
	}
	return t
}

// Field is one value of a row. It is nil for NULL.
type Field []byte

// Int64 reads a bigint.
func (f Field) Int64() int64 { return int64(binary.BigEndian.Uint64(f)) }

// Int32 reads an integer.
func (f Field) Int32() int32 { return int32(binary.BigEndian.Uint32(f)) }

// Real reads a real.
func (f Field) Real() float32 { return math.Float32frombits(binary.BigEndian.Uint32(f)) }

// UnixMicro reads a timestamptz.
func (f Field) UnixMicro() int64 { return f.Int64() + epochMicros }

// All yields each row's bytes and its fields, KeyColumns first. The list of fields is reused.
func (t Tuples) All() iter.Seq2[Tuples, []Field] {
	return func(yield func(Tuples, []Field) bool) {
		var fields []Field
		for len(t) > 0 {
			end := 2
			fields = fields[:0]
			for range binary.BigEndian.Uint16(t) {
				length := binary.BigEndian.Uint32(t[end:])
				end += 4
				if length == nullLength {
					fields = append(fields, nil)
					continue
				}
				fields = append(fields, Field(t[end:end+int(length)]))
				end += int(length)
			}
			if !yield(t[:end], fields) {
				return
			}
			t = t[end:]
		}
	}
}

// Within returns a copy of the rows at heights.
func (t Tuples) Within(heights span.Set) (kept Tuples) {
	for row, fields := range t.All() {
		if heights.Contains(fields[0].Int64()) {
			kept = append(kept, row...)
		}
	}
	return kept
}

// Reader returns the rows of several Tuples as one stream.
func Reader(all []Tuples) io.Reader {
	readers := make([]io.Reader, len(all))
	for i, t := range all {
		readers[i] = bytes.NewReader(t)
	}
	return io.MultiReader(readers...)
}

// Copy loads a stream of Tuples into a table, and returns the number of rows.
func Copy(ctx context.Context, tx pgx.Tx, table Table, tuples io.Reader) (int64, error) {
	return CopyTo(ctx, tx, table.Ident()+" ("+table.ColumnList()+")", tuples)
}

// CopyTo is Copy into a target as SQL spells it: a table, with or without a list of columns.
func CopyTo(ctx context.Context, tx pgx.Tx, target string, tuples io.Reader) (int64, error) {
	stream := io.MultiReader(strings.NewReader(copyHeader), tuples, strings.NewReader(copyTrailer))
	tag, err := tx.Conn().PgConn().CopyFrom(ctx, stream, "COPY "+target+" FROM STDIN (FORMAT binary)")
	return tag.RowsAffected(), err
}
