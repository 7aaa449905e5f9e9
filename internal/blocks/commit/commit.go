// Package commit writes rows, rollups and coverage in one transaction, exactly once.
//
// The rows go in first, with no lock held, so that writers work side by side. Then, under the
// coverage lock, the transaction checks that the coverage of its heights is what it was when
// it began. If another has changed it, this one rolls back with store.ErrOverlap.
package commit

import (
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

// Writer commits to one database.
type Writer struct {
	DB *store.DB
	// Handlers gives the order in which tables are written, which prevents deadlock.
	Handlers []events.Handler
	Run      store.RunID // whose counters grow; 0 for none
}

// Piece is one handler's rows for some heights. Rows may hold other heights too.
type Piece struct {
	Handler events.Handler
	Heights span.Set
	Rows    *events.Rows
	Partial bool // whether it does
}

// Count is what a transaction stored.
type Count struct{ Blocks, Rows int64 }

// load is one handler's share of a transaction.
type load struct {
	handler events.Handler
	heights span.Set
	entries events.Entries
	before  span.Set // those of heights that were covered when it began
	replace bool     // whether there may be rows to remove

	rows, anomalies io.Reader
	added           []events.Tuples
	hasAnomalies    bool
}

// Add stores the pieces, leaving out heights that are already covered, so repeating it after
// a lost reply is safe. Rows found at an uncovered height are replaced.
func (w Writer) Add(ctx context.Context, pieces []Piece) (count Count, err error) {
	for _, p := range pieces {
		if err := p.Rows.Resolve(ctx, w.DB); err != nil {
			return count, err
		}
	}
	// Ascending, so that two transactions with the same heights meet at their first row.
	pieces = slices.SortedFunc(slices.Values(pieces), func(a, b Piece) int { return int(a.Heights.Hull().From - b.Heights.Hull().From) })
	err = w.DB.Quickly(ctx, func(tx pgx.Tx) error {
		loads := w.gather(pieces)
		if err := survey(ctx, tx, loads); err != nil {
			return err
		}
		for _, l := range loads {
			l.heights, l.before = l.heights.Subtract(l.before), nil
			l.take(pieces)
		}
		count, err = w.write(ctx, tx, slices.DeleteFunc(loads, func(l *load) bool { return len(l.heights) == 0 }))
		return err
	})
	return count, err
}

func (w Writer) gather(pieces []Piece) (loads []*load) {
	for _, h := range w.Handlers {
		var ranges []span.Range
		entries := events.Entries{}
		for _, p := range pieces {
			if p.Handler == h {
				ranges = append(ranges, p.Heights...)
				entries.Add(p.Rows)
			}
		}
		if len(ranges) > 0 {
			loads = append(loads, &load{handler: h, heights: span.NewSet(ranges...), entries: entries})
		}
	}
	return loads
}

// take gives the load the rows that the pieces have for its heights.
func (l *load) take(pieces []Piece) {
	var anomalies []events.Tuples
	for _, p := range pieces {
		if p.Handler != l.handler {
			continue
		}
		rows, odd := p.Rows.Data, p.Rows.Anomalies
		if wanted := p.Heights.Intersect(l.heights); p.Partial || wanted.Len() < p.Heights.Len() {
			rows, odd = rows.Within(wanted), odd.Within(wanted)
		}
		l.added, anomalies = append(l.added, rows), append(anomalies, odd)
		l.hasAnomalies = l.hasAnomalies || len(odd) > 0
	}
	l.rows, l.anomalies = events.Reader(l.added), events.Reader(anomalies)
}

// survey reads what is covered and whether rows are in the way, in one round trip.
func survey(ctx context.Context, tx pgx.Tx, loads []*load) error {
	batch := &pgx.Batch{}
	ranges := make([][]span.Range, len(loads))
	for i, l := range loads {
		table := l.handler.Table()
		for place, dict := range table.Dicts {
			dict.QueueCheck(batch, l.entries[place])
		}
		store.QueueRanges(batch, l.handler.Name(), l.heights, &ranges[i])
		froms, tos := l.heights.Bounds()
		batch.Queue("SELECT EXISTS (SELECT FROM "+store.InHeights(table.Ident())+") OR EXISTS (SELECT FROM "+
			store.InHeights(events.Anomalies.Ident())+" WHERE handler = $3)", froms, tos, l.handler.Name()).
			QueryRow(func(row pgx.Row) error { return row.Scan(&l.replace) })
	}
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	for i, l := range loads {
		l.before = span.NewSet(ranges[i]...).Intersect(l.heights)
	}
	return nil
}

func (w Writer) write(ctx context.Context, tx pgx.Tx, loads []*load) (count Count, err error) {
	if len(loads) == 0 {
		return count, nil
	}
	changes := make([]events.Change, len(loads))
	var heights span.Set
	for i, l := range loads {
		changes[i] = events.Change{Heights: l.heights, Added: l.added}
		if l.replace {
			changes[i].Added = nil
			if changes[i].Removed, err = remove(ctx, tx, l, i); err != nil {
				return count, err
			}
		}
		rows, err := events.Copy(ctx, tx, l.handler.Table(), l.rows)
		if err == nil && l.hasAnomalies {
			_, err = events.Copy(ctx, tx, events.Anomalies, l.anomalies)
		}
		if err != nil {
			return count, err
		}
		count.Rows, heights = count.Rows+rows, heights.Union(l.heights)
	}
	count.Blocks = heights.Len()
	for i, l := range loads {
		if rollup, ok := l.handler.(events.Rollup); ok {
			if err := rollup.UpdateRollup(ctx, w.DB, tx, changes[i]); err != nil {
				return count, err
			}
		}
	}
	return count, w.cover(ctx, tx, loads, count)
}

// cover is the part under the lock: it makes the transaction the only one to store its heights.
func (w Writer) cover(ctx context.Context, tx pgx.Tx, loads []*load, count Count) error {
	read, touching := &pgx.Batch{}, make([][]span.Range, len(loads))
	w.DB.QueueCoverageLock(read)
	for i, l := range loads {
		store.QueueRanges(read, l.handler.Name(), l.heights, &touching[i])
		if guard, ok := l.handler.(events.Guard); ok {
			guard.QueueGuard(read)
		}
	}
	if err := tx.SendBatch(ctx, read).Close(); err != nil {
		return err
	}
	write := &pgx.Batch{}
	for i, l := range loads {
		if !slices.Equal(span.NewSet(touching[i]...).Intersect(l.heights), l.before) {
			return store.ErrOverlap
		}
		store.QueueCover(write, l.handler.Name(), l.heights, touching[i])
	}
	store.QueueProgress(write, w.Run, count.Blocks, count.Rows)
	return tx.SendBatch(ctx, write).Close()
}
