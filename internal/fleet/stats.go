package fleet

import (
	"maps"
	"slices"
	"time"
)

const (
	statsWindow    = 60 // seconds that rates and latencies look back
	latencySamples = 512
	keptErrors     = 20
	resortInterval = 100 * time.Millisecond
)

// Latency is the spread of recent requests that succeeded. It is zero while there are none.
type Latency struct{ P50, P95, P99 time.Duration }

// PastError is a fault as the statistics remember it.
type PastError struct {
	At     time.Time
	Class  Class
	Detail string
}

// Stats is a picture of one endpoint. It holds no secret.
type Stats struct {
	Name, Kind, URL string
	State           State
	Since           time.Time // when the state began
	Class           Class     // why it is cooling
	Reason          string
	RetryAt         time.Time // when a cooling endpoint is next tried

	InFlight, PeakInFlight int
	Limit                  int  // the most calls allowed at once; 0 for any number
	PastKnee               bool // the fleet has lowered Limit, since more gained nothing

	Requests, Errors, Bytes int64   // since the start
	RequestsPerSec          float64 // over the last minute
	ErrorRate               float64 // the share of calls that failed, over the last minute
	Latency                         // of the last 512 requests within a minute
	ErrorsByClass           map[Class]int64
	RecentErrors            []PastError // oldest first
}

// Stats returns the endpoint's statistics now.
func (e *Endpoint) Stats() Stats {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	now, m := time.Now(), &e.meter
	s := Stats{
		Name: e.name, Kind: e.Kind(), URL: e.URL(), State: e.state(now), Since: e.health.since,
		InFlight: m.inFlight, PeakInFlight: m.peak, Limit: e.limit(), PastKnee: e.knee.settled > 0,
		Requests: m.requests, Errors: m.errors, Bytes: m.bytes, ErrorRate: m.errorRate(now), Latency: m.latency(now),
		ErrorsByClass: maps.Clone(m.byClass), RecentErrors: slices.Clone(m.recent),
	}
	if m.requests > 0 {
		s.RequestsPerSec = float64(m.window(now).requests) / min(statsWindow, max(1, now.Sub(m.first).Seconds()))
	}
	if cause := e.health.cause; cause != nil && s.State == Cooling {
		s.Class, s.Reason, s.RetryAt = cause.Class, cause.Detail, e.health.until
	}
	return s
}

// begin counts a request as in flight, and returns the function that ends it.
func (e *Endpoint) begin(quiet bool) func(size int64, ok bool) {
	if quiet {
		return func(int64, bool) {}
	}
	f, m, began := e.fleet, &e.meter, time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	if m.first.IsZero() {
		m.first = began
	}
	m.inFlight++
	m.peak = max(m.peak, m.inFlight)
	return func(size int64, ok bool) {
		now := time.Now()
		f.mu.Lock()
		defer f.mu.Unlock()
		m.inFlight--
		m.requests++
		m.bytes += size
		m.at(now).requests++
		if !ok {
			return
		}
		e.health.served = e.health.state == Healthy
		m.samples[m.sampled%latencySamples] = sample{now.Unix(), now.Sub(began)}
		m.sampled++
		if f.opts.KneeBackoff {
			e.knee.observe(now, now.Sub(began), size)
		}
	}
}

// meter is guarded by the fleet's mutex.
type meter struct {
	first                   time.Time
	turn                    int // the fleet's turn when it was last chosen
	inFlight, peak          int
	requests, errors, bytes int64
	byClass                 map[Class]int64
	recent                  []PastError
	seconds                 [statsWindow]second
	samples                 [latencySamples]sample
	sampled                 int
	sorted                  Latency
	sortedAt                time.Time
	sortedOf                int // sampled, at that time
}

type second struct{ unix, requests, served, failed int64 }

type sample struct {
	unix int64
	took time.Duration
}

func (m *meter) at(now time.Time) *second {
	s := &m.seconds[now.Unix()%statsWindow]
	if s.unix != now.Unix() {
		*s = second{unix: now.Unix()}
	}
	return s
}

func (m *meter) window(now time.Time) (sum second) {
	oldest := now.Unix() - statsWindow
	for _, s := range &m.seconds {
		if s.unix > oldest {
			sum.requests, sum.served, sum.failed = sum.requests+s.requests, sum.served+s.served, sum.failed+s.failed
		}
	}
	return sum
}

func (m *meter) errorRate(now time.Time) float64 {
	sum := m.window(now)
	return float64(sum.failed) / float64(max(1, sum.served+sum.failed))
}

func (m *meter) recordFault(now time.Time, fault *Fault) {
	m.errors++
	m.at(now).failed++
	if m.byClass == nil {
		m.byClass = map[Class]int64{}
	}
	m.byClass[fault.Class]++
	m.recent = append(m.recent[max(0, len(m.recent)-keptErrors+1):], PastError{now, fault.Class, fault.Detail})
}

// latency sorts the samples again when they are stale or have doubled.
func (m *meter) latency(now time.Time) Latency {
	if now.Sub(m.sortedAt) < resortInterval && m.sampled <= 2*m.sortedOf {
		return m.sorted
	}
	took := make([]time.Duration, 0, latencySamples)
	for _, s := range m.samples[:min(m.sampled, latencySamples)] {
		if s.unix > now.Unix()-statsWindow {
			took = append(took, s.took)
		}
	}
	m.sorted, m.sortedAt, m.sortedOf = Percentiles(took), now, m.sampled
	return m.sorted
}

// Percentiles sorts took and returns its spread.
func Percentiles(took []time.Duration) Latency {
	if len(took) == 0 {
		return Latency{}
	}
	slices.Sort(took)
	at := func(percent int) time.Duration { return took[(len(took)*percent+99)/100-1] }
	return Latency{at(50), at(95), at(99)}
}
