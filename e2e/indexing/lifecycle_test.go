package indexing_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// slowly makes a backfill last long enough to be interrupted.
var slowly = sim.NodeOptions{Slots: 4, CallCost: time.Millisecond}

func wantText(t *testing.T, output string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(output, part) {
			t.Errorf("the output lacks %q:\n%s", part, output[max(0, len(output)-1500):])
		}
	}
}

func hasTrouble(log string) bool {
	return strings.Contains(log, `"level":"WARN"`) || strings.Contains(log, `"level":"ERROR"`)
}

func TestPrivateServerResumesAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 2, Tip: 100_000})
	const earliest = 98_001
	pruned := slowly
	pruned.Earliest = earliest
	node, b := simtest.Node(t, chain, pruned), harness.New(t)
	stopped := func() bool {
		pids, _ := filepath.Glob(filepath.Join(b.DataDir, "*", "*", "postmaster.pid"))
		return len(pids) == 0
	}

	b.MustRun("-rpc", node.URL(), "-to", "98200")
	if !stopped() {
		t.Error("the private server outlived Basalt")
	}

	p := b.Start("-rpc", node.URL())
	p.Until("part of the backfill", func() bool { return node.Stats().Calls["block"] > 500 })
	if stopped() {
		t.Fatal("this test does not see the private server")
	}
	if info, err := os.Stat(b.DataDir); err != nil || info.Mode().Perm()&0o066 != 0 {
		t.Errorf("others can read the data folder: %v, %v", info.Mode(), err)
	}
	p.Kill()
	harness.Eventually(t, "the orphaned server to stop", stopped)

	b.MustRun("-rpc", node.URL(), "-to", "100000")
	server, err := embedded.Ensure(t.Context(), b.DataDir)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	stored := simtest.Check(t, server.URL, chain, truth.Want{From: earliest, To: chain.Tip(), Rollup: true})
	wantText(t, b.MustRun("sql", "-c", "SELECT count(*) FROM relay_payments").Stdout, fmt.Sprint(stored.Rows))
}

func TestSIGTERMDrainsWhatIsUnderWay(t *testing.T) {
	s := newSite(t, 50_000)
	var asked sync.Once
	held, release := make(chan int64, 1), make(chan struct{})
	// Little is under way, so that even a busy machine finishes it within the drain's deadline.
	s.use("fetch_workers: 1, fetch_batch_size: 4", s.node(sim.NodeOptions{OnRequest: func(r sim.Request) {
		if r.Calls[0].Method == "block_results" && len(r.Calls) > 1 {
			asked.Do(func() { held <- r.Calls[0].From })
			select {
			case <-release:
			case <-t.Context().Done():
			}
		}
	}}))
	p := s.Start()
	p.Until("a fetch", func() bool { return len(held) > 0 })
	p.Signal(syscall.SIGTERM)
	p.WaitLog("stopping")
	close(release)
	if code := p.Wait().Code; code != 0 {
		t.Fatalf("exit code %d", code)
	}

	if stored := s.check(truth.Want{Partial: true}); stored.Heights == s.chain.Tip() {
		t.Error("it went on to index everything")
	}
	if !harness.Value[bool](s.db, `SELECT true FROM app.relay_payments WHERE block_height = $1`, <-held) {
		t.Error("the fetch that was under way was dropped")
	}
	if reason := harness.Value[string](s.db, `SELECT end_reason FROM app.indexer_runs`); reason != "graceful" {
		t.Errorf("the run ended as %q", reason)
	}
	s.wantLetters()
}

func TestExitCodes(t *testing.T) {
	s := newSite(t, 300)
	pruned := s.node(sim.NodeOptions{Earliest: 101})
	wantText(t, s.Expect(2, "-no-such-flag").Stderr, "no-such-flag")
	wantText(t, s.Expect(2).Stderr, "endpoint")
	s.use("fetch_workers: many", pruned)
	wantText(t, s.Expect(2).Stderr, "fetch_workers")

	s.use("", pruned)
	wantText(t, s.Expect(3, s.toTip()...).Output(), "100")
	s.check(truth.Want{From: 101, To: 300})
	s.wantLetters()

	s.Setenv("LAVA_CHAIN_ID", "")
	other := simtest.Node(t, sim.NewChain(sim.ChainOptions{ID: "other-1", Tip: 300}), sim.NodeOptions{})
	s.use("", other)
	wantText(t, s.Expect(1, s.toTip()...).Stderr, "other-1", s.chain.ID())

	s.use("", pruned, s.node(sim.NodeOptions{}))
	s.MustRun(s.toTip()...)
	s.checkComplete()

	s.db.Exec(`DO $$ BEGIN EXECUTE format('INSERT INTO app.%I (version_id, is_applied) VALUES (999999, true)',
		(SELECT tablename FROM pg_tables WHERE schemaname = 'app' AND tablename ~ 'indexer.*(version|migration)|(version|migration).*indexer')); END $$`)
	wantText(t, s.Expect(1, s.toTip()...).Stderr, "newer")
}

func TestFollowsTheTipAheadOfHistory(t *testing.T) {
	t.Parallel()
	s := openSite(t, sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 1_000_000, TipTime: time.Now()}), harness.Connect(t, pgtest.URL(t)))
	opts := slowly
	opts.ResultsDelay, opts.NoWebsocket = 100*time.Millisecond, true
	s.use("tip_poll_interval: 50ms, tip_confirmations: 0", s.node(opts))
	p := s.Start()
	for range 5 {
		height := s.busy(s.chain.Tip() + 1)
		s.chain.Advance(height - s.chain.Tip())
		p.Until("the new block", func() bool {
			return harness.Value[bool](s.db, `SELECT true FROM app.relay_payments WHERE block_height = $1`, height)
		})
	}
	p.Until("the oldest history, by the interleave", func() bool {
		return harness.Value[bool](s.db, `SELECT true FROM app.indexer_ranges WHERE from_height = 1`)
	})
	if log := p.Stop().Stderr; hasTrouble(log) {
		t.Errorf("results that come a moment late were taken for a fault:\n%s", log)
	}
	s.check(truth.Want{Partial: true})
	s.wantLetters()
}

func TestStaysBehindTheTipByItsConfirmations(t *testing.T) {
	s := newSite(t, 100)
	s.use("tip_confirmations: 5, tip_poll_interval: 1h", s.node(sim.NodeOptions{}))
	p := s.Start()
	p.Until("the confirmed blocks", s.covers(95))
	p.Until("a block announced by websocket", func() bool { return s.covers(96)() || s.chain.Advance(1) < 0 })
	p.Until("the rest", s.covers(s.chain.Tip()-5))
	p.Stop()
	s.check(truth.Want{From: 1, To: s.chain.Tip() - 5})
}

func TestANodeThatOverstatesItsTipHoldsNothingUp(t *testing.T) {
	s := newSite(t, 200)
	boastful := s.node(sim.NodeOptions{})
	boastful.Inject(sim.Rule{Fault: sim.FalseTip})
	s.use("tip_poll_interval: 100ms", boastful, s.node(sim.NodeOptions{}))
	p := s.Start()
	for range 3 {
		p.Until("the true tip", s.covers(s.chain.Advance(1)))
	}
	p.Stop()
	s.checkComplete()
}

// Lava's testnet begins at 340,778, and start_height is 1 unless set.
func TestHeightsBeforeGenesisAreNoHole(t *testing.T) {
	t.Parallel()
	const first, tip = 340_778, 340_900
	s := openSite(t, sim.NewChain(sim.ChainOptions{First: first, Tip: tip}), harness.Connect(t, pgtest.URL(t)))
	s.use("", s.node(sim.NodeOptions{}))
	s.MustRun("-to", fmt.Sprint(tip))
	s.check(truth.Want{From: first, To: tip})
}

func TestAHoleIsFilledOnceANodeHoldsIt(t *testing.T) {
	s := newSite(t, 400)
	node := s.node(sim.NodeOptions{Earliest: 201})
	s.use("tip_poll_interval: 50ms", node)
	p := s.Start()
	p.Until("what the node holds", s.covers(200))
	p.WaitLog(`WARN.*200`)
	s.wantLetters()
	node.Prune(1)
	p.Until("the hole", s.covers(400))
	p.Stop()
	s.checkComplete()
}

func TestOneConnectionIsEnough(t *testing.T) {
	s := newSite(t, 1500)
	s.use("", s.node(sim.NodeOptions{}))
	s.Setenv("DB_POOL_SIZE", "1")
	s.Setenv("PGAPPNAME", "under-test")
	p, most := s.Start(s.toTip()...), 0
	harness.Eventually(t, "the run's end", func() bool {
		most = max(most, harness.Value[int](s.db, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'under-test'`))
		return p.Exited()
	})
	if code := p.Wait().Code; code != 0 || most > 1 {
		t.Fatalf("exit code %d, with up to %d connections", code, most)
	}
	s.checkComplete()
}
