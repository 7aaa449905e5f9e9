package monitor

import "time"

// Endpoint is one node or wallet provider.
type Endpoint struct {
	// Name is short and unique, and names the endpoint in queries and commands.
	Name string `json:"name"`
	URL  string `json:"url"`  // redacted
	Kind string `json:"kind"` // "rpc", "rest", "grpc", "store", or a provider such as "etherscan"
	// Wallet is set for a wallet provider, which has no horizon and is not benchmarked.
	Wallet bool   `json:"wallet"`
	Health Health `json:"health"`
	// Reason says why the endpoint is not simply healthy.
	Reason string `json:"reason,omitempty"`
	// RetryAt is when a cooling or down endpoint is probed again.
	RetryAt time.Time `json:"retry_at,omitzero"`

	Earliest     int64     `json:"earliest"`
	EarliestTime time.Time `json:"earliest_time,omitzero"`
	Latest       int64     `json:"latest"`
	LatestTime   time.Time `json:"latest_time,omitzero"`

	// Limit is the most requests that it is now given at once; 0 for no limit.
	Limit int `json:"limit"`
	// PastKnee is set while Limit is lowered because more load only added latency.
	PastKnee bool `json:"past_knee"`
	// BatchCap is the largest batch that it is known to accept; 0 if none was met.
	BatchCap int `json:"batch_cap"`
	// Rendered counts the heights whose results a node was asked for, and Wasted those of them
	// that were not used.
	Rendered int64 `json:"rendered_heights"`
	Wasted   int64 `json:"wasted_heights"`

	Load        Load         `json:"load"`
	Share       float64      `json:"share"` // its part of the recent requests, from 0 to 1
	MaxInFlight int          `json:"max_in_flight"`
	Requests    int64        `json:"requests"`
	Errors      int64        `json:"errors"`
	ByClass     []ClassCount `json:"errors_by_class,omitempty"` // most frequent first
	History     Trend        `json:"history"`
}

// InUse reports whether the endpoint is given work.
func (e Endpoint) InUse() bool { return e.Health == Healthy || e.Health == Degraded }

// Health is an endpoint's standing in the fleet.
type Health string

// The standings of an endpoint.
const (
	Probing  Health = "probing" // not heard from yet
	Healthy  Health = "healthy"
	Degraded Health = "degraded" // in use, though failing now and then or lagging
	Cooling  Health = "cooling"
	Down     Health = "down"
	Disabled Health = "disabled" // the operator took it out of use
)

// Load is the recent traffic of an endpoint. A latency of 0 was not measured.
type Load struct {
	PerSec   float64 `json:"requests_per_sec"`
	P50      float64 `json:"p50_ms"`
	P95      float64 `json:"p95_ms"`
	P99      float64 `json:"p99_ms"`
	InFlight int     `json:"in_flight"`
}

// TrendLen is the most points that a series of a Trend holds.
const TrendLen = 60

// Trend feeds the sparklines: Load, once a second.
type Trend struct {
	PerSec   []float64 `json:"requests_per_sec"`
	P50      []float64 `json:"p50_ms"`
	P99      []float64 `json:"p99_ms"`
	InFlight []float64 `json:"in_flight"`
}

// ClassCount counts the faults of one class, such as "rate_limited".
type ClassCount struct {
	Class string `json:"class"`
	Count int64  `json:"count"`
}

// EndpointDetail is what is too large for a Status.
type EndpointDetail struct {
	Samples []Sample `json:"samples"` // evenly spaced, at most 1800
	Errors  []Fault  `json:"errors"`  // the latest few, newest first
}

// Sample is an endpoint's Load at one time.
type Sample struct {
	At time.Time `json:"at"`
	Load
	Errors int64 `json:"errors"` // since the start
}

// Fault is one failure as an endpoint reported it.
type Fault struct {
	At       time.Time `json:"at,omitzero"`
	Endpoint string    `json:"endpoint"`
	Class    string    `json:"class"`
	Message  string    `json:"message"`
}
