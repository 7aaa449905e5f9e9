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

// strikeLimit is how many faults in a row put an endpoint in doubt.
const strikeLimit = 3

// health is guarded by the fleet's mutex.
type health struct {
	state    State
	disabled bool
	cause    *Fault        // why it is cooling
	since    time.Time     // when the state began
	until    time.Time     // when its rest ends
	rest     time.Duration // the length of the last rest
	served   bool          // whether it has answered any request for work since that rest began
	strikes  int           // suspect faults since the last success
	proven   int           // of those, faults on items that another endpoint then served
	checking bool          // in doubt: it takes no work until a probe has decided
	passedAt time.Time     // when the last probe that passed began
	wake     chan struct{} // asks for a probe
}

// state returns the state at now. The caller holds fleet.mu.
func (e *Endpoint) state(now time.Time) State {
	h := &e.health
	if h.disabled {
		return Disabled
	}
	if h.state == Cooling && e.fleet.opts.Probe == nil && !now.Before(h.until) {
		// The next request is the probe: one more fault cools it again.
		h.state, h.since, h.cause, h.strikes = Healthy, now, nil, strikeLimit-1
	}
	return h.state
}

// State returns whether the endpoint takes work, since when, and the fault that cooled it.
func (e *Endpoint) State() (state State, since time.Time, cause *Fault) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	return e.state(time.Now()), e.health.since, e.health.cause
}

// SetEnabled turns the endpoint on or off. Requests under way finish.
func (e *Endpoint) SetEnabled(on bool) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.health.disabled = !on
	e.fleet.announce()
}

// Report holds a fault met outside Do, such as a failed poll, against the endpoint.
func (e *Endpoint) Report(err error) {
	fault := e.fault(err)
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.strike(fault)
	if fault.Class.blame() == suspect {
		e.doubt(fault)
	}
}

// announce wakes all who wait on health. The caller holds f.mu.
func (f *Fleet) announce() {
	broadcast(&f.changed)
	broadcast(&f.freed)
}

// settle ends a lease with a fault, a success, or neither.
func (f *Fleet) settle(e *Endpoint, fault *Fault, served bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if served {
		e.health.strikes, e.health.proven, e.slowFor = 0, 0, time.Time{}
		e.meter.at(time.Now()).served++
	} else if fault != nil {
		e.strike(fault)
	}
	e.leases--
	broadcast(&f.freed)
}

// convict counts faults on an item that another endpoint went on to serve. They were the
// endpoints' own, so no probe is needed to cool them.
func (f *Fleet) convict(faults Faults) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range faults {
		if e := fault.Endpoint; fault.Class.blame() == suspect {
			if e.health.proven++; e.health.proven >= strikeLimit {
				e.cool(fault)
			}
		}
	}
}

// strike records a fault. The caller holds fleet.mu.
func (e *Endpoint) strike(fault *Fault) {
	now := time.Now()
	if fault.Class == Overtaken {
		e.slowFor = now.Add(slowMemory)
	}
	blame := fault.Class.blame()
	if blame == blameless {
		return
	}
	e.meter.recordFault(now, fault)
	if e.fleet.opts.KneeBackoff && (fault.Class == RateLimited || fault.Class == Timeout) {
		e.knee.overloaded(now, e.leases)
	}
	switch {
	case blame == certain || fault.RetryAfter > 0:
		e.cool(fault)
	case blame == suspect:
		if e.health.strikes++; e.health.strikes >= strikeLimit {
			e.doubt(fault)
		}
	}
}

// doubt has a probe decide whether the endpoint is sick, or cools it if there is no probe.
// The caller holds fleet.mu.
func (e *Endpoint) doubt(fault *Fault) {
	if e.fleet.opts.Probe == nil {
		e.cool(fault)
	} else if e.health.state == Healthy && !e.health.checking {
		e.health.checking = true
		e.requestProbe()
	}
}

// cool rests the endpoint. Faults of requests that were under way do not lengthen the rest,
// unless they ask for it. The caller holds fleet.mu.
func (e *Endpoint) cool(fault *Fault) {
	h, now, opts := &e.health, time.Now(), e.fleet.opts
	if h.served {
		h.rest, h.served = 0, false // only an endpoint that serves nothing rests longer and longer
	}
	if h.state != Cooling || !now.Before(h.until) {
		h.rest = min(max(2*h.rest, opts.Cooldown), opts.MaxCooldown)
		h.until = now.Add(h.rest)
	}
	if asked := now.Add(fault.RetryAfter); asked.After(h.until) {
		h.until = asked
	}
	if h.state != Cooling {
		opts.Log.Warn("endpoint is cooling", "endpoint", e.name, "class", string(fault.Class), "reason", fault.Detail)
		h.state, h.since = Cooling, now
		e.requestProbe()
	}
	h.cause, h.checking, h.strikes, h.proven = fault, false, 0, 0
	e.fleet.announce()
}
