package pipeline

import (
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// shortlistGaps is how many gaps of each kind the planner looks at, however many there are.
const shortlistGaps = 128

// standing is a coverage.Standing that stays cheap to change among millions of ranges.
type standing struct {
	covered, retrying, queued span.Large
	permanent, dismissed      span.Set
	expired                   span.Set
	lacking                   span.Large // every height that is not covered, parked or expired
}

func newStanding(s coverage.Standing) standing {
	return standing{
		covered:   span.NewLarge(s.Covered),
		retrying:  span.NewLarge(s.Retrying.Subtract(s.Expired)),
		queued:    span.NewLarge(s.Queued.Subtract(s.Expired)),
		permanent: s.Permanent.Subtract(s.Expired),
		dismissed: s.Dismissed.Subtract(s.Expired),
		expired:   s.Expired,
		lacking:   span.NewLarge(span.Set{coverage.Everywhere}.Subtract(s.Expired).Subtract(s.Covered).Subtract(s.Parked())),
	}
}

func (s *standing) cover(heights span.Set) {
	s.covered = s.covered.Union(heights)
	s.queued = s.queued.Subtract(heights)
	s.lacking = s.lacking.Subtract(heights)
}

// park notes a new dead letter.
func (s *standing) park(height int64) {
	letter := span.Set{span.At(height)}
	s.retrying = s.retrying.Union(letter)
	s.queued = s.queued.Subtract(letter)
	s.lacking = s.lacking.Subtract(letter)
}

// shortlist returns the gaps among open heights that choose can pick next: the lowest, the highest,
// the dead letters that are due and the operator's choice. whole says that there are no others.
func (s *standing) shortlist(open, first span.Set) (gaps span.Set, whole bool) {
	gaps = span.Take(s.lacking.Up(open), shortlistGaps)
	if len(gaps) < shortlistGaps {
		return gaps, true
	}
	gaps = gaps.Union(span.Take(s.lacking.Down(open), shortlistGaps))
	gaps = gaps.Union(span.Take(s.queued.Down(open), shortlistGaps))
	return gaps.Union(span.Take(s.lacking.Up(open.Intersect(first)), shortlistGaps)), false
}
