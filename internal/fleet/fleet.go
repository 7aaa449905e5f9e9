// Package fleet spreads requests over endpoints: it routes, fails over, cools the sick,
// keeps statistics and hides secrets. It knows no protocol.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"
)

// Routing is how Do chooses among the healthy endpoints.
type Routing int

const (
	// ByScore prefers the lowest p50 × (1 + in flight) × (1 + 3 × error rate) × cost.
	ByScore Routing = iota
	// RoundRobin takes the endpoints in turn.
	RoundRobin
)

// DefaultMaxReply is the most bytes that one reply may have unless Options say otherwise.
const DefaultMaxReply = 1 << 30

// Options tune a fleet. The zero value is usable.
type Options struct {
	Routing  Routing
	Timeout  time.Duration // for one request and its whole reply; 60 s if zero
	MaxReply int64         // bytes in one reply, after decompression
	// Retries is how many more times Do goes round after every endpoint has failed in a way
	// that may pass. It waits for a cooldown of up to MaxCooldown rather than give up.
	Retries int
	// Cooldown is the first rest of a sick endpoint. It doubles up to MaxCooldown.
	// They default to 500 ms and 8 s.
	Cooldown, MaxCooldown time.Duration
	// KneeBackoff lets the fleet lower an endpoint's concurrency when more gains nothing.
	KneeBackoff bool
	// Probe checks an endpoint with a request that a sound one serves. With it, endpoints
	// start unprobed and take work only after passing, and Run must be running. Without it,
	// a cooled endpoint is tried again by the first request after its rest.
	Probe func(context.Context, *Endpoint) error
	Log   *slog.Logger
}

// Fleet is a set of endpoints that can stand in for each other.
type Fleet struct {
	opts        Options
	client      *http.Client
	http2Client *http.Client // for the endpoints whose Spec asks for it
	endpoints   []*Endpoint

	mu      sync.Mutex    // guards the fleet and the state of all its endpoints
	changed chan struct{} // closed and replaced when health changes
	freed   chan struct{} // closed and replaced when an endpoint may have room
	urgent  int           // urgent callers that wait for room
	turn    int           // counts choices, for round robin
}

// New returns a fleet of the given endpoints. It makes no request.
func New(specs []Spec, opts Options) (*Fleet, error) {
	opts.Timeout = cmp.Or(opts.Timeout, time.Minute)
	opts.MaxReply = cmp.Or(opts.MaxReply, DefaultMaxReply)
	opts.Cooldown = cmp.Or(opts.Cooldown, 500*time.Millisecond)
	opts.MaxCooldown = max(opts.Cooldown, cmp.Or(opts.MaxCooldown, 8*time.Second))
	opts.Log = cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	f := &Fleet{opts: opts, client: newClient(false), http2Client: newClient(true), changed: make(chan struct{}), freed: make(chan struct{})}
	taken := map[string]bool{}
	for i, spec := range specs {
		e, err := newEndpoint(f, i, spec)
		if err != nil {
			return nil, err
		}
		if taken[e.name] {
			e.name = fmt.Sprintf("%s#%d", e.name, i+1)
		}
		taken[e.name] = true
		f.endpoints = append(f.endpoints, e)
	}
	return f, nil
}

func (f *Fleet) hasProbe() bool { return f.opts.Probe != nil }

// Endpoints returns the endpoints in the order given to New.
func (f *Fleet) Endpoints() []*Endpoint { return f.endpoints }

// Changed returns a channel that is closed at the next change in any endpoint's health.
func (f *Fleet) Changed() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.changed
}

// Close drops the idle connections.
func (f *Fleet) Close() {
	f.client.CloseIdleConnections()
	f.http2Client.CloseIdleConnections()
}

// broadcast wakes all who wait on *signal. The caller holds f.mu.
func broadcast(signal *chan struct{}) {
	close(*signal)
	*signal = make(chan struct{})
}
