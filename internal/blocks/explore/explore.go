// Package explore reads stored blocks, transactions and rows for the console and the shell.
// Each call is one short read-only transaction, within the readers' share of the pool.
package explore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	pageSize = 100
	// cellLength is the most characters of a value in a list.
	cellLength = 256
)

// Limits bound what one call reads.
type Limits struct {
	// SearchRows is how many rows of a table a search without an index reads for one page.
	SearchRows int
	// TxBytes bounds a transaction's message bodies, and again its stored rows.
	TxBytes int
	// TxItems bounds its messages, its addresses, and its rows in each table.
	TxItems int
}

// The limits of a screen that waits for the answer, and of a command that prints it.
var (
	ForConsole = Limits{SearchRows: 100_000, TxBytes: 1 << 20, TxItems: 1000}
	ForShell   = Limits{SearchRows: 500_000, TxBytes: 64 << 20, TxItems: 100_000}
)

// Explorer implements monitor.Explorer.
type Explorer struct {
	db      *pg.DB
	tables  func(context.Context, pg.Querier) ([]readable.Table, error)
	limits  Limits
	catalog atomic.Pointer[catalog]
}

var _ monitor.Explorer = (*Explorer)(nil)

// New returns an explorer of the tables that a function lists. It changes nothing in the database.
func New(db *pg.DB, tables func(context.Context, pg.Querier) ([]readable.Table, error), limits Limits) *Explorer {
	return &Explorer{db: db, tables: tables, limits: limits}
}

// Parallel workers would take more of the server than a reader's share. A reading holds several
// tables, so it gives up on a lock before it could make a migration the victim of a deadlock.
const settings = "SET LOCAL TimeZone = 'UTC'; SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL lock_timeout = '500ms'"

// reading is one call's view of the database.
type reading struct {
	*catalog
	Limits
	tx pgx.Tx
}

func read[Answer any](ctx context.Context, e *Explorer, work func(reading) (Answer, error)) (answer Answer, err error) {
	err = e.db.Transact(pg.AsReader(ctx), pg.ReadOnly, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, settings)
		if err != nil {
			return err
		}
		known, err := e.recentCatalog(ctx, tx)
		if err != nil {
			return err
		}
		answer, err = work(reading{known, e.limits, tx})
		return err
	})
	// Every value comes from the caller, so one that does not parse is the caller's fault.
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && strings.HasPrefix(fault.Code, "22") {
		return answer, invalidf("%.200s", fault.Message)
	}
	return answer, err
}

func invalidf(format string, args ...any) error {
	return monitor.Classed(monitor.ErrInvalid, fmt.Errorf(format, args...))
}

func notFoundf(format string, args ...any) error {
	return monitor.Classed(monitor.ErrNotFound, fmt.Errorf(format, args...))
}

// clause is a WHERE clause in the making, with its values.
type clause struct {
	tests  []string
	values []any
}

// value returns the placeholder of a value, which the server reads as the type of what it meets.
func (c *clause) value(v any) string {
	c.values = append(c.values, v)
	return "$" + strconv.Itoa(len(c.values))
}

func (c *clause) and(test string) { c.tests = append(c.tests, "("+test+")") }

func (c *clause) String() string {
	return strings.Join(append([]string{" WHERE true"}, c.tests...), " AND ")
}

// query is planned anew for its values: a range may be one block or the chain, and a name rare or everywhere.
func (r reading) query(ctx context.Context, sql string, values ...any) pgx.Rows {
	rows, _ := r.tx.Query(ctx, sql, append([]any{pgx.QueryExecModeExec}, values...)...)
	return rows
}

// asBytea writes a hash as the server reads it.
func asBytea(hash string) string { return `\x` + hash }
