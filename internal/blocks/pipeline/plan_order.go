package pipeline

import (
	"slices"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// A failed fetch, a lost commit or a dead process leaves a short gap behind the work. Such gaps
// get one turn in stragglerTurn, or they would wait for the end of the whole backfill.
const (
	stragglerTurn    = 8
	stragglerHeights = 100
)

// choose returns the gap to work on: dead letters due again and the operator's choice first,
// then the highest gap, but every so often the lowest or a straggler. A gap is walked upwards.
func (p *planner) choose(history span.Set) span.Range {
	for _, s := range p.standing {
		if due := span.Take(s.queued.Down(history), 1); len(due) > 0 {
			return p.horizon.fromLastCut(due[0])
		}
	}
	if wanted := history.Intersect(p.first); len(wanted) > 0 {
		return p.horizon.belowFirstCut(wanted[0])
	}
	p.turn++
	switch every := p.settings.BackfillInterleave; {
	case every <= 1:
	case p.turn%every == 0:
		return p.horizon.belowFirstCut(history[0])
	case p.turn%stragglerTurn == stragglerTurn-1: // no interleave takes all of these turns
		short := slices.DeleteFunc(slices.Clone(history), func(gap span.Range) bool { return gap.Len() > stragglerHeights })
		if len(short) > 0 {
			return p.horizon.belowFirstCut(short[p.turn/stragglerTurn%len(short)])
		}
	}
	return p.horizon.fromLastCut(history[len(history)-1])
}
