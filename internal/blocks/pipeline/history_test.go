package pipeline_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/history"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// story is a database and nodes, on a chain that is about to change.
type story struct {
	t     *testing.T
	url   string
	old   *sim.Chain
	nodes []*sim.Node
}

// newStory makes the test parallel.
func newStory(t *testing.T, tip int64, nodes int) *story {
	t.Parallel()
	s := &story{t: t, url: pgtest.URL(t), old: sim.NewChain(sim.ChainOptions{Seed: 3, Tip: tip})}
	for range nodes {
		s.nodes = append(s.nodes, simtest.Node(t, s.old, sim.NodeOptions{}))
	}
	return s
}

func (s *story) start(edit func(*config.Indexer)) *indexer {
	return start(s.t, s.url, edit, s.nodes...)
}

// follow returns an indexer that has stored the old chain.
func (s *story) follow() *indexer {
	x := s.start(nil)
	x.untilStored(1, s.old.Tip())
	return x
}

// asReleased leaves the database as a Basalt that kept no hashes would have.
func asReleased(x *indexer) {
	eventstest.Exec(x.t, x.DB, "DROP TABLE indexer_hashes, basalt_hashes_versions")
}

func (x *indexer) has(kind monitor.ProblemKind) bool {
	return slices.ContainsFunc(x.Progress().Problems, func(p monitor.Problem) bool { return p.Kind == kind })
}

// untilHolds waits until the database is the chain.
func (s *story) untilHolds(x *indexer, chain *sim.Chain) {
	s.t.Helper()
	x.until("the chain", func() bool {
		_, err := truth.Check(s.t.Context(), s.url, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
		return err == nil
	})
}

func TestARollbackIsFollowedFromTheLastCommonHeight(t *testing.T) {
	for name, tips := range map[string]struct{ common, fork int64 }{
		"longer": {40, 90}, "as long": {40, 60}, "shorter": {40, 45}, "one block": {59, 61}, "nearly all": {2, 70},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, 60, 1)
			x := s.follow()
			fork := s.old.Fork(tips.common, tips.fork)
			s.nodes[0].Switch(fork)
			x.untilLogged(fmt.Sprintf("rolled back or forked after height %d, so heights %d", tips.common, tips.common+1))
			s.untilHolds(x, fork)
			if c := x.Progress().Chain; c.Rewinds != 1 || c.Replaced != 60-tips.common || !x.has(monitor.Rewound) {
				t.Errorf("%d rewinds of %d heights, and the problems are %v", c.Rewinds, c.Replaced, x.Progress().Problems)
			}
		})
	}
}

func TestAForkWhileStoppedIsFoundByHashesOrByRows(t *testing.T) {
	for _, released := range []bool{false, true} {
		t.Run(fmt.Sprint("released=", released), func(t *testing.T) {
			s := newStory(t, 100, 1)
			x := s.follow()
			x.stop()
			if released {
				asReleased(x)
			}
			fork := s.old.Fork(30, 80)
			s.nodes[0].Switch(fork)
			eventstest.Must(t, s.start(endAt(80)).wait())
			wantChain(t, s.url, fork)
		})
	}
}

func TestAForkInAnotherProcessesFirstRowsIsNotAnotherChain(t *testing.T) {
	s := newStory(t, 100, 1)
	x := s.follow()
	x.stop()
	s.nodes[0].Switch(s.old.Fork(10, 100))
	eventstest.Exec(t, x.DB, "CREATE TABLE kept AS TABLE indexer_chain; TRUNCATE indexer_chain")
	late := pipeline.Index{DB: x.DB, Source: simtest.Pool(t, s.nodes...), Handlers: x.Handlers, Log: x.Log}
	// The other process names the chain only after this one has looked.
	eventstest.Must(t, late.Identify(t.Context(), func(string) {
		eventstest.Exec(t, x.DB, "INSERT INTO indexer_chain TABLE kept ON CONFLICT DO NOTHING")
	}))
}

func TestAReleasedDatabaseOfTheSameChainIsLeftAsItIs(t *testing.T) {
	s := newStory(t, 50, 1)
	x := s.follow()
	x.stop()
	asReleased(x)
	s.old.Advance(20)
	x = s.start(endAt(70))
	eventstest.Must(t, x.wait())
	wantChain(t, s.url, s.old)
	if stored := x.Progress().Totals.Blocks; stored != 20 {
		t.Errorf("stored %d blocks, want the 20 new ones", stored)
	}
}

func TestAnotherChainOfTheSameIDChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		shared, tip       int64
		running, released bool
	}{
		"the same genesis":  {shared: 1, tip: 90},
		"another genesis":   {tip: 90},
		"still short":       {shared: 1, tip: 5},
		"while running":     {shared: 1, tip: 200, running: true},
		"a released one":    {shared: 1, tip: 90, released: true},
		"released, running": {shared: 1, tip: 200, released: true, running: true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory(t, 60, 1)
			x := s.follow()
			if c.released || !c.running {
				x.stop()
			}
			if c.released {
				asReleased(x)
			}
			if c.released && c.running {
				x = s.start(nil)
				<-x.Ready()
			}
			s.nodes[0].Switch(s.old.Fork(c.shared, c.tip))
			if !c.running {
				x = s.start(nil)
			}
			if err := x.wait(); !errors.Is(err, coverage.ErrOtherChain) || !strings.Contains(err.Error(), "Use nodes of the stored chain") {
				t.Errorf("got %v", err)
			}
			wantChain(t, s.url, s.old)
		})
	}
}

// The batches of a backfill join nothing that is stored, so no parent link can refuse them.
func TestAResetInTheMiddleOfABackfillStoresNothingOfTheNewChain(t *testing.T) {
	s := newStory(t, 600, 0)
	var node *sim.Node
	reset := sync.OnceFunc(func() { node.Switch(s.old.Fork(1, 600)) })
	node = simtest.Node(t, s.old, sim.NodeOptions{OnRequest: func(r sim.Request) {
		if call := r.Calls[0]; call.Method == "blockchain" && call.From > 200 && call.From < 300 {
			reset()
		}
	}})
	s.nodes = append(s.nodes, node)
	eventstest.Must(t, s.start(endAt(50)).wait())
	if err := s.start(nil).wait(); !errors.Is(err, coverage.ErrOtherChain) {
		t.Errorf("got %v", err)
	}
	simtest.Check(t, s.url, s.old, truth.Want{From: 1, To: 600, Partial: true, Rollup: true})
}

func TestACheckThatFindsNothingStoredAndNoNodeStillGuardsTheFetches(t *testing.T) {
	s := newStory(t, 100, 1)
	x := s.follow()
	x.stop()
	eventstest.Exec(t, x.DB, "TRUNCATE indexer_ranges, indexer_hashes, relay_payments")
	node := s.nodes[0]
	pool := simtest.Pool(t, node)
	pool.SetChainID(s.old.ID())
	untilHealthy := func(want bool) {
		for changed := pool.Changed(); pool.Nodes()[0].Healthy() != want; changed = pool.Changed() {
			<-changed
		}
	}
	node.Inject(sim.Rule{Fault: sim.Down})
	untilHealthy(false)
	eventstest.Must(t, history.New(x.DB, pool, x.Handlers, x.Log).Check(t.Context()))

	node.Switch(s.old.Fork(1, 200))
	node.Heal()
	untilHealthy(true)
	_, err := pool.Fetch(t.Context(), source.Request{Heights: span.Range{From: 150, To: 155}})
	if err == nil || !strings.Contains(err.Error(), "has another history") {
		t.Errorf("a fetch of the new chain gave %v", err)
	}
}

func TestAYoungChainShowsByItsTimesWhereNoHeightCanBeCompared(t *testing.T) {
	s := newStory(t, 100, 1)
	eventstest.Must(t, s.start(func(c *config.Indexer) { c.StartHeight, c.EndHeight = 80, 100 }).wait())
	s.nodes[0].Switch(sim.NewChain(sim.ChainOptions{Seed: 4, Tip: 20, TipTime: s.old.TimeOf(500)}))
	if err := s.start(nil).wait(); !errors.Is(err, coverage.ErrOtherChain) {
		t.Errorf("got %v", err)
	}
	simtest.Check(t, s.url, s.old, truth.Want{From: 80, To: 100})
}

func TestANodeThatIsOnlyBehindOrPrunedChangesNothing(t *testing.T) {
	s := newStory(t, 60, 1)
	s.follow().stop()
	s.nodes[0].Switch(s.old.Fork(60, 30))
	eventstest.Must(t, s.start(endAt(30)).wait())
	wantChain(t, s.url, s.old)

	s.nodes[0].Switch(s.old)
	s.old.Advance(40)
	s.nodes[0].Prune(81)
	x := s.start(nil)
	x.untilStored(81, 100)
	x.untilLogged("no node holds a stored height")
	simtest.Check(t, s.url, s.old, truth.Want{From: 1, To: 100, Partial: true})
	if !x.Coverage()[0].Indexed.Contains(60) {
		t.Errorf("only %v is left", x.Coverage()[0].Indexed)
	}
}

func TestTheMajorityWinsAndTheOddNodeIsSetAside(t *testing.T) {
	s := newStory(t, 60, 3)
	x := s.follow()
	fork := s.old.Fork(40, 90)
	s.nodes[1].Switch(fork)
	x.untilLogged(`"endpoint is set aside" endpoint=node2`)
	s.old.Advance(10)
	x.untilStored(1, 70)
	wantChain(t, s.url, s.old)
	if tip := x.Progress().Chain.Tip; tip != 70 {
		t.Errorf("the tip is %d", tip)
	}

	s.nodes[2].Switch(fork)
	x.untilLogged(`"endpoint is set aside" endpoint=node1`)
	s.untilHolds(x, fork)
	x.until("node2 at work again", func() bool { return x.Source.Nodes()[1].Healthy() })
}

func TestATieChangesNothingAndWarns(t *testing.T) {
	s := newStory(t, 60, 2)
	x := s.follow()
	s.nodes[1].Switch(s.old.Fork(40, 90))
	x.until("the warning", func() bool { return x.has(monitor.NodesDisagree) })
	s.old.Advance(10)
	x.untilStored(1, 70)
	wantChain(t, s.url, s.old)

	s.nodes[1].Switch(s.old)
	x.until("the end of the warning", func() bool { return !x.has(monitor.NodesDisagree) && x.Source.Nodes()[1].Healthy() })
}

func TestATieAboveWhatIsStoredStopsAtTheLastCommonHeight(t *testing.T) {
	s := newStory(t, 60, 2)
	s.nodes[1].Switch(s.old.Fork(40, 60))
	x := s.start(nil)
	x.untilStored(1, 40)
	x.until("the wait", func() bool { return x.Progress().State == monitor.Waiting && x.has(monitor.NodesDisagree) })
	simtest.Check(t, s.url, s.old, truth.Want{From: 1, To: 40})

	s.nodes[1].Switch(s.old)
	s.untilHolds(x, s.old)
}

func TestANodeThatHasJustGoneSilentIsWaitedFor(t *testing.T) {
	s := newStory(t, 60, 2)
	x := s.follow()
	lift := s.nodes[0].Inject(sim.Rule{Fault: sim.Down})
	s.nodes[1].Switch(s.old.Fork(1, 90))
	x.until("the wait", func() bool { return x.has(monitor.NodesDisagree) })
	lift()
	s.old.Advance(5)
	x.untilStored(1, 65)
	wantChain(t, s.url, s.old)
}

// A second process may store a few blocks of the old fork, far from any others, after the rollback.
func TestAStretchOfAnotherForkIsReplacedWhereRangesMeet(t *testing.T) {
	s := newStory(t, 100, 1)
	window := func(from, to int64) func(*config.Indexer) {
		return func(c *config.Indexer) { c.StartHeight, c.EndHeight = from, to }
	}
	fork := s.old.Fork(30, 100)
	x := s.start(window(1, 50))
	eventstest.Must(t, x.wait())
	// The new fork's top is stored without the old one's being seen.
	eventstest.Exec(t, x.DB, `CREATE TABLE kept_hashes AS TABLE indexer_hashes; CREATE TABLE kept_rows AS TABLE relay_payments;
		TRUNCATE indexer_hashes, relay_payments`)
	s.nodes[0].Switch(fork)
	eventstest.Must(t, s.start(window(80, 100)).wait())
	eventstest.Exec(t, x.DB, "INSERT INTO indexer_hashes TABLE kept_hashes; INSERT INTO relay_payments TABLE kept_rows")

	x = s.start(window(1, 100))
	eventstest.Must(t, x.wait())
	wantChain(t, s.url, fork)
	if replaced := x.Progress().Chain.Replaced; replaced < 20 || !strings.Contains(x.logged(), "after height 30, so heights 31-50") {
		t.Errorf("%d heights were replaced", replaced)
	}
}

func TestWrongResultsAtTheTipAreReplacedOnceTheNextBlockIsThere(t *testing.T) {
	for _, running := range []bool{true, false} {
		t.Run(fmt.Sprint("running=", running), func(t *testing.T) {
			s := newStory(t, 30, 1)
			for len(s.old.Payments(s.old.Tip())) == 0 || s.old.Payments(s.old.Tip())[0].EventIdx > 30 {
				s.old.Advance(1)
			}
			tip := s.old.Tip()
			lift := s.nodes[0].Inject(sim.Rule{Fault: sim.WrongResults, From: tip, To: tip})
			x := s.follow()
			if _, err := truth.Check(t.Context(), s.url, s.old, truth.Want{From: 1, To: tip}); err == nil {
				t.Fatal("the wrong results lost no row")
			}
			if !running {
				x.stop()
			}
			lift()
			s.old.Advance(1)
			if !running {
				x = s.start(nil)
			}
			x.untilLogged(fmt.Sprintf("the results stored for height %d do not match", tip))
			s.untilHolds(x, s.old)
			x.until("the new results' check", func() bool {
				unchecked := true
				err := x.DB.Pool.QueryRow(t.Context(), "SELECT unchecked_results IS NOT NULL FROM indexer_hashes WHERE height = $1", tip).Scan(&unchecked)
				return err == nil && !unchecked
			})
		})
	}
}

func TestAFalseTipDefeatsNeitherTheConfirmationsNorTheLag(t *testing.T) {
	for _, nodes := range []int{1, 2} {
		t.Run(fmt.Sprint(nodes, " nodes"), func(t *testing.T) {
			s := newStory(t, 60, nodes)
			s.nodes[0].Inject(sim.Rule{Fault: sim.FalseTip})
			x := s.start(func(c *config.Indexer) { c.TipConfirmations = 10 })
			x.untilStored(1, 50)
			s.old.Advance(5)
			x.untilStored(1, 55)
			simtest.Check(t, s.url, s.old, truth.Want{From: 1, To: 55})
			if c := x.Progress().Chain; c.Tip != 65 || !c.TipTime.Equal(s.old.TimeOf(65)) {
				t.Errorf("the tip is %d, of %s", c.Tip, c.TipTime)
			}
		})
	}
}
