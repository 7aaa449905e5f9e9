package pg

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// Mode is how a transaction begins. Each names its isolation level, so that a server's
// default_transaction_isolation changes nothing.
type Mode string

// A writing transaction is READ COMMITTED, since a statement that follows a lock must see what the
// lock's last holder wrote. The idle timeout keeps a frozen process from holding its locks for ever.
const writing = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s'; "

const (
	// Durable is on disk when Transact returns, whatever the server's default. If it writes
	// anything, so is every transaction that committed before it.
	Durable Mode = writing + "SET LOCAL synchronous_commit = on"
	// Redoable does not wait for the disk. A crash of the server may lose it, but only whole, so
	// it suits work that is found missing and done again. For the same reason it gives up on a
	// lock that is held too long: see IsBlocked.
	Redoable Mode = writing + "SET LOCAL synchronous_commit = off; SET LOCAL lock_timeout = '45s'"
	// ReadOnly sees the database as it was at its first statement.
	ReadOnly Mode = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
)

// Transact runs work in a transaction, which commits if work returns nil and rolls back otherwise.
func (db *DB) Transact(ctx context.Context, mode Mode, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, db.Pool, pgx.TxOptions{BeginQuery: string(mode)}, work)
}

// Savepoint runs work inside tx. If work fails, only its own changes are undone, and tx can go on.
func Savepoint(ctx context.Context, tx pgx.Tx, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, tx, work)
}
