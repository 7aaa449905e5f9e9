package export

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/parquet-go/parquet-go"

	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	// Most readers take decimals of up to decimalDigits, which fit in decimalBytes.
	decimalDigits = 38
	decimalBytes  = 16
	// usualScale is that of the Cosmos SDK's decimals. Files get it where they can, so that their types agree.
	usualScale = 18
)

// parquetLayout is how a table's columns are kept in Parquet.
type parquetLayout struct {
	schema  *parquet.Schema
	columns []parquetColumn
}

type parquetColumn struct {
	node     parquet.Node
	nullable bool
	// convert turns a raw value into Parquet's. It may keep bytes in the arena.
	convert func(raw []byte, kept *arena) parquet.Value
}

// inOrder is a group whose fields keep the table's order, where a parquet.Group sorts them by name.
type inOrder struct {
	parquet.Group
	fields []parquet.Field
}

func (g inOrder) Fields() []parquet.Field { return g.fields }

func (e Export) parquetLayout(ctx context.Context, tx pgx.Tx) (layout parquetLayout, err error) {
	rows, _ := tx.Query(ctx, e.Table.SelectRaw()+" LIMIT 0")
	var types []uint32
	for _, field := range rows.FieldDescriptions() {
		types = append(types, field.DataTypeOID)
	}
	rows.Close()
	if err := rows.Err(); err != nil {
		return layout, err
	}
	root := inOrder{Group: parquet.Group{}}
	for place, c := range e.Table.Columns {
		column := columnOf(c.Kind, types[place])
		if c.Kind == readable.Decimal {
			column, err = e.decimalColumn(ctx, tx, c)
		}
		if err != nil {
			return layout, err
		}
		// A name is NULL where its dictionary has lost it.
		column.nullable = c.Nullable || c.Kind == readable.Text
		if column.nullable {
			column.node = parquet.Optional(column.node)
		}
		root.Group[c.Name] = column.node
		root.fields = append(root.fields, parquet.Group{c.Name: column.node}.Fields()...)
		layout.columns = append(layout.columns, column)
	}
	layout.schema = parquet.NewSchema(e.Table.Name, root)
	return layout, nil
}

func columnOf(kind readable.Kind, sqlType uint32) (c parquetColumn) {
	c.node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	c.convert = func(raw []byte, kept *arena) parquet.Value { return parquet.ByteArrayValue(kept.copy(raw)) }
	switch {
	case kind == readable.JSON:
		c.node = parquet.Encoded(parquet.JSON(), &parquet.RLEDictionary)
	case kind == readable.Bytes:
		c.convert = func(raw []byte, kept *arena) parquet.Value { return parquet.ByteArrayValue(kept.hex(raw)) }
	case sqlType == pgtype.Int8OID:
		c.node = parquet.Encoded(parquet.Int(64), &parquet.DeltaBinaryPacked)
		c.convert = func(raw []byte, _ *arena) parquet.Value { return parquet.Int64Value(readable.Int(raw)) }
	case kind == readable.Integer:
		c.node = parquet.Encoded(parquet.Int(32), &parquet.DeltaBinaryPacked)
		c.convert = func(raw []byte, _ *arena) parquet.Value { return parquet.Int32Value(int32(readable.Int(raw))) }
	case kind == readable.Time:
		c.node = parquet.Timestamp(parquet.Microsecond)
		c.convert = func(raw []byte, _ *arena) parquet.Value { return parquet.Int64Value(readable.UnixMicro(raw)) }
	case kind == readable.Real:
		c.node = parquet.Leaf(parquet.FloatType)
		c.convert = func(raw []byte, _ *arena) parquet.Value {
			return parquet.FloatValue(math.Float32frombits(binary.BigEndian.Uint32(raw)))
		}
	case kind == readable.Double:
		c.node = parquet.Leaf(parquet.DoubleType)
		c.convert = func(raw []byte, _ *arena) parquet.Value {
			return parquet.DoubleValue(math.Float64frombits(binary.BigEndian.Uint64(raw)))
		}
	case kind == readable.Boolean:
		c.node = parquet.Leaf(parquet.BooleanType)
		c.convert = func(raw []byte, _ *arena) parquet.Value { return parquet.BooleanValue(raw[0] != 0) }
	}
	return c
}

// decimalColumn finds a scale at which every value is exact. If there is none, the column is text.
func (e Export) decimalColumn(ctx context.Context, tx pgx.Tx, c readable.Column) (parquetColumn, error) {
	var scale int
	var largest string // its whole part, or NaN or Infinity
	err := tx.QueryRow(ctx, fmt.Sprintf("SELECT coalesce(max(min_scale(%[1]s)), 0), coalesce(trunc(max(abs(%[1]s))), 0)::text FROM %s t%s",
		c.Raw, e.Table.Ident(), e.where())).Scan(&scale, &largest)
	if err != nil {
		return parquetColumn{}, err
	}
	if largest[0] > '9' || len(largest)+scale > decimalDigits {
		e.Warn(fmt.Sprintf("%s is written as text, since a decimal of %d digits cannot hold all its values", c.Name, decimalDigits))
		return columnOf(readable.Text, pgtype.TextOID), nil
	}
	if scale > 0 && len(largest)+usualScale <= decimalDigits {
		scale = max(scale, usualScale)
	}
	wrap := new(big.Int).Lsh(big.NewInt(1), 8*decimalBytes)
	var units big.Int
	convert := func(raw []byte, kept *arena) parquet.Value {
		whole, fraction, _ := strings.Cut(string(raw), ".")
		units.SetString(whole+(fraction + strings.Repeat("0", scale))[:scale], 10)
		if units.Sign() < 0 {
			units.Add(&units, wrap) // two's complement
		}
		return parquet.FixedLenByteArrayValue(units.FillBytes(kept.take(decimalBytes)))
	}
	return parquetColumn{node: parquet.Decimal(scale, decimalDigits, parquet.FixedLenByteArrayType(decimalBytes)), convert: convert}, nil
}
