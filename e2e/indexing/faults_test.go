package indexing_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

// The sick node is the faster one, so it is given work. It falls ill at its first
// fetch, having passed its probe, and in a second run it is ill from the start.
// With the sweep off and one attempt allowed, any dead letter would stay.
func TestOneSoundNodeOutweighsAnyFault(t *testing.T) {
	t.Parallel()
	databases := newStock(t)
	for _, fault := range sim.Faults {
		t.Run(string(fault), func(t *testing.T) {
			s := databases.site(t, 250)
			var sick *sim.Node
			var ill sync.Once
			opts := sim.NodeOptions{OnRequest: func(r sim.Request) {
				if r.Calls[0].From > 0 {
					ill.Do(func() { sick.Inject(sim.Rule{Fault: fault}) })
				}
			}}
			if fault == sim.FalseHorizon {
				opts.Earliest = 450
			}
			sick = s.node(opts)
			s.use("fetch_batch_size: 25, failure_retry_interval: 0s, failure_max_retries: 1", sick, s.node(sim.NodeOptions{RoundTrip: 5 * time.Millisecond}))
			if fault == sim.FalseHorizon {
				s.chain.Advance(250)
				sick.Inject(sim.Rule{Fault: fault})
			}
			for range 2 {
				started := time.Now()
				s.MustRun(s.toTip()...)
				s.checkComplete()
				t.Logf("%v; %d requests spoiled so far", time.Since(started), sick.Stats().Faulted)
				s.chain.Advance(250)
			}
			if sick.Stats().Faulted == 0 {
				t.Error("the fault was never met")
			}
		})
	}
}

// Whatever is wrong with the only node, the heights are not to blame.
func TestASickLoneNodePausesTheWork(t *testing.T) {
	t.Parallel()
	for _, rule := range []sim.Rule{
		{Fault: sim.Down}, {Fault: sim.RateLimited}, {Fault: sim.NullResults}, {Fault: sim.NotPersisting}, {Fault: sim.OtherChain},
		{Fault: sim.ServerError, Method: "block"}, {Fault: sim.OtherBlock},
	} {
		t.Run(string(rule.Fault)+" "+rule.Method, func(t *testing.T) {
			s := newSite(t, 1500)
			var node *sim.Node
			var struck atomic.Bool
			node = s.node(sim.NodeOptions{OnRequest: func(sim.Request) {
				if node.Stats().Calls["block"] > 300 && struck.CompareAndSwap(false, true) {
					node.Inject(rule)
				}
			}})
			s.use("fetch_batch_size: 20, failure_retry_interval: 0s, failure_max_retries: 1", node)
			p := s.Start(s.toTip()...)
			p.Until("the outage", struck.Load)
			p.WaitLog(`WARN`)
			time.Sleep(time.Second) // requests that were under way are refused and not replaced
			before, began := node.Stats().Requests, time.Now()
			time.Sleep(time.Duration(harness.Rounds(2, 12)) * time.Second) // the outage itself
			if rate := float64(node.Stats().Requests-before) / time.Since(began).Seconds(); rate > 5 {
				t.Errorf("%.1f requests a second during the outage", rate)
			}
			s.wantLetters()

			node.Heal()
			if code := p.Wait().Code; code != 0 {
				t.Fatalf("exit code %d", code)
			}
			s.checkComplete()
		})
	}
}

func TestCarriesOnWhenBlockchainBreaksMidway(t *testing.T) {
	s := newSite(t, 1500)
	var node *sim.Node
	var broken sync.Once
	node = s.node(sim.NodeOptions{OnRequest: func(sim.Request) {
		if node.Stats().Calls["block"] > 100 {
			broken.Do(func() { node.Inject(sim.Rule{Fault: sim.HTMLPage, Method: "blockchain"}) })
		}
	}})
	s.use("fetch_batch_size: 20, failure_retry_interval: 0s, failure_max_retries: 1", node)
	s.MustRun(s.toTip()...)
	s.checkComplete()
	if node.Stats().Faulted == 0 {
		t.Error("the fault was never met")
	}
}

func TestAFlakyLoneNodeMakesNoDeadLetters(t *testing.T) {
	s := newSite(t, 600)
	node := s.node(sim.NodeOptions{})
	for _, fault := range []sim.Fault{sim.ServerError, sim.CutOff, sim.ShortResults} {
		node.Inject(sim.Rule{Fault: fault, Share: 0.03})
	}
	s.use("failure_retry_interval: 0s, failure_max_retries: 1", node)
	s.MustRun(s.toTip()...)
	s.checkComplete()
}

func TestWaitsForNodesThatAreDownAtTheStart(t *testing.T) {
	s := newSite(t, 200)
	node := s.node(sim.NodeOptions{})
	node.Inject(sim.Rule{Fault: sim.Down})
	s.use("", node)
	p := s.Start(s.toTip()...)
	p.WaitLog("WARN")
	node.Heal()
	if code := p.Wait().Code; code != 0 {
		t.Fatalf("exit code %d", code)
	}
	s.checkComplete()
}

func TestHonoursRetryAfter(t *testing.T) {
	s := newSite(t, 200)
	const wait = 2 * time.Second
	var mu sync.Mutex
	var fetches []time.Time
	node := s.node(sim.NodeOptions{OnRequest: func(r sim.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Calls[0].Method == "blockchain" {
			fetches = append(fetches, time.Now())
		}
	}})
	node.Inject(sim.Rule{Fault: sim.RateLimited, Method: "blockchain", Times: 1, RetryAfter: wait})
	s.use("fetch_workers: 1, fetch_batch_size: 200", node)
	s.MustRun(s.toTip()...)
	s.checkComplete()
	if gap := fetches[len(fetches)-1].Sub(fetches[0]); gap < wait {
		t.Errorf("it came back after %v", gap)
	}
}

// lava-indexer documents 108 requests as the most that one bad block costs,
// with three endpoints, batches of 50 and three attempts.
func TestOneBadBlockCostsOneLetterAndFewRequests(t *testing.T) {
	t.Parallel()
	for _, fault := range []sim.Fault{sim.ServerError, sim.Down, sim.ShortResults, sim.MissingResults} {
		t.Run(string(fault), func(t *testing.T) {
			s := newSite(t, 600)
			bad := s.busy(317)
			var requests atomic.Int64
			var nodes []*sim.Node
			for range 3 {
				node := s.node(sim.NodeOptions{OnRequest: func(r sim.Request) {
					if slices.ContainsFunc(r.Calls, func(c sim.Call) bool { return c.From <= bad && bad <= c.To }) {
						requests.Add(1)
					}
				}})
				node.Inject(sim.Rule{Fault: fault, Method: "block_results", From: bad, To: bad})
				nodes = append(nodes, node)
			}
			s.use("fetch_batch_size: 50, failure_max_retries: 3, failure_retry_interval: 100ms", nodes...)
			p := s.Start()
			p.Until("the retry cap", func() bool { return harness.Value[bool](s.db, `SELECT permanent FROM app.indexer_failures`) })
			p.Until("the other heights", s.covers(599))
			p.Stop()
			s.wantLetters(bad)
			s.check(truth.Want{Holes: []int64{bad}})
			if got := harness.Value[string](s.db, `SELECT retries || ' ' || jsonb_array_length(replies) FROM app.indexer_failures`); got != "3 3" {
				t.Errorf("attempts and endpoints' replies: %s, want 3 of each", got)
			}

			if result := s.Expect(3, s.toTip()...); !strings.Contains(result.Output(), fmt.Sprint(bad)) {
				t.Errorf("the hole is not listed:\n%s", result.Output())
			}
			if t.Logf("%d requests named the bad block", requests.Load()); requests.Load() > 108 {
				t.Error("that is more than 108")
			}
		})
	}
}

func TestARowThatTheDatabaseRefusesTakesOnlyItsBlock(t *testing.T) {
	s := newSite(t, 10)
	s.use("failure_retry_interval: 100ms, failure_max_retries: 0", s.node(sim.NodeOptions{}))
	s.MustRun(s.toTip()...)
	s.chain.Advance(490)
	bad := s.busy(250)
	s.db.Exec(fmt.Sprintf(`ALTER TABLE app.relay_payments ADD CONSTRAINT operators_own CHECK (block_height <> %d)`, bad))

	p := s.Start()
	p.Until("the other heights", s.covers(499))
	p.Until("the dead letter", func() bool { return len(s.letters()) > 0 })
	s.wantLetters(bad)
	s.check(truth.Want{Holes: []int64{bad}})

	s.db.Exec(`ALTER TABLE app.relay_payments DROP CONSTRAINT operators_own`)
	p.Until("the sweep", s.covers(500))
	s.checkComplete()
	p.Stop()
}
