package fleet

import (
	"math"
	"time"
)

const (
	kneeWindow    = time.Second     // the shortest span over which throughput is measured
	kneeFirstRest = 8 * time.Second // between experiments; doubled while they change nothing
	kneeMaxRest   = 5 * time.Minute
	kneeFloor     = 3 // below this concurrency there is nothing worth saving
	// kneeRounds is how many rounds of requests a window holds at least, so that those begun
	// under an earlier limit count for little.
	kneeRounds = 8
	// A changed limit is kept if the throughput under it is at least this share of that before.
	keepRaisedFrom  = 1.08
	keepLoweredFrom = 0.97
)

// knee finds the concurrency past which an endpoint gains nothing, by experiment: now and
// then it lowers or raises the limit for one window, and keeps the change if the bytes a
// second justify it. Latency alone decides nothing, since a slow node may be a sound one.
type knee struct {
	limit   int // in force now; 0 for none
	settled int // the limit outside experiments
	window  measuringWindow

	baseline       float64 // bytes a second before the experiment; 0 outside one
	raising        bool    // the direction of this experiment, or of the next
	nextExperiment time.Time
	rest           time.Duration
	overloadedAt   time.Time
}

// measuringWindow sums the requests that have ended since it began.
type measuringWindow struct {
	began    time.Time
	busy     time.Duration
	bytes    int64
	requests int
}

// observe takes one finished request.
func (k *knee) observe(now time.Time, took time.Duration, size int64) {
	w := &k.window
	if w.began.IsZero() {
		w.began = now
		k.rest = kneeFirstRest
		k.nextExperiment = now.Add(kneeFirstRest)
	}
	w.busy += took
	w.bytes += size
	w.requests++
	elapsed := now.Sub(w.began)
	concurrency := w.busy.Seconds() / max(elapsed, kneeWindow).Seconds()
	if elapsed < kneeWindow || float64(w.requests) < kneeRounds*max(1, concurrency) {
		return
	}
	throughput := float64(w.bytes) / elapsed.Seconds()
	k.window = measuringWindow{began: now}
	if k.baseline > 0 {
		k.endExperiment(now, throughput/k.baseline)
	} else if !now.Before(k.nextExperiment) {
		k.beginExperiment(concurrency, throughput)
	}
}

func (k *knee) beginExperiment(concurrency, throughput float64) {
	switch {
	case k.settled > 0 && concurrency < float64(k.settled)/2: // the limit no longer binds
		k.limit = 0
		k.settled = 0
	case k.settled > 0 && (k.raising || concurrency < kneeFloor):
		k.limit = k.settled + max(1, k.settled/2)
		k.baseline = throughput
		k.raising = true
	case concurrency >= kneeFloor:
		k.limit = int(math.Ceil(concurrency * 2 / 3))
		k.baseline = throughput
		k.raising = false
	}
}

// endExperiment keeps a limit that paid, and goes on in its direction at once. Otherwise it rests,
// and tries the other direction next.
func (k *knee) endExperiment(now time.Time, gain float64) {
	k.baseline = 0
	if k.raising && gain >= keepRaisedFrom || !k.raising && gain >= keepLoweredFrom {
		k.settled = k.limit
		k.rest = kneeFirstRest
		return
	}
	k.limit = k.settled
	k.raising = !k.raising
	k.nextExperiment = now.Add(k.rest)
	k.rest = min(2*k.rest, kneeMaxRest)
}

// overloaded lowers the limit after the endpoint refused or dropped work at a concurrency.
func (k *knee) overloaded(now time.Time, concurrency int) {
	if concurrency < 2 || now.Sub(k.overloadedAt) < kneeWindow {
		return
	}
	k.overloadedAt = now
	k.settled = concurrency * 2 / 3
	k.limit = k.settled
	k.baseline = 0
	k.raising = true
	k.rest = kneeFirstRest
	k.nextExperiment = now.Add(kneeFirstRest / 2)
}
