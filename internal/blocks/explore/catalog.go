package explore

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	catalogFresh = 2 * time.Second
	// keepsUpWithin is how many heights a chain table may trail the other tables and still stand for them.
	keepsUpWithin = 1000
)

// The chain tables.
const (
	chainBlocks       = "chain_blocks"
	chainTransactions = "chain_transactions"
	chainMessages     = "chain_messages"
	chainAddresses    = "chain_addresses"
)

type table struct {
	readable.Table
	summary monitor.IndexedTable
	indexed []string // the stored columns that lead an index
}

// ofEvents tells payments and declared events from the chain tables, whose names a declaration may have.
func (t table) ofEvents() bool { return slices.Contains(t.Key, "event_idx") }

type catalog struct {
	readAt time.Time
	all    []table
	events []table // those that have rows of events
}

// Catalog implements monitor.Explorer.
func (e *Explorer) Catalog(ctx context.Context) (monitor.Catalog, error) {
	return read(ctx, e, func(r reading) (monitor.Catalog, error) {
		out := monitor.Catalog{Blocks: r.keepsUp(chainBlocks), Transactions: r.keepsUp(chainTransactions)}
		for _, t := range r.all {
			out.Tables = append(out.Tables, t.summary)
		}
		return out, nil
	})
}

func (e *Explorer) recentCatalog(ctx context.Context, tx pgx.Tx) (*catalog, error) {
	known := e.catalog.Load()
	if known != nil && time.Since(known.readAt) < catalogFresh {
		return known, nil
	}
	described, err := e.tables(ctx, tx)
	if err != nil {
		return nil, err
	}
	known = &catalog{readAt: time.Now(), all: make([]table, len(described))}
	var batch pgx.Batch
	for i := range described {
		known.all[i].Table = described[i]
		known.all[i].queueSummary(&batch)
	}
	if err := tx.SendBatch(ctx, &batch).Close(); err != nil {
		return nil, err
	}
	for _, t := range known.all {
		if t.ofEvents() {
			known.events = append(known.events, t)
		}
	}
	e.catalog.Store(known)
	return known, nil
}

func (t *table) queueSummary(batch *pgx.Batch) {
	t.summary = monitor.IndexedTable{Name: t.Name, Handler: t.Handler}
	batch.Queue(fmt.Sprintf(`
		SELECT coalesce(min(block_height), 0), coalesce(max(block_height), 0),
		       (SELECT greatest(reltuples::bigint, pg_stat_get_live_tuples(oid)) FROM pg_class WHERE oid = $1::text::regclass),
		       array(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
		             WHERE indrelid = $1::text::regclass AND indisvalid AND indpred IS NULL)
		FROM %s`, t.Ident()), t.Ident(),
	).QueryRow(func(row pgx.Row) error {
		return row.Scan(&t.summary.Heights.From, &t.summary.Heights.To, &t.summary.Rows, &t.indexed)
	})
}

// has reports whether a chain table is there.
func (c *catalog) has(name string) bool {
	return slices.ContainsFunc(c.all, func(t table) bool { return t.Name == name && !t.ofEvents() })
}

// keepsUp reports whether a chain table is there, and has not been turned off while the others went on.
func (c *catalog) keepsUp(name string) bool {
	var own, newest int64
	for _, t := range c.all {
		switch {
		case t.Name == name:
			own = t.summary.Heights.To
		case t.ofEvents() && name == chainBlocks, t.ofEvents() && t.Place("tx_code") < 0:
			// A declared table may hold blocks' own events long after the last transaction.
			newest = max(newest, t.summary.Heights.To)
		}
	}
	return c.has(name) && own > 0 && own+keepsUpWithin >= newest
}

func (c *catalog) find(name string) (table, error) {
	var described []readable.Table
	for _, t := range c.all {
		if t.Name == name || t.Handler == name {
			return t, nil
		}
		described = append(described, t.Table)
	}
	_, err := readable.Find(described, name)
	return table{}, monitor.Classed(monitor.ErrNotFound, err)
}

// stored returns the name that a column has in the table, and its dictionary if it has one.
func (t table) stored(c readable.Column) (name string, dictionary *readable.Name) {
	for _, n := range t.Names {
		if c.Raw != "t."+quote(c.Name) && (n.Column == c.Name || n.Column == c.Name+"_id" && t.Place(n.Column) < 0) {
			return n.Column, &n
		}
	}
	return c.Name, nil
}

func quote(name string) string { return pgx.Identifier{name}.Sanitize() }
