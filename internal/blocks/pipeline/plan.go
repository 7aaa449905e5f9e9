package pipeline

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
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
	standing     []store.Standing         // for each handler
	replay       []func([]store.Standing) // changes since the standings began to be read; nil outside a read

	busy, postponed span.Set
	first           span.Set // what the operator wants first
	contested       span.Set // what other processes have claimed
	contestedSince  time.Time

	stale bool       // whether todo must be worked out again
	todo  []span.Set // for each handler, what it lacks and can be fetched now
	any   span.Set   // their union
	turn  int

	workers         int
	fetching, atTip int  // jobs out, of the backfill and of the tip
	adaptive        bool // whether workers was sized to the host
	paused, done    bool
	poked           bool // the standings should be read again at once
	holds           int
	phase           string           // what start-up is doing; "" once it is over
	databaseFaults  map[string]error // by the kind of work that meets them
}

func newPlanner(settings config.Indexer, handlers []events.Handler) *planner {
	n := len(handlers)
	return &planner{changed: make(chan struct{}), planState: planState{
		settings: settings, handlers: handlers, began: time.Now(),
		horizon: horizon{held: make([]span.Set, n), reach: make([]span.Set, n)}, standing: make([]store.Standing, n),
		todo: make([]span.Set, n), workers: settings.Workers(), adaptive: settings.FetchWorkers == 0,
		phase: "reaching the nodes", databaseFaults: map[string]error{},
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
	frozen.standing, frozen.databaseFaults = slices.Clone(p.standing), maps.Clone(p.databaseFaults)
	return frozen
}

// await returns true, under the lock, once ready does, and false if ctx ends first.
func (p *planner) await(ctx context.Context, ready func() bool) bool {
	for ctx.Err() == nil {
		p.mu.Lock()
		ok, changed := ready(), p.changed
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

func (p *planner) setNodes(nodes []cosmos.NodeInfo) {
	p.change(func() { p.horizon, p.stale = p.horizon.survey(nodes, p.handlers), true })
}

func (p *planner) setPhase(phase string) { p.change(func() { p.phase = phase }) }

// next waits for a free worker and for heights to give it.
func (p *planner) next(ctx context.Context, batchSize func() int64) (j job, ok bool) {
	ok = p.await(ctx, func() bool {
		if p.paused || len(p.databaseFaults) > 0 {
			return false
		}
		if p.stale {
			p.replan()
		}
		var heights span.Range
		zone := p.tipZone()
		if newest := p.any.Within(zone); len(newest) > 0 && p.atTip < tipWorkers {
			heights, j.atTip = p.horizon.highestTier(newest[len(newest)-1]), true
			p.atTip++
		} else if history := p.any.Remove(zone); len(history) > 0 && p.fetching < p.workers && p.holds == 0 {
			heights = p.choose(history)
			p.fetching++
		} else {
			return false
		}
		p.take(&j, heights.Head(batchSize()))
		return true
	})
	return j, ok
}

func (p *planner) take(j *job, heights span.Range) {
	j.heights, j.needs = heights, make([]span.Set, len(p.todo))
	for i, todo := range p.todo {
		j.needs[i], p.todo[i] = todo.Within(heights), todo.Remove(heights)
		j.again = j.again || p.standing[i].Queued.Covers(heights)
	}
	j.announced = p.horizon.tipSeenAt
	j.steal = p.contested.Overlaps(heights) && time.Since(p.contestedSince) > stealAfter
	p.any, p.busy = p.any.Remove(heights), p.busy.Add(heights)
}

func (p *planner) replan() {
	out := p.busy.Union(p.postponed)
	p.any, p.stale = nil, false
	for i := range p.todo {
		p.todo[i] = p.missing(i).Intersect(p.horizon.reach[i]).Subtract(out)
		p.any = p.any.Union(p.todo[i])
	}
}

// missing returns the heights of the window that a handler lacks and that are not parked.
func (p *planner) missing(handler int) span.Set {
	s := p.standing[handler]
	return span.NewSet(p.bounds()).Subtract(s.Covered).Subtract(s.Parked())
}

// bounds returns the window as far as the chain has come.
func (p *planner) bounds() span.Range {
	window := span.Range{From: p.settings.StartHeight, To: p.horizon.tip - p.settings.TipConfirmations}
	end := p.settings.EndHeight
	if end > 0 {
		window.To = min(window.To, end)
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
		if len(s.Covered) > 0 {
			window.From = min(window.From, s.Covered[0].From)
		}
	}
	if end > 0 {
		window.From = min(window.From, end)
	}
	return window
}

// following reports whether the window still grows with the chain.
func (p *planner) following() bool {
	return p.settings.EndHeight == 0 || p.bounds().To < p.settings.EndHeight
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
	return p.fetching == 0 && (p.paused || p.holds > 0 || !slices.ContainsFunc(p.any, func(r span.Range) bool { return !p.tipZone().Covers(r) }))
}
