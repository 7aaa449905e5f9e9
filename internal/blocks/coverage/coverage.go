// Package coverage stores which heights are indexed, which have failed, which are being fetched,
// and the runs that did the work.
package coverage

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Standing is where one handler's heights stand. A height in none of the sets is missing.
type Standing struct {
	Covered span.Set
	// Dead letters, by state.
	Retrying  span.Set // waiting for the sweep
	Queued    span.Set // to be tried now
	Permanent span.Set
	Dismissed span.Set
	// Expired is not to be fetched, whatever dead letters it has. Standings does not fill it in.
	Expired span.Set
}

// Parked returns the dead letters that planning leaves alone.
func (s Standing) Parked() span.Set { return s.Retrying.Union(s.Permanent).Union(s.Dismissed) }

// Everywhere is every height.
var Everywhere = span.Range{From: 1, To: span.MaxHeight}

// overlapping is a query for a handler's stored ranges that overlap some heights. Its arguments are
// SQL. Since ranges do not overlap each other, only one can reach in from below, and it is found
// in the index at once.
func overlapping(handler, first, last string) string {
	ranges := "SELECT from_height, to_height FROM indexer_ranges WHERE handler = " + handler
	return "SELECT * FROM (" + ranges + " AND from_height < " + first + " ORDER BY from_height DESC LIMIT 1) AS below WHERE to_height >= " + first +
		" UNION ALL " + ranges + " AND from_height BETWEEN " + first + " AND " + last
}

// Standings returns the standing of each handler within a range, from one snapshot.
func Standings(ctx context.Context, q pg.Querier, handlers []string, within span.Range) (map[string]Standing, error) {
	rows, _ := q.Query(ctx, `
		SELECT name, 0, from_height, to_height FROM unnest($1::text[]) AS name, LATERAL (`+overlapping("name", "$2", "$3")+`) AS found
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
		list := found[handler][state]
		if len(list) == cap(list) {
			list = slices.Grow(list, len(list)+1) // doubling, since there may be millions
		}
		found[handler][state] = append(list, r)
		return nil
	})
	standings := make(map[string]Standing, len(found))
	for name, lists := range found {
		covered := span.NewSet(lists[0]...)
		letters := func(state int) span.Set { return span.NewSet(lists[state]...).Subtract(covered) }
		standings[name] = Standing{Covered: covered, Retrying: letters(1), Queued: letters(2), Permanent: letters(3), Dismissed: letters(4)}
	}
	return standings, err
}

// Covered returns a handler's covered heights. Unlike Standings, it also reads a database that
// Basalt has not taken over.
func Covered(ctx context.Context, q pg.Querier, handler string) (span.Set, error) {
	rows, _ := q.Query(ctx, "SELECT from_height, to_height FROM indexer_ranges WHERE handler = $1", handler)
	ranges, err := pgx.CollectRows(rows, pgx.RowToStructByPos[span.Range])
	return span.NewSet(ranges...), err
}

// InHeights is a join that limits a table to the heights given as $1 and $2 by span.Set.Bounds.
// It reads the index once for each range, whatever the planner thinks of the table.
func InHeights(table string) string {
	return `unnest($1::bigint[], $2::bigint[]) AS wanted ("First", "Last"),
		LATERAL (SELECT * FROM ` + table + ` WHERE block_height BETWEEN "First" AND "Last" OFFSET 0) AS found`
}

// QueueRanges adds to a batch the reading of a handler's stored ranges that touch or overlap heights.
func QueueRanges(batch *pgx.Batch, handler string, heights span.Set, into *[]span.Range) {
	froms, tos := heights.Bounds()
	batch.Queue(`SELECT DISTINCT from_height, to_height FROM unnest($2::bigint[], $3::bigint[]) AS wanted (first, last),
		LATERAL (`+overlapping("$1", "first - 1", "last + 1")+`) AS found ORDER BY 1`, handler, froms, tos).Query(func(rows pgx.Rows) error {
		var r span.Range
		_, err := pgx.ForEachRow(rows, []any{&r.From, &r.To}, func() error {
			*into = append(*into, r)
			return nil
		})
		return err
	})
}

// QueueLock adds to a batch the lock under which coverage and dead letters change.
// A transaction takes it after all its other locks, and holds it only to commit.
func QueueLock(batch *pgx.Batch, db *pg.DB) {
	batch.Queue("SELECT pg_advisory_xact_lock($1, 0)", db.LockKey("coverage"))
}

// QueueCover adds to a batch the covering of heights and the removal of their dead letters.
// touching is what QueueRanges gave under the coverage lock; those ranges are merged with the
// new ones, so the table stays compact and no range is ever dropped unseen.
func QueueCover(batch *pgx.Batch, handler string, heights span.Set, touching []span.Range) {
	queueSwap(batch, handler, heights, touching, span.NewSet(touching...).Union(heights))
}

// QueueExpire is QueueCover for heights that are to be covered no longer.
func QueueExpire(batch *pgx.Batch, handler string, heights span.Set, touching []span.Range) {
	queueSwap(batch, handler, heights, touching, span.NewSet(touching...).Subtract(heights))
}

// queueSwap puts covered in the place of the ranges touching, and removes the dead letters at heights.
func queueSwap(batch *pgx.Batch, handler string, heights span.Set, touching []span.Range, covered span.Set) {
	old, _ := span.Set(touching).Bounds()
	batch.Queue("DELETE FROM indexer_ranges WHERE handler = $1 AND from_height = ANY($2)", handler, old)
	froms, tos := covered.Bounds()
	batch.Queue("INSERT INTO indexer_ranges (handler, from_height, to_height) SELECT $1, unnest($2::bigint[]), unnest($3::bigint[])",
		handler, froms, tos)
	for _, r := range heights {
		batch.Queue("DELETE FROM indexer_failures WHERE handler = $1 AND height BETWEEN $2 AND $3", handler, r.From, r.To)
	}
}

// Tidy merges a handler's ranges and removes the dead letters of covered heights, which a database
// that was taken over may hold. It also drops the ranges that lie wholly outside keep, and the dead
// letters outside it.
func Tidy(ctx context.Context, db *pg.DB, handler string, keep span.Range) error {
	return db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		var stored []span.Range
		read := &pgx.Batch{}
		QueueLock(read, db)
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
