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
)

// knee finds the concurrency past which an endpoint gains nothing, by experiment: now and
// then it lowers or raises the limit for one window, and keeps the change if the bytes a
// second justify it. Latency alone decides nothing, since a slow node may be a sound one.
type knee struct {
	limit   int // in force now; 0 for none
	settled int // the limit outside experiments

	began    time.Time // of the window
	busy     time.Duration
	bytes    int64
	requests int

	baseline float64 // bytes a second before the experiment; 0 outside one
	raising  bool
	next     time.Time
	rest     time.Duration
	cutAt    time.Time
}

// observe takes one finished request.
func (k *knee) observe(now time.Time, took time.Duration, size int64) {
	if k.began.IsZero() {
		k.began, k.rest, k.next = now, kneeFirstRest, now.Add(kneeFirstRest)
	}
	k.busy, k.bytes, k.requests = k.busy+took, k.bytes+size, k.requests+1
	elapsed := now.Sub(k.began)
	concurrency := k.busy.Seconds() / max(elapsed, kneeWindow).Seconds()
	// Several rounds of requests, so that those begun under an earlier limit count for little.
	if elapsed < kneeWindow || float64(k.requests) < 8*max(1, concurrency) {
		return
	}
	throughput := float64(k.bytes) / elapsed.Seconds()
	k.began, k.busy, k.bytes, k.requests = now, 0, 0, 0
	if k.baseline > 0 {
		k.conclude(now, throughput/k.baseline)
	} else if !now.Before(k.next) {
		k.experiment(concurrency, throughput)
	}
}

func (k *knee) experiment(concurrency, throughput float64) {
	switch {
	case k.settled > 0 && concurrency < float64(k.settled)/2:
		k.limit, k.settled = 0, 0 // the limit no longer binds
	case k.settled > 0 && (k.raising || concurrency < kneeFloor):
		k.limit, k.baseline, k.raising = k.settled+max(1, k.settled/2), throughput, true
	case concurrency >= kneeFloor:
		k.limit, k.baseline, k.raising = int(math.Ceil(concurrency*2/3)), throughput, false
	}
}

func (k *knee) conclude(now time.Time, gain float64) {
	k.baseline = 0
	if k.raising && gain >= 1.08 || !k.raising && gain >= 0.97 {
		k.settled, k.rest = k.limit, kneeFirstRest // and go on in the same direction at once
		return
	}
	k.limit, k.raising = k.settled, !k.raising
	k.next, k.rest = now.Add(k.rest), min(2*k.rest, kneeMaxRest)
}

// overloaded lowers the limit after the endpoint refused or dropped work at a concurrency.
func (k *knee) overloaded(now time.Time, concurrency int) {
	if concurrency < 2 || now.Sub(k.cutAt) < kneeWindow {
		return
	}
	k.settled = concurrency * 2 / 3
	k.limit, k.baseline, k.raising, k.cutAt = k.settled, 0, true, now
	k.rest, k.next = kneeFirstRest, now.Add(kneeFirstRest/2)
}
