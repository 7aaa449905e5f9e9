// Package feed turns the log of changes into messages: "these heights of this table are now exactly
// these rows". Rows are read when a message is made, so the log holds none, and a reader that
// applies the messages in order ends up with the table.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/singleflight"

	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/readable"
)

const (
	pollInterval = 20 * time.Millisecond
	noLogPause   = time.Second // a database of wallets alone never gets a log
	pollTimeout  = 15 * time.Second
)

// ErrPosition means that a position is not one of this database's feed.
var ErrPosition = errors.New("the feed has no such position")

// Catalog lists a database's tables.
type Catalog func(context.Context, pg.Querier) ([]readable.Table, error)

// Feed reads one database's feed, and changes no table. It is safe for concurrent use.
type Feed struct {
	db      *pg.DB
	catalog Catalog
	hasLog  atomic.Bool
	poll    singleflight.Group

	mu          sync.Mutex
	provisional []changelog.Entry // kept, so that their numbers stay as they are
}

// New returns the feed of a database.
func New(db *pg.DB, catalog Catalog) *Feed { return &Feed{db: db, catalog: catalog} }

// Query asks for a page.
type Query struct {
	After  int64
	Tables []string // all if empty
	Limit  int      // of messages; MaxMessages if zero
}

// CheckTables fails with readable.ErrNoTable unless the database has the tables.
func (f *Feed) CheckTables(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	tables, err := f.catalog(pg.AsReader(ctx), f.db.Pool)
	for _, name := range names {
		if err == nil {
			_, err = readable.Find(tables, name)
		}
	}
	return err
}

// Read returns the messages that follow a position. No crash of PostgreSQL can undo what they say.
func (f *Feed) Read(ctx context.Context, q Query) (Page, error) {
	page := Page{Next: q.After}
	err := f.db.Transact(pg.AsReader(ctx), pg.ReadOnly, func(tx pgx.Tx) error {
		if err := f.fill(ctx, tx, q, &page); err != nil || page.Next == q.After {
			return err
		}
		return flushOnCommit(ctx, tx)
	})
	if err != nil {
		return Page{}, err
	}
	return page, nil
}

// flushOnCommit makes the commit of a read wait until all that it saw is on disk, which backfill
// commits do not wait for. An empty record in the write-ahead log does that, and needs no right.
// It must be this transaction's: another might succeed after a crash that undid the rows.
// A standby shows nothing that its primary has not flushed.
func flushOnCommit(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `SET LOCAL synchronous_commit = on;
		SELECT pg_logical_emit_message(true, 'basalt', ''::text) WHERE NOT pg_is_in_recovery()`)
	return err
}

func (f *Feed) fill(ctx context.Context, tx pgx.Tx, q Query, page *Page) error {
	entries, err := f.unread(ctx, tx, q, page)
	switch {
	case err != nil:
		return err
	case q.After > page.Head && page.Provisional:
		return fmt.Errorf("%w: this database's feed begins when Basalt next indexes into it; until then, read from 0", ErrPosition)
	case q.After > page.Head:
		return fmt.Errorf("%w: it ends at %d, before %d. If this is another database or a restored one, empty your copy and read from 0",
			ErrPosition, page.Head, q.After)
	case len(entries) == 0:
		page.Next = page.Head
		return nil
	}
	tables, err := f.catalog(ctx, tx)
	if err != nil {
		return err
	}
	p := &pager{tx: tx, page: page, limit: cmp.Or(q.Limit, MaxMessages)}
	for _, entry := range entries {
		place := slices.IndexFunc(tables, func(t readable.Table) bool { return t.Name == entry.Table })
		if place >= 0 { // or else the table has been dropped
			if err := p.readEntry(ctx, tables[place], entry); err != nil || p.full() {
				return err
			}
		}
		page.Next = entry.Seq()
	}
	if len(entries) < MaxMessages {
		page.Next = page.Head
	}
	return nil
}

// unread returns the next entries, and notes in the page where the feed ends.
func (f *Feed) unread(ctx context.Context, tx pgx.Tx, q Query, page *Page) (entries []changelog.Entry, err error) {
	page.Head, err = f.logHead(ctx, tx)
	if err != nil {
		return nil, err
	}
	if page.Head > 0 {
		return changelog.After(ctx, tx, q.After, q.Tables, MaxMessages)
	}
	all, err := f.provisionalEntries(ctx, tx, q.After == 0)
	page.Provisional = len(all) > 0 || !f.hasLog.Load()
	for _, entry := range all {
		page.Head = entry.Seq()
		if entry.Seq() > q.After && (len(q.Tables) == 0 || slices.Contains(q.Tables, entry.Table)) {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// provisionalEntries are made only for a reader at the start, since another process's numbers may differ.
func (f *Feed) provisionalEntries(ctx context.Context, tx pgx.Tx, atStart bool) ([]changelog.Entry, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.provisional) > 0 || !atStart {
		return f.provisional, nil
	}
	tables, err := f.catalog(ctx, tx)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(tables))
	for i, t := range tables {
		names[i] = t.Name
	}
	f.provisional, err = changelog.Provisional(ctx, tx, names)
	return f.provisional, err
}

// logHead is 0 where there is no log.
func (f *Feed) logHead(ctx context.Context, q pg.Querier) (int64, error) {
	if !f.hasLog.Load() {
		exists, err := changelog.Exists(ctx, q)
		if err != nil || !exists {
			return 0, err
		}
		f.hasLog.Store(true)
	}
	return changelog.Head(ctx, q)
}

// Now returns the position from which a reader gets only what changes from now on.
func (f *Feed) Now(ctx context.Context) (head int64, err error) {
	err = f.db.Transact(pg.AsReader(ctx), pg.ReadOnly, func(tx pgx.Tx) error {
		head, err = f.logHead(ctx, tx)
		if err != nil {
			return err
		}
		return flushOnCommit(ctx, tx)
	})
	return head, err
}

// Wait returns once the feed no longer ends at a position. All waiters share one query, and
// without a waiter there is none. NOTIFY would cost every commit a lock, and LISTEN a connection.
func (f *Feed) Wait(ctx context.Context, position int64) error {
	for {
		polled := f.poll.DoChan("", func() (any, error) {
			time.Sleep(pollInterval)
			shared, cancel := context.WithTimeout(context.Background(), pollTimeout)
			defer cancel()
			head, err := f.logHead(shared, f.db.Pool)
			if err == nil && !f.hasLog.Load() {
				time.Sleep(noLogPause)
			}
			return head, err
		})
		select {
		case <-ctx.Done():
			return ctx.Err()
		case result := <-polled:
			head := result.Val.(int64)
			if result.Err != nil || head != 0 && head != position {
				return result.Err
			}
		}
	}
}

// Follow gives each page to deliver, for as long as there is no error.
func (f *Feed) Follow(ctx context.Context, q Query, deliver func(Page) error) error {
	for {
		page, err := f.Read(ctx, q)
		if err != nil {
			return err
		}
		if err := deliver(page); err != nil {
			return err
		}
		q.After = page.Next
		if page.Next < page.Head {
			continue
		}
		if err := f.Wait(ctx, page.Next); err != nil {
			return err
		}
	}
}
