package store

import (
	"context"
	"embed"
	"errors"
	"io/fs"

	"github.com/jackc/pgx/v5"
)

//go:embed migrations/*.sql
var indexerMigrations embed.FS

// MigrateIndexer creates or upgrades the tables of coverage, runs, dead letters and anomalies,
// and the providers and chains dictionaries. It takes over lava-indexer's in place.
func (db *DB) MigrateIndexer(ctx context.Context) error {
	files, err := fs.Sub(indexerMigrations, "migrations")
	if err != nil {
		return err
	}
	return db.Migrate(ctx, "indexer", files)
}

// ChainID returns the chain that the database holds, or "" if none is recorded.
func (db *DB) ChainID(ctx context.Context) (id string, err error) {
	err = db.Pool.QueryRow(ctx, "SELECT chain_id FROM indexer_chain").Scan(&id)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", nil
	}
	return id, err
}

// ErrOtherChain means that the database holds another chain than the nodes serve.
var ErrOtherChain = errors.New("the database holds another chain")

// BindChain records the database's chain, or fails with ErrOtherChain if it has another.
func (db *DB) BindChain(ctx context.Context, id string) error {
	return db.Durably(ctx, func(tx pgx.Tx) error {
		var stored string
		err := tx.QueryRow(ctx, `INSERT INTO indexer_chain (chain_id) VALUES ($1)
			ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING chain_id`, id).Scan(&stored)
		if err == nil && stored != id {
			return Refusef("%w: schema %q is for %q, not %q. Use nodes of that chain, or another database.schema or -data-dir",
				ErrOtherChain, db.Schema, stored, id)
		}
		return err
	})
}

// Durably runs a transaction that is on disk when it returns, whatever the server's default.
// If it writes anything, so is every transaction that committed before it.
func (db *DB) Durably(ctx context.Context, run func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, db.Pool, pgx.TxOptions{BeginQuery: begin + "SET LOCAL synchronous_commit = on"}, run)
}

// Quickly runs a transaction without waiting for the disk. A crash of the server may lose it,
// but only whole, so it suits work that is found missing and done again. For the same reason
// it gives up on a lock that is held too long: see IsBlocked.
func (db *DB) Quickly(ctx context.Context, run func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, db.Pool, pgx.TxOptions{BeginQuery: begin + "SET LOCAL synchronous_commit = off; SET LOCAL lock_timeout = '45s'"}, run)
}

// begin fixes the isolation level, since a statement after a lock must see what the lock's last
// holder wrote, and keeps a frozen process from holding its locks for ever.
const begin = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; "
