package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

// Spec describes one endpoint.
type Spec struct {
	Name        string // shown everywhere; the host and a short tag if empty
	Kind        string // the protocol's own word, such as "rpc" or "etherscan"
	URL         string
	Headers     map[string]string
	Secrets     []string // keys that the protocol adds to requests itself
	MaxInFlight int      // 0: no limit
	RateLimit   float64  // requests a second; 0: no limit
}

// Endpoint is one server of a fleet.
type Endpoint struct {
	fleet   *Fleet
	index   int
	name    string
	spec    Spec
	base    *url.URL
	secrets *strings.Replacer
	limiter *rate.Limiter // nil without a rate limit
	queue   chan struct{} // ordinary requests wait for the limiter one at a time, so urgent ones pass them
	slots   chan struct{} // nil without MaxInFlight; holds probes to it too

	// Guarded by fleet.mu.
	health  health
	meter   meter
	knee    knee
	advised int       // see SetMaxInFlight
	leases  int       // calls of Do that are at this endpoint now
	slowFor time.Time // until when it counts as slow, after being overtaken
}

func newEndpoint(f *Fleet, index int, spec Spec) (*Endpoint, error) {
	base, err := url.Parse(spec.URL)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fmt.Errorf("the URL of endpoint %d must look like https://host[:port][/path]", index+1)
	}
	e := &Endpoint{fleet: f, index: index, spec: spec, base: base, name: cmp.Or(spec.Name, defaultName(base))}
	e.secrets = newRedactor(slices.Concat(URLSecrets(base), headerSecrets(slices.Collect(maps.Values(spec.Headers))), spec.Secrets))
	if spec.RateLimit > 0 {
		e.limiter, e.queue = rate.NewLimiter(rate.Limit(spec.RateLimit), 1), make(chan struct{}, 1)
	}
	if spec.MaxInFlight > 0 {
		e.slots = make(chan struct{}, spec.MaxInFlight)
	}
	e.health = health{state: Healthy, since: time.Now(), wake: make(chan struct{}, 1)}
	if f.opts.Probe != nil {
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

// URL returns the endpoint's URL with its secrets masked.
func (e *Endpoint) URL() string { return maskURL(e.base) }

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

// SetMaxInFlight adds a limit that a benchmark found to the one in the Spec; 0 takes it off.
func (e *Endpoint) SetMaxInFlight(n int) {
	e.fleet.mu.Lock()
	defer e.fleet.mu.Unlock()
	e.advised = n
	broadcast(&e.fleet.freed)
}
