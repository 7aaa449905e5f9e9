package source_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func heavyChain(tip int64) (chain *sim.Chain, payments int) {
	shape := sim.Dense
	shape.Payments = 800
	shape.Bodies = 2
	chain = sim.NewChain(sim.ChainOptions{Seed: 1, Shape: shape, Tip: tip})
	for height := range tip {
		payments += len(chain.Payments(height + 1))
	}
	return chain, payments
}

func TestASoundNodeRendersEachHeavyHeightOnce(t *testing.T) {
	t.Parallel()
	chain, payments := heavyChain(40)
	node := simtest.Node(t, chain, sim.NodeOptions{})
	pool := run(t, rpc.Kind, node.URL())
	pool.expectPayments(span.Range{From: 1, To: 40}, payments)
	known := pool.Nodes()[0]
	if rendered := node.Stats().Calls["block_results"]; rendered > 40 || known.Rendered != int64(rendered) || known.Wasted > 0 {
		t.Errorf("the node rendered %d of 40 heights; Basalt counts %d, and %d wasted", rendered, known.Rendered, known.Wasted)
	}
}

func TestHeavyHeightsAreHandedBackBeforeAnyIsRendered(t *testing.T) {
	t.Parallel()
	chain, _ := heavyChain(40)
	node := simtest.Node(t, chain, sim.NodeOptions{})
	var leftOut span.Set
	batch, err := run(t, rpc.Kind, node.URL()).Fetch(t.Context(), source.Request{
		Heights: span.Range{From: 1, To: 40}, Filter: payments,
		LeftOut: func(rest span.Range) {
			leftOut = leftOut.Add(rest)
			if node.Stats().Calls["block_results"] > 0 {
				t.Errorf("%v came back only after results were asked for", rest)
			}
		},
	})
	if err != nil || len(leftOut) != 1 || leftOut[0] != (span.Range{From: batch.Heights.To + 1, To: 40}) {
		t.Fatalf("left out %v: %v", leftOut, err)
	}
}

func TestTheBlocksBeforeAFailureAreKept(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Shape: sim.Shape{Payments: 2, Providers: 2, Bodies: 2}, Tip: 100})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	node.Inject(sim.Rule{Fault: sim.MissingResults, From: 8, To: 8})
	pool := run(t, rpc.Kind, node.URL())
	batch, err := pool.Fetch(t.Context(), source.Request{Heights: span.Range{From: 1, To: 10}, Filter: payments})
	if err != nil || batch.Heights != (span.Range{From: 1, To: 7}) || !batch.Blocks[6].Txs[0].Hash.Known() {
		t.Fatalf("got %+v, %v", batch, err)
	}
	if known := pool.Nodes()[0]; known.Wasted != 3 || known.Endpoint.Stats().ErrorsByClass[fleet.NoResults] != 1 {
		t.Errorf("%d heights wasted, and the errors %v", known.Wasted, known.Endpoint.Stats().ErrorsByClass)
	}
}
