package pipeline

import (
	"context"
	"sync"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// SetPaused stops or resumes the starting of fetches, the tip's too.
func (p *Pipeline) SetPaused(paused bool) { p.plan.change(func() { p.plan.paused = paused }) }

// Hold stops the backfill and returns once none of its fetches is under way, or ctx has ended.
// The tip goes on. It is independent of SetPaused, and lasts until release is called.
func (p *Pipeline) Hold(ctx context.Context) (release func()) {
	p.plan.change(func() { p.plan.holds++ })
	p.plan.await(ctx, func() bool { return p.plan.fetching == 0 })
	return sync.OnceFunc(func() { p.plan.change(func() { p.plan.holds-- }) })
}

// MaxWorkers returns the most that SetWorkers accepts.
func (p *Pipeline) MaxWorkers() int { return max(p.Settings.HardMax, p.Settings.FetchWorkers) }

// SetWorkers changes how many fetches run at once. 0 sizes them to the host.
func (p *Pipeline) SetWorkers(n int) {
	settings := p.Settings
	settings.FetchWorkers = min(n, p.MaxWorkers())
	p.plan.change(func() {
		p.plan.workers = settings.Workers()
		p.plan.adaptive = n == 0
	})
}

// SetBatchSize changes the most heights in a fetch. 0 means the default.
func (p *Pipeline) SetBatchSize(n int) { p.plan.change(func() { p.plan.settings.FetchBatchSize = n }) }

// Orders are what SetPaused, SetWorkers and SetBatchSize have left in force.
type Orders struct {
	Paused             bool
	Workers, BatchSize int // as in the config
}

// Orders returns them, also after Run has ended.
func (p *Pipeline) Orders() Orders {
	p.plan.mu.Lock()
	defer p.plan.mu.Unlock()
	orders := Orders{Paused: p.plan.paused, BatchSize: p.plan.settings.FetchBatchSize}
	if !p.plan.adaptive {
		orders.Workers = p.plan.workers
	}
	return orders
}

// QueueFirst has the missing heights of a range fetched ahead of other history,
// and returns how many there are.
func (p *Pipeline) QueueFirst(heights span.Range) int64 {
	var missing span.Set
	plan := p.plan.frozen()
	for i, held := range plan.horizon.held {
		missing = missing.Union(plan.standing[i].lacking.Intersect(held.Within(heights.Intersect(plan.boundsOf(i)))))
	}
	p.plan.change(func() {
		p.plan.first = span.NewSet(missing.Hull())
		p.plan.stale = true
	})
	return missing.Len()
}
