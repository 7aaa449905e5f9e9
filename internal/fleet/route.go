package fleet

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const unsampledLatency = 100 * time.Millisecond

// call is how the requests made under a context are treated.
type call struct {
	urgent     bool // goes ahead of those that wait for room
	quiet      bool // stays out of the statistics
	minTimeout time.Duration
	probe      bool
	fallbacks  []*Endpoint // those that Do would ask next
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
		failed, err := f.round(ctx, candidates, attempt)
		if err != nil || failed == nil {
			return err
		}
		faults = append(faults, failed...)
		for _, fault := range failed {
			if fault.Class == Invalid {
				return faults
			}
			if fault.Class.blame() == itemOnly || fault.Class == Pruned {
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
		if err := sleep.For(ctx, wait); err != nil {
			return err
		}
	}
}

// round tries each healthy candidate until one succeeds, which it reports as nil faults.
func (f *Fleet) round(ctx context.Context, left []*Endpoint, attempt func(context.Context, *Endpoint) error) (Faults, error) {
	faults := Faults{}
	var overtaken Faults
	askedAgain := 0 // how many of the overtaken have had a second try
	for {
		e, err := f.reserve(ctx, left)
		if err != nil {
			return nil, err
		}
		if e == nil {
			if askedAgain == len(overtaken) {
				return faults, nil
			}
			// The others failed after all, so a slow one is asked again, with no fallback to cut it short.
			left = []*Endpoint{overtaken[askedAgain].Endpoint}
			askedAgain++
			continue
		}
		left = without(left, e)
		c := callOf(ctx)
		c.fallbacks = left
		began := time.Now()
		err = attempt(context.WithValue(ctx, callKey{}, c), e)
		switch {
		case err == nil:
			e.endAttempt(true, nil)
			f.countProvenFaults(faults)
			if time.Since(began) < minPatience {
				f.countLostReplies(overtaken)
			}
			return nil, nil
		case isAbort(err):
			e.endAttempt(false, nil)
			return nil, err
		case ctx.Err() != nil:
			e.endAttempt(false, nil)
			return nil, ctx.Err()
		}
		fault := e.fault(err)
		e.endAttempt(false, fault)
		if fault.Class == Overtaken && askedAgain == 0 {
			overtaken = append(overtaken, fault)
			continue
		}
		faults = append(faults, fault)
		if fault.Class == Invalid {
			return faults, nil
		}
	}
}

// without returns a copy of endpoints that lacks one.
func without(endpoints []*Endpoint, drop *Endpoint) []*Endpoint {
	return slices.DeleteFunc(slices.Clone(endpoints), func(e *Endpoint) bool { return e == drop })
}

// nextRound returns how long to wait before going round again, if that is allowed and may help.
func (f *Fleet) nextRound(candidates []*Endpoint, round int) (wait time.Duration, worthIt bool) {
	if round >= f.opts.Retries {
		return 0, false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	backoff := f.opts.Cooldown / 8 << min(round, 3) // doubles up to Cooldown
	wait = math.MaxInt64
	for _, e := range candidates {
		if !e.health.disabled {
			wait = min(wait, max(time.Until(e.health.restEnds), backoff))
		}
	}
	return wait, wait <= f.opts.MaxCooldown
}

// reserve takes room at the best of the candidates. It returns no endpoint if none is healthy.
func (f *Fleet) reserve(ctx context.Context, candidates []*Endpoint) (*Endpoint, error) {
	urgent := callOf(ctx).urgent
	f.mu.Lock()
	defer f.mu.Unlock()
	for ctx.Err() == nil {
		best, busy := f.choose(candidates, urgent)
		if best != nil {
			best.attempts++
			return best, nil
		}
		if !busy {
			return nil, nil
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
	return nil, ctx.Err()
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
		if e.state(now) != Healthy {
			continue
		}
		full := limit > 0 && e.attempts >= limit
		keptForUrgent := limit > 0 && f.urgent > 0 && !urgent
		if full || keptForUrgent || e.health.inDoubt() {
			busy = true
			continue
		}
		rank := f.rank(e, now)
		if best == nil || rank < lowest {
			best = e
			lowest = rank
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
	if now.Before(e.slowUntil) {
		p50 = max(p50, minPatience)
	}
	p50 = max(p50, e.requestInterval())
	return p50.Seconds() * float64(1+e.attempts) * (1 + 3*e.meter.errorRate(now)) * cmp.Or(e.spec.Cost, 1)
}
