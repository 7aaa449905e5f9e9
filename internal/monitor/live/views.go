package live

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	// lettersFresh is how old a view may be before a reader starts a new read.
	lettersFresh = time.Second
	// A view reaches firstDepth rows down, or a power of depthStep times as far.
	firstDepth = 4096
	depthStep  = 16
	maxDepth   = 1 << 28
	keptViews  = 4
)

// views keeps the views of dead letters that were asked for last, since a reader pages through one query.
type views struct {
	sources func() []DeadSource

	mu     sync.Mutex
	kept   []*keptView // the latest last
	closed bool
}

type keptView struct {
	*cache[*view]
	query   monitor.DeadQuery
	depth   int
	readers int
}

// get returns a view that holds the query's page.
func (vs *views) get(ctx context.Context, q monitor.DeadQuery) (*view, error) {
	selects, err := newSelector(q.DeadSelection)
	if err != nil {
		return nil, err
	}
	if orders[q.Sort] == nil {
		return nil, fmt.Errorf("%w: no order is called %q; want height, recent or attempts", monitor.ErrInvalid, q.Sort)
	}
	kept := vs.borrow(q, selects.failedAfter(q.FailedAfter))
	if kept == nil {
		return nil, context.Canceled
	}
	defer vs.giveBack(kept)
	return kept.get(ctx)
}

// borrow returns nil once the views are closed.
func (vs *views) borrow(q monitor.DeadQuery, selects selector) *keptView {
	depth := firstDepth
	for depth-q.Limit < q.Offset && depth < maxDepth {
		depth *= depthStep
	}
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if vs.closed {
		return nil
	}
	var kept *keptView
	if i := slices.IndexFunc(vs.kept, func(k *keptView) bool { return k.depth == depth && sameView(k.query, q) }); i >= 0 {
		kept = vs.kept[i]
		vs.kept = slices.Delete(vs.kept, i, i+1)
	} else {
		kept = &keptView{query: q, depth: depth, cache: newCache(lettersFresh, func(ctx context.Context) (*view, error) {
			return readView(ctx, vs.sources(), selects, q.Sort, depth)
		})}
	}
	kept.readers++
	vs.kept = append(vs.kept, kept)
	return kept
}

// giveBack also lets the oldest idle view go, if there are too many.
func (vs *views) giveBack(kept *keptView) {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	kept.readers--
	if len(vs.kept) > keptViews {
		i := slices.IndexFunc(vs.kept, func(k *keptView) bool { return k.readers == 0 })
		if i >= 0 {
			vs.kept[i].close()
			vs.kept = slices.Delete(vs.kept, i, i+1)
		}
	}
}

func sameView(a, b monitor.DeadQuery) bool {
	return a.Sort == b.Sort && a.FailedAfter.Equal(b.FailedAfter) && reflect.DeepEqual(a.DeadSelection, b.DeadSelection)
}

// forget makes every reader wait for a read that starts after this call.
func (vs *views) forget() {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, kept := range vs.kept {
		kept.forget()
	}
}

func (vs *views) close() {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	vs.closed = true
	for _, kept := range vs.kept {
		kept.close()
	}
}
