// Package commit writes rows, rollups and coverage in one transaction, exactly once.
//
// The rows go in first, with no lock held, so that writers work side by side. Then, under the
// coverage lock, the transaction checks that the coverage of its heights is what it was when
// it began. If another has changed it, this one rolls back with ErrOverlap. If its blocks do not
// link to those that are stored, it rolls back with a *hashes.UnlinkedError.
package commit

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/expired"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// ErrOverlap means that another transaction changed the coverage of the heights being written.
var ErrOverlap = errors.New("another process stored these heights first")

// IsContention reports whether a commit may have failed because of another at work on the same
// rows, so that it can succeed a moment later.
func IsContention(err error) bool {
	return errors.Is(err, ErrOverlap) || errors.Is(err, dictionary.ErrStale) || pg.IsContention(err)
}

// Writer commits to one database.
type Writer struct {
	DB *pg.DB
	// Handlers gives the order in which tables are written, which prevents deadlock.
	Handlers []events.Handler
	Run      coverage.RunID // whose counters grow; 0 for none
	Newest   int64          // see hashes.Addition
}

// Piece is one handler's rows for some heights.
type Piece struct {
	Handler events.Handler
	Heights span.Set
	Rows    *events.Rows
	// HasOtherHeights says that Rows also holds rows outside Heights, which are left out.
	HasOtherHeights bool
	// Marks are those of the blocks that the rows came from, ascending. Pieces may share the slice.
	Marks []cosmos.Mark
}

// Count is what a transaction stored.
type Count struct{ Blocks, Rows int64 }

// load is one handler's share of a transaction.
type load struct {
	handler       events.Handler
	heights       span.Set
	entries       events.Entries
	coveredBefore span.Set // the part of heights that was covered when the transaction began
	hasOldRows    bool     // there may be rows at its heights, to be removed first
	uncover       bool     // its heights, which are one range, are to be missing afterwards
	expire        bool     // with uncover: only for this handler, and its rollup keeps their totals
	expiring      span.Set // with expire: the part of heights that was stored
	expired       span.Set // the part of heights that retention has removed, as last read

	rows, anomalies io.Reader
	added           []events.Tuples
	hasAnomalies    bool
}

// Add stores the pieces, leaving out heights that are covered or expired, so repeating it after
// a lost reply is safe. Rows found at an uncovered height are replaced.
func (w Writer) Add(ctx context.Context, pieces []Piece) (count Count, err error) {
	for _, p := range pieces {
		if err := p.Rows.Resolve(ctx, w.DB); err != nil {
			return count, err
		}
	}
	// Ascending, so that two transactions with the same heights meet at their first row.
	pieces = slices.SortedFunc(slices.Values(pieces), func(a, b Piece) int { return int(a.Heights.Hull().From - b.Heights.Hull().From) })
	err = w.DB.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		loads := w.gather(pieces)
		if err := readCoverage(ctx, tx, loads); err != nil {
			return err
		}
		for _, l := range loads {
			l.heights = l.heights.Subtract(l.coveredBefore).Subtract(l.expired)
			l.coveredBefore = nil
			l.take(pieces)
		}
		count, err = w.write(ctx, tx, slices.DeleteFunc(loads, func(l *load) bool { return len(l.heights) == 0 }), marksOf(pieces))
		return err
	})
	return count, err
}

func marksOf(pieces []Piece) (marks []cosmos.Mark) {
	taken := map[*cosmos.Mark]bool{}
	for _, p := range pieces {
		if len(p.Marks) > 0 && !taken[&p.Marks[0]] {
			taken[&p.Marks[0]] = true
			marks = append(marks, p.Marks...)
		}
	}
	return marks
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
		rows := p.Rows.Data
		ownAnomalies := p.Rows.Anomalies
		if wanted := p.Heights.Intersect(l.heights); p.HasOtherHeights || wanted.Len() < p.Heights.Len() {
			rows = rows.Within(wanted)
			ownAnomalies = ownAnomalies.Within(wanted)
		}
		l.added = append(l.added, rows)
		anomalies = append(anomalies, ownAnomalies)
		l.hasAnomalies = l.hasAnomalies || len(ownAnomalies) > 0
	}
	l.rows = events.Reader(l.added)
	l.anomalies = events.Reader(anomalies)
}

// readCoverage reads what is covered and whether rows are in the way, in one round trip.
func readCoverage(ctx context.Context, tx pgx.Tx, loads []*load) error {
	batch := &pgx.Batch{}
	ranges := make([][]span.Range, len(loads))
	for i, l := range loads {
		table := l.handler.Table()
		for place, dict := range table.Dicts {
			dict.QueueCheck(batch, l.entries[place])
		}
		coverage.QueueRanges(batch, l.handler.Name(), l.heights, &ranges[i])
		expired.QueueRead(batch, l.handler.Name(), l.heights, &l.expired)
		froms, tos := l.heights.Bounds()
		batch.Queue("SELECT EXISTS (SELECT FROM "+coverage.InHeights(table.Ident())+") OR EXISTS (SELECT FROM "+
			coverage.InHeights(events.Anomalies.Ident())+" WHERE handler = $3)", froms, tos, l.handler.Name()).
			QueryRow(func(row pgx.Row) error { return row.Scan(&l.hasOldRows) })
	}
	if err := tx.SendBatch(ctx, batch).Close(); err != nil {
		return err
	}
	for i, l := range loads {
		l.coveredBefore = span.NewSet(ranges[i]...).Intersect(l.heights)
	}
	return nil
}
