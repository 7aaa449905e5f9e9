package hashes

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// UnlinkedError is a fetched block that is not of one chain with another, at its height or next to it.
type UnlinkedError struct{ Fetched, Other int64 }

func (e *UnlinkedError) Error() string {
	if e.Fetched == e.Other {
		return fmt.Sprintf("block %d is not the one that is stored", e.Fetched)
	}
	return fmt.Sprintf("block %d does not link to the stored block %d", e.Fetched, e.Other)
}

// Addition is the blocks of one transaction. Both of its steps run under the coverage lock.
type Addition struct {
	Marks   []cosmos.Mark // ascending
	Heights span.Set      // all that the transaction stores
	// Newest is the highest height that the run means to store, or 0. It spares a backfill the
	// writing of hashes that would soon be too old to keep.
	Newest int64

	stored map[int64]cosmos.Mark // at the heights and next to them
	top    int64                 // the highest stored
}

// QueueRead adds to a batch the reading of what the blocks must link to.
func (a *Addition) QueueRead(batch *pgx.Batch) {
	if len(a.Marks) == 0 {
		return
	}
	a.stored = map[int64]cosmos.Mark{}
	froms, tos := a.Heights.Bounds()
	batch.Queue(`SELECT found.* FROM unnest($1::bigint[], $2::bigint[]) AS wanted (first, last),
		LATERAL (`+selectMarks+`WHERE height BETWEEN first - 1 AND last + 1 OFFSET 0) AS found`, froms, tos).
		Query(func(rows pgx.Rows) error {
			found, err := pgx.CollectRows(rows, scanMark)
			for _, m := range found {
				a.stored[m.Height] = m
			}
			return err
		})
	batch.Queue("SELECT coalesce(max(height), 0) FROM indexer_hashes").QueryRow(func(row pgx.Row) error { return row.Scan(&a.top) })
}

// Write stores the new hashes, or returns an *UnlinkedError. It adds the upkeep of the old ones to a
// batch that covers the heights. ranges are those of the handlers that the heights become part of.
func (a *Addition) Write(ctx context.Context, tx pgx.Tx, batch *pgx.Batch, handlers []string, ranges []span.Range) error {
	if len(a.Marks) == 0 {
		return nil
	}
	if err := a.checkLinks(); err != nil {
		return err
	}
	isEnd := map[int64]bool{}
	for _, r := range ranges {
		isEnd[r.From] = true
		isEnd[r.To] = true
	}
	top := max(a.top, a.Marks[len(a.Marks)-1].Height)
	tooOld := max(top, a.Newest) - Depth
	err := a.insert(ctx, tx, func(m *cosmos.Mark) bool { return m.Height > tooOld || isEnd[m.Height] || m.UncheckedResults.Known() })
	if err != nil {
		return err
	}
	a.queueResults(batch)

	aged := span.Range{From: max(1, a.top-Depth+1), To: min(a.top, top-Depth)}
	var joined []int64
	for height := range a.stored {
		if height <= tooOld && !isEnd[height] {
			joined = append(joined, height)
		}
	}
	if !aged.Empty() || len(joined) > 0 {
		batch.Queue(forgetUnlessEnd, aged.From, aged.To, joined, handlers)
	}
	return nil
}

// OFFSET 0 makes each test one look into an index, however many ranges there are.
const forgetUnlessEnd = `DELETE FROM indexer_hashes
	WHERE height = ANY(ARRAY(SELECT height FROM indexer_hashes WHERE height BETWEEN $1 AND $2) || $3::bigint[])
		AND unchecked_results IS NULL
		AND NOT EXISTS (SELECT FROM indexer_ranges WHERE handler = ANY($4) AND from_height = height OFFSET 0)
		AND NOT EXISTS (SELECT FROM indexer_ranges WHERE handler = ANY($4) AND to_height = height OFFSET 0)`

func (a *Addition) checkLinks() error {
	for i := range a.Marks {
		m := &a.Marks[i]
		before := a.stored[m.Height-1].Hash
		if i > 0 && a.Marks[i-1].Height == m.Height-1 {
			before = a.Marks[i-1].Hash
		}
		switch {
		case m.Hash.Differs(a.stored[m.Height].Hash):
			return &UnlinkedError{m.Height, m.Height}
		case m.Parent.Differs(before):
			return &UnlinkedError{m.Height, m.Height - 1}
		// A block has no Parent where its chain's links have proved to mean something else.
		case m.Parent.Known() && m.Hash.Differs(a.stored[m.Height+1].Parent):
			return &UnlinkedError{m.Height, m.Height + 1}
		}
	}
	return nil
}

func (a *Addition) insert(ctx context.Context, tx pgx.Tx, keep func(*cosmos.Mark) bool) error {
	var tuples events.Tuples
	for i := range a.Marks {
		m := &a.Marks[i]
		if _, has := a.stored[m.Height]; !has && keep(m) {
			tuples = tuples.WithBlockRow(m.Height, m.Time, m.Hash[:], orNull(&m.Parent), orNull(&m.UncheckedResults))
		}
	}
	if len(tuples) == 0 {
		return nil
	}
	_, err := events.CopyTo(ctx, tx, "indexer_hashes", bytes.NewReader(tuples))
	return err
}

// queueResults brings up to date which stored results are unchecked.
func (a *Addition) queueResults(batch *pgx.Batch) {
	for i := range a.Marks {
		m := &a.Marks[i]
		if before := a.stored[m.Height-1]; before.UncheckedResults.Known() && before.UncheckedResults == m.ParentResults {
			batch.Queue(replaceUnchecked, before.Height, before.UncheckedResults[:], nil)
		}
		old, has := a.stored[m.Height]
		if !has || !m.UncheckedResults.Known() || m.UncheckedResults == old.UncheckedResults {
			continue
		}
		doubted := m.UncheckedResults
		if old.UncheckedResults.Known() {
			// Two handlers have read unlike results, so one has wrong ones. No header vouches for this.
			doubted = sha256.Sum256(slices.Concat(doubted[:], old.UncheckedResults[:]))
		}
		batch.Queue(replaceUnchecked, m.Height, orNull(&old.UncheckedResults), doubted[:])
	}
}
