package pipeline

import (
	"context"
	"runtime"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

const (
	contestDelay = 300 * time.Millisecond
	// rightOfWay is the longest that the backfill stands still for a new block.
	rightOfWay = 80 * time.Millisecond
	maxReason  = 500
)

// fetch works one job: every height of it ends up with the writers, as a dead letter, or back
// with the planner. ctx bounds the requests to the nodes, and writing bounds those to the database.
func (p *Pipeline) fetch(ctx, writing context.Context, j job) {
	defer func() {
		p.plan.fetched(j)
		if p.plan.idle() {
			p.queue.flush()
		}
	}()
	mine := span.Set{j.heights}
	claim := &sharedClaim{}
	if j.atTip {
		writing = pg.AsTip(writing)
		var passed func()
		ctx, passed = p.Source.Ahead(ctx, j.announced.Add(rightOfWay))
		defer passed()
	} else {
		mine, claim = p.claim(ctx, &j)
	}
	defer claim.release(writing)

	filter := events.FilterFor(p.Handlers, j.needs, j.heights)
	for _, heights := range mine {
		began := time.Now()
		request := source.Request{Heights: heights, Filter: filter, LeftOut: p.plan.giveBack}
		for outcome := range p.fetcher.Fetch(ctx, request, j.again) {
			switch {
			case outcome.Batch != nil:
				fetched := time.Now()
				parcel := p.decode(j, outcome.Heights, outcome.Batch)
				p.countTime(time.Since(began), outcome.Batch.Decoding+time.Since(fetched))
				p.deliver(writing, j, parcel, claim)
			case len(outcome.Faults) > 0:
				p.countTime(time.Since(began), 0)
				p.recordDeadLetter(writing, failureOf(outcome.Heights.From, outcome.Faults), j.needs)
			default:
				p.countTime(time.Since(began), 0)
				p.plan.postpone(span.Set{outcome.Heights}, j.retryDelay())
			}
			began = time.Now()
		}
	}
}

// claim narrows a job to the heights that no other process is fetching or has just stored.
func (p *Pipeline) claim(ctx context.Context, j *job) (mine span.Set, held *sharedClaim) {
	claim, now := p.claims.Take(ctx, j.heights, events.Names(p.Handlers))
	var lacking span.Set
	covered := make([]span.Set, len(j.needs))
	for i, h := range p.Handlers {
		standing := now[h.Name()]
		covered[i] = standing.Covered.Within(j.heights)
		j.needs[i] = j.needs[i].Subtract(standing.Covered)
		lacking = lacking.Union(j.needs[i].Subtract(standing.Parked()))
	}
	mine = lacking
	if !j.steal {
		mine = lacking.Intersect(claim.Won)
	}
	if others := (span.Set{j.heights}).Subtract(mine); len(others) > 0 {
		p.plan.stored(nil, covered)
		p.plan.contest(lacking.Subtract(mine))
		p.plan.postpone(others, contestDelay)
	}
	return mine, newSharedClaim(p.claims, claim)
}

func (p *Pipeline) decode(j job, heights span.Range, batch *source.Batch) *parcel {
	out := &parcel{heights: heights, pieces: make([]commit.Piece, len(p.Handlers))}
	marks := cosmos.Marks(batch.Blocks)
	for i, rows := range events.Decode(p.Handlers, j.needs, heights, batch.Blocks) {
		if rows != nil {
			out.pieces[i] = commit.Piece{Handler: p.Handlers[i], Heights: rows.Heights, Rows: rows, Marks: marks}
		}
	}
	return out
}

func (p *Pipeline) deliver(ctx context.Context, j job, out *parcel, claim *sharedClaim) {
	began := time.Now()
	if j.atTip {
		p.store(ctx, []*parcel{out})
		return
	}
	out.claim = claim.share()
	p.queue.put(ctx, out)
	p.totals.database.Add(int64(time.Since(began)))
}

// countTime splits a worker's time between the nodes and decoding. While more workers than
// processors are at work, each moment of decoding also keeps others waiting for a processor.
func (p *Pipeline) countTime(elapsed, decoding time.Duration) {
	crowding := max(1, p.plan.jobsOut()/runtime.GOMAXPROCS(0))
	decoding = min(elapsed, decoding*time.Duration(crowding))
	p.totals.decoding.Add(int64(decoding))
	p.totals.nodes.Add(int64(elapsed - decoding))
}

func failureOf(height int64, faults fleet.Faults) coverage.Failure {
	failure := coverage.Failure{Height: height, Class: string(faults[0].Class), Reason: text.Clip(faults.Error(), maxReason)}
	for _, f := range faults {
		failure.Replies = append(failure.Replies, coverage.Reply{Endpoint: f.Endpoint.Name(), Class: string(f.Class), Message: f.Detail, At: time.Now()})
	}
	return failure
}

// recordDeadLetter makes a busy height a dead letter of the handlers that need it.
func (p *Pipeline) recordDeadLetter(ctx context.Context, failure coverage.Failure, needs []span.Set) {
	var names []string
	for i, h := range p.Handlers {
		if needs[i].Contains(failure.Height) {
			names = append(names, h.Name())
		}
	}
	// Not repeated after an error: the first try may have counted.
	if err := coverage.RecordFailure(ctx, p.DB, names, failure, p.Settings.FailureMaxRetries); err != nil {
		p.deadLetterLog.Do(func() {
			p.Log.Warn("a dead letter was not recorded; trying the height again", "height", failure.Height, "error", err)
		})
		p.plan.postpone(span.Set{span.At(failure.Height)}, time.Second)
		return
	}
	p.deadLetterLog.Do(func() {
		p.Log.Warn("dead letter; basalt dead list shows them all", "height", failure.Height, "class", failure.Class, "reason", failure.Reason)
	})
	p.plan.failed(failure.Height, needs)
}
