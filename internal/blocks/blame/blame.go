// Package blame fetches a range of heights, and where that fails, finds out whose fault it is.
package blame

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// How often a height must fail, with the nodes proving sound in between, before it is blamed.
	failuresAtFirst = 3
	failuresOnRetry = 1  // of a dead letter
	failuresIfFlaky = 12 // on a flaky node
	// A node is flaky for flakyMemory after it has failed a height and then served it.
	flakyMemory = time.Minute
	// absenceGrace is how long a resting node that holds a height keeps it from being blamed.
	absenceGrace = 30 * time.Second
)

// Outcome is what became of some heights. With neither Batch nor Faults, they could not be
// fetched now through no fault of their own, and should be tried again later.
type Outcome struct {
	Heights span.Range
	Batch   *source.Batch // released when the loop's body returns
	Faults  fleet.Faults  // set if a single height is to blame: what each node said of it
}

// Fetcher is safe for concurrent use.
type Fetcher struct {
	source source.Source

	mu      sync.Mutex
	flakyAt map[*fleet.Endpoint]time.Time
}

// New returns a fetcher on a source.
func New(from source.Source) *Fetcher {
	return &Fetcher{source: from, flakyAt: map[*fleet.Endpoint]time.Time{}}
}

// Fetch yields outcomes, in ascending order, that account for every height of the request but
// those handed to its LeftOut. Without a LeftOut it fetches those too.
// isRetry says that the heights have been blamed before, so less proof is needed.
func (f *Fetcher) Fetch(ctx context.Context, req source.Request, isRetry bool) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		var tally tally
		defer tally.countOwnFaults()
		todo := stack{req.Heights}
		leftOut := req.LeftOut
		if leftOut == nil {
			leftOut = todo.push
		}
		for len(todo) > 0 {
			part := req
			part.Heights = todo.pop()
			part.LeftOut = func(rest span.Range) {
				part.Heights.To = rest.From - 1
				leftOut(rest)
			}
			batch, err := f.source.Fetch(ctx, part)
			outcome := Outcome{Heights: part.Heights, Batch: batch}
			if faults := itemFaults(err); len(faults) > 0 {
				tally.failures = append(tally.failures, failure{part.Heights, faults})
				if part.Heights.Len() > 1 {
					todo.pushHalves(part.Heights)
					continue
				}
				outcome.Batch, outcome.Faults = f.judge(ctx, part, err, isRetry)
			}
			if outcome.Batch != nil && len(tally.failures) > 0 {
				tally.served = tally.served.Add(outcome.Heights)
			}
			more := yield(outcome)
			if outcome.Batch != nil {
				outcome.Batch.Release()
			}
			if !more {
				return
			}
		}
	}
}

// stack is the ranges that are left to do, the next one last.
type stack []span.Range

func (s *stack) push(r span.Range) { *s = append(*s, r) }

// pushHalves puts the lower half on top.
func (s *stack) pushHalves(r span.Range) {
	low, high := r.Halves()
	*s = append(*s, high, low)
}

func (s *stack) pop() span.Range {
	last := len(*s) - 1
	top := (*s)[last]
	*s = (*s)[:last]
	return top
}

// tally is what failed and what was served in one Fetch.
type tally struct {
	failures []failure
	served   span.Set
}

type failure struct {
	heights span.Range
	faults  fleet.Faults
}

// countOwnFaults holds against the nodes their failures at heights that were all served in the end.
func (t *tally) countOwnFaults() {
	for _, f := range t.failures {
		if t.served.Covers(f.heights) {
			f.faults.CountAsOwn()
		}
	}
}

// itemFaults returns those of err's faults that may be the heights' own: the others come from
// a node that is now resting, or that does not hold them.
func itemFaults(err error) (faults fleet.Faults) {
	errors.As(err, &faults)
	return slices.DeleteFunc(slices.Clone(faults), func(fault *fleet.Fault) bool {
		state, _, _ := fault.Endpoint.State()
		return state != fleet.Healthy || !fault.Class.CanBeItemsFault() && fault.Class != fleet.Invalid
	})
}

// judge takes a height that failed with err, and returns its block, or the faults that it is
// blamed for, or neither. It is to blame only if each node that failed it serves another block.
func (f *Fetcher) judge(ctx context.Context, req source.Request, err error, isRetry bool) (*source.Batch, fleet.Faults) {
	for failures := 1; ; failures++ {
		faults := itemFaults(err)
		for _, fault := range faults {
			sound := fault.Endpoint.Vouch(ctx)
			if !sound {
				f.noteFlaky(fault.Endpoint)
				return nil, nil
			}
		}
		if len(faults) == 0 || f.mayYetBeServed(req.Heights.From, req.Filter, faults) {
			return nil, nil
		}
		if failures >= f.failuresNeeded(faults, isRetry) {
			return nil, faults
		}
		var batch *source.Batch
		batch, err = f.source.Fetch(ctx, req)
		if err == nil {
			f.noteFlaky(batch.From)
			return batch, nil
		}
	}
}

// mayYetBeServed reports whether a node that holds the height has yet to be asked for it.
func (f *Fetcher) mayYetBeServed(height int64, filter cosmos.Filter, faults fleet.Faults) bool {
	return slices.ContainsFunc(f.source.Nodes(), func(n source.Node) bool {
		heard := slices.ContainsFunc(faults, func(fault *fleet.Fault) bool { return fault.Endpoint == n.Endpoint })
		if heard || !n.Serves(filter) || !n.Holds.Contains(height) || !n.Usable() {
			return false
		}
		state, since, _ := n.Endpoint.State()
		return state == fleet.Healthy || state == fleet.Cooling && time.Since(since) < absenceGrace
	})
}

func (f *Fetcher) noteFlaky(e *fleet.Endpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.flakyAt[e] = time.Now()
}

// failuresNeeded returns how often a height must fail to be blamed.
func (f *Fetcher) failuresNeeded(faults fleet.Faults, isRetry bool) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case slices.ContainsFunc(faults, func(fault *fleet.Fault) bool { return time.Since(f.flakyAt[fault.Endpoint]) < flakyMemory }):
		return failuresIfFlaky
	case isRetry:
		return failuresOnRetry
	default:
		return failuresAtFirst
	}
}
