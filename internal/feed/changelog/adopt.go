package changelog

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// maxCoveredRanges bounds the look-ups for one table. Past it, the holes between ranges are named too.
const maxCoveredRanges = 10_000

var everywhere = span.Set{{From: 1, To: span.MaxHeight}}

// Stored is a table and the heights that are known to be indexed in it.
type Stored struct {
	Table   string
	Covered span.Set
}

// Adopt logs the rows at heights that no entry names: those of a program that keeps no log.
// A hole in Covered is left unnamed, so that rows which such a program adds there are found too.
func Adopt(ctx context.Context, db *pg.DB, tables []Stored) error {
	found := make([]span.Set, len(tables))
	var provisional []Entry
	err := db.Transact(ctx, pg.ReadOnly, func(tx pgx.Tx) (err error) {
		names := make([]string, len(tables))
		for i, t := range tables {
			names[i] = t.Table
			found[i], err = unnamedRows(ctx, tx, t)
			if err != nil {
				return err
			}
		}
		head, err := Head(ctx, tx)
		if head == 0 && err == nil {
			provisional, err = Provisional(ctx, tx, names)
		}
		return err
	})
	if err != nil || !slices.ContainsFunc(found, func(heights span.Set) bool { return len(heights) > 0 }) {
		return err
	}
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		batch := &pgx.Batch{}
		queueLock(batch, db)
		if len(provisional) > 0 {
			// The log starts above the numbers that readers have had, so that they read it whole.
			batch.Queue(`INSERT INTO indexer_feed (seq, base, table_name, heights) SELECT $1, $1, '', '{}'
				WHERE NOT EXISTS (SELECT FROM indexer_feed)`, provisional[len(provisional)-1].Seq())
		}
		for i, t := range tables {
			batch.Queue(appendUnnamed, t.Table, multirange(found[i]))
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

// Another process may have adopted the same rows meanwhile.
var appendUnnamed = appendEntry("$2::int8multirange - (" + namedHeights + ")")

const namedHeights = "SELECT coalesce(range_agg(r), '{}') FROM indexer_feed, unnest(heights) r WHERE table_name = $1"

func unnamedRows(ctx context.Context, tx pgx.Tx, t Stored) (span.Set, error) {
	var named storedHeights
	if err := tx.QueryRow(ctx, namedHeights, t.Table).Scan(&named); err != nil {
		return nil, err
	}
	if len(t.Covered) > maxCoveredRanges {
		t.Covered = nil
	}
	unnamed := everywhere.Subtract(setOf(named))
	return rowsWithin(ctx, tx, t.Table, slices.Concat(unnamed.Intersect(t.Covered), unnamed.Subtract(t.Covered)))
}

// rowsWithin narrows each range to the first and last height in it that has a row.
func rowsWithin(ctx context.Context, q pg.Querier, table string, ranges []span.Range) (span.Set, error) {
	froms, tos := span.Set(ranges).Bounds()
	rows, _ := q.Query(ctx, `SELECT low, high FROM unnest($1::bigint[], $2::bigint[]) AS wanted ("First", "Last"),
		LATERAL (SELECT min(block_height) AS low, max(block_height) AS high FROM `+pgx.Identifier{table}.Sanitize()+`
			WHERE block_height BETWEEN "First" AND "Last") AS found WHERE low IS NOT NULL`, froms, tos)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[span.Range])
	return span.NewSet(found...), err
}

// Provisional returns entries for all that the tables hold, for a database whose log has not begun.
func Provisional(ctx context.Context, q pg.Querier, tables []string) (entries []Entry, err error) {
	var base int64
	for _, table := range tables {
		heights, err := rowsWithin(ctx, q, table, everywhere)
		if err != nil {
			return nil, err
		}
		if len(heights) > 0 {
			entry := Entry{Base: base, Table: table, Heights: heights}
			entries = append(entries, entry)
			base = entry.Seq()
		}
	}
	return entries, nil
}
