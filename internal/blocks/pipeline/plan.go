package pipeline

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// The newest tipHeights have workers of their own, so the tip never waits for history.
	tipHeights = 8
	tipWorkers = 2
	// stealAfter is how long other processes may sit on heights without storing any.
	stealAfter = 30 * time.Second
)

// job is heights to fetch once, for every handler that needs some of them.
type job struct {
	heights   span.Range
	needs     []span.Set // for each handler
	atTip     bool
	announced time.Time // when the tip last rose
	again     bool      // they are dead letters, tried again
	steal     bool      // another process has claimed them for too long
}

// planner decides what is fetched next. A height that it hands out is busy until it comes back
// through stored, failed or postpone, so none is ever out twice.
type planner struct {
	mu      sync.Mutex
	changed chan struct{}
	planState
}

type planState struct {
	settings config.Indexer
	handlers []events.Handler
	began    time.Time

	horizon      horizon
	genesis      cosmos.Genesis // zero while unknown
	genesisAsked bool
	standing     []standing         // for each handler
	replay       []func([]standing) // changes since the standings began to be read; nil outside a read

	busy           span.Set // handed out
	postponed      span.Set // resting before another try
	first          span.Set // what the operator wants first
	contested      span.Set // what other processes have claimed
	contestedSince time.Time

	stale     bool     // fetchable must be worked out again
	fetchable span.Set // what some handler lacks and can be fetched now
	partial   bool     // fetchable is only a shortlist of such heights
	turn      int      // counts the jobs of history

	workers         int
	fetching, atTip int  // jobs out, of the backfill and of the tip
	adaptive        bool // whether workers was sized to the host
	paused, done    bool
	reloadWanted    bool   // the standings should be read again at once
	holds           int    // callers of Hold that have not yet released it
	phase           string // what start-up is doing; "" once it is over
	outages         []*outage
	retaining       retaining
}

func newPlanner(settings config.Indexer, handlers []events.Handler) *planner {
	n := len(handlers)
	return &planner{changed: make(chan struct{}), planState: planState{
		settings: settings,
		handlers: handlers,
		began:    time.Now(),
		horizon:  horizon{held: make([]span.Set, n), reach: make([]span.Set, n)},
		standing: slices.Repeat([]standing{newStanding(coverage.Standing{})}, n),
		workers:  settings.Workers(),
		adaptive: settings.FetchWorkers == 0,
		phase:    "reaching the nodes",

		retaining: retaining{pending: settings.Keep > 0},
	}}
}

// change runs edit under the lock and wakes whoever waits on the planner.
func (p *planner) change(edit func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	edit()
	close(p.changed)
	p.changed = make(chan struct{})
}

// frozen returns a copy to read at leisure: with many holes, set arithmetic takes too long to
// do under the lock. The sets themselves never change.
func (p *planner) frozen() *planner {
	p.mu.Lock()
	defer p.mu.Unlock()
	frozen := &planner{planState: p.planState}
	frozen.standing = slices.Clone(p.standing)
	frozen.outages = slices.Clone(p.outages)
	return frozen
}

// await calls ready under the lock after each change, until it returns true. It returns false if
// ctx ends first.
func (p *planner) await(ctx context.Context, ready func() bool) bool {
	for ctx.Err() == nil {
		p.mu.Lock()
		ok := ready()
		changed := p.changed
		p.mu.Unlock()
		if ok {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}

func (p *planner) setNodes(nodes []source.Node) {
	p.change(func() {
		p.horizon = p.horizon.survey(nodes, p.handlers)
		p.stale = true
	})
}

func (p *planner) setPhase(phase string) { p.change(func() { p.phase = phase }) }

// next waits for a free worker and for heights to give it.
func (p *planner) next(ctx context.Context) (j job, ok bool) {
	ok = p.await(ctx, func() bool {
		if p.paused || len(p.outages) > 0 {
			return false
		}
		if p.stale {
			p.replan()
		}
		var heights span.Range
		zone := p.tipZone()
		if newest := p.fetchable.Within(zone); len(newest) > 0 && p.atTip < tipWorkers {
			heights = p.horizon.fromLastCut(newest[len(newest)-1])
			j.atTip = true
			p.atTip++
		} else if history := p.fetchable.Remove(zone); len(history) > 0 && p.fetching < p.workers && p.holds == 0 {
			heights = p.choose(history)
			p.fetching++
		} else {
			return false
		}
		p.take(&j, heights.Head(p.settings.BatchCeiling()))
		return true
	})
	return j, ok
}

func (p *planner) take(j *job, heights span.Range) {
	j.heights = heights
	j.needs = make([]span.Set, len(p.standing))
	for i, s := range p.standing {
		j.needs[i] = s.lacking.Intersect(p.horizon.reach[i].Within(heights.Intersect(p.boundsOf(i))))
		j.again = j.again || s.queued.Intersect(span.Set{heights}).Covers(heights)
	}
	j.announced = p.horizon.tipSeenAt
	j.steal = p.contested.Overlaps(heights) && time.Since(p.contestedSince) > stealAfter
	p.fetchable = p.fetchable.Remove(heights)
	p.busy = p.busy.Add(heights)
	p.stale = p.partial
}

func (p *planner) replan() {
	out := p.busy.Union(p.postponed)
	p.fetchable = nil
	p.stale = false
	p.partial = false
	for i, s := range p.standing {
		gaps, whole := s.shortlist(p.horizon.reach[i].Within(p.boundsOf(i)).Subtract(out), p.first)
		p.fetchable = p.fetchable.Union(gaps)
		p.partial = p.partial || !whole
	}
}

// bounds returns the window as far as the chain has come.
func (p *planner) bounds() span.Range {
	window := span.Range{From: p.settings.StartHeight, To: p.horizon.tip - p.settings.TipConfirmations}
	end := p.settings.EndHeight
	if end > 0 && (end < window.To || p.horizon.final) {
		window.To = end
	}
	if !p.settings.EarliestMode {
		// Heights before a chain's first never existed, so they are no hole.
		if first := p.genesis.Height; first <= p.horizon.earliest && (end == 0 || first <= end) {
			window.From = max(window.From, first)
		}
		return window
	}
	// Never above what is stored: heights that were pruned while Basalt was away are holes.
	window.From = max(1, p.horizon.earliest)
	for _, s := range p.standing {
		if covered := s.covered.Hull(); !covered.Empty() {
			window.From = min(window.From, covered.From)
		}
	}
	if end > 0 {
		window.From = min(window.From, end)
	}
	return window
}

// boundsOf is bounds for one handler, which may have a first height of its own.
func (p *planner) boundsOf(handler int) span.Range {
	window := p.bounds()
	if own := events.StartOf(p.handlers[handler]); own > 0 {
		window.From = own
		if p.genesis.Height <= p.horizon.earliest {
			window.From = max(own, p.genesis.Height)
		}
	}
	return window
}

// following reports whether the window still grows with the chain.
func (p *planner) following() bool {
	return !p.horizon.final && (p.settings.EndHeight == 0 || p.bounds().To < p.settings.EndHeight)
}

func (p *planner) tipZone() span.Range {
	if !p.following() {
		return span.Range{From: 1}
	}
	return p.bounds().Tail(tipHeights)
}

// fetched frees the worker of a job.
func (p *planner) fetched(j job) {
	p.change(func() {
		if j.atTip {
			p.atTip--
		} else {
			p.fetching--
		}
	})
}

// idle reports whether the backfill has nothing under way and nothing to start.
func (p *planner) idle() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	onlyTipLeft := len(p.fetchable) == 0 || p.tipZone().Covers(p.fetchable.Hull())
	return p.fetching == 0 && (p.paused || p.holds > 0 || onlyTipLeft)
}
