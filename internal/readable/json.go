package readable

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// Binary, as the first argument of a SelectRaw query, gives the raw values that an Encoder takes.
// Text, decimals and JSON come as text.
var Binary = pgx.QueryResultFormatsByOID{
	pgtype.ByteaOID: pgx.BinaryFormatCode, pgtype.BoolOID: pgx.BinaryFormatCode, pgtype.TimestamptzOID: pgx.BinaryFormatCode,
	pgtype.Int2OID: pgx.BinaryFormatCode, pgtype.Int4OID: pgx.BinaryFormatCode, pgtype.Int8OID: pgx.BinaryFormatCode,
	pgtype.Float4OID: pgx.BinaryFormatCode, pgtype.Float8OID: pgx.BinaryFormatCode,
}

// Encoder writes rows as JSON objects. Integers keep every digit, and a real has the fewest
// digits that give it back. Decimals, hex and what JSON has no number for are strings.
// It serves one goroutine.
type Encoder struct {
	columns []Column
	labels  [][]byte

	// Rows of one block share their time, which is slow to format.
	lastMicros int64
	lastTime   []byte
}

// Encoder returns an encoder for the table's rows.
func (t Table) Encoder() *Encoder {
	e := &Encoder{columns: t.Columns}
	for _, c := range t.Columns {
		e.labels = append(e.labels, append(appendText(nil, []byte(c.Name)), ':'))
	}
	return e
}

// Append adds the object of one row to out.
func (e *Encoder) Append(out []byte, values [][]byte) []byte {
	out = append(out, '{')
	for place, value := range values {
		out = append(e.appendField(out, place, value), ',')
	}
	out[len(out)-1] = '}'
	return out
}

// AppendColumns is Append for the columns at some places.
func (e *Encoder) AppendColumns(out []byte, values [][]byte, places []int) []byte {
	out = append(out, '{')
	for _, place := range places {
		out = append(e.appendField(out, place, values[place]), ',')
	}
	out[len(out)-1] = '}'
	return out
}

func (e *Encoder) appendField(out []byte, place int, value []byte) []byte {
	return e.AppendValue(append(out, e.labels[place]...), place, value)
}

// AppendValue adds the value of the column at a place.
func (e *Encoder) AppendValue(out []byte, place int, value []byte) []byte {
	if value == nil {
		return append(out, "null"...)
	}
	switch e.columns[place].Kind {
	case Integer:
		return strconv.AppendInt(out, Int(value), 10)
	case Real:
		return appendFloat(out, float64(math.Float32frombits(binary.BigEndian.Uint32(value))), 32)
	case Double:
		return appendFloat(out, math.Float64frombits(binary.BigEndian.Uint64(value)), 64)
	case Boolean:
		return strconv.AppendBool(out, value[0] != 0)
	case Bytes:
		return append(AppendHex(append(out, '"'), value), '"')
	case Time:
		return e.appendTime(out, Int(value))
	case JSON:
		return append(out, value...)
	default:
		return appendText(out, value)
	}
}

// Int returns the raw value of an Integer.
func Int(value []byte) int64 {
	switch len(value) {
	case 2:
		return int64(int16(binary.BigEndian.Uint16(value)))
	case 4:
		return int64(int32(binary.BigEndian.Uint32(value)))
	default:
		return int64(binary.BigEndian.Uint64(value))
	}
}

// epoch is the year 2000 in Unix seconds. PostgreSQL counts from there.
const epoch = 946_684_800

// UnixMicro returns the raw value of a Time. Infinity stays the largest number.
func UnixMicro(value []byte) int64 { return min(Int(value), math.MaxInt64-epoch*1e6) + epoch*1e6 }

func appendFloat(out []byte, x float64, bits int) []byte {
	switch {
	case math.IsNaN(x):
		return append(out, `"NaN"`...)
	case math.IsInf(x, 1):
		return append(out, `"Infinity"`...)
	case math.IsInf(x, -1):
		return append(out, `"-Infinity"`...)
	}
	return strconv.AppendFloat(out, x, 'g', -1, bits)
}

// AppendHex adds the raw value of Bytes in upper-case hex.
func AppendHex(out, value []byte) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range value {
		out = append(out, digits[b>>4], digits[b&15])
	}
	return out
}

func (e *Encoder) appendTime(out []byte, micros int64) []byte {
	switch {
	case micros == math.MaxInt64:
		return append(out, `"infinity"`...)
	case micros == math.MinInt64:
		return append(out, `"-infinity"`...)
	case micros != e.lastMicros || e.lastTime == nil:
		at := time.Unix(epoch+micros/1e6, micros%1e6*1e3).UTC()
		e.lastMicros = micros
		e.lastTime = append(at.AppendFormat(append(e.lastTime[:0], '"'), time.RFC3339Nano), '"')
	}
	return append(out, e.lastTime...)
}

func appendText(out, text []byte) []byte {
	for _, b := range text {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			quoted, _ := json.Marshal(string(text))
			return append(out, quoted...)
		}
	}
	out = append(out, '"')
	out = append(out, text...)
	return append(out, '"')
}
