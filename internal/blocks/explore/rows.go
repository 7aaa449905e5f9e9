package explore

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// largeValue is the stored size above which JSON is not unpacked for a list.
const largeValue = 2000

// Rows implements monitor.Explorer.
func (e *Explorer) Rows(ctx context.Context, q monitor.RowQuery) (monitor.RowPage, error) {
	return read(ctx, e, func(r reading) (page monitor.RowPage, err error) {
		t, err := r.find(q.Table)
		if err != nil {
			return page, err
		}
		f, err := r.parseFilter(ctx, t, q.Filter)
		if err != nil {
			return page, err
		}
		searches := f.searches()
		if err := f.resume(t, q.After, q.Ascending); err != nil {
			return page, err
		}
		f.direct = !searches
		more, err := r.step(ctx, t, f, q.Ascending)
		if err != nil {
			return page, err
		}
		page.Table = t.Name
		for _, c := range t.Columns {
			number := slices.Contains([]readable.Kind{readable.Integer, readable.Real, readable.Double, readable.Decimal}, c.Kind)
			page.Columns = append(page.Columns, monitor.Column{Name: c.Name, Number: number})
		}
		page.Page, err = r.rowPage(ctx, t, f, q.Ascending)
		reached := f.heights.From
		if q.Ascending {
			reached = f.heights.To
		}
		if more && page.Next == "" {
			page.Next = strconv.FormatInt(reached, 10)
		}
		if searches {
			page.Searched = reached
		}
		return page, err
	})
}

// order is the table's key, and then the hash: an inherited table may number events within each
// transaction, and so have several rows with one key.
func (t table) order() (columns []string) {
	for _, name := range t.Key {
		columns = append(columns, "t."+quote(name))
	}
	if t.ofEvents() {
		columns = append(columns, "t.tx_hash")
	}
	return columns
}

// resume goes on past a Next, which is the start of a row's key with spaces between its parts.
func (f *filter) resume(t table, after string, ascending bool) error {
	if after == "" {
		return nil
	}
	order := t.order()
	parts := strings.SplitN(after, " ", len(order))
	height, err := parseNext(parts[0])
	if err != nil {
		return err
	}
	rest, operator := span.Range{From: 1, To: height}, "<"
	if ascending {
		rest, operator = span.Range{From: height, To: span.MaxHeight}, ">"
	}
	f.heights = f.heights.Intersect(rest)
	if len(parts) == 1 { // the whole of that height has been read
		return f.compareHeight(operator, parts[0])
	}
	for i, part := range parts {
		parts[i] = f.value(part)
	}
	f.and(fmt.Sprintf("(%s) %s (%s)", strings.Join(order[:len(parts)], ", "), operator, strings.Join(parts, ", ")))
	return nil
}

func parseNext(part string) (int64, error) {
	n, err := strconv.ParseInt(part, 10, 64)
	if err != nil || n < 0 || n > span.MaxHeight {
		return 0, invalidf("%.40q is not the next of any page", part)
	}
	return n, nil
}

// cell is a column as text, with one character more than is shown if it is longer.
func cell(c readable.Column) string {
	value := c.SQL + "::text"
	switch c.Kind {
	case readable.Time:
		return "to_char(" + c.Raw + ", 'YYYY-MM-DD HH24:MI:SS')"
	case readable.Bytes:
		value = fmt.Sprintf("upper(encode(substr(%s, 1, %d), 'hex'))", c.Raw, cellLength)
	case readable.JSON:
		value = fmt.Sprintf("CASE WHEN pg_column_size(%s) > %d THEN '{…}' ELSE %s END", c.Raw, largeValue, value)
	}
	return fmt.Sprintf("left(%s, %d)", value, cellLength+1)
}

func (r reading) rowPage(ctx context.Context, t table, f *filter, ascending bool) (page monitor.Page[monitor.Row], err error) {
	order := t.order()
	sorting := strings.Join(order, direction(ascending)+", ") + direction(ascending)
	cells := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		cells[i] = cell(c)
	}
	hash := "''"
	if place := t.Place("tx_hash"); place >= 0 {
		hash = t.Columns[place].SQL
	}
	sql := fmt.Sprintf("SELECT t.block_height, %s, concat_ws(' ', %s), ARRAY[%s] FROM %s%s ORDER BY %s LIMIT %d",
		hash, strings.Join(order, ", "), strings.Join(cells, ", "), t.From(), f, sorting, pageSize)
	var key string
	page.Items, err = pgx.CollectRows(r.query(ctx, sql, f.values...), func(found pgx.CollectableRow) (row monitor.Row, err error) {
		err = found.Scan(&row.Height, &row.Hash, &key, &row.Cells)
		for _, value := range row.Cells {
			if value != nil {
				*value = text.Clip(*value, cellLength)
			}
		}
		return row, err
	})
	if len(page.Items) == pageSize {
		page.Next = key
	}
	return page, err
}
