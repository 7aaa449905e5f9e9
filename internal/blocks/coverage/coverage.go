package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/span"
)

// Standing is where one handler's heights stand. A height in none of the sets is missing.
type Standing struct {
	Covered span.Set
	// Dead letters, by state.
	Retrying  span.Set // waiting for the sweep
	Queued    span.Set // to be tried now
	Permanent span.Set
	Dismissed span.Set
}

// Parked returns the dead letters that planning leaves alone.
func (s Standing) Parked() span.Set { return s.Retrying.Union(s.Permanent).Union(s.Dismissed) }

// Everywhere is every height.
var Everywhere = span.Range{From: 1, To: span.MaxHeight}

// Standings returns the standing of each handler within a range, from one snapshot.
func Standings(ctx context.Context, q Querier, handlers []string, within span.Range) (map[string]Standing, error) {
	rows, _ := q.Query(ctx, `
		SELECT handler, 0, from_height, to_height FROM indexer_ranges
		WHERE handler = ANY($1) AND to_height >= $2 AND from_height <= $3
		UNION ALL
		SELECT handler, state, lower(run), upper(run) - 1 FROM (
			SELECT handler, unnest(range_agg(int8range(height, height + 1))) AS run,
				CASE WHEN dismissed_at IS NOT NULL THEN 4 WHEN queued THEN 2 WHEN permanent THEN 3 ELSE 1 END AS state
			FROM indexer_failures WHERE handler = ANY($1) AND height BETWEEN $2 AND $3 GROUP BY handler, state
		) letters`, handlers, within.From, within.To)
	var (
		handler string
		state   int
		r       span.Range
		found   = map[string]*[5][]span.Range{}
	)
	for _, name := range handlers {
		found[name] = new([5][]span.Range)
	}
	_, err := pgx.ForEachRow(rows, []any{&handler, &state, &r.From, &r.To}, func() error {
		found[handler][state] = append(found[handler][state], r)
		return nil
	})
	standings := make(map[string]Standing, len(found))
	for name, lists := range found {
		covered := span.NewSet(lists[0]...)
		letters := func(state int) span.Set { return span.NewSet(lists[state]...).Subtract(covered) }
		standings[name] = Standing{covered, letters(1), letters(2), letters(3), letters(4)}
	}
	return standings, err
}

// InHeights is a join that limits a table to the heights given as $1 and $2 by span.Set.Bounds.
// It reads the index once for each range, whatever the planner thinks of the table.
func InHeights(table string) string {
	return `unnest($1::bigint[], $2::bigint[]) AS wanted ("First", "Last"),
		LATERAL (SELECT * FROM ` + table + ` WHERE block_height BETWEEN "First" AND "Last" OFFSET 0) AS found`
}

// QueueRanges adds to a batch the reading of a handler's stored ranges that touch or overlap heights.
func QueueRanges(batch *pgx.Batch, handler string, heights span.Set, into *[]span.Range) {
	hull := heights.Hull()
	batch.Queue("SELECT from_height, to_height FROM indexer_ranges WHERE handler = $1 AND to_height >= $2 AND from_height <= $3",
		handler, hull.From-1, hull.To+1).Query(func(rows pgx.Rows) error {
		var r span.Range
		_, err := pgx.ForEachRow(rows, []any{&r.From, &r.To}, func() error {
			if heights.Overlaps(span.Range{From: r.From - 1, To: r.To + 1}) {
				*into = append(*into, r)
			}
			return nil
		})
		return err
	})
}

// QueueCoverageLock adds to a batch the lock under which coverage and dead letters change.
// A transaction takes it after all its other locks, and holds it only to commit.
func (db *DB) QueueCoverageLock(batch *pgx.Batch) {
	batch.Queue("SELECT pg_advisory_xact_lock($1, 0)", db.LockKey("coverage"))
}

// QueueCover adds to a batch the covering of heights and the removal of their dead letters.
// touching is what QueueRanges gave under the coverage lock; those ranges are merged with the
// new ones, so the table stays compact and no range is ever dropped unseen.
func QueueCover(batch *pgx.Batch, handler string, heights span.Set, touching []span.Range) {
	old, _ := span.Set(touching).Bounds()
	batch.Queue("DELETE FROM indexer_ranges WHERE handler = $1 AND from_height = ANY($2)", handler, old)
	froms, tos := span.NewSet(touching...).Union(heights).Bounds()
	batch.Queue("INSERT INTO indexer_ranges (handler, from_height, to_height) SELECT $1, unnest($2::bigint[]), unnest($3::bigint[])",
		handler, froms, tos)
	for _, r := range heights {
		batch.Queue("DELETE FROM indexer_failures WHERE handler = $1 AND height BETWEEN $2 AND $3", handler, r.From, r.To)
	}
}

// Tidy merges a handler's ranges and removes the dead letters of covered heights, both of which
// lava-indexer leaves. It also drops the ranges that lie wholly outside keep, and the dead
// letters outside it.
func (db *DB) Tidy(ctx context.Context, handler string, keep span.Range) error {
	return db.Quickly(ctx, func(tx pgx.Tx) error {
		var stored []span.Range
		read := &pgx.Batch{}
		db.QueueCoverageLock(read)
		read.Queue("DELETE FROM indexer_ranges WHERE handler = $1 AND (to_height < $2 OR from_height > $3)", handler, keep.From, keep.To)
		read.Queue(`DELETE FROM indexer_failures WHERE handler = $1 AND (height NOT BETWEEN $2 AND $3 OR height <@
			(SELECT range_agg(int8range(from_height, to_height, '[]')) FROM indexer_ranges WHERE handler = $1))`, handler, keep.From, keep.To)
		QueueRanges(read, handler, span.Set{Everywhere}, &stored)
		if err := tx.SendBatch(ctx, read).Close(); err != nil || len(span.NewSet(stored...)) == len(stored) {
			return err
		}
		merge := &pgx.Batch{}
		QueueCover(merge, handler, nil, stored)
		return tx.SendBatch(ctx, merge).Close()
	})
}
