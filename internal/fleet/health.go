package fleet

import "time"

// State is whether an endpoint takes work.
type State string

// The states of an endpoint.
const (
	Unprobed State = "probing"  // not yet heard from
	Healthy  State = "healthy"  // takes work
	Cooling  State = "cooling"  // resting after faults, until a probe passes
	Disabled State = "disabled" // turned off by the operator
)

// health is guarded by the fleet's mutex.
type health struct {
	state    State
	since    time.Time // when the state began
	disabled bool      // by the operator, whatever the state

	cause           *Fault // why it is cooling
	hung            bool   // it is cooling because it answers nothing
	restEnds        time.Time
	lastRest        time.Duration
	servedSinceRest bool

	faultsInARow int // those that may be the endpoint's or their items'
	provenFaults int // of those, the ones on items that another endpoint then served

	doubtedAt     time.Time     // if set, it has taken no work since then, and a probe will decide
	probePassedAt time.Time     // when the last probe that passed began
	probeTook     time.Duration // how long that probe took
	probeWanted   chan struct{}
}

func (h *health) inDoubt() bool { return !h.doubtedAt.IsZero() }

// state returns the state at now. The caller holds fleet.mu.
func (e *Endpoint) state(now time.Time) State {
	h := &e.health
	if h.disabled {
		return Disabled
	}
	if h.state == Cooling && !e.fleet.hasProbe() && !now.Before(h.restEnds) {
		// The next request is the probe: one more fault cools it again.
		h.becomeHealthy(now)
		h.faultsInARow = faultLimit - 1
	}
	return h.state
}

func (h *health) becomeHealthy(now time.Time) {
	h.state = Healthy
	h.since = now
	h.cause = nil
}

// State returns whether the endpoint takes work, since when, and the fault that cooled it.
func (e *Endpoint) State() (state State, since time.Time, cause *Fault) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	state = e.state(time.Now())
	return state, e.health.since, e.health.cause
}

// SetEnabled turns the endpoint on or off. Requests under way finish.
func (e *Endpoint) SetEnabled(on bool) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.health.disabled = !on
	e.fleet.announce()
}

// Disabled reports whether the endpoint is turned off.
func (e *Endpoint) Disabled() bool {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	return e.health.disabled
}

// announce wakes all who wait on health. The caller holds f.mu.
func (f *Fleet) announce() {
	broadcast(&f.changed)
	broadcast(&f.freed)
}

// putInDoubt keeps work from a healthy endpoint until a probe has shown whether it is sick.
// The caller holds fleet.mu, and the fleet has a probe.
func (e *Endpoint) putInDoubt() {
	if e.health.state == Healthy && !e.health.inDoubt() {
		e.health.doubtedAt = time.Now()
		e.requestProbe()
	}
}

// probeOrCool answers a fault that casts doubt on the endpoint. The caller holds fleet.mu.
func (e *Endpoint) probeOrCool(fault *Fault) {
	if e.fleet.hasProbe() {
		e.putInDoubt()
	} else {
		e.cool(fault)
	}
}

// cool rests the endpoint. Faults of requests that were under way do not lengthen the rest,
// unless they ask for it. The caller holds fleet.mu.
func (e *Endpoint) cool(fault *Fault) {
	h := &e.health
	opts := e.fleet.opts
	now := time.Now()
	if h.servedSinceRest { // only an endpoint that serves nothing rests longer and longer
		h.lastRest = 0
		h.servedSinceRest = false
	}
	if h.state != Cooling || !now.Before(h.restEnds) {
		h.lastRest = min(max(2*h.lastRest, opts.Cooldown), opts.MaxCooldown)
		h.restEnds = now.Add(h.lastRest)
	}
	if asked := now.Add(fault.RetryAfter); asked.After(h.restEnds) {
		h.restEnds = asked
	}
	if h.state != Cooling {
		opts.Log.Warn("endpoint is cooling", "endpoint", e.name, "class", string(fault.Class), "reason", fault.Detail)
		h.state = Cooling
		h.since = now
		e.requestProbe()
	}
	h.cause = fault
	h.hung = h.hung && fault.Class == Timeout
	h.doubtedAt = time.Time{}
	h.faultsInARow = 0
	h.provenFaults = 0
	e.fleet.announce()
}
