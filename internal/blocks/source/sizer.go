package source

import (
	"errors"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// A height's weight is the size of its block if its results are wanted, and otherwise nothing.
// What the results cost the node, and Basalt's memory, grows with it.
const (
	// LeastWeight is the weight of the smallest call.
	LeastWeight = 2 << 10

	firstBudget   = 256 << 10
	largestBudget = 8 << 20
	// keptTarget is the memory that a batch should end with. It leaves room for a misjudgement.
	keptTarget = BatchBytes / 2
	// A node renders a whole reply before it sends any, and by default gives that 11 s.
	quickReply = time.Second
	slowReply  = 4 * time.Second
	// regrowAfter is how many batches must succeed between steps up, once a request was cut off.
	regrowAfter = 32
	// refusalsToShrink is how many bare 429s show that a size of request is never served.
	refusalsToShrink = 3
	// rememberedWeights bounds the weights that are kept for heights left out of a batch.
	rememberedWeights = 1 << 16
)

// sizer decides how much one node is asked for at once. It is the only thing that does: the
// configured batch is a ceiling on the heights that it is offered.
type sizer struct {
	mu      sync.Mutex
	budget  int // the most weight in a batch and in a request, unless it is a single height's
	callCap int // the most calls in a request, from the node's own refusal; 0 for any number

	// A gateway may refuse a large batch with a bare 429, which then never passes.
	mostCalls    int       // the most in any request that was served
	refusals     int       // 429s for requests with more calls than that, each after some request was served
	servedSince  bool      // a request has been served since the last such 429
	guessedUntil time.Time // when a callCap that rests only on those is dropped

	cutWeight int  // of a request that was cut off, until one as heavy succeeds
	wary      bool // a cut has shrunk the budget
	successes int  // batches since the budget last changed
}

func (s *sizer) limits() (budget, callCap int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.guessedUntil.IsZero() && time.Now().After(s.guessedUntil) {
		s.callCap = 0
		s.guessedUntil = time.Time{}
	}
	return s.budget, s.callCap
}

// batchServed learns from a batch that arrived: its weight, the memory that it kept, and its
// longest wait for a reply.
func (s *sizer) batchServed(weight, kept int, slowest time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	fitsMemory := weight * keptTarget / max(kept, 1)
	s.successes++
	switch {
	case weight == 0:
	case slowest > slowReply:
		s.budget = min(s.budget, fitsMemory, weight/2)
	case kept > keptTarget:
		s.budget = min(s.budget, fitsMemory)
	case slowest > quickReply || weight < s.budget/2:
	case !s.wary:
		s.budget = max(s.budget, min(2*weight, fitsMemory, largestBudget))
	case s.successes >= regrowAfter:
		s.budget = max(s.budget, min(weight+max(weight/2, LeastWeight), fitsMemory, largestBudget))
		s.successes = 0
	}
}

// requestEnded learns from a request of several calls, and reports whether the same calls should
// be sent again at once, fewer at a time.
func (s *sizer) requestEnded(calls, weight int, err error) (again bool) {
	said, class := hintOf(err), fleet.ClassOf(err)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err == nil:
		s.requestServed(calls, weight)
	case calls == 1:
	case class == fleet.RateLimited:
		s.requestRefused(calls)
	case said.kind == batchCap && said.number > 0 && said.number < int64(calls):
		s.callCap = int(said.number)
		return true
	case said.kind == batchCap:
		s.callCap = calls / 2
		return true
	case class == fleet.Cut && s.cutWeight == 0:
		// One cut may be chance, and smaller batches mean more requests for a flaky node to spoil.
		s.cutWeight = weight
	case class == fleet.Cut || class == fleet.Timeout || class == fleet.TooLarge:
		s.budget = min(s.budget, weight/2)
		s.cutWeight = 0
		s.successes = 0
		s.wary = true
		// An HTTP status refuses the whole request, so none of its calls has been answered.
		fault, _ := errors.AsType[*fleet.Fault](err)
		return class == fleet.TooLarge && fault.Status != 0
	}
	return false
}

func (s *sizer) requestServed(calls, weight int) {
	if weight >= s.cutWeight {
		s.cutWeight = 0
	}
	if calls > s.mostCalls {
		s.mostCalls = calls
		s.refusals = 0
	}
	s.servedSince = true
}

func (s *sizer) requestRefused(calls int) {
	if calls <= s.mostCalls || !s.servedSince {
		return
	}
	s.servedSince = false
	s.refusals++
	if s.refusals >= refusalsToShrink {
		s.callCap = max(s.mostCalls, calls/2)
		s.guessedUntil = time.Now().Add(HintLife)
		s.refusals = 0
	}
}

// CallsThatFit returns how many of the calls with these weights, from the first, make one request.
func (b *Batch) CallsThatFit(weights []int) int {
	budget, callCap := b.node.sizer.limits()
	if callCap > 0 && callCap < len(weights) {
		weights = weights[:callCap]
	}
	return countThatFit(weights, budget)
}

// RequestEnded takes the outcome of a request of several calls, and reports whether the same
// calls should be sent again at once, fewer at a time.
func (b *Batch) RequestEnded(weights []int, err error) (again bool) {
	return b.node.sizer.requestEnded(len(weights), sum(weights), err)
}

// countThatFit returns how many of the weights, from the first, fit in a budget. The first that
// weighs anything always does.
func countThatFit(weights []int, budget int) int {
	total := 0
	for i, weight := range weights {
		if total > 0 && weight > 0 && total+weight > budget {
			return i
		}
		total += weight
	}
	return len(weights)
}

func sum(weights []int) (total int) {
	for _, weight := range weights {
		total += weight
	}
	return total
}
