package monitor

import "time"

// Benchmark holds the capacity sweep now running or last run, and the one before.
type Benchmark struct {
	// Defaults is the plan to offer: every block endpoint, at the usual settings.
	Defaults BenchPlan `json:"defaults"`
	// Disabled are those of its endpoints that are out of use, and so measured only if asked for.
	Disabled []string  `json:"disabled,omitempty"`
	Current  *BenchRun `json:"current,omitempty"`
	Previous *BenchRun `json:"previous,omitempty"`
}

// The limits of a BenchPlan.
const (
	MaxBenchConcurrency = 1024
	MaxBenchBatch       = 200
)

// BenchPlan says what to measure. Concurrency doubles from Min to Max.
type BenchPlan struct {
	Endpoints []string `json:"endpoints"` // each is an Endpoint.Name
	BatchSize int      `json:"batch_size"`
	Min       int      `json:"min_concurrency"`
	Max       int      `json:"max_concurrency"`
}

// BenchState is where a sweep stands.
type BenchState string

// The states of a sweep.
const (
	BenchRunning   BenchState = "running"
	BenchDone      BenchState = "done"
	BenchCancelled BenchState = "cancelled"
	BenchFailed    BenchState = "failed"
)

// BenchRun is one sweep. Its curves grow a point at a time while it runs.
type BenchRun struct {
	Number    int        `json:"number"` // counts from 1
	Plan      BenchPlan  `json:"plan"`
	State     BenchState `json:"state"`
	Error     string     `json:"error,omitempty"`
	StartedAt time.Time  `json:"started_at"`
	Curves    []Curve    `json:"curves"`
	// Advice is nil until there is something to recommend.
	Advice *BenchAdvice `json:"advice,omitempty"`
}

// Curve is one endpoint's throughput and latency over concurrency.
type Curve struct {
	Endpoint string  `json:"endpoint"`
	Points   []Point `json:"points"`
	// Measuring is the concurrency being measured right now; 0 if none is.
	Measuring int `json:"measuring,omitempty"`
	// Knee is the concurrency past which more load gains little; 0 if not found.
	Knee int `json:"knee"`
	// Stopped says why the sweep did not climb to the end of the plan.
	Stopped string `json:"stopped,omitempty"`
}

// Verdict compares a level with the ones below it.
type Verdict string

// The verdicts on a level.
const (
	Gaining    Verdict = "gaining"
	Flat       Verdict = "flat"
	KneePassed Verdict = "knee passed"
)

// Point is the measurement at one level of concurrency.
type Point struct {
	Concurrency int     `json:"concurrency"`
	PerSec      float64 `json:"requests_per_sec"`
	Blocks      float64 `json:"blocks_per_sec"`
	P50         float64 `json:"p50_ms"`
	P99         float64 `json:"p99_ms"`
	Errors      int64   `json:"errors"`
	Verdict     Verdict `json:"verdict"`
}

// BenchAdvice is the settings that a sweep recommends.
type BenchAdvice struct {
	// Endpoints are those that it rests on: not one that failed at once, or was cancelled short of its knee.
	Endpoints []string `json:"endpoints"`

	Workers   int             `json:"fetch_workers"`
	BatchSize int             `json:"fetch_batch_size"`
	Limits    []EndpointLimit `json:"limits"`
	// Applied is set once ApplyBenchmark has given them to the running pipeline.
	Applied bool `json:"applied"`
}

// LimitOf returns the max_in_flight that is advised for an endpoint, or 0 for none.
func (a BenchAdvice) LimitOf(endpoint string) int {
	for _, limit := range a.Limits {
		if limit.Endpoint == endpoint {
			return limit.MaxInFlight
		}
	}
	return 0
}

// EndpointLimit is a recommended max_in_flight.
type EndpointLimit struct {
	Endpoint    string `json:"endpoint"`
	MaxInFlight int    `json:"max_in_flight"`
}
