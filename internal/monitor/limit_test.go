package monitor

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

func TestPercentIs100OnlyWithoutHoles(t *testing.T) {
	window := span.Range{From: 1, To: span.MaxHeight}
	for indexed, want := range map[int64]float64{0: 0, window.To / 2: 50, window.To - 1: 99.99, window.To: 100} {
		if got := (Handler{Window: window, Indexed: indexed}).Percent(); got != want {
			t.Errorf("%d heights: got %v, want %v", indexed, got, want)
		}
	}
}

func TestLimitNamesTheLargestWait(t *testing.T) {
	nodes := Waits{Nodes: 0.8, Decoding: 0.1, WritersIdle: 0.78}
	for want, s := range map[string]Snapshot{
		"No clear limit: the workers have been mostly without work.":                  {State: Backfilling, Waits: Waits{Nodes: 0.07}},
		"Measuring where the time goes.":                                              {State: Backfilling},
		"Limited by the nodes: workers wait 80 % of the time; writers are 78 % idle.": {State: Backfilling, Waits: nodes},
		"Limited by the nodes: a is past its knee; writers are 78 % idle.":            {State: Backfilling, Waits: nodes, Endpoints: []Endpoint{{Name: "b", PastKnee: true, Share: 0.1}, {Name: "a", PastKnee: true, Share: 0.9}}},
		"Limited by the nodes: workers wait 80 % of the time; try gRPC or -store.":    {State: Backfilling, Waits: nodes, Endpoints: []Endpoint{{Kind: "rpc", Share: 1}}},
		"Limited by the nodes: workers wait 80 % of the time; try -store.":            {State: Backfilling, Waits: nodes, Endpoints: []Endpoint{{Kind: "rpc", Share: 1}, {Kind: "grpc"}}},
		"Limited by decoding: it takes 60 % of the workers' time.":                    {State: Backfilling, Waits: Waits{Nodes: 0.3, Decoding: 0.6}},
		"Limited by the database: workers wait for it 70 % of the time.":              {State: Backfilling, Waits: Waits{Nodes: 0.2, Database: 0.7}},
		"Limited by nothing: caught up with the tip.":                                 {State: Following, Waits: nodes},
		"Limited by nothing: caught up, but 3 heights could not be fetched.":          {State: Following, Handlers: []Handler{{Dead: 1, Unreachable: 2}}},
		"Held up: a lock is held.":                                                    {State: Following, Problems: []Problem{{Kind: DatabaseLocked, Severity: Failure, Text: "a lock is held"}}},
		"Finished: 339,999 heights could not be fetched.":                             {State: Done, Handlers: []Handler{{Unreachable: 339_999}}},
		"Finished: 1 height could not be fetched.":                                    {State: Done, Handlers: []Handler{{Dismissed: 1}}},
		"Waiting: the database is away.":                                              {State: Waiting, Reason: "the database is away"},
	} {
		if got := s.Limit(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
