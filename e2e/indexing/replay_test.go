package indexing_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

var kinds = map[string]func(url string) harness.Endpoint{"rpc": harness.RPC, "rest": harness.REST}

func TestRecordedRunGivesLavaIndexersRows(t *testing.T) {
	t.Parallel()
	node, rows := simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}), simtest.RecordedRows(t)
	for kind, endpoint := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			b, url := harness.New(t), pgtest.URL(t)
			b.UseDatabase(url)
			b.Configure(harness.Network(endpoint(node.URL())), "indexer: {start_height: 55, end_height: 154}")
			b.MustRun()
			if stored := simtest.Check(t, url, rows, truth.Want{From: 55, To: 154, REST: kind == "rest", Rollup: true}); stored.Rows != 727 {
				t.Fatalf("%d rows, want 727", stored.Rows)
			}
		})
	}
}

// One database takes a stretch of the chain from each sort of node in turn.
func TestEverySortOfNodeGivesTheSameRows(t *testing.T) {
	s := newSite(t, 0)
	sorts := []sim.NodeOptions{
		{Dialect: sim.Comet34, Indent: true},
		{Dialect: sim.Comet37, NoBlockchain: true, Reorder: true, Gzip: true},
		{Dialect: sim.Comet38},
		{Dialect: sim.Comet1, BatchCap: 1},
		{TimeoutCalls: 6},
	}
	for _, kind := range []string{"rpc", "rest"} {
		for _, opts := range sorts[:map[string]int{"rpc": len(sorts), "rest": 3}[kind]] {
			t.Log(kind, opts.Dialect)
			s.chain.Advance(120)
			s.Configure(harness.Network(kinds[kind](s.node(opts).URL())))
			s.MustRun(s.toTip()...)
			s.check(truth.Want{REST: kind == "rest"})
			s.wantLetters()
		}
	}
}

func TestAsksOnlyForWhatItNeeds(t *testing.T) {
	const tip = 1000
	s := newSite(t, tip)
	node := s.node(sim.NodeOptions{})
	s.use("", node)
	s.MustRun(s.toTip()...)
	s.checkComplete()

	busy := 0
	for height := range int64(tip) {
		busy += min(s.chain.TxCount(height+1), 1)
	}
	const probes = 3
	if calls := node.Stats().Calls; calls["block_results"] > busy+probes || calls["block"] > busy+probes || calls["blockchain"] > tip/10 {
		t.Errorf("%v for %d blocks, of which %d have transactions", calls, tip, busy)
	}

	before := node.Stats().Calls["block_results"]
	s.MustRun(s.toTip()...)
	if again := node.Stats().Calls["block_results"] - before; again > probes {
		t.Errorf("a second run fetched %d results", again)
	}
}
