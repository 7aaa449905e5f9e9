// Package expired stores the heights whose rows retention has removed. They are never stored
// again, whatever the config comes to say: the rollups still count them.
package expired

import (
	"context"
	"embed"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate creates or upgrades the table.
func Migrate(ctx context.Context, db *pg.DB) error { return db.Migrate(ctx, "expired", migrations) }

// ByHandler returns each handler's expired heights. It also reads a database that lacks the table.
func ByHandler(ctx context.Context, q pg.Querier) (map[string]span.Set, error) {
	all := map[string]span.Set{}
	exists, err := pg.HasTable(ctx, q, "indexer_expired")
	if err != nil || !exists {
		return all, err
	}
	rows, _ := q.Query(ctx, "SELECT handler, lower(r), upper(r) - 1 FROM indexer_expired, unnest(heights) AS r ORDER BY 2")
	var handler string
	var r span.Range
	_, err = pgx.ForEachRow(rows, []any{&handler, &r.From, &r.To}, func() error {
		all[handler] = append(all[handler], r)
		return nil
	})
	return all, err
}

// QueueRead adds to a batch the reading of which of some heights have expired for a handler.
func QueueRead(batch *pgx.Batch, handler string, heights span.Set, into *span.Set) {
	hull := heights.Hull()
	batch.Queue("SELECT lower(r), upper(r) - 1 FROM indexer_expired, unnest(heights * int8multirange(int8range($2, $3))) AS r WHERE handler = $1 ORDER BY 1",
		handler, hull.From, hull.To+1).Query(func(rows pgx.Rows) error {
		ranges, err := pgx.CollectRows(rows, pgx.RowToStructByPos[span.Range])
		*into = heights.Intersect(ranges)
		return err
	})
}

// QueueAdd adds to a batch, which holds the coverage lock, the expiry of a handler's heights.
func QueueAdd(batch *pgx.Batch, handler string, heights span.Set) {
	froms, tos := heights.Bounds()
	batch.Queue(`INSERT INTO indexer_expired AS old (handler, heights)
		SELECT $1, coalesce(range_agg(int8range(first, last + 1)), '{}') FROM unnest($2::bigint[], $3::bigint[]) AS gone (first, last)
		ON CONFLICT (handler) DO UPDATE SET heights = old.heights + excluded.heights`, handler, froms, tos)
}

// QueueForget adds to a batch what lets a handler whose table was dropped start over.
func QueueForget(batch *pgx.Batch, handler string) {
	batch.Queue("DELETE FROM indexer_expired WHERE handler = $1", handler)
}

// IsAnnounced reports whether the operator has been told, for every handler, of a keep as short as this one.
func IsAnnounced(ctx context.Context, q pg.Querier, handlers []string, keep time.Duration) (known bool, err error) {
	err = q.QueryRow(ctx, "SELECT count(*) = cardinality($1::text[]) FROM indexer_expired WHERE handler = ANY($1) AND keep <= $2", handlers, keep).Scan(&known)
	return known, err
}

// Announce records the keep that is in force.
func Announce(ctx context.Context, db *pg.DB, handlers []string, keep time.Duration) error {
	return db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `INSERT INTO indexer_expired (handler, keep) SELECT unnest($1::text[]), $2
			ON CONFLICT (handler) DO UPDATE SET keep = excluded.keep`, handlers, keep)
		return err
	})
}
