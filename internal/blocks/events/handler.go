// Package events is the seam between blocks and tables. A handler turns one kind of event into
// rows; the pipeline does the fetching, the coverage and the commit.
package events

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

// Handler stores some event types in one table. It must be safe for concurrent use.
type Handler interface {
	// Name is stored with the handler's coverage, so it must never change.
	Name() string
	Filter() cosmos.Filter
	Table() Table
	// Setup creates or upgrades the table. Processes may run it together.
	Setup(ctx context.Context, db *store.DB) error
	// Decode adds the rows of one event that the filter wants. It cannot fail: what does not
	// fit is an anomaly. The same event must always give the same rows.
	Decode(event *cosmos.Event, rows *Rows)
}

// Table is where a handler's rows go. It has KeyColumns, an index that starts with
// block_height, and then Columns.
type Table struct {
	Name    string
	Columns []string
	Dicts   []*store.Dict // those that Decode uses
}

// KeyColumns say where in the chain a row comes from. Rows.Begin fills them.
var KeyColumns = []string{"block_height", "tx_hash", "event_idx", "record_idx", "timestamp"}

// Anomalies is the table of values and records that could not be stored as they came.
var Anomalies = Table{Name: "indexer_anomalies", Columns: []string{"handler", "field", "reason", "value"}}

// Ident returns the table's name, quoted for SQL.
func (t Table) Ident() string { return pgx.Identifier{t.Name}.Sanitize() }

// ColumnList returns all the columns but those left out, quoted for SQL.
func (t Table) ColumnList(leftOut ...string) string {
	var quoted []string
	for _, column := range slices.Concat(KeyColumns, t.Columns) {
		if !slices.Contains(leftOut, column) {
			quoted = append(quoted, pgx.Identifier{column}.Sanitize())
		}
	}
	return strings.Join(quoted, ", ")
}

// Rollup is a Handler that keeps a summary in step with its table.
type Rollup interface {
	// BuildRollup runs at each start, before any write, and summarises rows that are not yet
	// in the rollup. It may take long, so it should resume, and report the share done.
	BuildRollup(ctx context.Context, db *store.DB, progress func(done float64)) error
	// UpdateRollup runs in the transaction that made the change, once the table shows it.
	// Several run at once, so it must take its locks in a fixed order.
	UpdateRollup(ctx context.Context, db *store.DB, tx pgx.Tx, change Change) error
}

// Change is what a transaction did to a handler's table.
type Change struct {
	Heights span.Set
	// Added holds the new rows, when there were none at these heights before.
	Added []Tuples
	// Removed is set in place of Added when the heights were replaced. It names a temporary
	// table with the old rows; the new ones are in the handler's table, at Heights.
	Removed string
}

// Guard is a Handler with a condition on every commit.
type Guard interface {
	// QueueGuard adds the check to a batch that runs under the coverage lock.
	// An error that wraps ErrOutdated stops the process.
	QueueGuard(batch *pgx.Batch)
}

// ErrOutdated means that another process has changed a handler's table since this one started.
var ErrOutdated = errors.New("this process's handler is out of date")

// FilterOf returns the filter that serves all of handlers.
func FilterOf(handlers []Handler) (all cosmos.Filter) {
	for _, h := range handlers {
		f := h.Filter()
		all.Types, all.BlockEvents = append(all.Types, f.Types...), all.BlockEvents || f.BlockEvents
	}
	return all
}

// Names returns the handlers' names.
func Names(handlers []Handler) []string {
	names := make([]string, len(handlers))
	for i, h := range handlers {
		names[i] = h.Name()
	}
	return names
}
