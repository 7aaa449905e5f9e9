package pipeline

import (
	"context"
	"sync"

	"github.com/basalt-indexer/basalt/internal/span"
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
	p.plan.change(func() { p.plan.workers, p.plan.adaptive = settings.Workers(), n == 0 })
}

// SetBatchSize changes the number of heights in a fetch. 0 makes it adaptive.
func (p *Pipeline) SetBatchSize(n int) { p.sizer.set(n) }

// QueueFirst has the missing heights of a range fetched ahead of other history,
// and returns how many there are.
func (p *Pipeline) QueueFirst(heights span.Range) int64 {
	var missing span.Set
	p.plan.change(func() {
		for i, held := range p.plan.horizon.held {
			missing = missing.Union(p.plan.missing(i).Within(heights).Intersect(held))
		}
		p.plan.first = missing
	})
	return missing.Len()
}
