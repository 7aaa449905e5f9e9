package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/pipeline/commit"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/text"
)

const (
	// WriteRefused is the class of a dead letter whose rows PostgreSQL would not take.
	WriteRefused = "write_refused"

	contentionTries = 4
	blockedDelay    = time.Minute
	firstBackoff    = 100 * time.Millisecond
	longestBackoff  = 5 * time.Second
)

// write is one writer. It ends when the queue is closed and empty.
func (p *Pipeline) write(ctx context.Context) {
	for {
		parcels := p.queue.gather(p.Settings.WriteBatchRows)
		if len(parcels) == 0 {
			return
		}
		began := time.Now()
		p.store(ctx, parcels)
		p.totals.writing.Add(int64(time.Since(began)))
		p.queue.done(parcels)
		for _, done := range parcels {
			done.lease.release(ctx)
		}
	}
}

// store commits parcels, waiting out any outage. If PostgreSQL refuses the rows themselves, it
// halves the work until one handler's height is to blame.
func (p *Pipeline) store(ctx context.Context, parcels []*parcel) {
	var (
		pieces  []commit.Piece
		heights span.Set
	)
	for _, parcel := range parcels {
		heights = heights.Add(parcel.heights)
		pieces = append(pieces, parcel.pieces...)
	}
	p.storePieces(ctx, slices.DeleteFunc(pieces, func(piece commit.Piece) bool { return piece.Rows == nil }))
	p.plan.stored(heights, nil)
}

func (p *Pipeline) storePieces(ctx context.Context, pieces []commit.Piece) {
	var count commit.Count
	tries := 0
	err := p.persist(ctx, "write", func() (err error) {
		for {
			count, err = p.writer.Add(ctx, pieces)
			// A clash on a key is first taken for another process at the same heights.
			if tries++; !store.IsContention(err) || store.IsDataFault(err) && tries >= contentionTries {
				return err
			}
		}
	})
	switch {
	case err == nil:
		p.totals.blocks.Add(count.Blocks)
		p.totals.rows.Add(count.Rows)
		p.plan.stored(nil, p.heightsOf(pieces))
	case ctx.Err() != nil:
	case store.IsBlocked(err):
		var heights span.Set
		for _, own := range p.heightsOf(pieces) {
			heights = heights.Union(own)
		}
		p.Log.Warn("another transaction has held these heights for long; see pg_stat_activity. Other work goes on", "heights", heights.String())
		p.plan.postpone(heights, blockedDelay)
	case !store.IsDataFault(err):
		p.fail(err)
	case len(pieces) > 1:
		p.storePieces(ctx, pieces[:len(pieces)/2])
		p.storePieces(ctx, pieces[len(pieces)/2:])
	case pieces[0].Heights.Len() > 1:
		low, high := pieces[0].Heights.Hull().Halves()
		for _, half := range []span.Range{low, high} {
			piece := pieces[0]
			piece.Heights, piece.Partial = piece.Heights.Within(half), true
			p.storePieces(ctx, []commit.Piece{piece})
		}
	default:
		failure := store.Failure{Height: pieces[0].Heights[0].From, Class: WriteRefused, Reason: text.Clip(text.Clean(err.Error()), maxReason)}
		p.bury(ctx, failure, p.heightsOf(pieces))
	}
}

// heightsOf returns the heights that pieces have for each handler.
func (p *Pipeline) heightsOf(pieces []commit.Piece) []span.Set {
	heights := make([]span.Set, len(p.Handlers))
	for _, piece := range pieces {
		i := slices.Index(p.Handlers, piece.Handler)
		heights[i] = heights[i].Union(piece.Heights)
	}
	return heights
}

// persist runs work until it succeeds, pausing the pipeline while the database is at fault:
// away, full, or without a table or a right that the operator can restore. It gives up on
// rows that are refused or blocked, and on what only a restart can mend.
func (p *Pipeline) persist(ctx context.Context, kind string, work func() error) error {
	for wait := firstBackoff; ; wait = min(2*wait, longestBackoff) {
		err := work()
		hopeless := kind == "write" && (store.IsDataFault(err) || store.IsBlocked(err)) || errors.Is(err, events.ErrOutdated) ||
			kind == "start" && !store.IsOutage(err)
		if err == nil || hopeless || ctx.Err() != nil {
			p.noteDatabase(kind, nil)
			return err
		}
		p.noteDatabase(kind, err)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
}

// noteDatabase records how the database last answered one kind of work.
func (p *Pipeline) noteDatabase(kind string, err error) {
	var before, after int
	p.plan.change(func() {
		before = len(p.plan.databaseFaults)
		if delete(p.plan.databaseFaults, kind); err != nil {
			p.plan.databaseFaults[kind] = err
		}
		after = len(p.plan.databaseFaults)
	})
	if before == 0 && after > 0 {
		p.Log.Error("paused: the database does not take work; retrying", "error", err)
	} else if before > 0 && after == 0 {
		p.Log.Info("the database is back")
		p.Refresh()
	}
}
