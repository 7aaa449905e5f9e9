package fleet

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

// server answers in place of the network, so that tests run on synctest's clock.
type server func(*http.Request) (*http.Response, error)

func (s server) RoundTrip(r *http.Request) (*http.Response, error) { return s(r) }

func reply(status int, body string) (*http.Response, error) {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func after(r *http.Request, d time.Duration, status int) (*http.Response, error) {
	if err := sleep.For(r.Context(), d); err != nil {
		return nil, err
	}
	return reply(status, "{}")
}

func get(ctx context.Context, e *Endpoint) error {
	return e.Send(ctx, Request{}, func(r *Reply) error {
		_, err := io.Copy(io.Discard, r.Body)
		return err
	})
}

func start(t *testing.T, opts Options, serve server, specs ...Spec) *Fleet {
	f, err := New(specs, opts)
	if err != nil {
		t.Fatal(err)
	}
	f.client.Transport = serve
	if opts.Probe != nil {
		go f.Run(t.Context())
		synctest.Wait()
	}
	return f
}

var two = []Spec{{URL: "http://a"}, {URL: "http://b"}}

// drive has workers call Do for a time, and returns how many calls failed.
func drive(t *testing.T, f *Fleet, workers int, d time.Duration) (failed int64) {
	var wg sync.WaitGroup
	for end := time.Now().Add(d); workers > 0; workers-- {
		wg.Go(func() {
			for time.Now().Before(end) {
				if f.Do(t.Context(), nil, get) != nil {
					atomic.AddInt64(&failed, 1)
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	wg.Wait()
	return failed
}

func TestTrafficFollowsSpeedAndSlownessNeverCools(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, Options{}, func(r *http.Request) (*http.Response, error) {
			return after(r, map[string]time.Duration{"a": 400 * time.Millisecond, "b": 100 * time.Millisecond}[r.Host], 200)
		}, two...)
		drive(t, f, 16, 10*time.Second)
		slow, fast := f.endpoints[0].Stats(), f.endpoints[1].Stats()
		if slow.Requests == 0 || fast.Requests < 8*slow.Requests || slow.State != Healthy || slow.P50 != 400*time.Millisecond {
			t.Errorf("slow: %+v\nfast: %+v", slow, fast)
		}
	})
}

func TestAHungReplyIsOvertakenButALoneSlowNodeIsAwaited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fastStatus := 200
		f := start(t, Options{}, func(r *http.Request) (*http.Response, error) {
			if r.Host == "a" {
				return after(r, 30*time.Second, 200)
			}
			return reply(fastStatus, "{}")
		}, two...)
		began := time.Now()
		if err := f.Do(t.Context(), nil, get); err != nil || time.Since(began) != minPatience {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
		fastStatus = 500
		if err := f.Do(t.Context(), nil, get); err != nil || f.endpoints[0].Stats().Errors > 0 {
			t.Errorf("got %v; the slow node has %d errors", err, f.endpoints[0].Stats().Errors)
		}
	})
}

func TestAnOutageCostsFewRequestsAndEndsUnaided(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		var requests atomic.Int64
		f := start(t, Options{Probe: get}, func(r *http.Request) (*http.Response, error) {
			if down.Load() {
				requests.Add(1)
				return after(r, time.Millisecond, 502)
			}
			return after(r, 10*time.Millisecond, 200)
		}, two...)
		down.Store(true)
		drive(t, f, 16, time.Minute)
		if err := f.Do(t.Context(), nil, get); !errors.Is(err, ErrNoEndpoint) || requests.Load() > 60 || f.endpoints[0].Vouch(t.Context()) {
			t.Errorf("got %v after %d requests in a minute", err, requests.Load())
		}
		down.Store(false)
		time.Sleep(f.opts.MaxCooldown + time.Second)
		if err := f.Do(t.Context(), nil, get); err != nil || !f.endpoints[0].Vouch(t.Context()) {
			t.Errorf("after the outage: %v", err)
		}
	})
}

func TestRetryAfterOutlastsTheCooldown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var asked []time.Duration
		began := time.Now()
		f := start(t, Options{}, func(r *http.Request) (*http.Response, error) {
			asked = append(asked, time.Since(began))
			if len(asked) > 1 {
				return after(r, time.Second, 200)
			}
			return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"30"}}, Body: http.NoBody}, nil
		}, two[0])
		drive(t, f, 1, 31*time.Second)
		if !slices.Equal(asked, []time.Duration{0, 30 * time.Second}) {
			t.Errorf("asked at %v", asked)
		}
	})
}

func TestOnlyNetworkErrorsAreRetriedInPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := map[string]int{}
		f := start(t, Options{}, func(r *http.Request) (*http.Response, error) {
			asked[r.Host]++
			if r.Host == "a" {
				return nil, io.EOF
			}
			return reply(503, "busy")
		}, two...)
		err := f.Do(t.Context(), nil, get)
		if err.Error() != "a: connection closed without a reply; b: http 503: busy" || asked["a"] != 2 || asked["b"] != 1 {
			t.Errorf("got %q after %v", err, asked)
		}
	})
}

func TestLimitsHoldAndUrgentCallsPassTheQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := start(t, Options{}, func(r *http.Request) (*http.Response, error) { return after(r, time.Second, 200) },
			Spec{URL: "http://a", MaxInFlight: 4, RateLimit: 2})
		var wg sync.WaitGroup
		wg.Go(func() { drive(t, f, 64, 20*time.Second) })
		time.Sleep(10 * time.Second)
		began := time.Now()
		if err := f.Do(Urgent(t.Context()), nil, get); err != nil || time.Since(began) > 3*time.Second {
			t.Errorf("the urgent call got %v after %v", err, time.Since(began))
		}
		if s := f.endpoints[0].Stats(); s.PeakInFlight > 4 || s.Requests > 2*13 || s.Requests < 2*10 {
			t.Errorf("%d requests, up to %d at once", s.Requests, s.PeakInFlight)
		}
		wg.Wait()
	})
}

func TestKneeBackoff(t *testing.T) {
	for name, c := range map[string]struct {
		knee        int64
		on          bool
		least, most int
	}{"past the knee": {8, true, 6, 14}, "switched off": {8, false, 0, 0}, "slow but scaling": {1000, true, 0, 0}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var busy atomic.Int64
				f := start(t, Options{KneeBackoff: c.on}, func(r *http.Request) (*http.Response, error) {
					defer busy.Add(-1)
					crowd := max(1, float64(busy.Add(1))/float64(c.knee))
					return after(r, time.Duration(crowd*(1+crowd/10)*float64(100*time.Millisecond)), 200)
				}, two[0])
				drive(t, f, 48, 50*time.Second)
				if limit := f.endpoints[0].knee.settled; limit < c.least || limit > c.most {
					t.Errorf("the limit settled at %d, want %d to %d", limit, c.least, c.most)
				}
			})
		})
	}
}

func TestAnOversizedReplyIsRefused(t *testing.T) {
	f := start(t, Options{MaxReply: 1 << 20}, func(*http.Request) (*http.Response, error) { return reply(200, strings.Repeat(" ", 1<<20+1)) }, two[0])
	if err := get(t.Context(), f.endpoints[0]); ClassOf(err) != TooLarge || !strings.Contains(err.Error(), "1 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestANodeThatEchoesSecretsGivesNoneAway(t *testing.T) {
	f := start(t, Options{}, func(r *http.Request) (*http.Response, error) {
		token := strings.TrimPrefix(r.Header.Get("X-Key"), "Bearer ")
		return reply(403, "\x1b[2J"+r.URL.String()+" "+token+" "+r.Header.Get("Authorization"))
	}, Spec{URL: "http://SECRET1:SECRET2@a/v1/SECRET3?key=SECRET%204&SECRET5&k=S+E/CRET7=", Headers: map[string]string{"X-Key": "Bearer SECRET6"}})
	err := f.Do(t.Context(), nil, get)
	s := f.endpoints[0].Stats()
	if shown := err.Error() + s.Name + s.URL + s.RecentErrors[0].Detail; strings.ContainsAny(shown, "\x1bS") || !strings.Contains(shown, "http 403") {
		t.Errorf("shown: %q", shown)
	}
}

func TestRetryAfterIsHeldToTenMinutes(t *testing.T) {
	for _, asked := range []string{"601", "4294967295", "Fri, 01 Jan 2100 00:00:00 GMT"} {
		if got := retryAfter(asked); got != 10*time.Minute {
			t.Errorf("%s gives %v", asked, got)
		}
	}
}
