package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	// An endpoint in use is degraded from this share of failed calls.
	degradedFrom = 0.05
	// One that has been cooling for this long is down.
	downAfter = 30 * time.Second
	// probeWait is how long the probe command waits for its outcome.
	probeWait = 5 * time.Second
)

// Describe adds what only the protocol knows about an endpoint: its horizon and
// batch cap, or that it is a wallet provider. It answers from memory.
type Describe func(e *fleet.Endpoint, into *monitor.Endpoint)

type endpoint struct {
	*fleet.Endpoint
	name     string // unique among all fleets
	describe Describe
}

// AddFleet plugs in a fleet's endpoints, with the commands that disable, enable
// and probe them. A name that another fleet has taken gets a number.
func (m *Monitor) AddFleet(f *fleet.Fleet, describe Describe) {
	m.plug(func(s *sources) {
		for _, e := range f.Endpoints() {
			name := e.Name()
			if _, err := s.endpoint(name); err == nil {
				name = fmt.Sprintf("%s#%d", name, len(s.endpoints)+1)
			}
			s.endpoints = append(s.endpoints, endpoint{e, name, describe})
		}
	})
}

func (src sources) endpoint(name string) (endpoint, error) {
	for _, e := range src.endpoints {
		if e.name == name {
			return e, nil
		}
	}
	return endpoint{}, fmt.Errorf("endpoint %q: %w", name, monitor.ErrNotFound)
}

func (src sources) describeEndpoints() []monitor.Endpoint {
	all := make([]monitor.Endpoint, len(src.endpoints))
	for i, e := range src.endpoints {
		s := e.Stats()
		all[i] = monitor.Endpoint{
			Name: e.name, URL: s.URL, Kind: s.Kind, RetryAt: s.RetryAt,
			Limit: s.Limit, PastKnee: s.PastKnee, MaxInFlight: s.PeakInFlight,
			Load:     monitor.Load{P50: millis(s.P50), P95: millis(s.P95), P99: millis(s.P99), InFlight: s.InFlight},
			Requests: s.Requests, Errors: s.Errors, ByClass: mostFirst(s.ErrorsByClass),
		}
		all[i].Health, all[i].Reason = health(s)
		e.describe(e.Endpoint, &all[i])
	}
	return all
}

func health(s fleet.Stats) (monitor.Health, string) {
	switch {
	case s.State == fleet.Unprobed:
		return monitor.Probing, ""
	case s.State == fleet.Disabled:
		return monitor.Disabled, "disabled by the operator"
	case s.State == fleet.Cooling && time.Since(s.Since) >= downAfter:
		return monitor.Down, s.Reason
	case s.State == fleet.Cooling:
		return monitor.Cooling, s.Reason
	case s.ErrorRate >= degradedFrom:
		return monitor.Degraded, fmt.Sprintf("%.0f %% of calls failed in the last minute", 100*s.ErrorRate)
	}
	return monitor.Healthy, ""
}

func mostFirst[Class ~string](counts map[Class]int64) []monitor.ClassCount {
	var list []monitor.ClassCount
	for class, count := range counts {
		list = append(list, monitor.ClassCount{Class: string(class), Count: count})
	}
	slices.SortFunc(list, func(a, b monitor.ClassCount) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Class, b.Class))
	})
	return list
}

// Endpoint implements monitor.Monitor.
func (m *Monitor) Endpoint(_ context.Context, name string) (monitor.EndpointDetail, error) {
	e, err := m.plugged().endpoint(name)
	if err != nil {
		return monitor.EndpointDetail{}, err
	}
	detail := monitor.EndpointDetail{Samples: m.history(name)}
	for _, past := range slices.Backward(e.Stats().RecentErrors) {
		detail.Errors = append(detail.Errors, monitor.Fault{At: past.At, Endpoint: name, Class: string(past.Class), Message: past.Detail})
	}
	return detail, nil
}

func (m *Monitor) commandEndpoint(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	e, err := m.plugged().endpoint(cmd.Endpoint)
	if err != nil {
		return monitor.Result{}, err
	}
	var outcome string
	switch cmd.Op {
	case monitor.DisableEndpoint:
		e.SetEnabled(false)
		outcome = "is disabled until you enable it or restart."
	case monitor.EnableEndpoint:
		e.SetEnabled(true)
		outcome = "is enabled."
	default:
		if outcome, err = e.probe(ctx); err != nil {
			return monitor.Result{}, err
		}
	}
	return monitor.Result{Message: e.name + " " + outcome}, nil
}

func (e endpoint) probe(ctx context.Context) (outcome string, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	var described monitor.Endpoint
	e.describe(e.Endpoint, &described)
	switch err := e.Probe(ctx); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s gave no answer within %s", e.name, probeWait)
	case err != nil:
		return "", fmt.Errorf("%s failed its probe (%s); its recent errors say why", e.name, fleet.ClassOf(err))
	case described.Wallet: // a probe would cost the operator's credits
		return "will be tried with the next request.", nil
	}
	return "passed its probe.", nil
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
