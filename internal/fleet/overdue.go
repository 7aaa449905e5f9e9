package fleet

import (
	"context"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

// A late reply may be a heavy one, which is worth waiting for, or the endpoint may have hung.
// A probe tells which: only a hung endpoint leaves a small request unanswered too.
const (
	// minPatience is the least time that a reply has before it is overdue.
	minPatience = 2 * time.Second
	// heavyPatience is the least that a reply has while its endpoint passes probes. It is past
	// the 11 s in which a node, by default, begins a reply or closes the connection.
	heavyPatience = 15 * time.Second
	// lonePatience is the least that a probe has where calling the endpoint hung gains little.
	lonePatience = 10 * time.Second
	// p99sWithoutProbe is the patience of a fleet that has no probe, in multiples of the usual p99.
	p99sWithoutProbe = 8

	overdueCheckEvery = 250 * time.Millisecond
	// slowMemory is how long an overtaken endpoint ranks as slow.
	slowMemory = 30 * time.Second
	// habitMemory is how long a slow probe, or a lost reply, is expected to happen again.
	habitMemory = 5 * time.Minute
)

// watch returns a context for one request. It ends with an Overtaken fault as its cause if the
// request is better given up.
func (e *Endpoint) watch(ctx context.Context) (watched context.Context, stop func()) {
	call := callOf(ctx)
	if call.probe || e.spec.Path != "" || len(e.fleet.endpoints) == 1 {
		return ctx, func() {}
	}
	began := time.Now()
	watched, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(minPatience, func() {
		for watched.Err() == nil {
			giveUp := e.checkOverdue(began, call.fallbacks)
			if giveUp {
				cancel(Faultf(Overtaken, "no whole reply within %s", time.Since(began).Round(time.Second)))
			}
			_ = sleep.For(watched, overdueCheckEvery) // the loop's condition sees the error
		}
	})
	return watched, func() {
		timer.Stop()
		cancel(nil)
	}
}

// checkOverdue has the endpoint probed if a request is overdue, and reports whether to give the
// request up. fallbacks are the endpoints that its caller would ask next.
func (e *Endpoint) checkOverdue(began time.Time, fallbacks []*Endpoint) (giveUp bool) {
	f := e.fleet
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	waited := now.Sub(began)
	fallback := e.soundOther(fallbacks, now)
	if !f.hasProbe() {
		return fallback != nil && waited >= p99sWithoutProbe*max(e.meter.latency(now).P99, fallback.meter.latency(now).P99)
	}
	if e.health.hung {
		return e.soundOther(f.endpoints, now) != nil // even without a fallback, the caller can do other work
	}
	patience := e.patience(now)
	if waited < patience {
		return false
	}
	if now.Sub(e.health.probePassedAt) >= patience {
		e.putInDoubt()
	}
	losesReplies := now.Sub(e.lostReplyAt) < habitMemory
	return fallback != nil && (losesReplies || waited >= max(heavyPatience, 2*patience))
}

// soundOther returns one of the endpoints, other than e, that is healthy and in no doubt, or nil.
// The caller holds fleet.mu.
func (e *Endpoint) soundOther(endpoints []*Endpoint, now time.Time) *Endpoint {
	i := slices.IndexFunc(endpoints, func(other *Endpoint) bool {
		return other != e && other.state(now) == Healthy && !other.health.inDoubt()
	})
	if i < 0 {
		return nil
	}
	return endpoints[i]
}

// patience returns how long the endpoint's replies take before they are overdue.
// The caller holds fleet.mu.
func (e *Endpoint) patience(now time.Time) time.Duration {
	usual := max(e.meter.latency(now).P99, 2*e.requestInterval())
	if now.Sub(e.health.probePassedAt) < habitMemory {
		usual = max(usual, e.health.probeTook)
	}
	return max(minPatience, 2*usual)
}

// overdueFor returns how long a request or a probe has been out, if that is far longer than usual.
// The caller holds fleet.mu.
func (e *Endpoint) overdueFor(now time.Time) time.Duration {
	if !e.fleet.hasProbe() || e.spec.Path != "" {
		return 0 // a provider's slow calls and a disk's are no sign of anything
	}
	patience := e.patience(now)
	if oldest := e.meter.inFlight.Front(); oldest != nil {
		waited := now.Sub(oldest.Value.(time.Time))
		if waited >= max(heavyPatience, 2*patience) {
			return waited
		}
	}
	if e.health.inDoubt() && now.Sub(e.health.doubtedAt) >= patience && now.Sub(e.servedAt) >= lonePatience {
		return now.Sub(e.health.doubtedAt)
	}
	return 0
}

// coolIfHung cools an endpoint in doubt that has answered neither its probe nor any call for too
// long, so that nobody waits for it. The probe stays out, and brings a merely slow endpoint back.
func (e *Endpoint) coolIfHung(probeBegan time.Time) (cooled bool) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	now := time.Now()
	patience := e.patience(now)
	probeLacksSlot := e.spec.MaxInFlight > 0 && e.attempts >= e.spec.MaxInFlight
	if probeLacksSlot || e.soundOther(e.fleet.endpoints, now) == nil {
		patience = max(patience, lonePatience)
	}
	if e.health.hung || e.health.state == Unprobed || now.Sub(probeBegan) < patience || now.Sub(e.servedAt) < patience {
		return false
	}
	fault := e.fault(Faultf(Timeout, "no answer to a probe within %s", patience.Round(time.Second)))
	e.meter.recordFault(now, fault, true)
	e.cool(fault)
	e.health.hung = true
	return true
}
