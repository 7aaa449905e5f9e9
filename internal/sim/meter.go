package sim

import (
	"io"
	"maps"
	"sync"
	"sync/atomic"
)

// Stats count what a node has been asked since it started.
type Stats struct {
	Requests     int            // HTTP requests, websocket handshakes included
	Calls        map[string]int // by [Call.Method]
	Faulted      int            // requests that a rule hit
	Bytes        int64          // of reply bodies
	InFlight     int
	PeakInFlight int
	Subscribers  int // open websocket subscriptions
}

// Stats returns a copy of the counters.
func (n *Node) Stats() Stats {
	m := &n.meter
	m.mu.Lock()
	defer m.mu.Unlock()
	return Stats{
		Requests: m.requests, Calls: maps.Clone(m.calls), InFlight: m.inFlight, PeakInFlight: m.peak,
		Faulted: int(m.faulted.Load()), Bytes: m.bytes.Load(), Subscribers: int(m.subscribers.Load()),
	}
}

type meter struct {
	bytes, faulted, subscribers atomic.Int64

	mu                       sync.Mutex
	requests, inFlight, peak int
	calls                    map[string]int
}

// arrive returns the number of requests in flight, this one included.
func (m *meter) arrive(r Request) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.calls == nil {
		m.calls = map[string]int{}
	}
	for _, c := range r.Calls {
		m.calls[c.Method]++
	}
	m.requests++
	m.inFlight++
	m.peak = max(m.peak, m.inFlight)
	return m.inFlight
}

func (m *meter) leave() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.inFlight--
}

// metered counts the bytes written through it.
type metered struct {
	io.Writer
	total *atomic.Int64
}

func (m metered) Write(b []byte) (int, error) {
	m.total.Add(int64(len(b)))
	return m.Writer.Write(b)
}
