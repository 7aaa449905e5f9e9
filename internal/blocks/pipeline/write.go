package pipeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

const (
	// WriteRefused is the class of a dead letter whose rows PostgreSQL would not take.
	WriteRefused = "write_refused"

	contentionTries = 4
	blockedDelay    = time.Minute
	timeoutDelay    = 5 * time.Second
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
			done.claim.release(ctx)
		}
	}
}

// store commits parcels, waiting out any outage. If PostgreSQL refuses the rows themselves, it
// halves the work until one handler's height is to blame. It also halves work that takes too long.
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
	heights := allHeights(pieces)
	if heights.Len() > p.writeLimit.at(time.Now()) {
		p.storeHalves(ctx, pieces)
		return
	}
	var count commit.Count
	var unlinked *hashes.UnlinkedError
	writer := p.writer
	writer.Newest = p.plan.newestWanted()
	tries := 0
	worthWaiting := func(err error) bool {
		return canBeMended(err) && !pg.IsDataFault(err) && !pg.IsBlocked(err) && !pg.IsTimeout(err) && !errors.As(err, &unlinked)
	}
	err := p.retryDatabase(ctx, worthWaiting, func() (err error) {
		for {
			count, err = writer.Add(ctx, pieces)
			tries++
			// A clash on a key is first taken for another process at the same heights.
			if !commit.IsContention(err) || pg.IsDataFault(err) && tries >= contentionTries {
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
	case unlinked != nil:
		p.storeAllButUnlinked(ctx, pieces, unlinked)
	case pg.IsBlocked(err):
		p.Log.Warn("another transaction has held these heights for long. Other work goes on", "heights", heights.String())
		p.plan.postpone(heights, blockedDelay)
	case pg.IsTimeout(err) && heights.Len() > 1:
		limit := p.writeLimit.timedOut(heights.Len(), time.Now())
		p.timeoutLog.Do(func() {
			p.Log.Warn("a write met the database's statement_timeout; writing fewer heights at a time", "heights", limit)
		})
		p.storeHalves(ctx, pieces)
	case pg.IsTimeout(err):
		// No dead letter: a lock or a busy server may be the cause.
		p.deadLetterLog.Do(func() {
			p.Log.Warn("even one height meets the database's statement_timeout; raise it for Basalt's role. Other work goes on", "height", heights.String())
		})
		p.plan.postpone(heights, timeoutDelay)
	case !pg.IsDataFault(err):
		p.fail(err)
	case len(pieces) > 1 || heights.Len() > 1:
		p.storeHalves(ctx, pieces)
	default:
		failure := coverage.Failure{Height: pieces[0].Heights[0].From, Class: WriteRefused, Reason: text.Clip(text.Clean(err.Error()), maxReason)}
		p.recordDeadLetter(ctx, failure, p.heightsOf(pieces))
	}
}

// storeHalves stores pieces in two parts: by height, or by handler if there is only one height.
func (p *Pipeline) storeHalves(ctx context.Context, pieces []commit.Piece) {
	hull := allHeights(pieces).Hull()
	if hull.Len() == 1 {
		p.storePieces(ctx, pieces[:len(pieces)/2])
		p.storePieces(ctx, pieces[len(pieces)/2:])
		return
	}
	low, high := hull.Halves()
	for _, half := range []span.Range{low, high} {
		var part []commit.Piece
		for _, piece := range pieces {
			piece.HasOtherHeights = piece.HasOtherHeights || !half.Covers(piece.Heights.Hull())
			piece.Heights = piece.Heights.Within(half)
			if len(piece.Heights) > 0 {
				part = append(part, piece)
			}
		}
		p.storePieces(ctx, part)
	}
}

func allHeights(pieces []commit.Piece) span.Set {
	var ranges []span.Range
	for _, piece := range pieces {
		ranges = append(ranges, piece.Heights...)
	}
	return span.NewSet(ranges...)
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

// outage is a piece of work that waits for the database. No fetch starts while there is any.
type outage struct{ err error }

// canBeMended reports whether an error can pass without a restart: the database is away, full,
// or without a table or a right that the operator can restore.
func canBeMended(err error) bool { return !hopeless.Is(err) }

// retryDatabase runs work until it succeeds or fails in a way that is not worth waiting for.
// Meanwhile the pipeline is paused, whatever becomes of other work.
func (p *Pipeline) retryDatabase(ctx context.Context, worthWaiting func(error) bool, work func() error) error {
	var waiting *outage
	for wait := firstBackoff; ; wait = min(2*wait, longestBackoff) {
		err := work()
		if err == nil || !worthWaiting(err) || ctx.Err() != nil {
			if waiting != nil {
				p.replaceOutage(waiting, nil)
			}
			return err
		}
		latest := &outage{err}
		p.replaceOutage(waiting, latest)
		waiting = latest
		_ = sleep.For(ctx, wait) // the next round sees a stop
	}
}

// replaceOutage takes one outage off the planner and puts another on. Either may be nil.
func (p *Pipeline) replaceOutage(old, latest *outage) {
	var before, after int
	p.plan.change(func() {
		before = len(p.plan.outages)
		p.plan.outages = slices.DeleteFunc(append(p.plan.outages, latest), func(o *outage) bool { return o == old || o == nil })
		after = len(p.plan.outages)
	})
	if before == 0 && after > 0 {
		p.Log.Error("paused: the database does not take work; retrying", "error", latest.err)
	} else if before > 0 && after == 0 {
		p.Log.Info("the database is back")
		p.Refresh()
	}
}
