package harness

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DB looks into a database from outside, as a user's SQL client would.
type DB struct {
	URL string

	t    testing.TB
	pool *pgxpool.Pool
}

// Connect opens the database at url until the test ends.
func Connect(t testing.TB, url string) *DB {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return &DB{URL: url, t: t, pool: pool}
}

// Exec runs SQL, and fails the test on an error.
func (db *DB) Exec(sql string, args ...any) {
	db.t.Helper()
	if _, err := db.pool.Exec(db.t.Context(), sql, args...); err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
}

// Column returns the one column of a query. A table that does not exist yet
// has no rows, so a test may poll while the indexer starts.
func Column[T any](db *DB, sql string, args ...any) []T {
	db.t.Helper()
	rows, _ := db.pool.Query(db.t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	const undefinedTable = "42P01"
	if failure, ok := errors.AsType[*pgconn.PgError](err); err != nil && (!ok || failure.Code != undefinedTable) {
		db.t.Fatalf("%s: %v", sql, err)
	}
	return values
}

// Value is the first value of [Column], or the zero value.
func Value[T any](db *DB, sql string, args ...any) (value T) {
	db.t.Helper()
	if values := Column[T](db, sql, args...); len(values) > 0 {
		value = values[0]
	}
	return value
}

// Covered counts the heights that a handler has indexed.
func (db *DB) Covered(handler string) int64 {
	db.t.Helper()
	return Value[int64](db, `
		SELECT coalesce(sum(upper(r) - lower(r)), 0)::bigint
		FROM unnest((SELECT range_agg(int8range(from_height, to_height, '[]')) FROM app.indexer_ranges WHERE handler = $1)) r`, handler)
}
