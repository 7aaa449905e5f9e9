package fleet

import (
	"context"
	"slices"
	"time"
)

const (
	unsampledLatency = 100 * time.Millisecond
	// While another endpoint stands ready, a request is given up after this many times the
	// usual p99, and never sooner than minPatience. A hung reply then costs seconds.
	patienceFactor = 8
	minPatience    = 2 * time.Second
	slowMemory     = 30 * time.Second
)

// call is how the requests made under a context are treated.
type call struct {
	urgent, quiet bool
	patience      time.Duration
}

type callKey struct{}

func callOf(ctx context.Context) call {
	c, _ := ctx.Value(callKey{}).(call)
	return c
}

// Urgent returns a context whose requests go ahead of those that wait for room.
func Urgent(ctx context.Context) context.Context {
	c := callOf(ctx)
	c.urgent = true
	return context.WithValue(ctx, callKey{}, c)
}

// Quiet returns a context whose requests stay out of the statistics, as probes do.
func Quiet(ctx context.Context) context.Context {
	c := callOf(ctx)
	c.quiet = true
	return context.WithValue(ctx, callKey{}, c)
}

// Do runs attempt on the best healthy endpoint that eligible accepts (nil accepts all), and on
// the next best while it fails. It waits while all of them are at their limits. eligible must
// not call the fleet. attempt should make its requests with Send, one at a time, and keep
// nothing from a try that failed.
//
// The error is ctx's, an Abort, ErrNoEndpoint, or Faults with what each endpoint said.
func (f *Fleet) Do(ctx context.Context, eligible func(*Endpoint) bool, attempt func(context.Context, *Endpoint) error) error {
	var candidates []*Endpoint
	for _, e := range f.endpoints {
		if eligible == nil || eligible(e) {
			candidates = append(candidates, e)
		}
	}
	var faults Faults
	for round := 0; ; round++ {
		failed, err := f.round(ctx, slices.Clone(candidates), attempt)
		if err != nil || failed == nil {
			return err
		}
		faults = append(faults, failed...)
		for _, fault := range failed {
			if class := fault.Class; class == Invalid {
				return faults
			} else if class.blame() == itemOnly || class == Pruned {
				candidates = without(candidates, fault.Endpoint)
			}
		}
		wait, worthIt := f.nextRound(candidates, round)
		if !worthIt {
			if len(faults) == 0 {
				return ErrNoEndpoint
			}
			return faults
		}
		if err := sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// round tries each healthy candidate until one succeeds, which it reports as nil faults.
func (f *Fleet) round(ctx context.Context, left []*Endpoint, attempt func(context.Context, *Endpoint) error) (Faults, error) {
	faults := Faults{}
	var overtaken []*Endpoint
	for {
		e, patience, err := f.lease(ctx, left)
		if err != nil {
			return nil, err
		}
		if e == nil {
			if len(overtaken) == 0 {
				return faults, nil
			}
			// The faster ones failed after all, so a slow one gets its full time.
			left, overtaken = overtaken[:1:1], overtaken[1:]
			continue
		}
		left = without(left, e)
		c := callOf(ctx)
		c.patience = patience
		err = attempt(context.WithValue(ctx, callKey{}, c), e)
		switch {
		case err == nil:
			f.settle(e, nil, true)
			f.convict(faults)
			return nil, nil
		case isAbort(err):
			f.settle(e, nil, false)
			return nil, err
		case ctx.Err() != nil:
			f.settle(e, nil, false)
			return nil, ctx.Err()
		}
		fault := e.fault(err)
		f.settle(e, fault, false)
		if fault.Class == Overtaken {
			overtaken = append(overtaken, e)
			continue
		}
		if faults = append(faults, fault); fault.Class == Invalid {
			return faults, nil
		}
	}
}

func without(endpoints []*Endpoint, drop *Endpoint) []*Endpoint {
	return slices.DeleteFunc(endpoints, func(e *Endpoint) bool { return e == drop })
}

// nextRound returns how long to wait before going round again, if that is allowed and may help.
func (f *Fleet) nextRound(candidates []*Endpoint, round int) (wait time.Duration, worthIt bool) {
	if round >= f.opts.Retries {
		return 0, false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	wait = f.opts.MaxCooldown + 1
	for _, e := range candidates {
		if !e.health.disabled {
			wait = min(wait, max(time.Until(e.health.until), f.opts.Cooldown/8<<min(round, 3)))
		}
	}
	return wait, wait <= f.opts.MaxCooldown
}

// lease takes room at the best of the candidates. It returns no endpoint if none is healthy.
func (f *Fleet) lease(ctx context.Context, candidates []*Endpoint) (*Endpoint, time.Duration, error) {
	urgent := callOf(ctx).urgent
	f.mu.Lock()
	defer f.mu.Unlock()
	for ctx.Err() == nil {
		best, busy := f.choose(candidates, urgent)
		if best != nil {
			best.leases++
			return best, f.patience(best, candidates), nil
		}
		if !busy {
			return nil, 0, nil
		}
		freed := f.freed
		if urgent {
			f.urgent++
		}
		f.mu.Unlock()
		select {
		case <-freed:
		case <-ctx.Done():
		}
		f.mu.Lock()
		if urgent {
			f.urgent--
			broadcast(&f.freed)
		}
	}
	return nil, 0, ctx.Err()
}

// choose returns the best candidate with room, and whether waiting could give one.
// The caller holds f.mu.
func (f *Fleet) choose(candidates []*Endpoint, urgent bool) (best *Endpoint, busy bool) {
	now := time.Now()
	var lowest float64
	for _, e := range candidates {
		limit := e.limit()
		if urgent {
			limit = e.spec.MaxInFlight
		}
		switch state := e.state(now); {
		case state != Healthy:
		case e.health.checking, limit > 0 && (e.leases >= limit || f.urgent > 0 && !urgent):
			busy = true
		default:
			if rank := f.rank(e, now); best == nil || rank < lowest {
				best, lowest = e, rank
			}
		}
	}
	if best != nil {
		f.turn++
		best.meter.turn = f.turn
	}
	return best, busy
}

// rank orders endpoints: the lowest goes first. The caller holds f.mu.
func (f *Fleet) rank(e *Endpoint, now time.Time) float64 {
	if f.opts.Routing == RoundRobin {
		return float64(e.meter.turn)
	}
	p50 := unsampledLatency
	if latency := e.meter.latency(now); latency.P50 > 0 {
		p50 = latency.P50
	}
	if now.Before(e.slowFor) {
		p50 = max(p50, minPatience)
	}
	if e.limiter != nil {
		p50 = max(p50, time.Duration(float64(time.Second)/e.spec.RateLimit))
	}
	return p50.Seconds() * float64(1+e.leases) * (1 + 3*e.meter.errorRate(now))
}

// patience returns when to give up on e for another candidate, or 0 to wait out the timeout.
// The caller holds f.mu.
func (f *Fleet) patience(e *Endpoint, candidates []*Endpoint) time.Duration {
	now := time.Now()
	for _, other := range candidates {
		if other != e && other.state(now) == Healthy {
			return max(minPatience, patienceFactor*max(e.meter.latency(now).P99, other.meter.latency(now).P99))
		}
	}
	return 0
}
