package capacity

import (
	"context"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

// Effort says when a level has been measured enough: after Requests and AtLeast, if
// its throughput is by then known well enough, and else after AtMost. It never ends before two rounds.
type Effort struct {
	Requests        int
	AtLeast, AtMost time.Duration
}

// DefaultEffort takes from eight seconds for a node, up to about a minute for a slow one.
var DefaultEffort = Effort{Requests: 60, AtLeast: time.Second, AtMost: 5 * time.Second}

// A node is failing once it says that it is overloaded, or has failed this often.
const (
	failingErrors = 3
	failingShare  = 0.05
	// The share is of at least this many replies, so that a few early errors do not make it large.
	leastReplies = 60
)

// level is the measurement at one concurrency. The first round of replies is
// left out, as it pays for connections, and so is the last, whose load is
// ebbing. What lies between is a whole number of rounds at steady load.
type level struct {
	concurrency int
	effort      Effort

	mu              sync.Mutex
	replies, errors int
	began, ended    time.Time
	took            []time.Duration // of the successes since began
	sum, squares    float64         // of took, in seconds
	failure         error
}

// measure keeps that many requests in flight. The error says that the node began to fail.
func measure(ctx context.Context, request Request, concurrency int, effort Effort) (monitor.Point, error) {
	l := &level{concurrency: concurrency, effort: effort, began: time.Now()}
	var workers sync.WaitGroup
	for range concurrency {
		// A request under way is left to finish, or the node would still be busy with it at the next level.
		workers.Go(func() {
			for more := true; more && ctx.Err() == nil; {
				sent := time.Now()
				more = l.record(sent, panics.Run(func() error { return request(ctx) }))
			}
		})
	}
	workers.Wait()

	spread := fleet.Percentiles(l.took)
	point := monitor.Point{
		Concurrency: concurrency, Errors: int64(l.errors),
		P50: spread.P50.Seconds() * 1000, P99: spread.P99.Seconds() * 1000,
	}
	if l.ended.After(l.began) {
		point.PerSec = float64(len(l.took)) / l.ended.Sub(l.began).Seconds()
	}
	return point, l.failure
}

// record notes one reply, and reports whether to send another request.
func (l *level) record(sent time.Time, err error) (more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	if !l.ended.IsZero() && l.failure == nil {
		return false
	}
	l.replies++
	if err == nil {
		took := now.Sub(sent)
		l.took = append(l.took, took)
		l.sum += took.Seconds()
		l.squares += took.Seconds() * took.Seconds()
	} else {
		l.errors++
	}
	if err != nil && l.failure == nil && l.failing(err) {
		l.failure = err
	}
	switch {
	case l.failure != nil: // the level is cut short, so every reply still to come counts
		l.ended = now
	case l.replies == l.concurrency:
		l.began, l.took = now, nil
		l.sum, l.squares = 0, 0
	case l.enough(now):
		l.ended = now
	}
	return l.ended.IsZero()
}

func (l *level) failing(err error) bool {
	class := fleet.ClassOf(err)
	return class == fleet.RateLimited || class == fleet.Timeout ||
		l.errors >= failingErrors && float64(l.errors) >= failingShare*float64(max(l.replies, leastReplies))
}

func (l *level) enough(now time.Time) bool {
	counted, elapsed := l.replies-l.concurrency, now.Sub(l.began)
	if counted < 2*l.concurrency || counted%l.concurrency != 0 {
		return false
	}
	return counted >= l.effort.Requests && elapsed >= l.effort.AtLeast && l.steady() || elapsed >= l.effort.AtMost
}

// steadyWithin is the standard error, as a share of the mean, that keeps chance from passing for a dip of 10 %.
const steadyWithin = 0.04

// steady reports whether the mean time of a request is known well enough. At a fixed load the
// throughput follows from it, and blocks of very different weights make it slow to settle.
func (l *level) steady() bool {
	if l.sum == 0 {
		return true
	}
	return l.squares/(l.sum*l.sum)-1/float64(len(l.took)) <= steadyWithin*steadyWithin
}
