package pipeline

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// queueBytes bounds the rows that are waiting or being written.
	queueBytes = 32 << 20
	// linger is how long a writer waits to fill a transaction. Large ones cost less a row,
	// above all in the rollup.
	linger = 400 * time.Millisecond
	// parcelsPerWrite bounds the ranges and the claims of one transaction.
	parcelsPerWrite = 100
)

// parcel is decoded heights on their way to the database.
type parcel struct {
	heights span.Range
	pieces  []commit.Piece // for each handler; zero if it needs none of the heights
	claim   *sharedClaim
}

func (p *parcel) weigh() (bytes int64, rows int) {
	for _, piece := range p.pieces {
		if piece.Rows != nil {
			bytes += int64(piece.Rows.Size())
			rows += piece.Rows.Len()
		}
	}
	return min(bytes, queueBytes), rows
}

// sharedClaim is a claim that lasts until the job and all its parcels are done with it.
// The zero sharedClaim holds nothing.
type sharedClaim struct {
	claims *coverage.Claims
	claim  coverage.Claim
	users  atomic.Int32
}

func newSharedClaim(claims *coverage.Claims, claim coverage.Claim) *sharedClaim {
	return (&sharedClaim{claims: claims, claim: claim}).share()
}

func (c *sharedClaim) share() *sharedClaim {
	c.users.Add(1)
	return c
}

func (c *sharedClaim) release(ctx context.Context) {
	left := c.users.Add(-1)
	if left == 0 {
		c.claims.Release(ctx, c.claim)
	}
}

// queue carries parcels from the fetchers to the writers, bounded in bytes and in number.
type queue struct {
	parcels   chan *parcel
	room      *semaphore.Weighted
	flushes   chan struct{}
	gathering sync.Mutex // one writer fills its transaction at a time
}

func newQueue(depth int) *queue {
	return &queue{parcels: make(chan *parcel, depth), room: semaphore.NewWeighted(queueBytes), flushes: make(chan struct{}, 1)}
}

// put waits for room. The parcel is dropped if ctx ends first.
func (q *queue) put(ctx context.Context, p *parcel) {
	bytes, _ := p.weigh()
	if !q.room.TryAcquire(bytes) {
		q.flush()
		if err := q.room.Acquire(ctx, bytes); err != nil {
			return
		}
	}
	select {
	case q.parcels <- p:
	case <-ctx.Done():
	}
}

// flush tells the gathering writer that no more is coming for now.
func (q *queue) flush() {
	select {
	case q.flushes <- struct{}{}:
	default:
	}
}

func (q *queue) close() { close(q.parcels) }

// gather returns the parcels for one transaction, or none once the queue is closed and empty.
// The caller gives them back with done.
func (q *queue) gather(maxRows int) (parcels []*parcel) {
	q.gathering.Lock()
	defer q.gathering.Unlock()
	var (
		deadline <-chan time.Time
		flushes  chan struct{}
		rows     int
	)
	for rows < maxRows && len(parcels) < parcelsPerWrite {
		var p *parcel
		select {
		case p = <-q.parcels:
		default:
			select {
			case p = <-q.parcels:
			case <-flushes:
				if len(q.parcels) > 0 { // it came just before the flush
					q.flush()
					continue
				}
			case <-deadline:
			}
		}
		if p == nil {
			break
		}
		if parcels == nil {
			deadline = time.After(linger)
			flushes = q.flushes
		}
		_, more := p.weigh()
		parcels = append(parcels, p)
		rows += more
	}
	return parcels
}

func (q *queue) done(parcels []*parcel) {
	for _, p := range parcels {
		bytes, _ := p.weigh()
		q.room.Release(bytes)
	}
}
