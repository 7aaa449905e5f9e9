// Package pg is the connection to PostgreSQL: the pool, transactions, migrations and the meaning
// of its errors. It knows no workload.
package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	minServerVersion = 140000
	connectTimeout   = 10 * time.Second
	turnPoll         = 100 * time.Millisecond
	closeTimeout     = 500 * time.Millisecond
)

// Options say which database to open.
type Options struct {
	URL      string
	Schema   string // created if absent; "app" if empty
	PoolSize int    // the most connections that do work; 8 if zero. The watchdog opens one more at times.
	// SilenceTimeout is how long a call may wait while the server does nothing for it; 10 s if zero.
	SilenceTimeout time.Duration
	Log            *slog.Logger
	// LeaveSchema keeps an absent Schema from being created.
	LeaveSchema bool
}

// DB is an open database. Every connection of Pool has Schema first on its search path,
// so SQL names tables without it. A call whose connection goes silent fails, as in any outage.
type DB struct {
	Pool   *pgxpool.Pool
	Schema string

	watchdog *watchdog
	shares   *shares
}

// Querier is what a pool, a connection and a transaction have in common.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults
}

// Open connects, checks that the server suits Basalt and creates the schema.
// It runs no migration: see Migrate.
func Open(ctx context.Context, opts Options) (*DB, error) {
	db := &DB{Schema: opts.Schema}
	if db.Schema == "" {
		db.Schema = "app"
	}
	cfg, err := pgxpool.ParseConfig(opts.URL)
	if err != nil {
		// pgx masks passwords in this error only where it can find them, so none of it is shown.
		return nil, errors.New("the database settings do not form a valid connection URL: check database.url, ssl_mode and any certificate files they name")
	}
	cfg.MaxConns = 8
	if opts.PoolSize > 0 {
		cfg.MaxConns = int32(min(opts.PoolSize, 10_000))
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = connectTimeout
	}
	if _, named := cfg.ConnConfig.RuntimeParams["application_name"]; !named {
		cfg.ConnConfig.RuntimeParams["application_name"] = "basalt"
	}
	cfg.ConnConfig.RuntimeParams["client_encoding"] = "UTF8"
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	db.watchdog = newWatchdog(cfg.ConnConfig, cmp.Or(opts.SilenceTimeout, defaultSilence), log)
	db.shares = newShares(int64(cfg.MaxConns))
	cfg.ConnConfig.Tracer = db.shares
	cfg.BeforeClose = db.watchdog.retire
	cfg.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// Until the watchdog knows the backend, only the clock can bound a call.
		ctx, cancel := context.WithTimeout(ctx, max(db.watchdog.silence, time.Second))
		defer cancel()
		// JIT compiles for longer than Basalt's statements run. Keepalives let the server notice
		// a host that has vanished, and free its locks and its unfinished rows.
		_, err := conn.Exec(ctx, "SET jit = off; SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; "+
			"SET search_path = "+pgx.Identifier{db.Schema}.Sanitize()+", public")
		if err == nil {
			err = db.watchdog.watch(ctx, conn)
		}
		if err != nil {
			_ = conn.PgConn().Conn().Close()
		}
		return err
	}
	db.Pool, err = pgxpool.NewWithConfig(ctx, cfg)
	if err != nil {
		return nil, err
	}
	// What silenced one connection has most likely silenced the idle ones too.
	db.watchdog.start(db.Pool.Reset)
	if err := db.prepare(ctx, opts.LeaveSchema, log); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Close closes every connection. It waits only briefly for those that are in use or silent.
func (db *DB) Close() {
	closed := make(chan struct{})
	go func() {
		db.Pool.Close()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeTimeout):
	}
	db.watchdog.stop()
}

// PoolSize returns the most connections that do work.
func (db *DB) PoolSize() int { return int(db.Pool.Stat().MaxConns()) }

// LockKey returns the first key of a two-key advisory lock for a purpose. Advisory locks span
// the database, so the key includes the schema.
func (db *DB) LockKey(purpose string) int32 {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte("basalt\x00" + db.Schema + "\x00" + purpose))
	return int32(hash.Sum32() >> 1)
}

// Lock takes the advisory lock for a purpose until tx ends.
func (db *DB) Lock(ctx context.Context, tx pgx.Tx, purpose string) error {
	_, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock($1, 0)", db.LockKey(purpose))
	return err
}

// AwaitTurn takes the advisory lock for a purpose until conn closes. It polls, because a statement
// that waited for the lock would deadlock with a CREATE INDEX CONCURRENTLY of the lock's holder.
func (db *DB) AwaitTurn(ctx context.Context, conn *pgx.Conn, purpose string) error {
	for {
		var mine bool
		err := conn.QueryRow(ctx, "SELECT pg_try_advisory_lock($1, 0)", db.LockKey(purpose)).Scan(&mine)
		if mine || err != nil {
			return err
		}
		if err := sleep.For(ctx, turnPoll); err != nil {
			return err
		}
	}
}

// HasTable reports whether Basalt's schema has a table. A namesake further along the search path does not count.
func HasTable(ctx context.Context, q Querier, name string) (exists bool, err error) {
	err = q.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = $1)", name).Scan(&exists)
	return exists, err
}

func (db *DB) prepare(ctx context.Context, leaveSchema bool, log *slog.Logger) error {
	conn, err := db.Pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("cannot reach PostgreSQL; check the database settings and that the server is up: %w", err)
	}
	err = checkServer(ctx, conn.Conn(), db.Schema, log)
	conn.Release()
	if err != nil || leaveSchema {
		return err
	}
	return db.Transact(ctx, Durable, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "schema"); err != nil {
			return err
		}
		// CREATE SCHEMA IF NOT EXISTS needs a right on the database even when the schema exists.
		var exists bool
		err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)", db.Schema).Scan(&exists)
		if err != nil || exists {
			return err
		}
		if _, err := tx.Exec(ctx, "CREATE SCHEMA "+pgx.Identifier{db.Schema}.Sanitize()); err != nil {
			return fmt.Errorf("cannot create schema %q; create it for this role, or grant the role CREATE on the database: %w", db.Schema, err)
		}
		return nil
	})
}
