package blame

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// patience is how long a walk goes on while no node serves anything.
	patience  = 30 * time.Second
	walkRetry = 250 * time.Millisecond
)

// Walk is one pass over a fixed set of heights, for commands that end.
type Walk struct {
	Heights span.Set
	Filter  func(span.Range) cosmos.Filter
	Workers int
	Batch   int64
	// Visit gets each batch, from several goroutines and in no order. An error or a panic ends the walk.
	Visit func(span.Range, *source.Batch) error
}

// Missed is the heights that a walk could not fetch, and the reason for one of them.
type Missed struct {
	Heights span.Set `json:"heights"`
	Reason  string   `json:"reason,omitempty"`
}

// Held returns the heights that some node holds and can serve a filter for.
func (f *Fetcher) Held(filter cosmos.Filter) (held span.Set) {
	for _, n := range f.source.Nodes() {
		if n.Usable() && n.Serves(filter) {
			held = held.Add(n.Holds)
		}
	}
	return held
}

// Walk fetches every height that it can.
func (f *Fetcher) Walk(ctx context.Context, w Walk) (Missed, error) {
	state := &walker{Fetcher: f, walk: w, servedAt: time.Now()}
	group, walking := errgroup.WithContext(ctx)
	group.SetLimit(max(1, w.Workers))
	for _, rest := range w.Heights {
		for !rest.Empty() && walking.Err() == nil {
			part := rest.Head(max(1, w.Batch))
			group.Go(func() error {
				return panics.Run(func() error { return state.visit(walking, part) })
			})
			rest.From = part.To + 1
		}
	}
	if err := group.Wait(); err != nil {
		return state.missed, err
	}
	return state.missed, ctx.Err()
}

type walker struct {
	*Fetcher
	walk Walk

	lock     sync.Mutex
	servedAt time.Time
	missed   Missed
}

func (w *walker) visit(ctx context.Context, heights span.Range) error {
	todo := stack{heights}
	for len(todo) > 0 {
		r := todo.pop()
		filter := w.walk.Filter(r)
		oneNodeHoldsAll := slices.ContainsFunc(w.source.Nodes(), func(n source.Node) bool { return n.Usable() && n.Serves(filter) && n.Holds.Covers(r) })
		switch {
		case !w.Held(filter).Overlaps(r):
			w.miss(r, "no endpoint holds them")
			continue
		case !oneNodeHoldsAll && r.Len() > 1:
			todo.pushHalves(r)
			continue
		}
		var later []span.Range
		for outcome := range w.Fetch(ctx, source.Request{Heights: r, Filter: filter}, false) {
			switch {
			case outcome.Batch != nil:
				if err := w.walk.Visit(outcome.Heights, outcome.Batch); err != nil {
					return err
				}
				w.noteServed()
			case len(outcome.Faults) > 0:
				w.miss(outcome.Heights, outcome.Faults.Error())
			default:
				later = append(later, outcome.Heights)
			}
		}
		if len(later) == 0 {
			continue
		}
		if err := w.waitToRetry(ctx, later[0]); err != nil {
			return err
		}
		todo = append(todo, later...)
	}
	return nil
}

func (w *walker) noteServed() {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.servedAt = time.Now()
}

func (w *walker) miss(heights span.Range, reason string) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.missed = Missed{w.missed.Heights.Add(heights), reason}
}

// waitToRetry rests before heights are tried again, and fails if the nodes have been away for too long.
func (w *walker) waitToRetry(ctx context.Context, heights span.Range) error {
	w.lock.Lock()
	idle := time.Since(w.servedAt)
	w.lock.Unlock()
	if idle > patience+absenceGrace {
		return fmt.Errorf("no node has served heights %v for %s; check the endpoints and run it again", heights, idle.Round(time.Second))
	}
	return sleep.For(ctx, walkRetry)
}
