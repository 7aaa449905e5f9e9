package pipeline

import (
	"context"
	"runtime"
	"time"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pipeline/commit"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/text"
)

const (
	contestDelay = 300 * time.Millisecond
	// rightOfWay is the longest that the backfill stands still for a new block.
	rightOfWay = 80 * time.Millisecond
	maxReason  = 500
)

// fetch works one job: every height of it ends up with the writers, as a dead letter, or back
// with the planner. ctx bounds the fetching, and writing what comes of it.
func (p *Pipeline) fetch(ctx, writing context.Context, j job) {
	defer func() {
		if p.plan.fetched(j); p.plan.idle() {
			p.queue.flush()
		}
	}()
	mine, lease := span.Set{j.heights}, &lease{}
	if j.atTip {
		var passed func()
		ctx, passed = p.Client.Ahead(ctx, j.announced.Add(rightOfWay))
		defer passed()
	} else {
		mine, lease = p.claim(ctx, &j)
	}
	defer lease.release(writing)

	var wanting []events.Handler
	for i, h := range p.Handlers {
		if len(j.needs[i]) > 0 {
			wanting = append(wanting, h)
		}
	}
	for _, heights := range mine {
		began := time.Now()
		for outcome := range p.fetcher.Fetch(ctx, heights, events.FilterOf(wanting), j.again) {
			switch {
			case outcome.Batch != nil:
				fetched := time.Now()
				parcel := p.decode(j, outcome.Heights, outcome.Batch)
				p.account(time.Since(began), outcome.Batch.Decoding+time.Since(fetched))
				p.deliver(writing, j, parcel, lease)
			case len(outcome.Faults) > 0:
				p.account(time.Since(began), 0)
				p.bury(writing, failureOf(outcome.Heights.From, outcome.Faults), j.needs)
			default:
				p.account(time.Since(began), 0)
				p.plan.postpone(span.Set{outcome.Heights}, j.retryDelay())
			}
			began = time.Now()
		}
	}
}

// claim narrows a job to the heights that no other process is fetching or has just stored.
func (p *Pipeline) claim(ctx context.Context, j *job) (mine span.Set, held *lease) {
	claim, now := p.claims.Take(ctx, j.heights, events.Names(p.Handlers))
	var lacking span.Set
	covered := make([]span.Set, len(j.needs))
	for i, h := range p.Handlers {
		standing := now[h.Name()]
		covered[i] = standing.Covered.Within(j.heights)
		j.needs[i] = j.needs[i].Subtract(standing.Covered)
		lacking = lacking.Union(j.needs[i].Subtract(standing.Parked()))
	}
	if mine = lacking; !j.steal {
		mine = lacking.Intersect(claim.Won)
	}
	if others := (span.Set{j.heights}).Subtract(mine); len(others) > 0 {
		p.plan.stored(nil, covered)
		p.plan.contest(lacking.Subtract(mine))
		p.plan.postpone(others, contestDelay)
	}
	return mine, newLease(p.claims, claim)
}

func (p *Pipeline) decode(j job, heights span.Range, batch *cosmos.Batch) *parcel {
	out := &parcel{heights: heights, pieces: make([]commit.Piece, len(p.Handlers))}
	for i, h := range p.Handlers {
		if needs := j.needs[i].Within(heights); len(needs) > 0 {
			out.pieces[i] = commit.Piece{Handler: h, Heights: needs, Rows: events.Decode(h, batch.Blocks, needs)}
		}
	}
	return out
}

func (p *Pipeline) deliver(ctx context.Context, j job, out *parcel, held *lease) {
	began := time.Now()
	if j.atTip {
		p.store(ctx, []*parcel{out})
		return
	}
	out.lease = held.share()
	p.queue.put(ctx, out)
	p.totals.database.Add(int64(time.Since(began)))
}

// account splits a worker's time between the nodes and decoding. While more workers than
// processors are at work, each moment of decoding also keeps others waiting for a processor.
func (p *Pipeline) account(elapsed, decoding time.Duration) {
	crowding := max(1, p.plan.load()/runtime.GOMAXPROCS(0))
	decoding = min(elapsed, decoding*time.Duration(crowding))
	p.totals.decoding.Add(int64(decoding))
	p.totals.nodes.Add(int64(elapsed - decoding))
}

func failureOf(height int64, faults fleet.Faults) store.Failure {
	failure := store.Failure{Height: height, Class: string(faults[0].Class), Reason: text.Clip(faults.Error(), maxReason)}
	for _, f := range faults {
		failure.Replies = append(failure.Replies, store.Reply{Endpoint: f.Endpoint.Name(), Class: string(f.Class), Message: f.Detail, At: time.Now()})
	}
	return failure
}

// bury makes a busy height a dead letter of the handlers that need it.
func (p *Pipeline) bury(ctx context.Context, failure store.Failure, needs []span.Set) {
	var names []string
	for i, h := range p.Handlers {
		if needs[i].Contains(failure.Height) {
			names = append(names, h.Name())
		}
	}
	// Not repeated after an error: the first try may have counted.
	if err := p.DB.RecordFailure(ctx, names, failure, p.Settings.FailureMaxRetries); err != nil {
		p.burialLog.Do(func() {
			p.Log.Warn("a dead letter was not recorded; trying the height again", "height", failure.Height, "error", err)
		})
		p.plan.postpone(span.Set{span.At(failure.Height)}, time.Second)
		return
	}
	p.burialLog.Do(func() {
		p.Log.Warn("dead letter; basalt dead list shows them all", "height", failure.Height, "class", failure.Class, "reason", failure.Reason)
	})
	p.plan.failed(failure.Height, needs)
}
