package capacity

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func sweepNode(t *testing.T, opts sim.NodeOptions, least, most int) monitor.BenchRun {
	t.Helper()
	// Empty blocks cost one call a fetch and next to no CPU, so the node alone sets the pace.
	chain := sim.NewChain(sim.ChainOptions{Tip: 100_000, Shape: sim.Shape{EmptyShare: 1, Payments: 1, Providers: 1, Bodies: 1}})
	node := source.Endpoint{Kind: rpc.Kind, Spec: fleet.Spec{URL: simtest.Node(t, chain, opts).URL()}}
	targets, err := Nodes(source.Options{Endpoints: []source.Endpoint{node}}, cosmos.Filter{Types: []string{"lava_relay_payment"}})
	if err != nil {
		t.Fatal(err)
	}
	b := New(Options{Plan: DefaultPlan, Targets: targets, MaxWorkers: 256, Effort: Effort{Requests: 1, AtMost: time.Minute}})
	if err := b.Start(monitor.BenchPlan{Endpoints: b.Plan().Endpoints, BatchSize: 1, Min: least, Max: most}); err != nil {
		t.Fatal(err)
	}
	<-b.Done()
	return *b.Benchmark().Current
}

func TestFindsTheKneesOfSimulatedNodes(t *testing.T) {
	t.Parallel()
	for _, slots := range []int{4, 16, 64} {
		t.Run(fmt.Sprint(slots), func(t *testing.T) {
			t.Parallel()
			run := sweepNode(t, sim.NodeOptions{Slots: slots, CallCost: time.Duration(40+slots) * time.Millisecond}, slots/4, slots*4)
			if knee := run.Curves[0].Knee; knee < slots/2 || knee > slots*2 {
				t.Errorf("the knee is at %d:\n%s", slots, Table(run))
			}
		})
	}
}

func TestStopsWhenASimulatedNodeShedsLoad(t *testing.T) {
	t.Parallel()
	run := sweepNode(t, sim.NodeOptions{Slots: 2, Queue: 3, CallCost: 40 * time.Millisecond}, 2, 128)
	if curve := run.Curves[0]; !strings.Contains(curve.Stopped, "http 429") || len(curve.Points) > 4 {
		t.Errorf("%s", Table(run))
	}
}
