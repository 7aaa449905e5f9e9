package fleet

import (
	"context"
	"sync"
	"time"
)

// Run probes each endpoint at once, and again whenever it is in doubt or has rested,
// until ctx ends. A fleet without Options.Probe does not need it.
func (f *Fleet) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for _, e := range f.endpoints {
		wg.Go(func() {
			for e.awaitProbe(ctx) == nil {
				_ = e.Probe(ctx) // the outcome is the endpoint's new health
			}
		})
	}
	wg.Wait()
}

// requestProbe makes Run look at the endpoint again.
func (e *Endpoint) requestProbe() {
	select {
	case e.health.wake <- struct{}{}:
	default:
	}
}

// awaitProbe returns when a probe is due.
func (e *Endpoint) awaitProbe(ctx context.Context) error {
	for ctx.Err() == nil {
		e.fleet.mu.Lock()
		h, changed := e.health, e.fleet.changed
		e.fleet.mu.Unlock()
		var due <-chan time.Time
		switch {
		case h.disabled:
		case h.state == Unprobed || h.checking || h.state == Cooling && !time.Now().Before(h.until):
			return nil
		case h.state == Cooling:
			due = time.After(time.Until(h.until))
		}
		select {
		case <-due:
		case <-h.wake:
		case <-changed:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Probe checks the endpoint now and sets its health from the outcome. In a fleet without
// Options.Probe it ends the endpoint's rest, so that the next request is the check.
func (e *Endpoint) Probe(ctx context.Context) error {
	f, began := e.fleet, time.Now()
	var err error
	for range e.probeTries() {
		if err = f.opts.Probe(Quiet(Urgent(ctx)), e); err == nil || e.fault(err).Class.blame() != suspect || ClassOf(err) == Timeout {
			break
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h := &e.health
	if err != nil {
		fault := e.fault(err)
		e.meter.recordFault(time.Now(), fault)
		e.cool(fault)
		return fault
	}
	if h.state == Cooling && h.since.After(began) {
		return h.cause // it was cooled while the probe was out, perhaps with a Retry-After
	}
	if h.state == Cooling {
		f.opts.Log.Info("endpoint is back", "endpoint", e.name, "away", time.Since(h.since).Round(time.Second).String())
	}
	if h.state != Healthy {
		h.state, h.since, h.cause, h.until = Healthy, time.Now(), nil, time.Time{}
	}
	h.checking, h.strikes, h.passedAt = false, 0, began
	f.announce()
	return nil
}

// probeTries gives an endpoint that was serving a moment ago more than one chance,
// so that one which drops a few requests at random is not rested for it.
func (e *Endpoint) probeTries() int {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	switch {
	case e.fleet.opts.Probe == nil:
		return 0
	case e.health.state == Healthy && e.health.served:
		return strikeLimit
	}
	return 1
}

// Vouch reports whether the endpoint is sound, by a probe begun after the call. A caller that
// has just met a fault learns from it whether the fault lies with the item.
// Callers that ask together share one probe.
func (e *Endpoint) Vouch(ctx context.Context) bool {
	f, asked := e.fleet, time.Now()
	for ctx.Err() == nil {
		f.mu.Lock()
		healthy := e.state(time.Now()) == Healthy
		if !healthy || f.opts.Probe == nil || e.health.passedAt.After(asked) {
			f.mu.Unlock()
			return healthy
		}
		e.doubt(nil)
		changed := f.changed
		f.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}
