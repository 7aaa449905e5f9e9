package relaypayment

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// dayLocks is how many locks the days share, which bounds those that one transaction takes.
// It spans years, so that a long reindex of history does not hold up today.
const dayLocks = 2048

// UpdateRollup implements events.Rollup. New rows are added to their groups. When rows were
// replaced, their days are summed afresh: subtracting floats would leave a residue, and
// a recount also mends a rollup whose rows were edited by hand.
func (*Handler) UpdateRollup(ctx context.Context, db *pg.DB, tx pgx.Tx, change events.Change) error {
	if change.Expired {
		return keepExpired(ctx, db, tx, change.Removed)
	}
	if change.Removed != "" {
		return recount(ctx, db, tx, change.Heights)
	}
	totals := sumRows(change.Added)
	if len(totals) == 0 {
		return nil
	}
	batch := &pgx.Batch{}
	queueDayLocks(batch, db, column(totals, func(t *total) int32 { return t.day }))
	batch.Queue(addTotals(unnestTotals), columns(totals)...)
	return tx.SendBatch(ctx, batch).Close()
}

// keepExpired leaves the totals alone, and notes the part of them that a recount will find no rows for.
func keepExpired(ctx context.Context, db *pg.DB, tx pgx.Tx, removed string) error {
	rows, _ := tx.Query(ctx, "SELECT DISTINCT "+rowDay+" - date '1970-01-01' FROM "+removed)
	days, err := pgx.CollectRows(rows, pgx.RowTo[int32])
	if err != nil || len(days) == 0 {
		return err
	}
	batch := &pgx.Batch{}
	queueDayLocks(batch, db, days)
	batch.Queue(addTotalsTo("relay_daily_expired", sumOfRows(removed)))
	return tx.SendBatch(ctx, batch).Close()
}

// queueDayLocks keeps other transactions off the days' groups. The order prevents deadlock.
func queueDayLocks(batch *pgx.Batch, db *pg.DB, days []int32) {
	batch.Queue(`SELECT pg_advisory_xact_lock($1, lock) FROM (SELECT DISTINCT day & $3 AS lock FROM unnest($2::int[]) AS day ORDER BY 1) AS locks`,
		db.LockKey("relay days"), days, dayLocks-1)
}

// recount sums afresh every day that has, or had, a payment at heights, on top of its expired part.
func recount(ctx context.Context, db *pg.DB, tx pgx.Tx, heights span.Set) error {
	froms, tos := heights.Bounds()
	hull := heights.Hull()
	rows, _ := tx.Query(ctx, `
		SELECT day - date '1970-01-01' FROM (
			SELECT `+rowDay+` AS day FROM `+coverage.InHeights("relay_payments")+`
			UNION SELECT date FROM relay_daily_totals, unnest($1::bigint[], $2::bigint[]) AS wanted (first, last)
				WHERE last_height >= $3 AND first_height <= $4 AND last_height >= first AND first_height <= last
		) days`, froms, tos, hull.From, hull.To)
	days, err := pgx.CollectRows(rows, pgx.RowTo[int32])
	if err != nil || len(days) == 0 {
		return err
	}
	batch := &pgx.Batch{}
	queueDayLocks(batch, db, days)
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	// The groups know between which heights their rows lie, so no index on time is needed.
	const dates = "(SELECT date '1970-01-01' + day FROM unnest($1::int[]) AS day)"
	rows, _ = tx.Query(ctx, `WITH old AS (DELETE FROM relay_daily_totals WHERE date IN `+dates+` RETURNING date, first_height, last_height)
		SELECT min(first_height), max(last_height) FROM old GROUP BY date`, days)
	spans, err := pgx.CollectRows(rows, pgx.RowToStructByPos[span.Range])
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, addTotals(expiredTotals+" WHERE date IN "+dates), days); err != nil {
		return err
	}
	froms, tos = heights.Union(span.NewSet(spans...)).Bounds()
	_, err = tx.Exec(ctx, addTotals(sumOfRows(coverage.InHeights("relay_payments")+" WHERE "+rowDay+" - date '1970-01-01' = ANY($3)")), froms, tos, days)
	return err
}
