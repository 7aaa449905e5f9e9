package coverage

import (
	"context"
	"embed"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

//go:embed migrations/*.sql
var indexerMigrations embed.FS

// Migrate creates or upgrades the tables of coverage, runs, dead letters and anomalies.
// Tables of those names that are already there are taken over in place. Ranges that overlap, as
// inherited ones may, are merged: every search of the ranges relies on that.
func Migrate(ctx context.Context, db *pg.DB) error {
	if err := db.Migrate(ctx, "indexer", indexerMigrations); err != nil {
		return err
	}
	rows, _ := db.Pool.Query(ctx, `SELECT DISTINCT handler FROM (
		SELECT handler, from_height <= lag(to_height) OVER (PARTITION BY handler ORDER BY from_height) AS clash FROM indexer_ranges) AS r WHERE clash`)
	untidy, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, handler := range untidy {
		err = errors.Join(err, Tidy(ctx, db, handler, Everywhere))
	}
	return err
}

// ChainID returns the chain that the database holds, or "" if none is recorded.
func ChainID(ctx context.Context, db *pg.DB) (id string, err error) {
	err = db.Pool.QueryRow(ctx, "SELECT chain_id FROM indexer_chain").Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// ErrOtherChain means that the database holds another chain than the nodes serve.
var ErrOtherChain = errors.New("the database holds another chain")

// BindChain records the database's chain, or fails with ErrOtherChain if it has another.
func BindChain(ctx context.Context, db *pg.DB, id string) error {
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		var stored string
		err := tx.QueryRow(ctx, `INSERT INTO indexer_chain (chain_id) VALUES ($1)
			ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING chain_id`, id).Scan(&stored)
		if err == nil && stored != id {
			return hopeless.Errorf("%w: schema %q is for %q, not %q. Use nodes of that chain",
				ErrOtherChain, db.Schema, stored, id)
		}
		return err
	})
}
