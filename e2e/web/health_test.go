package web

import (
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestEveryViewTellsOfAHaltedChainAndALongPause(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Tip: 20, TipTime: time.Now().Add(-time.Hour)})
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Configure(harness.Network(harness.RPC(simtest.Node(t, chain, sim.NodeOptions{}).URL())), "indexer: {stall_timeout: 1s}")
	s := open(t, b.Start())
	everyViewSays := func(kind monitor.ProblemKind, sentence string) {
		t.Helper()
		s.await("/readyz", 503, sentence)
		s.await("/api/status", 200, sentence)
		s.await("/page/state", 200, sentence)
		s.await("/metrics", 200, `basalt_problem{kind="`+string(kind)+`",severity="outage",subject=""} 1`, "basalt_healthy 0")
		s.Until("the log to say "+sentence, func() bool { return strings.Contains(s.Log(), sentence) })
		if report := b.MustRun("status").Stdout; !strings.Contains(report, sentence) || strings.Contains(report, "caught up") {
			t.Errorf("basalt status says:\n%s", report)
		}
	}
	s.await("/api/status", 200, `"state":"following"`)
	everyViewSays(monitor.TipStalled, "the tip has stalled: block 20")
	b.MustRun("pause")
	everyViewSays(monitor.LongPause, "indexing has been paused for")
	s.Stop()
}

func TestABackfillGoesOnBesideAHungNodeAndAFrozenOne(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Tip: 20, TipTime: time.Now(), Pace: time.Millisecond})
	hung := simtest.Node(t, chain, sim.NodeOptions{})
	frozen := simtest.Node(t, chain, sim.NodeOptions{})
	sound := simtest.Node(t, chain, sim.NodeOptions{RoundTrip: 20 * time.Millisecond})
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	// A request that waited for its timeout would outlast the test.
	b.Configure(harness.Network(harness.RPC(hung.URL()), harness.RPC(frozen.URL()), harness.RPC(sound.URL())),
		"indexer: {request_timeout: 1h, tip_poll_interval: 100ms, websocket: false}")
	s := open(t, b.Start())
	s.await("/api/status", 200, `"state":"following"`)

	frozen.Inject(sim.Rule{Fault: sim.StalledTip})
	hung.Inject(sim.Rule{Fault: sim.Silent, Method: "block_results"})
	thaw := sound.Inject(sim.Rule{Fault: sim.StalledTip}) // or it might take all the new heights
	chain.Advance(500)
	s.Until("a request to hang", func() bool { return hung.Stats().Faulted > 0 })
	thaw()
	s.await("/api/status", 200, `"ranges":[{"from":1,"to":520}]`)
	s.await("/api/status", 200, `"kind":"endpoint_hung"`)
	s.await("/readyz", 200, "ok")
	s.Stop()
}
