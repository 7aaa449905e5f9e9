package pipeline

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/basalt-indexer/basalt/internal/pipeline/commit"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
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
	lease   *lease
}

func (p *parcel) weigh() (bytes int64, rows int) {
	for _, piece := range p.pieces {
		if piece.Rows != nil {
			bytes, rows = bytes+int64(piece.Rows.Size()), rows+piece.Rows.Len()
		}
	}
	return min(bytes, queueBytes), rows
}

// lease is a claim that lasts until the job and all its parcels are done with it.
// The zero lease holds nothing.
type lease struct {
	claims *store.Claims
	claim  store.Claim
	users  atomic.Int32
}

func newLease(claims *store.Claims, claim store.Claim) *lease {
	return (&lease{claims: claims, claim: claim}).share()
}

func (l *lease) share() *lease {
	l.users.Add(1)
	return l
}

func (l *lease) release(ctx context.Context) {
	if l.users.Add(-1) == 0 {
		l.claims.Release(ctx, l.claim)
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
		if q.flush(); q.room.Acquire(ctx, bytes) != nil {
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
			deadline, flushes = time.After(linger), q.flushes
		}
		_, more := p.weigh()
		parcels, rows = append(parcels, p), rows+more
	}
	return parcels
}

func (q *queue) done(parcels []*parcel) {
	for _, p := range parcels {
		bytes, _ := p.weigh()
		q.room.Release(bytes)
	}
}
