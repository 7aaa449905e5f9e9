package fleet

import (
	"container/list"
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
	// OwnErrorRate leaves out of ErrorRate the faults that may be their items'. It is 0 for a stray few.
	OwnErrorRate float64
	// Hung says that it is cooling because it answers nothing.
	Hung bool
	// Overdue is how long the oldest request has been out, if that is far longer than usual.
	Overdue       time.Duration
	Latency       // of the last 512 requests within a minute
	ErrorsByClass map[Class]int64
	RecentErrors  []PastError // oldest first
}

// Stats returns the endpoint's statistics now.
func (e *Endpoint) Stats() Stats {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	now := time.Now()
	m := &e.meter
	s := Stats{
		Name: e.name, Kind: e.Kind(), URL: e.URL(), State: e.state(now), Since: e.health.since, Hung: e.health.hung,
		InFlight: m.inFlight.Len(), PeakInFlight: m.peak, Limit: e.limit(), PastKnee: e.knee.settled > 0,
		Requests: m.requests, Errors: m.errors, Bytes: m.bytes, ErrorRate: m.errorRate(now), Latency: m.latency(now),
		ErrorsByClass: maps.Clone(m.byClass), RecentErrors: slices.Clone(m.recent),
	}
	if sum := m.window(now); sum.own >= faultLimit {
		s.OwnErrorRate = min(1, float64(sum.own)/float64(max(1, sum.served+sum.failed)))
	}
	s.Overdue = e.overdueFor(now)
	if m.requests > 0 {
		s.RequestsPerSec = float64(m.window(now).requests) / min(statsWindow, max(1, now.Sub(m.firstRequestAt).Seconds()))
	}
	if cause := e.health.cause; cause != nil && s.State == Cooling {
		s.Class = cause.Class
		s.Reason = cause.Detail
		s.RetryAt = e.health.restEnds
	}
	return s
}

// trackRequest counts a request as in flight, and returns the function that ends it.
func (e *Endpoint) trackRequest(quiet bool) func(size int64, ok bool) {
	if quiet {
		return func(int64, bool) {}
	}
	f := e.fleet
	m := &e.meter
	began := time.Now()
	f.mu.Lock()
	defer f.mu.Unlock()
	if m.firstRequestAt.IsZero() {
		m.firstRequestAt = began
	}
	request := m.inFlight.PushBack(began)
	m.peak = max(m.peak, m.inFlight.Len())
	return func(size int64, ok bool) {
		now := time.Now()
		f.mu.Lock()
		defer f.mu.Unlock()
		m.inFlight.Remove(request)
		m.requests++
		m.bytes += size
		m.at(now).requests++
		if !ok {
			return
		}
		e.health.servedSinceRest = e.health.state == Healthy
		m.samples[m.sampled%latencySamples] = sample{now.Unix(), now.Sub(began)}
		m.sampled++
		if f.opts.KneeBackoff && e.spec.Path == "" {
			e.knee.observe(now, now.Sub(began), size)
		}
	}
}

// meter is guarded by the fleet's mutex.
type meter struct {
	firstRequestAt          time.Time
	turn                    int       // the fleet's turn when the endpoint was last chosen
	inFlight                list.List // when each request began, oldest first
	peak                    int
	requests, errors, bytes int64
	byClass                 map[Class]int64
	recent                  []PastError
	seconds                 [statsWindow]second // a ring

	samples       [latencySamples]sample // a ring
	sampled       int                    // how many there have been
	sorted        Latency                // what the last sort of the samples gave
	sortedAt      time.Time
	sampledAtSort int
}

// second counts what ended in one second. A call of Do is served or failed, and may make several requests.
type second struct {
	unix           int64
	requests       int64
	served, failed int64
	own            int64 // failures that were the endpoint's own
}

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
			sum.requests += s.requests
			sum.served += s.served
			sum.failed += s.failed
			sum.own += s.own
		}
	}
	return sum
}

func (m *meter) errorRate(now time.Time) float64 {
	sum := m.window(now)
	return float64(sum.failed) / float64(max(1, sum.served+sum.failed))
}

func (m *meter) recordFault(now time.Time, fault *Fault, own bool) {
	m.errors++
	if own {
		m.at(now).own++
	}
	m.at(now).failed++
	if m.byClass == nil {
		m.byClass = map[Class]int64{}
	}
	m.byClass[fault.Class]++
	m.recent = append(m.recent[max(0, len(m.recent)-keptErrors+1):], PastError{now, fault.Class, fault.Detail})
}

// latency sorts the samples again when they are stale or have doubled.
func (m *meter) latency(now time.Time) Latency {
	if now.Sub(m.sortedAt) < resortInterval && m.sampled <= 2*m.sampledAtSort {
		return m.sorted
	}
	took := make([]time.Duration, 0, latencySamples)
	for _, s := range m.samples[:min(m.sampled, latencySamples)] {
		if s.unix > now.Unix()-statsWindow {
			took = append(took, s.took)
		}
	}
	m.sorted = Percentiles(took)
	m.sortedAt = now
	m.sampledAtSort = m.sampled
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
