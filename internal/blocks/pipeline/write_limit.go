package pipeline

import (
	"math"
	"sync"
	"time"
)

// regrowEvery is how long a write limit takes to double.
const regrowEvery = 20 * time.Second

// writeLimit is the most heights that one transaction takes, as learnt from the server's
// statement_timeout. It grows back, since a timeout may come from a passing load or lock.
// The zero writeLimit allows any number.
type writeLimit struct {
	mu      sync.Mutex
	heights int64
	setAt   time.Time
}

func (l *writeLimit) at(now time.Time) int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	doublings := max(0, now.Sub(l.setAt)/regrowEvery)
	if l.heights == 0 || doublings > 20 {
		return math.MaxInt64
	}
	return l.heights << doublings
}

// timedOut notes that a transaction of so many heights was too slow.
func (l *writeLimit) timedOut(heights int64, now time.Time) (limit int64) {
	limit = min(l.at(now), (heights+1)/2)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.heights = limit
	l.setAt = now
	return limit
}
