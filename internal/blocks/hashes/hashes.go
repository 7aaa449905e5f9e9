// Package hashes stores which blocks the rows came from, and refuses a block that does not link
// to them. It keeps the newest [Depth] heights, and both ends of every range.
package hashes

import (
	"context"
	"embed"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Depth is how many of the newest heights have their hash kept, and so the most that a rollback replaces.
const Depth = 10_000

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate creates or upgrades the table.
func Migrate(ctx context.Context, db *pg.DB) error { return db.Migrate(ctx, "hashes", migrations) }

const selectMarks = "SELECT height, timestamp, hash, parent, unchecked_results FROM indexer_hashes "

func scanMark(row pgx.CollectableRow) (m cosmos.Mark, err error) {
	var hash, parent, results []byte
	err = row.Scan(&m.Height, &m.Time, &hash, &parent, &results)
	m.Hash = cosmos.HashFrom(hash)
	m.Parent = cosmos.HashFrom(parent)
	m.UncheckedResults = cosmos.HashFrom(results)
	return m, err
}

func query(ctx context.Context, q pg.Querier, clauses string, args ...any) ([]cosmos.Mark, error) {
	rows, _ := q.Query(ctx, selectMarks+clauses, args...)
	return pgx.CollectRows(rows, scanMark)
}

// AtOrBelow returns the highest mark up to a height, or the zero Mark.
func AtOrBelow(ctx context.Context, q pg.Querier, height int64) (cosmos.Mark, error) {
	found, err := query(ctx, q, "WHERE height <= $1 ORDER BY height DESC LIMIT 1", height)
	if len(found) == 0 {
		return cosmos.Mark{}, err
	}
	return found[0], err
}

// Unchecked returns some of the marks in a range whose results no header has vouched for.
func Unchecked(ctx context.Context, q pg.Querier, within span.Range) ([]cosmos.Mark, error) {
	return query(ctx, q, "WHERE unchecked_results IS NOT NULL AND height BETWEEN $1 AND $2 ORDER BY height DESC LIMIT 100", within.From, within.To)
}

const replaceUnchecked = "UPDATE indexer_hashes SET unchecked_results = $3 WHERE height = $1 AND unchecked_results IS NOT DISTINCT FROM $2"

// Vouch records that a mark's UncheckedResults were right.
func Vouch(ctx context.Context, db *pg.DB, m cosmos.Mark) error {
	return db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, replaceUnchecked, m.Height, orNull(&m.UncheckedResults), nil)
		return err
	})
}

// QueueForget adds to a batch the removal of the marks at heights.
func QueueForget(batch *pgx.Batch, heights span.Range) {
	batch.Queue("DELETE FROM indexer_hashes WHERE height BETWEEN $1 AND $2", heights.From, heights.To)
}

// ForgetIfNothingIsCovered lets an operator start over by emptying the tables.
func ForgetIfNothingIsCovered(ctx context.Context, db *pg.DB) error {
	_, err := db.Pool.Exec(ctx, "DELETE FROM indexer_hashes WHERE NOT EXISTS (SELECT FROM indexer_ranges)")
	return err
}

func orNull(h *cosmos.Hash) []byte {
	if !h.Known() {
		return nil
	}
	return h[:]
}
