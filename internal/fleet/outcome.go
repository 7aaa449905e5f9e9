package fleet

import "time"

// faultLimit is how many faults in a row put an endpoint in doubt.
const faultLimit = 3

// Report holds a fault met outside Do, such as a failed poll, against the endpoint.
func (e *Endpoint) Report(err error) {
	fault := e.fault(err)
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.countFault(fault, true)
	if fault.Class.blame() == endpointOrItem {
		e.probeOrCool(fault)
	}
}

// Note counts a fault that did not fail its attempt, since the part before it was of use.
func (e *Endpoint) Note(err error) {
	fault := e.fault(err)
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.countFault(fault, false)
}

// CountAsOwn takes faults that Do returned, once their item has been served after all.
// They then count in their endpoints' OwnErrorRate.
func (fs Faults) CountAsOwn() {
	for _, fault := range fs {
		e := fault.Endpoint
		e.fleet.mu.Lock()
		if fault.Class.CanBeItemsFault() {
			e.meter.at(time.Now()).own++
		}
		e.fleet.mu.Unlock()
	}
}

// endAttempt gives back the room that reserve took. An attempt that was cancelled has neither
// been served nor a fault.
func (e *Endpoint) endAttempt(served bool, fault *Fault) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	switch {
	case served:
		e.health.faultsInARow = 0
		e.health.provenFaults = 0
		e.slowUntil = time.Time{}
		e.servedAt = time.Now()
		e.meter.at(e.servedAt).served++
	case fault != nil:
		e.countFault(fault, false)
	}
	e.attempts--
	broadcast(&e.fleet.freed)
}

// countFault records a fault, and cools or doubts the endpoint if it calls for that. own says that
// no item can be to blame for it. The caller holds fleet.mu.
func (e *Endpoint) countFault(fault *Fault, own bool) {
	now := time.Now()
	if fault.Class == Overtaken {
		e.slowUntil = now.Add(slowMemory)
	}
	blame := fault.Class.blame()
	if blame == nobody {
		return
	}
	e.meter.recordFault(now, fault, own || blame == endpointOnly || !e.fleet.hasProbe())
	if e.fleet.opts.KneeBackoff && (fault.Class == RateLimited || fault.Class == Timeout) {
		e.knee.overloaded(now, e.attempts)
	}
	switch {
	case blame == endpointOnly || fault.RetryAfter > 0:
		e.cool(fault)
	case blame == endpointOrItem:
		e.health.faultsInARow++
		if e.health.faultsInARow >= faultLimit {
			e.probeOrCool(fault)
		}
	}
}

// countProvenFaults takes the faults on an item that another endpoint went on to serve. They were
// the endpoints' own, so no probe is needed to cool them.
func (f *Fleet) countProvenFaults(faults Faults) {
	if f.hasProbe() { // otherwise countFault has taken every fault for the endpoint's own
		faults.CountAsOwn()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range faults {
		if fault.Class.blame() != endpointOrItem {
			continue
		}
		e := fault.Endpoint
		e.health.provenFaults++
		if e.health.provenFaults >= faultLimit {
			e.cool(fault)
		}
	}
}

// countLostReplies takes the requests that endpoints left unanswered and another served at once.
func (f *Fleet) countLostReplies(overtaken Faults) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, fault := range overtaken {
		e := fault.Endpoint
		if f.hasProbe() && !e.health.hung {
			e.lostReplyAt = time.Now()
			e.meter.recordFault(e.lostReplyAt, fault, true)
		}
	}
}
