// Package events is the seam between blocks and tables. A handler turns one kind of event into
// rows; the pipeline does the fetching, the coverage and the commit.
package events

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Handler stores some event types in one table. It must be safe for concurrent use.
type Handler interface {
	// Name is stored with the handler's coverage, so it must never change.
	Name() string
	Filter() cosmos.Filter
	Table() Table
	// Setup creates or upgrades the table. Processes may run it together.
	Setup(ctx context.Context, db *pg.DB) error
	// NewDecoder returns a decoder for one batch of blocks, or nil from a BlockHandler.
	NewDecoder() Decoder
}

// Decoder adds the rows of an event. One goroutine gives it, in order, the events that the
// handler's filter wants. It cannot fail: what does not fit is an anomaly. It may remember
// earlier events of the same block, but the same block must always give the same rows.
type Decoder func(event *cosmos.Event, rows *Rows)

// Table is where a handler's rows go. It has KeyColumns, an index that starts with
// block_height, and then Columns.
type Table struct {
	Name    string
	Columns []Column
	Dicts   []*dictionary.Dict // those that its columns use
	// Key is the columns that order the rows of a BlockHandler's table. Of KeyColumns, such a table
	// has only block_height and timestamp.
	Key []string
}

// Column is one of the columns that a handler fills.
type Column struct {
	Name string
	Type Type
	Dict int // for the type Dictionary, a place in the table's Dicts
}

// Type is what a column holds.
type Type string

// The types of columns. A declaration names them so.
const (
	Text       Type = "text"
	Dictionary Type = "dictionary" // an integer: the id of some text
	Integer    Type = "integer"    // a bigint
	Integer32  Type = "32-bit integer"
	Real       Type = "real"
	Decimal    Type = "decimal"
	Coins      Type = "coins"
	Time       Type = "time"
	Boolean    Type = "boolean"
)

// The types that only handlers written in Go have.
const (
	Binary    Type = "bytes"
	Document  Type = "JSON"
	TextList  Type = "list of texts"
	BitString Type = "bits"
)

// KeyColumns say where in the chain a row comes from. Rows.Begin fills them.
var KeyColumns = []Column{{Name: "block_height"}, {Name: "tx_hash"}, {Name: "event_idx"}, {Name: "record_idx"}, {Name: "timestamp"}}

// blockColumns take the place of KeyColumns in a table that has a Key. Rows.BeginFor fills them.
var blockColumns = []Column{{Name: "block_height"}, {Name: "timestamp"}}

// Anomalies is the table of values and records that could not be stored as they came.
var Anomalies = Table{Name: "indexer_anomalies", Columns: []Column{{Name: "handler"}, {Name: "field"}, {Name: "reason"}, {Name: "value"}}}

// Ident returns the table's name, quoted for SQL.
func (t Table) Ident() string { return pgx.Identifier{t.Name}.Sanitize() }

func (t Table) allColumns() []Column {
	if t.Key != nil {
		return slices.Concat(blockColumns, t.Columns)
	}
	return slices.Concat(KeyColumns, t.Columns)
}

// Has reports whether the table has a column.
func (t Table) Has(name string) bool {
	return slices.ContainsFunc(t.allColumns(), func(c Column) bool { return c.Name == name })
}

// ColumnList returns all the columns but those left out, quoted for SQL.
func (t Table) ColumnList(leftOut ...string) string {
	var quoted []string
	for _, column := range t.allColumns() {
		if !slices.Contains(leftOut, column.Name) {
			quoted = append(quoted, pgx.Identifier{column.Name}.Sanitize())
		}
	}
	return strings.Join(quoted, ", ")
}

// Rollup is a Handler that keeps a summary in step with its table.
type Rollup interface {
	// BuildRollup runs at each start, before any write, and summarises rows that are not yet
	// in the rollup. It may take long, so it should resume, and report the share done.
	BuildRollup(ctx context.Context, db *pg.DB, progress func(done float64)) error
	// UpdateRollup runs in the transaction that made the change, once the table shows it.
	// Several run at once, so it must take its locks in a fixed order.
	UpdateRollup(ctx context.Context, db *pg.DB, tx pgx.Tx, change Change) error
}

// Change is what a transaction did to a handler's table.
type Change struct {
	Heights span.Set
	// Added holds the new rows, when there were none at these heights before.
	Added []Tuples
	// Removed is set in place of Added when the heights were replaced. It names a temporary
	// table with the old rows; the new ones are in the handler's table, at Heights.
	Removed string
	// Expired says that the Removed rows went for their age, so the rollup must keep their totals.
	Expired bool
}

// Starter is a Handler that may have a first height of its own, in place of the indexer's.
type Starter interface {
	StartHeight() int64 // 0 if it has none
}

// StartOf returns a handler's own first height, or 0.
func StartOf(h Handler) int64 {
	if starter, ok := h.(Starter); ok {
		return starter.StartHeight()
	}
	return 0
}

// CommitChecker is a Handler with a condition on every commit.
type CommitChecker interface {
	// QueueCommitCheck adds the check to a batch that runs under the coverage lock.
	// An error that wraps ErrOutdated stops the process.
	QueueCommitCheck(batch *pgx.Batch)
}

// ErrOutdated means that another process has changed a handler's table since this one started.
var ErrOutdated = hopeless.Errorf("this process's handler is out of date")

// FilterOf returns the filter that serves all of handlers.
func FilterOf(handlers []Handler) (all cosmos.Filter) {
	for _, h := range handlers {
		all = all.Join(h.Filter())
	}
	return all
}

// FilterFor returns the filter that serves the handlers that want any of some heights.
// wanted has the heights that each handler wants.
func FilterFor(handlers []Handler, wanted []span.Set, heights span.Range) cosmos.Filter {
	var wanting []Handler
	for i, h := range handlers {
		if wanted[i].Overlaps(heights) {
			wanting = append(wanting, h)
		}
	}
	return FilterOf(wanting)
}

// Names returns the handlers' names.
func Names(handlers []Handler) []string {
	names := make([]string, len(handlers))
	for i, h := range handlers {
		names[i] = h.Name()
	}
	return names
}
