package fleet

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"time"

	"golang.org/x/time/rate"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Spec describes one endpoint.
type Spec struct {
	Name        string // shown everywhere; the host and a short tag if empty
	Kind        string // the protocol's own word, such as "rpc" or "etherscan"
	URL         string
	Path        string // in place of URL: a folder, which is read through Call
	Headers     map[string]string
	Secrets     []string // keys that the protocol adds to requests itself
	MaxInFlight int      // 0: no limit
	RateLimit   float64  // requests a second; 0: no limit
	Disabled    bool     // until SetEnabled
	// Cost is how much of a server's work a request takes beside other kinds; 1 if zero.
	Cost float64
	// HTTP2 is for a server that speaks nothing else, even without TLS.
	HTTP2 bool
}

// Endpoint is one server of a fleet.
type Endpoint struct {
	fleet   *Fleet
	index   int
	name    string
	spec    Spec
	base    *url.URL
	secrets *redact.Redactor
	limiter *rate.Limiter // nil without a rate limit
	queue   chan struct{} // ordinary requests wait for the limiter one at a time, so urgent ones pass them
	slots   chan struct{} // nil without MaxInFlight; holds probes to it too

	// Guarded by fleet.mu.
	health      health
	meter       meter
	knee        knee
	advised     int       // the limit that a benchmark found; 0 for none
	attempts    int       // calls of Do that are at this endpoint now
	slowUntil   time.Time // until when it counts as slow, after being overtaken
	servedAt    time.Time // when a call of Do last succeeded here
	lostReplyAt time.Time // when it last left a light request unanswered, though it passed probes
}

func newEndpoint(f *Fleet, index int, spec Spec) (*Endpoint, error) {
	base, err := url.Parse(spec.URL)
	if spec.Path != "" {
		spec.Name = cmp.Or(spec.Name, text.Clean(filepath.Base(spec.Path)))
	} else if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("the URL of endpoint %d must look like https://host[:port][/path]", index+1)
	}
	e := &Endpoint{fleet: f, index: index, spec: spec, base: base, name: cmp.Or(spec.Name, defaultName(base))}
	e.secrets = newRedactor(base, spec)
	if spec.RateLimit > 0 {
		e.limiter = rate.NewLimiter(rate.Limit(spec.RateLimit), 1)
		e.queue = make(chan struct{}, 1)
	}
	if spec.MaxInFlight > 0 {
		e.slots = make(chan struct{}, spec.MaxInFlight)
	}
	e.health = health{state: Healthy, since: time.Now(), disabled: spec.Disabled, probeWanted: make(chan struct{}, 1)}
	if f.hasProbe() {
		e.health.state = Unprobed
	}
	return e, nil
}

// Index returns the endpoint's position in the fleet, from zero.
func (e *Endpoint) Index() int { return e.index }

// Name returns a name that is unique in the fleet and holds no secret.
func (e *Endpoint) Name() string { return e.name }

func (e *Endpoint) String() string { return e.name }

// Kind returns the kind given in the endpoint's Spec.
func (e *Endpoint) Kind() string { return e.spec.Kind }

// URL returns the endpoint's URL with its secrets masked, or its Path.
func (e *Endpoint) URL() string { return cmp.Or(e.spec.Path, maskURL(e.base)) }

// Path returns the folder given in the endpoint's Spec.
func (e *Endpoint) Path() string { return e.spec.Path }

// limit returns how many calls may be at the endpoint at once, or 0 for any number.
// The caller holds fleet.mu.
func (e *Endpoint) limit() int {
	lowest := 0
	for _, limit := range []int{e.spec.MaxInFlight, e.advised, e.knee.limit} {
		if limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}

// requestInterval returns the time between requests that the rate limit allows, or 0 without one.
func (e *Endpoint) requestInterval() time.Duration {
	if e.limiter == nil {
		return 0
	}
	return time.Duration(float64(time.Second) / e.spec.RateLimit)
}

// SetMaxInFlight adds a limit that a benchmark found to the one in the Spec; 0 takes it off.
func (e *Endpoint) SetMaxInFlight(n int) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.advised = n
	broadcast(&e.fleet.freed)
}

// MaxInFlight returns the lower of the limit that a benchmark found and the one in the Spec, or 0 for none.
func (e *Endpoint) MaxInFlight() int {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	return min(cmp.Or(e.advised, e.spec.MaxInFlight), cmp.Or(e.spec.MaxInFlight, e.advised))
}
