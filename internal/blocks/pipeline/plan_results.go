package pipeline

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// unheardGrace is how long a bounded run with holes waits for a node that was down at start,
	// or to hear where the chain begins.
	unheardGrace = 15 * time.Second
	// nearSweep is the longest wait between sweeps that a bounded run sits out.
	nearSweep = 10 * time.Second
)

// amend changes the standings, now and again on top of any that are being read: those may be
// from before the change. The caller holds the lock.
func (p *planner) amend(edit func([]standing)) {
	edit(p.standing)
	if p.replay != nil {
		p.replay = append(p.replay, edit)
	}
}

// beginLoad is called before the standings are read from the database, and endLoad after,
// with nil if that failed.
func (p *planner) beginLoad() { p.change(func() { p.replay = []func([]standing){} }) }

func (p *planner) endLoad(loaded map[string]coverage.Standing) {
	fresh := make([]standing, len(p.handlers))
	for i, h := range p.handlers {
		fresh[i] = newStanding(loaded[h.Name()])
	}
	p.change(func() {
		replay := p.replay
		p.replay = nil
		if loaded == nil {
			return
		}
		// What the database has replaces what was believed: a crash may have undone commits.
		p.standing = fresh
		for _, edit := range replay {
			edit(p.standing)
		}
		var contested, first span.Set
		for _, s := range p.standing {
			contested = contested.Union(s.lacking.Intersect(p.contested.Within(p.bounds())))
			first = first.Add(s.lacking.HullWithin(p.first))
		}
		if contested.Len() < p.contested.Len() {
			p.contested = contested
			p.contestedSince = time.Now()
		}
		p.first = first
		p.stale = true
	})
}

// stored takes back busy heights, of which each handler now has those in covered.
func (p *planner) stored(heights span.Set, covered []span.Set) {
	p.change(func() {
		p.amend(func(all []standing) {
			for i, heights := range covered {
				all[i].cover(heights)
			}
		})
		p.busy = p.busy.Subtract(heights)
		// Another handler may still lack them, if no node could serve it when they went out.
		p.stale = p.stale || len(p.handlers) > 1
	})
}

// failed takes back a busy height that is now a dead letter of the handlers that need it.
func (p *planner) failed(height int64, needs []span.Set) {
	p.change(func() {
		p.amend(func(all []standing) {
			for i := range all {
				if needs[i].Contains(height) {
					all[i].park(height)
				}
			}
		})
		p.busy = p.busy.Remove(span.At(height))
		p.stale = p.stale || len(p.handlers) > 1
	})
}

// postpone takes back busy heights, and plans them again after a delay.
func (p *planner) postpone(heights span.Set, delay time.Duration) {
	if len(heights) == 0 {
		return
	}
	p.change(func() {
		p.busy = p.busy.Subtract(heights)
		p.postponed = p.postponed.Union(heights)
	})
	time.AfterFunc(delay, func() {
		p.change(func() {
			p.postponed = p.postponed.Subtract(heights)
			p.stale = true
		})
	})
}

// giveBack takes back busy heights that their job has left out, for the next free worker.
func (p *planner) giveBack(heights span.Range) {
	p.change(func() {
		p.busy = p.busy.Remove(heights)
		p.stale = true
	})
}

// contest notes heights that another process has claimed.
func (p *planner) contest(heights span.Set) {
	p.change(func() {
		if len(p.contested) == 0 {
			p.contestedSince = time.Now()
		}
		p.contested = p.contested.Union(heights)
	})
}

// retryDelay returns how long heights that could not be served should rest. Results lag a new
// block by moments, so at the tip the delay starts short and grows with the block's age.
func (j job) retryDelay() time.Duration {
	if j.atTip {
		return min(max(time.Since(j.announced)/2, 10*time.Millisecond), time.Second)
	}
	return 250 * time.Millisecond
}

// settled reports whether a bounded run can do no more. The caller holds the lock.
func (p *planner) settled() bool {
	if p.following() || p.retaining.pending || p.horizon.barred.Contains(1) || len(p.busy)+len(p.postponed) > 0 {
		return false
	}
	s := p.settings
	sweepsSoon := s.FailureRetryInterval > 0 && s.FailureRetryInterval <= nearSweep && s.FailureRetryBatch > 0 && s.FailureMaxRetries > 0
	for i, held := range p.horizon.held {
		window := span.NewSet(p.boundsOf(i))
		lacking := p.standing[i].lacking
		switch {
		case lacking.Overlaps(held.Intersect(window)),
			lacking.Overlaps(window) && (p.horizon.anyUnheard || !p.genesisAsked) && time.Since(p.began) < unheardGrace,
			sweepsSoon && p.standing[i].retrying.Overlaps(held.Intersect(window)):
			return false
		}
	}
	return true
}

// holesOf returns what a handler lacks in the window and cannot fetch. It is for a frozen planner.
func (p *planner) holesOf(handler int) Holes {
	s := p.standing[handler]
	window := p.boundsOf(handler)
	holes := Holes{
		Handler:   p.handlers[handler].Name(),
		Dead:      s.retrying.Set().Union(s.permanent).Within(window),
		Dismissed: s.dismissed.Within(window),
	}
	if p.phase == "" && (p.genesisAsked || time.Since(p.began) >= unheardGrace) {
		holes.Unreachable = s.lacking.Intersect(span.NewSet(window).Subtract(p.horizon.held[handler]))
	}
	return holes
}

// holes returns the holes of each handler that has any.
func (p *planner) holes() (all []Holes) {
	p = p.frozen()
	for i := range p.handlers {
		if h := p.holesOf(i); len(h.Dead)+len(h.Dismissed)+len(h.Unreachable) > 0 {
			all = append(all, h)
		}
	}
	return all
}

// prunedLetters returns a handler's dead letters that lie below every node's horizon.
func (p *planner) prunedLetters(handler int) span.Set {
	p = p.frozen()
	s := p.standing[handler]
	held := p.horizon.held[handler]
	if p.horizon.anyUnheard || len(held) == 0 {
		return nil
	}
	pruned := span.NewSet(span.Range{From: 1, To: held[0].From - 1})
	return s.retrying.Intersect(pruned).Union(s.queued.Intersect(pruned)).Union(s.permanent.Intersect(pruned))
}
