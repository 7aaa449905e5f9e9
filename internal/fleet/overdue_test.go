package fleet

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const never = time.Hour

// node takes one time over probes and another over work, and counts the work that it was left with.
type node struct {
	probe, work atomic.Int64
	abandoned   atomic.Int64
}

func (n *node) takes(probe, work time.Duration) {
	n.probe.Store(int64(probe))
	n.work.Store(int64(work))
}

// withNodes runs a test on a fleet that has probes, of quick nodes, on a fake clock.
func withNodes(t *testing.T, count int, test func(*testing.T, *Fleet, []*node)) {
	synctest.Test(t, func(t *testing.T) {
		var specs []Spec
		var nodes []*node
		for _, host := range "abc"[:count] {
			specs = append(specs, Spec{URL: "http://" + string(host)})
			n := &node{}
			n.takes(10*time.Millisecond, 10*time.Millisecond)
			nodes = append(nodes, n)
		}
		f := start(t, Options{Probe: get}, func(r *http.Request) (*http.Response, error) {
			n := nodes[r.Host[0]-'a']
			if callOf(r.Context()).probe {
				return after(r, time.Duration(n.probe.Load()), 200)
			}
			resp, err := after(r, time.Duration(n.work.Load()), 200)
			if err != nil {
				n.abandoned.Add(1)
			}
			return resp, err
		}, specs...)
		time.Sleep(time.Minute)
		test(t, f, nodes)
	})
}

func onlyFirst(e *Endpoint) bool { return e.Index() == 0 }

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began)
}

func TestNobodyWaitsLongForAHungNodeBesideASoundOne(t *testing.T) {
	behindOnSecond := func(ctx context.Context, e *Endpoint) error {
		if e.Index() == 1 {
			return Faultf(Behind, "not there yet")
		}
		return get(ctx, e)
	}
	for name, endsRightly := range map[string]func(context.Context, *Fleet) bool{
		"with a fallback":       func(ctx context.Context, f *Fleet) bool { return f.Do(ctx, nil, get) == nil },
		"as the only candidate": func(ctx context.Context, f *Fleet) bool { return f.Do(ctx, onlyFirst, get) != nil },
		"as the last candidate": func(ctx context.Context, f *Fleet) bool {
			return ClassOf(f.Do(ctx, func(e *Endpoint) bool { return e.Index() < 2 }, behindOnSecond)) == Behind
		},
		"outside Do": func(ctx context.Context, f *Fleet) bool { return ClassOf(get(ctx, f.endpoints[0])) == Overtaken },
		"in Vouch":   func(ctx context.Context, f *Fleet) bool { return !f.endpoints[0].Vouch(ctx) },
		"in a probe": func(ctx context.Context, f *Fleet) bool {
			f.endpoints[0].Report(Faultf(Timeout, "no status"))
			return f.Do(ctx, onlyFirst, get) != nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			withNodes(t, 3, func(t *testing.T, f *Fleet, nodes []*node) {
				nodes[0].takes(never, never)
				began := time.Now()
				if !endsRightly(t.Context(), f) || time.Since(began) > 5*time.Second {
					t.Errorf("it ended wrongly or late, after %v", time.Since(began))
				}
				time.Sleep(100 * time.Second)
				if s := f.endpoints[0].Stats(); s.State != Cooling || s.Class != Timeout {
					t.Errorf("the hung node is %s (%s)", s.State, s.Reason)
				}
				nodes[0].takes(0, 0)
				time.Sleep(probeAgainAfter + time.Second)
				if err := f.Do(t.Context(), onlyFirst, get); err != nil {
					t.Errorf("once it answers again: %v", err)
				}
			})
		})
	}
}

func TestSlowWorkOnSoundNodesIsNotGivenUp(t *testing.T) {
	for name, c := range map[string]struct {
		nodes       int
		eligible    func(*Endpoint) bool
		probe, work time.Duration
	}{
		"a lone node":                      {1, nil, 50 * time.Second, 50 * time.Second},
		"heavy blocks on two":              {2, nil, 100 * time.Millisecond, 11 * time.Second},
		"two whose probes wait their turn": {2, nil, 9 * time.Second, 9 * time.Second},
		"the only one with the heights":    {2, onlyFirst, time.Second, 50 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			withNodes(t, c.nodes, func(t *testing.T, f *Fleet, nodes []*node) {
				drive(t, f, 4, time.Second)
				for _, n := range nodes {
					n.takes(c.probe, c.work)
				}
				var workers sync.WaitGroup
				for range 8 {
					workers.Go(func() {
						for range 3 {
							if err := f.Do(t.Context(), c.eligible, get); err != nil {
								t.Error(err)
							}
						}
					})
				}
				workers.Wait()
				for i, n := range nodes {
					if s := f.endpoints[i].Stats(); n.abandoned.Load() > 0 || s.Errors > 0 {
						t.Errorf("%s was left with %d requests, and has the errors %v", s.Name, n.abandoned.Load(), s.RecentErrors)
					}
				}
			})
		})
	}
}

func TestANodeThatWasTakenForHungIsKnownToBeSlowFromThenOn(t *testing.T) {
	withNodes(t, 2, func(t *testing.T, f *Fleet, nodes []*node) {
		nodes[0].takes(20*time.Second, 20*time.Second)
		served := 0
		for end := time.Now().Add(10 * time.Minute); time.Now().Before(end); time.Sleep(time.Second) {
			if f.Do(t.Context(), onlyFirst, get) == nil {
				served++
			}
		}
		if lost := nodes[0].abandoned.Load(); lost != 1 || served < 25 {
			t.Errorf("%d requests were served and %d given up", served, lost)
		}
	})
}

func TestANodeThatPassesProbesButLosesRepliesGetsLessPatience(t *testing.T) {
	withNodes(t, 2, func(t *testing.T, f *Fleet, nodes []*node) {
		nodes[0].takes(0, never)
		f.opts.Routing = RoundRobin
		var took [4]time.Duration
		for i := range took {
			took[i] = timed(func() { _ = f.Do(t.Context(), nil, get) }).Round(time.Second)
		}
		if took != [...]time.Duration{heavyPatience, minPatience, minPatience, minPatience} || f.endpoints[0].Stats().OwnErrorRate != 1 {
			t.Errorf("calls took %v: %+v", took, f.endpoints[0].Stats())
		}
	})
}

func TestALoneHungNodeShowsButKeepsItsRequests(t *testing.T) {
	withNodes(t, 1, func(t *testing.T, f *Fleet, nodes []*node) {
		e := f.endpoints[0]
		nodes[0].takes(never, 40*time.Second)
		done := make(chan error)
		go func() { done <- f.Do(t.Context(), nil, get) }()
		time.Sleep(20 * time.Second)
		if s := e.Stats(); s.Overdue != 20*time.Second {
			t.Errorf("overdue by %v", s.Overdue)
		}
		if took := timed(func() { e.Vouch(t.Context()) }); took > lonePatience+time.Second || e.Stats().State != Cooling {
			t.Errorf("after %v it is %s", took, e.Stats().State)
		}
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
}

func TestOnlyAnEndpointsOwnFaultsCountAgainstIt(t *testing.T) {
	withNodes(t, 2, func(t *testing.T, f *Fleet, _ []*node) {
		failOn := func(fails func(*Endpoint) bool) {
			for range 5 {
				f.endpoints[1].slowUntil = time.Now().Add(time.Second) // so that the first is asked first
				_ = f.Do(t.Context(), nil, func(_ context.Context, e *Endpoint) error {
					if fails(e) {
						return Faultf(NoResults, "no results")
					}
					return nil
				})
			}
		}
		failOn(func(*Endpoint) bool { return true })
		if s := f.endpoints[0].Stats(); s.OwnErrorRate != 0 || s.ErrorRate != 1 {
			t.Errorf("after an item that fails everywhere: %+v", s)
		}
		failOn(onlyFirst)
		if first, second := f.endpoints[0].Stats(), f.endpoints[1].Stats(); first.OwnErrorRate != 0.5 || second.OwnErrorRate != 0 {
			t.Errorf("after an item that the second serves: %v and %v", first.OwnErrorRate, second.OwnErrorRate)
		}
	})
}
