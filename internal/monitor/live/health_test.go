package live

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// chain is a pipeline, and two nodes, on a chain that makes a block a second. A test changes it
// between steps of the clock.
type chain struct {
	t     *testing.T
	m     *Monitor
	nodes *fleet.Fleet

	mu sync.Mutex
	scene
}

type scene struct {
	state         monitor.State
	reason        string
	tip, end      int64
	tipTime       time.Time
	stored        span.Range
	firstNodeTip  int64 // 0 while it keeps up
	firstNodeTime time.Time
	halted, stuck bool
	backfillPace  int64
	probeErr      error
}

func onAChain(t *testing.T, test func(*chain)) {
	running(t, func(t *testing.T, m *Monitor) {
		c := &chain{t: t, m: m, scene: scene{state: monitor.Following, tip: 1000, tipTime: time.Now(), stored: span.Range{From: 1, To: 1000}}}
		c.nodes, _ = fleet.New([]fleet.Spec{{Name: "a", URL: "http://127.0.0.1"}, {Name: "b", URL: "http://127.0.0.1"}}, fleet.Options{
			Probe: func(context.Context, *fleet.Endpoint) error { return c.now().probeErr },
		})
		for _, e := range c.nodes.Endpoints() {
			_ = e.Probe(t.Context())
		}
		go c.nodes.Run(t.Context())
		m.AddFleet(c.nodes, func(e *fleet.Endpoint, into *monitor.Endpoint) {
			s := c.now()
			into.Latest, into.LatestTime = s.tip, s.tipTime
			if e.Index() == 0 && s.firstNodeTip > 0 {
				into.Latest, into.LatestTime = s.firstNodeTip, s.firstNodeTime
			}
		})
		m.SetBlocks(c)
		c.after(10 * time.Minute)
		test(c)
	})
}

func (c *chain) now() scene {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.scene
}

func (c *chain) set(change func(*scene)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.scene)
}

func (c *chain) Progress() Progress {
	s := c.now()
	return Progress{State: s.state, Reason: s.reason, Chain: monitor.Chain{Tip: s.tip, TipTime: s.tipTime, End: s.end}}
}

func (c *chain) Coverage() []monitor.Coverage {
	s := c.now()
	window := span.Range{From: 1, To: s.tip}
	if s.end > 0 {
		window.To = s.end
	}
	return []monitor.Coverage{{Handler: "h", Window: window, Indexed: span.NewSet(s.stored)}}
}

// after lets time pass, and wants exactly those kinds of problem then.
func (c *chain) after(d time.Duration, want ...monitor.ProblemKind) monitor.Status {
	c.t.Helper()
	for range d / time.Second {
		c.set(func(s *scene) {
			if !s.halted {
				s.tip++
				s.tipTime = time.Now()
			}
			if !s.stuck {
				s.stored = span.Range{From: max(1, s.stored.From-s.backfillPace), To: s.tip}
			}
		})
		time.Sleep(time.Second)
	}
	s := after(c.t, c.m, 0)
	if !slices.EqualFunc(s.Problems, want, func(p monitor.Problem, kind monitor.ProblemKind) bool { return p.Kind == kind }) {
		c.t.Fatalf("the problems are %q, want %q", s.Problems, want)
	}
	return s
}

func (c *chain) logged(words string) (lines int) {
	page, _ := c.m.Logs(c.t.Context(), monitor.LogQuery{})
	for _, line := range page.Lines {
		if strings.Contains(line.Message, words) {
			lines++
		}
	}
	return lines
}

func TestAHaltedChainIsNotCaughtUp(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.set(func(s *scene) { s.halted = true })
		c.after(4 * time.Minute)
		s := c.after(3*time.Minute, monitor.TipStalled)
		const sentence = "the tip has stalled: block 1600 is 7m1s old"
		if s.Shown() != monitor.Stalled || s.Limit() != "Not indexing: "+sentence+"." || !slices.Equal(s.Unready(), []string{sentence}) {
			t.Errorf("%s, %s, %q", s.Shown(), s.Limit(), s.Unready())
		}
		if lasted := s.At.Sub(s.Problems[0].Since); lasted < 119*time.Second || lasted > 121*time.Second || !strings.HasPrefix(s.Warnings[0], sentence) {
			t.Errorf("for %v: %q", lasted, s.Warnings)
		}
		c.set(func(s *scene) { s.halted = false })
		c.after(2 * time.Second)
		if c.logged("the tip has stalled") != 1 || c.logged("problem over") != 1 {
			t.Error("its start and its end are not logged once each")
		}
	})
}

func TestALongPauseIsNotReady(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.set(func(s *scene) { s.state, s.stuck = monitor.Paused, true })
		c.after(4 * time.Minute)
		if s := c.after(3*time.Minute, monitor.LongPause); len(s.Unready()) != 1 {
			t.Errorf("%q", s.Unready())
		}
		c.set(func(s *scene) { s.state = monitor.Backfilling })
		c.after(3 * time.Second) // the time of the pause is no stall
	})
}

func TestIndexingThatFallsBehindLagsAndThenStalls(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.set(func(s *scene) { s.stuck = true })
		c.after(time.Minute)
		if s := c.after(time.Minute, monitor.Lagging); len(s.Unready()) != 0 || len(s.Unhealthy()) != 1 {
			t.Errorf("%q, %q", s.Unready(), s.Unhealthy())
		}
		c.after(4*time.Minute, monitor.IndexingStalled, monitor.Lagging)
		c.set(func(s *scene) { s.stuck = false })
		c.after(2 * time.Second)
	})
}

func TestABackfillThatStandsIsNoticedWhileTheTipGoesOn(t *testing.T) {
	for end, want := range map[int64]monitor.ProblemKind{0: monitor.BackfillStalled, 1500: monitor.IndexingStalled} {
		onAChain(t, func(c *chain) {
			c.set(func(s *scene) { s.state, s.end, s.stored.From, s.backfillPace = monitor.Backfilling, end, 1000, 1 })
			c.after(10 * time.Minute)
			c.set(func(s *scene) { s.backfillPace = 0 })
			c.after(6*time.Minute, want)
			c.set(func(s *scene) { s.backfillPace = 1 })
			c.after(2 * time.Second)
		})
	}
}

func TestAFrozenTipIsTheNodesProblem(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.set(func(s *scene) { s.firstNodeTip, s.firstNodeTime = s.tip, s.tipTime })
		c.after(10 * time.Second)
		s := c.after(10*time.Second, monitor.NodeFrozen)
		if a, b := s.Endpoints[0], s.Endpoints[1]; a.Health != monitor.Degraded || !strings.Contains(a.Reason, "20 blocks below b") || b.Health != monitor.Healthy {
			t.Errorf("%+v", s.Endpoints)
		}
		if len(s.Unhealthy()) > 0 {
			t.Errorf("beside a sound node: %q", s.Unhealthy())
		}
		c.after(10*time.Minute, monitor.NodeFrozen)
		c.set(func(s *scene) { s.firstNodeTip++ })
		c.after(2*time.Second, monitor.NodeBehind)
		c.set(func(s *scene) { s.firstNodeTip = 0 })
		c.after(time.Second)
	})
}

func TestAnOutageHidesTheStallThatItCauses(t *testing.T) {
	onAChain(t, func(c *chain) {
		refused := fleet.Faultf(fleet.Network, "connection refused")
		c.set(func(s *scene) { s.probeErr, s.halted, s.state = refused, true, monitor.Waiting })
		for _, e := range c.nodes.Endpoints() {
			e.Report(refused)
		}
		c.after(time.Second, monitor.NoNodes)
		c.after(10*time.Minute, monitor.NoNodes, monitor.EndpointDown, monitor.EndpointDown)
	})
}

func TestEachOtherKindArisesAndClears(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.set(func(s *scene) { s.state, s.reason = monitor.Waiting, "the database does not take work: disk full" })
		c.after(0, monitor.DatabaseRefuses)
		c.set(func(s *scene) { s.state, s.reason = monitor.Starting, "reaching the nodes" })
		c.after(4 * time.Minute)
		c.after(2*time.Minute, monitor.SlowStart)
		c.set(func(s *scene) { s.state, s.reason = monitor.Following, "" })

		db := &hanging{}
		db.hung.Store(true)
		c.m.SetDatabase(db)
		c.after(15*time.Second, monitor.DatabaseAway)
		db.hung.Store(false)
		c.after(15 * time.Second)

		for range 5 {
			c.nodes.Endpoints()[0].Report(errors.New("garbled"))
		}
		c.after(time.Second, monitor.EndpointFailing)
		c.after(time.Minute)

		c.m.AddProblems(func() []monitor.Problem {
			return []monitor.Problem{{Kind: monitor.CheckOff}, {Kind: monitor.SinkDown, Text: "password hunter2\x1b[2J"}, {Kind: monitor.SinkDown}}
		})
		if p := c.after(0, monitor.SinkDown, monitor.CheckOff).Problems[0]; strings.Contains(p.Text, "hunter2") || strings.Contains(p.Text, "\x1b") {
			t.Errorf("%q", p.Text)
		}
	})
}

func TestDeadLettersAreNewsAgainOnlyAfterAQuietTime(t *testing.T) {
	var k marks
	began := time.Now()
	for _, step := range []struct{ minute, open, since int64 }{{0, 1, 0}, {20, 5, 0}, {40, 9, 0}, {90, 8, 0}, {100, 9, 100}} {
		k.update(monitor.Status{At: began.Add(time.Duration(step.minute) * time.Minute), Dead: monitor.DeadCounts{Retrying: step.open}}, Limits{})
		if got := k.lettersSince.Sub(began); got != time.Duration(step.since)*time.Minute {
			t.Errorf("%+v: since %v", step, got)
		}
	}
}

func TestAReloadStaysReadyUntilItHangs(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.m.BeginReload("applying new settings")
		if s := c.after(20 * time.Second); !s.Reloading || len(s.Unhealthy()) > 0 {
			t.Errorf("after 20 s: %q", s.Unhealthy())
		}
		c.m.BeginReload("trying again")
		if s := c.after(11 * time.Second); !slices.Equal(s.Unready(), []string{"starting: trying again"}) {
			t.Errorf("after 31 s: %q", s.Unready())
		}
		c.after(6*time.Minute, monitor.SlowStart)

		c.m.SetState("", "")
		c.after(2 * time.Second)
		c.m.BeginReload("applying new settings")
		c.m.AbandonReload()
		if s := c.after(0); len(s.Unready()) != 1 {
			t.Error("a process that stops in a reload is ready")
		}
	})
}

// Otherwise the operator is told that it is over, and later paged again.
func TestAReloadEndsNoProblem(t *testing.T) {
	for kind, state := range map[monitor.ProblemKind]monitor.State{monitor.LongPause: monitor.Paused, monitor.Lagging: monitor.Following} {
		onAChain(t, func(c *chain) {
			c.set(func(s *scene) { s.state, s.stuck = state, true })
			if kind == monitor.LongPause {
				c.after(4 * time.Minute)
			}
			since := c.after(2*time.Minute, kind).Problems[0].Since
			c.m.BeginReload("applying new settings")
			c.after(5*time.Second, kind)
			c.m.SetState("", "")
			if s := c.after(2*time.Second, kind); !s.Problems[0].Since.Equal(since) || c.logged("problem over") > 0 {
				t.Errorf("%s began anew", kind)
			}
		})
	}
}

func TestAReloadDoesNotMakeAStoppingProcessReady(t *testing.T) {
	onAChain(t, func(c *chain) {
		c.m.AbandonReload()
		c.m.SetState(monitor.Draining, "")
		c.m.BeginReload("applying new settings")
		if s := c.after(0); !slices.Equal(s.Unready(), []string{"draining"}) {
			t.Errorf("it is %s, and unready for %q", s.State, s.Unready())
		}
	})
}
