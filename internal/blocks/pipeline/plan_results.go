package pipeline

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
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
func (p *planner) amend(edit func([]store.Standing)) {
	edit(p.standing)
	if p.replay != nil {
		p.replay = append(p.replay, edit)
	}
}

// beginLoad is called before the standings are read from the database, and endLoad after,
// with nil if that failed.
func (p *planner) beginLoad() { p.change(func() { p.replay = []func([]store.Standing){} }) }

func (p *planner) endLoad(loaded map[string]store.Standing) {
	p.change(func() {
		replay := p.replay
		if p.replay = nil; loaded == nil {
			return
		}
		// What the database has replaces what was believed: a crash may have undone commits.
		for i, h := range p.handlers {
			p.standing[i] = loaded[h.Name()]
		}
		for _, edit := range replay {
			edit(p.standing)
		}
		var lacking span.Set
		for i := range p.handlers {
			lacking = lacking.Union(p.missing(i))
		}
		if still := p.contested.Intersect(lacking); still.Len() < p.contested.Len() {
			p.contested, p.contestedSince = still, time.Now()
		}
		p.first, p.stale = p.first.Intersect(lacking), true
	})
}

// stored takes back busy heights, of which each handler now has those in covered.
func (p *planner) stored(heights span.Set, covered []span.Set) {
	p.change(func() {
		p.amend(func(standing []store.Standing) {
			for i, heights := range covered {
				s := &standing[i]
				s.Covered, s.Queued = s.Covered.Union(heights), s.Queued.Subtract(heights)
			}
		})
		// Another handler may still lack them, if no node could serve it when they went out.
		p.busy, p.stale = p.busy.Subtract(heights), p.stale || len(p.handlers) > 1
	})
}

// failed takes back a busy height that is now a dead letter of the handlers that need it.
func (p *planner) failed(height int64, needs []span.Set) {
	p.change(func() {
		p.amend(func(standing []store.Standing) {
			for i := range standing {
				if s := &standing[i]; needs[i].Contains(height) {
					s.Retrying, s.Queued = s.Retrying.Add(span.At(height)), s.Queued.Remove(span.At(height))
				}
			}
		})
		p.busy, p.stale = p.busy.Remove(span.At(height)), p.stale || len(p.handlers) > 1
	})
}

// postpone takes back busy heights, and plans them again after a delay.
func (p *planner) postpone(heights span.Set, delay time.Duration) {
	if len(heights) == 0 {
		return
	}
	p.change(func() { p.busy, p.postponed = p.busy.Subtract(heights), p.postponed.Union(heights) })
	time.AfterFunc(delay, func() {
		p.change(func() { p.postponed, p.stale = p.postponed.Subtract(heights), true })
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
	if p.following() || len(p.busy)+len(p.postponed) > 0 {
		return false
	}
	s := p.settings
	sweepsSoon := s.FailureRetryInterval > 0 && s.FailureRetryInterval <= nearSweep && s.FailureRetryBatch > 0 && s.FailureMaxRetries > 0
	for i, held := range p.horizon.held {
		missing := p.missing(i)
		switch {
		case len(missing.Intersect(held)) > 0,
			len(missing) > 0 && (p.horizon.anyUnheard || !p.genesisAsked) && time.Since(p.began) < unheardGrace,
			sweepsSoon && len(p.standing[i].Retrying.Intersect(held).Within(p.bounds())) > 0:
			return false
		}
	}
	return true
}

// holesOf returns what a handler lacks in the window and cannot fetch. It is for a frozen planner.
func (p *planner) holesOf(handler int) Holes {
	s, window := p.standing[handler], p.bounds()
	holes := Holes{
		Handler:   p.handlers[handler].Name(),
		Dead:      s.Retrying.Union(s.Permanent).Within(window),
		Dismissed: s.Dismissed.Within(window),
	}
	if p.phase == "" && (p.genesisAsked || time.Since(p.began) >= unheardGrace) {
		holes.Unreachable = p.missing(handler).Subtract(p.horizon.held[handler])
	}
	return holes
}

// holes returns those of the handlers that have any.
func (p *planner) holes() (all []Holes) {
	p = p.frozen()
	for i := range p.handlers {
		if h := p.holesOf(i); len(h.Dead)+len(h.Dismissed)+len(h.Unreachable) > 0 {
			all = append(all, h)
		}
	}
	return all
}

func (p *planner) window() span.Range {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bounds()
}

// prunedLetters returns a handler's dead letters that lie below every node's horizon.
func (p *planner) prunedLetters(handler int) span.Set {
	p = p.frozen()
	s, held := p.standing[handler], p.horizon.held[handler]
	if p.horizon.anyUnheard || len(held) == 0 {
		return nil
	}
	return s.Retrying.Union(s.Queued).Union(s.Permanent).Within(span.Range{From: 1, To: held[0].From - 1})
}
