package changelog

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Entry says that some heights of a table changed. Its lowest height has the numbers just above Base.
type Entry struct {
	Base    int64
	Table   string
	Heights span.Set
}

// Seq returns the entry's last number.
func (e Entry) Seq() int64 { return e.Base + Stride*e.Heights.Len() }

// Exists reports whether the schema has a log.
func Exists(ctx context.Context, q pg.Querier) (bool, error) {
	return pg.HasTable(ctx, q, "indexer_feed")
}

// Head returns the log's last number, which is 0 until it has an entry.
func Head(ctx context.Context, q pg.Querier) (head int64, err error) {
	err = q.QueryRow(ctx, "SELECT coalesce(max(seq), 0) FROM indexer_feed").Scan(&head)
	return head, err
}

// unread selects the entries that a reader at position $1 has yet to finish, of the tables in $2 or,
// if there are none, of all. A summary is passed over by a reader that had all that it stands for.
const unread = `indexer_feed WHERE seq > $1 AND NOT hidden AND (stands_for IS NULL OR $1 NOT BETWEEN stands_for AND made_at)
	AND (coalesce(cardinality($2::text[]), 0) = 0 OR table_name = ANY($2))`

// Behind returns how many heights a reader at a position has yet to get, and how long the first has waited.
func Behind(ctx context.Context, q pg.Querier, position int64, tables []string) (heights int64, waited time.Duration, err error) {
	var numbers int64
	err = q.QueryRow(ctx, "SELECT coalesce(sum(seq - greatest(base, $1)), 0)::bigint, coalesce(clock_timestamp() - min(at), '0') FROM "+unread,
		position, tables).Scan(&numbers, &waited)
	return (numbers + Stride - 1) / Stride, waited, err
}

// After returns the first entries, at most limit, that a reader at a position has yet to finish.
func After(ctx context.Context, q pg.Querier, position int64, tables []string, limit int) ([]Entry, error) {
	rows, _ := q.Query(ctx, "SELECT base, table_name, heights FROM "+unread+" ORDER BY seq LIMIT $3", position, tables, limit)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (e Entry, err error) {
		var heights storedHeights
		err = row.Scan(&e.Base, &e.Table, &heights)
		e.Heights = setOf(heights)
		return e, err
	})
}
