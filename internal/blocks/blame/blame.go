// Package bisect fetches a range of heights, and where that fails, finds out whose fault it is.
package bisect

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

const (
	// How often a height must fail, with the nodes proving sound in between, to be blamed.
	firstRounds, retryRounds = 3, 1
	// A node that has lately failed a height and then served it proves little by failing again.
	flakyRounds = 12
	flakyMemory = time.Minute
	// absenceGrace is how long a resting node that holds a height keeps it from being blamed.
	absenceGrace = 30 * time.Second
)

// Outcome is what became of some heights. With neither Batch nor Faults, they could not be
// fetched now through no fault of their own, and should be tried again later.
type Outcome struct {
	Heights span.Range
	Batch   *cosmos.Batch // released when the loop's body returns
	Faults  fleet.Faults  // for a single height, what each node said of it: it is to blame
}

// Fetcher is safe for concurrent use.
type Fetcher struct {
	client *cosmos.Client

	mu    sync.Mutex
	flaky map[*fleet.Endpoint]time.Time
	fit   int64 // heights that fit in one batch's memory
}

// New returns a fetcher on a client.
func New(client *cosmos.Client) *Fetcher {
	return &Fetcher{client: client, flaky: map[*fleet.Endpoint]time.Time{}, fit: span.MaxHeight}
}

// Fit returns how many heights of the size lately seen fit in one batch's memory.
func (f *Fetcher) Fit() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.fit
}

// Fetch yields outcomes that together account for every one of heights, in ascending order.
// again says that the heights have been blamed before, so less proof is needed.
func (f *Fetcher) Fetch(ctx context.Context, heights span.Range, filter cosmos.Filter, again bool) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) {
		for todo := []span.Range{heights}; len(todo) > 0; {
			outcome := Outcome{Heights: todo[len(todo)-1]}
			todo = todo[:len(todo)-1]
			batch, err := f.client.Fetch(ctx, outcome.Heights, filter)
			f.measure(outcome.Heights.Len(), batch, err)
			faults := itemFaults(err)
			switch {
			case outcome.Heights.Len() > 1 && (len(faults) > 0 || errors.Is(err, cosmos.ErrBatchTooBig)):
				low, high := outcome.Heights.Halves()
				todo = append(todo, high, low)
				continue
			case len(faults) > 0:
				batch, outcome.Faults = f.judge(ctx, outcome.Heights, filter, err, again)
			}
			outcome.Batch = batch
			more := yield(outcome)
			if batch != nil {
				batch.Release()
			}
			if !more {
				return
			}
		}
	}
}

func (f *Fetcher) measure(heights int64, batch *cosmos.Batch, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if errors.Is(err, cosmos.ErrBatchTooBig) {
		f.fit = max(1, min(f.fit, heights/2))
	} else if batch != nil {
		estimate := cosmos.BatchBytes * 3 / 4 * heights / int64(max(1, batch.Size()))
		f.fit = max(1, min(estimate, 2*f.fit, span.MaxHeight))
	}
}

// itemFaults returns those of err's faults that may be the heights' own: the others come from
// a node that is now resting, or that does not hold them.
func itemFaults(err error) (faults fleet.Faults) {
	errors.As(err, &faults)
	return slices.DeleteFunc(slices.Clone(faults), func(fault *fleet.Fault) bool {
		state, _, _ := fault.Endpoint.State()
		return state != fleet.Healthy || !fault.Class.MayBeTheItems() && fault.Class != fleet.Invalid
	})
}

// judge takes a height that failed with err, and returns its block, or the faults that convict
// it, or neither. It is to blame only if each node that failed it serves another block.
func (f *Fetcher) judge(ctx context.Context, at span.Range, filter cosmos.Filter, err error, again bool) (*cosmos.Batch, fleet.Faults) {
	for round := 1; ; round++ {
		faults := itemFaults(err)
		for _, fault := range faults {
			if !fault.Endpoint.Vouch(ctx) {
				f.distrust(fault.Endpoint)
				return nil, nil
			}
		}
		if len(faults) == 0 || f.mayYetBeServed(at.From, filter, faults) {
			return nil, nil
		}
		if round >= f.rounds(faults, again) {
			return nil, faults
		}
		var batch *cosmos.Batch
		if batch, err = f.client.Fetch(ctx, at, filter); err == nil {
			f.distrust(batch.From)
			return batch, nil
		}
	}
}

// mayYetBeServed reports whether a node that holds the height has not had its say.
func (f *Fetcher) mayYetBeServed(height int64, filter cosmos.Filter, faults fleet.Faults) bool {
	return slices.ContainsFunc(f.client.Nodes(), func(n cosmos.NodeInfo) bool {
		heard := slices.ContainsFunc(faults, func(fault *fleet.Fault) bool { return fault.Endpoint == n.Endpoint })
		if heard || !n.Serves(filter) || !n.Holds.Contains(height) || !n.Usable() {
			return false
		}
		state, since, _ := n.Endpoint.State()
		return state == fleet.Healthy || state == fleet.Cooling && time.Since(since) < absenceGrace
	})
}

func (f *Fetcher) distrust(e *fleet.Endpoint) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.flaky[e] = time.Now()
}

func (f *Fetcher) rounds(faults fleet.Faults, again bool) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case slices.ContainsFunc(faults, func(fault *fleet.Fault) bool { return time.Since(f.flaky[fault.Endpoint]) < flakyMemory }):
		return flakyRounds
	case again:
		return retryRounds
	default:
		return firstRounds
	}
}
