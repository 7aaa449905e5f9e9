package pipeline

import (
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

const (
	largestAdaptive = 20
	adaptEvery      = 10 * time.Second
	shrinkAtShare   = 0.03
	growBelowShare  = 0.005
)

// sizer gives the number of heights in a job: the one configured or, if that is 0, one that
// halves while an endpoint fails and grows by one while none does.
type sizer struct {
	mu        sync.Mutex
	heights   int64
	adaptive  bool
	adaptedAt time.Time
	before    map[*fleet.Endpoint]fleet.Stats
}

func newSizer(configured int) *sizer {
	s := &sizer{adaptedAt: time.Now(), before: map[*fleet.Endpoint]fleet.Stats{}}
	s.set(configured)
	return s
}

func (s *sizer) set(heights int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.heights, s.adaptive = int64(heights), heights == 0; s.adaptive {
		s.heights = largestAdaptive
	}
}

func (s *sizer) size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.heights
}

func (s *sizer) adapt(nodes *fleet.Fleet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.adaptive || time.Since(s.adaptedAt) < adaptEvery {
		return
	}
	var worst float64
	for _, e := range nodes.Endpoints() {
		now, before := e.Stats(), s.before[e]
		// An endpoint that is resting gets no batches, so smaller ones would only slow the rest.
		if requests := now.Requests - before.Requests; requests > 0 && now.State == fleet.Healthy {
			worst = max(worst, float64(now.Errors-before.Errors)/float64(requests))
		}
		s.before[e] = now
	}
	s.heights, s.adaptedAt = nextSize(s.heights, worst), time.Now()
}

func nextSize(heights int64, errorShare float64) int64 {
	switch {
	case errorShare >= shrinkAtShare:
		return max(1, heights/2)
	case errorShare < growBelowShare:
		return min(largestAdaptive, heights+1)
	}
	return heights
}
