package source_test

import (
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/blocks/source/sdk"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestATipCountsOnlyAsFarAsTheNodeShowsBlocks(t *testing.T) {
	t.Parallel()
	lie := replacing(`"latest_block_height":"\d+","latest_block_time":"\d+`, `"latest_block_height":"9000000","latest_block_time":"2099`)
	unnamed := replacing(`height \d+ must be less than or equal to the current blockchain height \d+`, "height in the future")
	for name, change := range map[string]func([]byte) []byte{
		"its refusal names the tip": lie,
		"it has to be sought":       func(reply []byte) []byte { return unnamed(lie(reply)) },
	} {
		pool := run(t, rpc.Kind, rewriting(t, recordedNode(t), change))
		n := pool.Nodes()[0]
		if n.Holds.To != recordedHeights.To || n.LatestTime.Year() == 2099 || pool.timesLogged("claims blocks that it does not have") != 1 {
			t.Errorf("%s: holds %v, the newest of %s", name, n.Holds, n.LatestTime)
		}
	}
}

func TestANodeWithoutTheAnchorGivesNoBatch(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 100})
	for _, kind := range []source.Kind{rpc.Kind, sdk.REST} {
		node := simtest.Node(t, chain, sim.NodeOptions{})
		pool := run(t, kind, node.URL())
		pool.SetAnchors([]cosmos.Mark{pool.Nodes()[0].Tip})
		from := int64(0)
		for _, c := range []struct {
			serves  *sim.Chain
			refusal string
		}{
			{chain, ""},
			{chain.Fork(100, 70), ""}, // it is only behind
			{chain.Fork(1, 100), "its block 100 is not the known one"},
			{chain.Fork(1, 70), "is newer than the known block 100"},
		} {
			node.Switch(c.serves)
			from += 10
			batch, err := pool.Fetch(t.Context(), source.Request{Heights: span.Range{From: from, To: from + 4}})
			if err == nil {
				batch.Release()
			}
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s from %d: got %v, want %q", kind.Name, from, err, c.refusal)
			}
		}
	}
}

func TestAFaultAtTheClaimedTipDoesNotMakeTheClaimTrue(t *testing.T) {
	t.Parallel()
	const tip, claimed = 100, 1100
	for name, rules := range map[string][]sim.Rule{
		"a false tip": {{Fault: sim.FalseTip}, {Fault: sim.ServerError, From: claimed, To: claimed}},
		"a true tip":  {{Fault: sim.ServerError, From: tip, To: tip}},
	} {
		node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Seed: 1, Tip: tip}), sim.NodeOptions{})
		for _, rule := range rules {
			node.Inject(rule)
		}
		holds := run(t, rpc.Kind, node.URL()).Nodes()[0].Holds
		if holds.To != tip {
			t.Errorf("%s: holds %v", name, holds)
		}
	}
}
