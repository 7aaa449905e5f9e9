// Package dictionary gives small ids to text that many rows repeat.
package dictionary

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
)

const (
	// MaxName is the most bytes in a dictionary's entry; its index holds little more.
	MaxName = 2000
	// NameOverhead is about what a name takes in a map, besides its own bytes.
	NameOverhead = 80
	// cacheBytes bounds a dictionary's memory. Past it the cache starts over.
	cacheBytes = 12 << 20
)

// ErrStale means that the database lacks an entry that it had given an id to, as after a
// restore or a failover. The cache has been emptied, so resolve the names again.
var ErrStale = errors.New("a dictionary has changed in the database")

// Dict gives small ids to repeated text, in a table (id, column). It is safe for concurrent use.
type Dict struct {
	name, text    string
	table, column string // quoted

	mu     sync.Mutex
	ids    map[string]int32
	cached int // the bytes that ids takes
}

// New returns the dictionary kept in a table's column.
func New(table, column string) *Dict {
	return &Dict{name: table, text: column, table: pgx.Identifier{table}.Sanitize(), column: pgx.Identifier{column}.Sanitize(), ids: map[string]int32{}}
}

// Name returns the name of the dictionary's table.
func (d *Dict) Name() string { return d.name }

// Column returns the name of the column with the text.
func (d *Dict) Column() string { return d.text }

// IDs returns the id of each name, adding those that are new. New entries are committed to disk
// on a connection of their own before any row can refer to them, so call it outside a transaction.
func (d *Dict) IDs(ctx context.Context, db *pg.DB, names []string) ([]int32, error) {
	ids := make([]int32, len(names))
	var unknown []string
	d.mu.Lock()
	for i, name := range names {
		ids[i] = d.ids[name]
		if ids[i] == 0 {
			unknown = append(unknown, name)
		}
	}
	d.mu.Unlock()
	if len(unknown) == 0 {
		return ids, nil
	}
	found, err := d.add(ctx, db, unknown)
	if err != nil {
		return nil, fmt.Errorf("add names to %s: %w", d.table, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, name := range names {
		if ids[i] != 0 {
			continue
		}
		id, ok := found[name]
		if !ok {
			return nil, ErrStale
		}
		ids[i] = id
		d.remember(name, id)
	}
	return ids, nil
}

// remember caches an id. The caller holds d.mu.
func (d *Dict) remember(name string, id int32) {
	if d.cached > cacheBytes {
		d.forget()
	}
	d.ids[name] = id
	d.cached += NameOverhead + len(name)
}

// forget empties the cache. The caller holds d.mu.
func (d *Dict) forget() {
	clear(d.ids)
	d.cached = 0
}

func (d *Dict) add(ctx context.Context, db *pg.DB, names []string) (map[string]int32, error) {
	slices.Sort(names) // the same order in every process, so that inserts cannot deadlock
	names = slices.Compact(names)
	found := make(map[string]int32, len(names))
	return found, db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		// The check spares the sequence, which a conflict would advance.
		_, err := tx.Exec(ctx, fmt.Sprintf(`INSERT INTO %[1]s (%[2]s) SELECT wanted FROM unnest($1::text[]) AS wanted
			WHERE NOT EXISTS (SELECT FROM %[1]s WHERE %[2]s = wanted) ON CONFLICT DO NOTHING`, d.table, d.column), names)
		if err != nil {
			return err
		}
		rows, _ := tx.Query(ctx, fmt.Sprintf("SELECT id, %[2]s FROM %[1]s WHERE %[2]s = ANY($1)", d.table, d.column), names)
		var entry Entry
		_, err = pgx.ForEachRow(rows, []any{&entry.ID, &entry.Name}, func() error {
			found[entry.Name] = entry.ID
			return nil
		})
		return err
	})
}

// Entry is a name and the id that it was given.
type Entry struct {
	ID   int32
	Name string
}

// QueueCheck adds to a batch a check that the entries still stand, which fails with
// ErrStale. It does once for each name what a foreign key does for each row.
func (d *Dict) QueueCheck(batch *pgx.Batch, entries map[Entry]bool) {
	if len(entries) == 0 {
		return
	}
	ids := make([]int32, 0, len(entries))
	names := make([]string, 0, len(entries))
	for entry := range entries {
		ids = append(ids, entry.ID)
		names = append(names, entry.Name)
	}
	batch.Queue(fmt.Sprintf(`SELECT bool_and(used.text IS NOT DISTINCT FROM (SELECT %s FROM %s WHERE id = used.id))
		FROM unnest($1::int[], $2::text[]) AS used (id, text)`, d.column, d.table), ids, names).
		QueryRow(func(row pgx.Row) error {
			var stand bool
			if err := row.Scan(&stand); err != nil || stand {
				return err
			}
			d.mu.Lock()
			defer d.mu.Unlock()
			d.forget()
			return ErrStale
		})
}
