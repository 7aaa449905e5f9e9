// Package denom keeps the dictionary of denoms and the metadata that operators edit.
package denom

import (
	"context"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
)

//go:embed migrations
var migrations embed.FS

// Migrate creates denoms and denom_metadata, and seeds them once.
func Migrate(ctx context.Context, db *pg.DB) error {
	return db.Migrate(ctx, "denom", migrations)
}

// Suppressed lists the denoms that the operator wants left out.
func Suppressed(ctx context.Context, db pg.Querier) ([]string, error) {
	rows, _ := db.Query(ctx, `SELECT denom FROM denoms JOIN denom_metadata ON denom_id = id WHERE suppress`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Add puts new denoms in the dictionary, each with an empty row of metadata.
func Add(ctx context.Context, db pg.Querier, denoms []string) error {
	_, err := db.Exec(ctx, `
		WITH added AS (
			INSERT INTO denoms (denom) SELECT unnest($1::text[]) EXCEPT SELECT denom FROM denoms ORDER BY 1
			ON CONFLICT DO NOTHING RETURNING id)
		INSERT INTO denom_metadata (denom_id, factor) SELECT id, NULL FROM added`, denoms)
	return err
}

// RefreshPriced brings priced_rewards up to date, where that view exists. Readers are not held up.
func RefreshPriced(ctx context.Context, db *pg.DB) error {
	err := db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		// A refresh reads the tables as they were before it queued for the view, so queue here instead.
		if err := db.Lock(ctx, tx, "priced_rewards"); err != nil {
			return err
		}
		var exists bool
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_matviews WHERE schemaname = $1 AND matviewname = 'priced_rewards')`,
			db.Schema).Scan(&exists)
		if exists {
			_, err = tx.Exec(ctx, `REFRESH MATERIALIZED VIEW CONCURRENTLY priced_rewards`)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("refresh priced_rewards: %w", err)
	}
	return nil
}
