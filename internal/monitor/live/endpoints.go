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
	// An endpoint in use is degraded once this share of its calls fail by its own fault.
	degradedFrom = 0.05
	// One that has been cooling for this long is down.
	downAfter = 30 * time.Second
	// A shorter rest than this is routine, as after a rate limit, and no problem.
	briefRest = 10 * time.Second
)

// Describe adds what only the protocol knows about an endpoint: its horizon and
// batch cap, or that it is a wallet provider. It answers from memory.
type Describe func(e *fleet.Endpoint, into *monitor.Endpoint)

// Endpoint is a member of one of the process's fleets.
type Endpoint struct {
	*fleet.Endpoint
	name     string // unique among all fleets
	describe Describe
}

// AddFleet plugs in a fleet's endpoints. A name that another fleet has taken gets a number.
func (m *Monitor) AddFleet(f *fleet.Fleet, describe Describe) {
	m.plug(func(s *sources) {
		for _, e := range f.Endpoints() {
			name := e.Name()
			if _, err := s.endpoint(name); err == nil {
				name = fmt.Sprintf("%s#%d", name, len(s.endpoints)+1)
			}
			s.endpoints = append(s.endpoints, Endpoint{e, name, describe})
		}
	})
}

// FindEndpoint returns the endpoint that the status shows under that name.
func (m *Monitor) FindEndpoint(name string) (Endpoint, error) { return m.plugged().endpoint(name) }

func (src sources) endpoint(name string) (Endpoint, error) {
	for _, e := range src.endpoints {
		if e.name == name {
			return e, nil
		}
	}
	return Endpoint{}, fmt.Errorf("endpoint %.80q: %w; basalt status lists the names", name, monitor.ErrNotFound)
}

func (src sources) describeEndpoints() (all []monitor.Endpoint, problems []monitor.Problem) {
	all = make([]monitor.Endpoint, len(src.endpoints))
	for i, e := range src.endpoints {
		stats := e.Stats()
		all[i] = e.status(stats)
		if p := endpointProblem(all[i], stats); p.Kind != "" {
			problems = append(problems, p)
		}
	}
	return all, problems
}

// endpointProblem returns what is wrong with an endpoint, or a problem of no kind.
func endpointProblem(e monitor.Endpoint, s fleet.Stats) monitor.Problem {
	p := monitor.Problem{Subject: e.Name, Text: e.Name + ": " + e.Reason, Advice: "check it, or disable it"}
	switch {
	case s.State == fleet.Cooling && s.Hung, s.State == fleet.Healthy && s.Overdue > 0:
		p.Kind = monitor.EndpointHung
		p.Text = e.Name + " hangs: " + e.Reason
	case s.State == fleet.Cooling && time.Since(s.Since) >= briefRest:
		p.Kind = monitor.EndpointDown
		p.Text = e.Name + " is down: " + e.Reason
		p.Since = s.Since
	case e.Health == monitor.Degraded:
		p.Kind = monitor.EndpointFailing
	}
	return p
}

// Status describes the endpoint, without the figures that come from sampling.
func (e Endpoint) Status() monitor.Endpoint { return e.status(e.Stats()) }

func (e Endpoint) status(s fleet.Stats) monitor.Endpoint {
	status := monitor.Endpoint{
		Name: e.name, URL: s.URL, Kind: s.Kind, RetryAt: s.RetryAt,
		Limit: s.Limit, PastKnee: s.PastKnee, MaxInFlight: s.PeakInFlight,
		Load:     monitor.Load{P50: millis(s.P50), P95: millis(s.P95), P99: millis(s.P99), InFlight: s.InFlight},
		Requests: s.Requests, Errors: s.Errors, ByClass: mostFirst(s.ErrorsByClass),
	}
	status.Health, status.Reason = health(s)
	e.describe(e.Endpoint, &status)
	return status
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
	case s.Overdue > 0:
		return monitor.Degraded, fmt.Sprintf("it has left a request unanswered for %s", s.Overdue.Round(time.Second))
	case s.OwnErrorRate >= degradedFrom:
		return monitor.Degraded, fmt.Sprintf("%.0f %% of calls failed in the last minute", 100*s.OwnErrorRate)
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

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
