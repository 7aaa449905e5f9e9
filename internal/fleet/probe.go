package fleet

import (
	"context"
	"sync"
	"time"
)

// probeAgainAfter is how long a probe may go unanswered before another is sent beside it.
const probeAgainAfter = 8 * time.Second

// Run probes each endpoint at once, and again whenever it is in doubt or has rested,
// until ctx ends. A fleet without Options.Probe does not need it.
func (f *Fleet) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for _, e := range f.endpoints {
		wg.Go(func() {
			for {
				e.awaitProbeDue(ctx)
				if ctx.Err() != nil {
					return
				}
				_ = e.Probe(ctx) // the outcome is the endpoint's new health
			}
		})
	}
	wg.Wait()
}

// requestProbe makes Run look at the endpoint again.
func (e *Endpoint) requestProbe() {
	select {
	case e.health.probeWanted <- struct{}{}:
	default:
	}
}

// awaitProbeDue returns when a probe is due, or ctx has ended.
func (e *Endpoint) awaitProbeDue(ctx context.Context) {
	for ctx.Err() == nil {
		e.fleet.mu.Lock()
		h := e.health
		changed := e.fleet.changed
		e.fleet.mu.Unlock()
		var due <-chan time.Time
		switch {
		case h.disabled:
		case h.state == Unprobed || h.inDoubt() || h.state == Cooling && !time.Now().Before(h.restEnds):
			return
		case h.state == Cooling:
			due = time.After(time.Until(h.restEnds))
		}
		select {
		case <-due:
		case <-h.probeWanted:
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// Probe checks the endpoint now and sets its health from the outcome. In a fleet without
// Options.Probe it ends the endpoint's rest, so that the next request is the check.
func (e *Endpoint) Probe(ctx context.Context) error {
	f := e.fleet
	result := e.firstProbeResult(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h := &e.health
	if result.err != nil {
		fault := e.fault(result.err)
		e.meter.recordFault(time.Now(), fault, true)
		e.cool(fault)
		return fault
	}
	if h.state == Cooling && h.since.After(result.began) && !h.hung {
		return h.cause // it was cooled while the probe was out, perhaps with a Retry-After
	}
	if h.state == Cooling {
		f.opts.Log.Info("endpoint is back", "endpoint", e.name, "away", time.Since(h.since).Round(time.Second).String())
	}
	if h.state != Healthy {
		h.becomeHealthy(time.Now())
		h.restEnds = time.Time{}
	}
	h.doubtedAt = time.Time{}
	h.hung = false
	h.faultsInARow = 0
	h.probePassedAt = result.began
	h.probeTook = time.Since(result.began)
	f.announce()
	return nil
}

type probeResult struct {
	began time.Time
	err   error
}

// firstProbeResult probes the endpoint. While no answer comes it sends further probes, since an
// endpoint that has stopped hanging may never answer those that it got before.
func (e *Endpoint) firstProbeResult(ctx context.Context) probeResult {
	ctx = context.WithValue(ctx, callKey{}, call{urgent: true, quiet: true, probe: true})
	if e.spec.Path != "" {
		return e.probeOnce(ctx) // opening a folder may take minutes
	}
	var probes sync.WaitGroup
	defer probes.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	first := make(chan probeResult, 1)
	send := func() {
		select {
		case first <- e.probeOnce(ctx):
		default:
		}
	}
	began := time.Now()
	probes.Go(send)
	again := time.NewTicker(probeAgainAfter)
	defer again.Stop()
	for {
		select {
		case result := <-first:
			return result
		case <-again.C:
			probes.Go(send)
		case <-time.After(overdueCheckEvery):
			cooled := e.coolIfHung(began)
			if cooled {
				probes.Go(send)
			}
		}
	}
}

func (e *Endpoint) probeOnce(ctx context.Context) probeResult {
	result := probeResult{began: time.Now()}
	for range e.probeTries() {
		result.err = e.fleet.opts.Probe(ctx, e)
		if result.err == nil || ctx.Err() != nil {
			break
		}
		class := e.fault(result.err).Class
		if class.blame() != endpointOrItem || class == Timeout {
			break // another try would end the same way, or take as long
		}
	}
	return result
}

// probeTries gives an endpoint that was serving a moment ago more than one chance,
// so that one which drops a few requests at random is not rested for it.
func (e *Endpoint) probeTries() int {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	switch {
	case !e.fleet.hasProbe():
		return 0
	case e.health.state == Healthy && e.health.servedSinceRest:
		return faultLimit
	}
	return 1
}

// Vouch reports whether the endpoint is sound, by a probe begun after the call. A caller that
// has just met a fault learns from it whether the fault lies with the item.
// Callers that ask together share one probe.
func (e *Endpoint) Vouch(ctx context.Context) bool {
	f := e.fleet
	asked := time.Now()
	for ctx.Err() == nil {
		f.mu.Lock()
		healthy := e.state(time.Now()) == Healthy
		if !healthy || !f.hasProbe() || e.health.probePassedAt.After(asked) {
			f.mu.Unlock()
			return healthy
		}
		e.putInDoubt()
		changed := f.changed
		f.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}
