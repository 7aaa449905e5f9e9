package blame_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/basalt-indexer/basalt/internal/blocks/blame"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	everything = cosmos.Filter{AllTypes: true, BlockEvents: true}
	asked      = span.Range{From: 11, To: 30}
	badHeight  = sim.Rule{Fault: sim.MissingResults, From: 17, To: 17}
)

// nodesWith returns a node of one chain for each list of rules.
func nodesWith(t *testing.T, rules ...[]sim.Rule) *source.Pool {
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 100})
	var nodes []*sim.Node
	for range rules {
		nodes = append(nodes, simtest.Node(t, chain, sim.NodeOptions{}))
	}
	pool := simtest.Pool(t, nodes...)
	for i, node := range nodes {
		for _, rule := range rules[i] {
			node.Inject(rule)
		}
	}
	return pool
}

func TestAHeightIsBlamedOnlyForItsOwnFault(t *testing.T) {
	t.Parallel()
	once := badHeight
	once.Times = 2
	all := span.Set{asked}
	for name, c := range map[string]struct {
		rules                 [][]sim.Rule
		served, blamed, later span.Set
	}{
		"every node fails one height": {rules: [][]sim.Rule{{badHeight}, {badHeight}}, served: all.Remove(span.At(17)), blamed: span.Set{span.At(17)}},
		"another node serves it":      {rules: [][]sim.Rule{{badHeight}, nil}, served: all},
		"the fault passes":            {rules: [][]sim.Rule{{once}}, served: all},
		"every node is down":          {rules: [][]sim.Rule{{{Fault: sim.Down}}, {{Fault: sim.ServerError}}}, later: all},
		"the node fails every height": {rules: [][]sim.Rule{{{Fault: sim.ServerError, Method: "block_results"}}}, later: all},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var served, blamed, later span.Set
			next := asked.From
			for outcome := range blame.New(nodesWith(t, c.rules...)).Fetch(t.Context(), source.Request{Heights: asked, Filter: everything}, false) {
				if outcome.Heights.From != next {
					t.Fatalf("%v came where %d was due", outcome.Heights, next)
				}
				next = outcome.Heights.To + 1
				switch {
				case outcome.Batch != nil:
					served = served.Add(outcome.Batch.Heights)
				case len(outcome.Faults) == len(c.rules):
					blamed = blamed.Add(outcome.Heights)
				default:
					later = later.Add(outcome.Heights)
				}
			}
			if !slices.Equal(served, c.served) || !slices.Equal(blamed, c.blamed) || !slices.Equal(later, c.later) {
				t.Errorf("served %v, blamed %v, left %v for later; want %v, %v, %v", served, blamed, later, c.served, c.blamed, c.later)
			}
		})
	}
}

func TestAWalkVisitsEachHeightOnceAndNamesTheRest(t *testing.T) {
	t.Parallel()
	var (
		mu      sync.Mutex
		visited span.Set
	)
	missed, err := blame.New(nodesWith(t, []sim.Rule{badHeight})).Walk(t.Context(), blame.Walk{
		Heights: span.Set{asked, {From: 95, To: 105}}, Workers: 4, Batch: 7,
		Filter: func(span.Range) cosmos.Filter { return everything },
		Visit: func(heights span.Range, _ *source.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			if visited.Overlaps(heights) {
				t.Errorf("%v came twice", heights)
			}
			visited = visited.Add(heights)
			return nil
		},
	})
	if err != nil || visited.String() != "11-16, 18-30, 95-100" || missed.Heights.String() != "17, 101-105" {
		t.Errorf("visited %v and missed %v: %v", visited, missed, err)
	}
}

// A walk may run inside the indexer, which a panic in one of its goroutines would end.
func TestAPanicEndsOnlyTheWalk(t *testing.T) {
	t.Parallel()
	_, err := blame.New(nodesWith(t, nil)).Walk(t.Context(), blame.Walk{
		Heights: span.Set{asked}, Workers: 4, Batch: 7,
		Filter: func(span.Range) cosmos.Filter { return everything },
		Visit:  func(span.Range, *source.Batch) error { panic("a handler's bug") },
	})
	if err == nil || !strings.Contains(err.Error(), "a handler's bug") {
		t.Errorf("got %v", err)
	}
}

func TestAHeightsOwnFaultIsNotHeldAgainstTheNodes(t *testing.T) {
	t.Parallel()
	passing := sim.Rule{Fault: sim.MissingResults, From: asked.From, To: asked.To, Times: 8}
	for name, c := range map[string]struct {
		rules [][]sim.Rule
		own   bool
	}{
		"no node has the results":     {rules: [][]sim.Rule{{badHeight}, {badHeight}}},
		"the height crashes the node": {rules: [][]sim.Rule{{{Fault: sim.ServerError, Method: "block_results", From: 17, To: 17}}}},
		"the node fails, then serves": {rules: [][]sim.Rule{{passing}}, own: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pool := nodesWith(t, c.rules...)
			for range blame.New(pool).Fetch(t.Context(), source.Request{Heights: asked, Filter: everything}, false) {
			}
			for _, n := range pool.Nodes() {
				if s := n.Endpoint.Stats(); s.ErrorRate == 0 || s.OwnErrorRate > 0 != c.own {
					t.Errorf("%.2f of its calls failed, %.2f by its own fault", s.ErrorRate, s.OwnErrorRate)
				}
			}
		})
	}
}
