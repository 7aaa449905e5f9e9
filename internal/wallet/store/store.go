// Package signals owns the signals schema: it stores wallets and their actions, keeps the derived
// tables equal to what the ledger makes of those, and reads them back. It calls no provider.
package signals

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

//go:embed migrations/*.sql
var migrations embed.FS

// ErrUnknown means that a wallet is not tracked.
var ErrUnknown = errors.New("not a tracked wallet")

// Key names a wallet on one chain, both in canonical form.
type Key struct {
	Wallet string       `json:"wallet"`
	Chain  wallet.Chain `json:"chain"`
}

// ParseKey checks and normalises a wallet as people type it. An empty chain is guessed.
func ParseKey(address, chain string) (key Key, err error) {
	if key.Chain = wallet.GuessChain(address); chain != "" {
		if key.Chain, err = wallet.ParseChain(chain); err != nil {
			return Key{}, err
		}
	}
	key.Wallet, err = key.Chain.Address(address)
	return key, err
}

func (k Key) String() string { return k.Wallet + " on " + string(k.Chain) }

// Compare orders keys as the wallets table does.
func (k Key) Compare(o Key) int {
	return cmp.Or(cmp.Compare(k.Wallet, o.Wallet), cmp.Compare(k.Chain, o.Chain))
}

// Columns returns the keys as two arrays, for SQL's unnest.
func Columns(keys []Key) (wallets, chains []string) {
	for _, k := range keys {
		wallets, chains = append(wallets, k.Wallet), append(chains, string(k.Chain))
	}
	return wallets, chains
}

// CollectKeys reads rows of wallet and chain.
func CollectKeys(rows pgx.Rows, _ error) ([]Key, error) {
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Key])
}

// Store is the schema in one database. Its reads are those of [Reader].
type Store struct {
	Reader
	Pool *pgxpool.Pool
	feed Feed
}

// Open migrates the schema. The feed, which may be nil, is told of every change.
func Open(ctx context.Context, db *store.DB, feed Feed) (*Store, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	if err := db.Migrate(ctx, "wallets", files); err != nil {
		return nil, fmt.Errorf("%w (a database has one signals schema: every process that uses it needs the same database.schema)", err)
	}
	return &Store{Reader: Reader{db.Pool}, Pool: db.Pool, feed: feed}, nil
}

// Exists reports whether [Open] has ever been called on this database.
func Exists(ctx context.Context, db *store.DB) (exists bool, err error) {
	err = db.Pool.QueryRow(ctx, `SELECT to_regclass('basalt_wallets_versions') IS NOT NULL`).Scan(&exists)
	return exists, err
}

// Edit is a transaction that has one wallet to itself.
type Edit struct {
	Tx        pgx.Tx
	Key       Key
	feed      Feed
	published bool
	// rebuilding is set when the derived rows may have been changed by hand.
	rebuilding bool
}

// Edit runs change under the wallet's lock, and commits all that it did or nothing.
func (s *Store) Edit(ctx context.Context, key Key, change func(*Edit) error) error {
	return pgx.BeginFunc(ctx, s.Pool, func(tx pgx.Tx) error {
		if err := Lock(ctx, tx, key); err != nil {
			return err
		}
		e := &Edit{Tx: tx, Key: key, feed: s.feed}
		if err := change(e); err != nil || !e.published {
			return err
		}
		return s.feed.Wake(ctx, tx, key)
	})
}

// Lock waits for any edit of the wallet to end, and holds off the next until tx does, or until
// it has been idle for 30 s: a frozen process must not stall those that take over its jobs.
//
// It also has each statement planned once, since all wallets want the same index look-ups, and rules
// out table scans: a plan made while the tables are nearly empty is kept as they grow.
func Lock(ctx context.Context, tx pgx.Tx, key Key) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended($1, 0)), set_config('idle_in_transaction_session_timeout', '30s', true),
		set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true)`,
		"basalt wallet "+key.String())
	return err
}
