// Package readable reads a handler's table as people want it: names in place of dictionary ids,
// hashes in hex and exact numbers. The views, the feed and every other reader share its SELECT.
package readable

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// Height is the column that every table has, and that its Key starts with.
const Height = "block_height"

// Spec is what a handler says of one of its tables.
type Spec struct {
	Name    string
	Handler string   // whose coverage it has
	Key     []string // the indexed columns that order its rows; none is ever NULL
	Time    string   // the column with the block's time, if it has one
	Names   []Name
}

// Name is a column of ids in a dictionary, which is a table (id, Text).
type Name struct{ Column, Dictionary, Text string }

// Table is a table as it stands in the database.
type Table struct {
	Spec
	Columns []Column
	from    string
}

// Column is a column as it is read. A dictionary's column loses the _id of its name, unless
// another column has the name that is left.
type Column struct {
	Name     string
	Kind     Kind
	Nullable bool
	// SQL and Raw are its expressions in Select and SelectRaw.
	SQL, Raw string
	sqlType  string
	// A dictionary's column has the expression of its stored id, and a query for all ids and names.
	id, dictionary string
}

// Kind is what a column holds.
type Kind string

// The kinds. A column of any other type is read as JSON.
const (
	Text    Kind = "text"
	Bytes   Kind = "bytes"
	Integer Kind = "integer"
	Real    Kind = "real"
	Double  Kind = "double"
	Decimal Kind = "decimal"
	Boolean Kind = "boolean"
	Time    Kind = "time"
	JSON    Kind = "json"
)

var kinds = map[uint32]Kind{
	pgtype.TextOID: Text, pgtype.VarcharOID: Text, pgtype.ByteaOID: Bytes,
	pgtype.Int2OID: Integer, pgtype.Int4OID: Integer, pgtype.Int8OID: Integer,
	pgtype.Float4OID: Real, pgtype.Float8OID: Double, pgtype.NumericOID: Decimal,
	pgtype.BoolOID: Boolean, pgtype.TimestamptzOID: Time, pgtype.JSONBOID: JSON,
}

// Select returns a query for all rows. The table is t in it, so that a WHERE or an ORDER BY
// can be added on the stored columns, which have the indexes.
func (t Table) Select() string { return t.query(func(c Column) string { return c.SQL }) }

// SelectRaw is Select with bytes left as they are.
func (t Table) SelectRaw() string { return t.query(func(c Column) string { return c.Raw }) }

func (t Table) query(expression func(Column) string) string {
	list := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		list[i] = expression(c) + " AS " + quote(c.Name)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + t.from
}

// From returns what follows the FROM of Select, for a query that chooses its own columns.
func (t Table) From() string { return t.from }

// Order returns the Key, for an ORDER BY after Select.
func (t Table) Order() string {
	list := make([]string, len(t.Key))
	for i, column := range t.Key {
		list[i] = "t." + quote(column)
	}
	return strings.Join(list, ", ")
}

// Ident returns the table's name, quoted for SQL.
func (s Spec) Ident() string { return quote(s.Name) }

// Place returns the index in Columns of the column with a name, or -1.
func (t Table) Place(name string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
}

// ErrNoTable means that a name is not that of an indexed table.
var ErrNoTable = errors.New("no such table")

// Find returns the table with a name, or an error that lists the names.
func Find(tables []Table, name string) (Table, error) {
	names := make([]string, len(tables))
	for i, t := range tables {
		if t.Name == name {
			return t, nil
		}
		names[i] = t.Name
	}
	if len(tables) == 0 {
		return Table{}, fmt.Errorf("%w: %.70q, nor any other; index some blocks first, or check the database settings", ErrNoTable, name)
	}
	return Table{}, fmt.Errorf("%w: %.70q; the tables are %s", ErrNoTable, name, strings.Join(names, ", "))
}

// attribute is a stored column.
type attribute struct {
	Schema, Table, Name, TypeName string
	Type                          uint32
	NotNull                       bool
}

// Describe returns those of the tables that the schema has, in the order given. It only reads.
func Describe(ctx context.Context, q pg.Querier, specs []Spec) (tables []Table, err error) {
	names := make([]string, len(specs))
	for i, spec := range specs {
		names[i] = spec.Name
	}
	rows, _ := q.Query(ctx, `
		SELECT nspname::text, relname::text, attname::text, format_type(atttypid, NULL), atttypid, attnotnull
		FROM pg_namespace n JOIN pg_class c ON relnamespace = n.oid JOIN pg_attribute ON attrelid = c.oid
		WHERE nspname = current_schema() AND relname = ANY($1::name[]) AND relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
		ORDER BY attnum`, names)
	attributes, err := pgx.CollectRows(rows, pgx.RowToStructByPos[attribute])
	byTable := map[string][]attribute{}
	for _, a := range attributes {
		byTable[a.Table] = append(byTable[a.Table], a)
	}
	for _, spec := range specs {
		stored := byTable[spec.Name]
		lacksKey := slices.ContainsFunc(spec.Key, func(column string) bool { return !has(stored, column) })
		if len(stored) > 0 && !lacksKey {
			tables = append(tables, describe(spec, stored))
		}
	}
	return tables, err
}

func describe(spec Spec, stored []attribute) Table {
	schema := stored[0].Schema
	t := Table{Spec: spec, from: quote(schema, spec.Name) + " t"}
	for _, a := range stored {
		c := Column{Name: a.Name, Kind: kinds[a.Type], Nullable: !a.NotNull, Raw: "t." + quote(a.Name), sqlType: a.TypeName}
		place := slices.IndexFunc(spec.Names, func(n Name) bool { return n.Column == a.Name })
		switch {
		case place >= 0:
			name := spec.Names[place]
			alias := fmt.Sprintf("d%d", place)
			// An outer join, so that a query which needs no name skips it.
			t.from += fmt.Sprintf(" LEFT JOIN %s %s ON %[2]s.id = %s", quote(schema, name.Dictionary), alias, c.Raw)
			c.id = c.Raw
			c.dictionary = "SELECT id, " + quote(name.Text) + " FROM " + quote(schema, name.Dictionary)
			c.Kind = Text
			c.sqlType = "text"
			c.Raw = alias + "." + quote(name.Text)
			short := strings.TrimSuffix(a.Name, "_id")
			if !has(stored, short) && !slices.Contains(spec.Key, a.Name) {
				c.Name = short
			}
		case a.Type == pgtype.VarbitOID:
			c.Kind = Text
			c.sqlType = "text"
			c.Raw += "::text"
		case c.Kind == "":
			c.Kind = JSON
			c.sqlType = "jsonb"
			c.Raw = "to_jsonb(" + c.Raw + ")"
		}
		c.SQL = c.Raw
		if c.Kind == Bytes {
			c.SQL = "upper(encode(" + c.Raw + ", 'hex'))"
			c.sqlType = "text"
		}
		t.Columns = append(t.Columns, c)
	}
	return t
}

func has(stored []attribute, name string) bool {
	return slices.ContainsFunc(stored, func(a attribute) bool { return a.Name == name })
}

func quote(parts ...string) string { return pgx.Identifier(parts).Sanitize() }
