package source_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/blocks/source/sdk"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestA429ForALargeBatchShrinksIt(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	for _, said := range []string{`{"error":{"message":"Batch request size exceeded"}}`, "reply too large", ""} {
		for _, most := range []int{5, 1} {
			pool := run(t, rpc.Kind, gateway(t, func(_ *http.Request, body []byte, ask passOn) (int, []byte) {
				if bytes.Count(body, []byte(`"method"`)) > most {
					return http.StatusTooManyRequests, []byte(said)
				}
				return ask(node)
			}))
			// Words are understood at once, and a bare 429 once it has come again and again.
			for range 30 {
				if _, err := pool.walk(recordedHeights); err == nil {
					break
				}
				_, _ = pool.walk(span.At(55)) // as a probe would
			}
			pool.expectPayments(recordedHeights, recordedPayments)
		}
	}
}

func TestAProxyThatPassesOnlyGET(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	for _, bare := range []bool{false, true} {
		pool := run(t, rpc.Kind, gateway(t, func(r *http.Request, _ []byte, ask passOn) (int, []byte) {
			if r.Method != http.MethodGet {
				return http.StatusMethodNotAllowed, []byte("<html>405</html>")
			}
			status, reply := ask(node)
			var envelope struct{ Result, Error json.RawMessage }
			if bare && json.Unmarshal(reply, &envelope) == nil { // as Sei answers
				return http.StatusOK, append(envelope.Result, envelope.Error...)
			}
			return status, reply
		}))
		pool.expectPayments(recordedHeights, recordedPayments)
		if _, err := pool.walk(span.At(999)); fleet.ClassOf(err) != fleet.Behind {
			t.Errorf("a height to come gave %v", err)
		}
	}
}

func TestGETStandsInForAPOSTThatOnlyFails(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	for said, status := range map[string]int{
		"bad gateway":          http.StatusBadGateway,
		"moved":                http.StatusMovedPermanently,
		"<html>welcome</html>": http.StatusOK,
		`{"error":{"code":-32601,"message":"Method not allowed"}}`: http.StatusOK,
	} {
		pool := run(t, rpc.Kind, gateway(t, func(r *http.Request, _ []byte, ask passOn) (int, []byte) {
			if r.Method != http.MethodGet {
				return status, []byte(said)
			}
			return ask(node)
		}))
		pool.expectPayments(recordedHeights, recordedPayments)
	}
}

func TestOneFailedPOSTDoesNotCostTheBatches(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	var hasFailed atomic.Bool
	pool := run(t, rpc.Kind, gateway(t, func(r *http.Request, _ []byte, ask passOn) (int, []byte) {
		if r.Method == http.MethodPost && !hasFailed.Swap(true) {
			return http.StatusBadGateway, nil
		}
		if r.URL.Path == "/block_results" {
			t.Error("results were asked for by GET")
		}
		return ask(node)
	}))
	pool.expectPayments(recordedHeights, recordedPayments)
}

func TestANodeWhoseRepliesHaveAnUnknownShapeIsOfNoUse(t *testing.T) {
	t.Parallel()
	shape := sim.Light
	shape.EmptyShare = 0
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Shape: shape, Tip: 30}), sim.NodeOptions{}).URL()
	for field, kind := range map[string]source.Kind{`"txs_results"`: rpc.Kind, `"events"`: rpc.Kind, `"tx_responses"`: sdk.REST} {
		pool := run(t, kind, rewriting(t, node, func(reply []byte) []byte {
			return bytes.ReplaceAll(reply, []byte(field), []byte(`"elsewhere"`))
		}))
		odd := pool.Nodes()[0]
		odd.Endpoint.Vouch(t.Context())
		for changed := pool.Changed(); odd.Usable(); changed = pool.Changed() {
			<-changed
		}
		if _, _, cause := odd.Endpoint.State(); !strings.Contains(cause.Detail, "a shape that Basalt does not know") {
			t.Errorf("without %s: %v", field, cause)
		}
		for height := range int64(30) {
			_, _ = pool.walk(span.At(height + 1))
		}
		if odd.Endpoint.Probe(t.Context()) == nil {
			t.Errorf("without %s, it passes a probe once it has failed every height", field)
		}
	}
}

func TestOneURLOverAnArchiveAndPrunedNodes(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 3, Tip: 300})
	archive, pruned := simtest.Node(t, chain, sim.NodeOptions{}).URL(), simtest.Node(t, chain, sim.NodeOptions{Earliest: 251}).URL()
	want := 0
	for height := range int64(60) {
		want += len(chain.Payments(height + 1))
	}
	for _, kind := range []source.Kind{rpc.Kind, sdk.REST} {
		for seed := range uint64(4) {
			var mu sync.Mutex
			dice := rand.New(rand.NewPCG(seed, 1))
			pool := run(t, kind, gateway(t, func(_ *http.Request, _ []byte, ask passOn) (int, []byte) {
				mu.Lock()
				defer mu.Unlock()
				return ask([]string{archive, pruned}[dice.IntN(2)])
			}))
			pool.expectPayments(span.Range{From: 1, To: 60}, want)
			if holds := pool.Nodes()[0].Holds; holds.From != 1 {
				t.Errorf("%s, seed %d: it is taken to hold %v", kind.Name, seed, holds)
			}
		}
	}
}

func TestAPrunedNodeIsBelievedOnceAndForAll(t *testing.T) {
	t.Parallel()
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 300}), sim.NodeOptions{Earliest: 251})
	node.Inject(sim.Rule{Fault: sim.FalseHorizon})
	pool := run(t, rpc.Kind, node.URL())
	if _, err := pool.walk(span.Range{From: 1, To: 20}); fleet.ClassOf(err) != fleet.Pruned || pool.Nodes()[0].Holds.From != 251 {
		t.Fatalf("it holds %v: %v", pool.Nodes()[0].Holds, err)
	}
	before := node.Stats().Requests
	node.Prune(261)
	_, _ = pool.walk(span.At(255))
	if more := node.Stats().Requests - before; more > 2 || pool.Nodes()[0].Holds.From != 261 {
		t.Errorf("%d more requests to learn that it holds %v", more, pool.Nodes()[0].Holds)
	}
}

func TestAnLCDThatCanParseNoBlockIsOfNoUse(t *testing.T) {
	t.Parallel()
	node := recordedNode(t)
	pool := run(t, sdk.REST, gateway(t, func(r *http.Request, _ []byte, ask passOn) (int, []byte) {
		if r.URL.Path == "/cosmos/tx/v1beta1/txs" {
			return http.StatusInternalServerError, []byte(`{"code":13,"message":"expected 2 wire type, got 0: tx parse error"}`)
		}
		return ask(node)
	}))
	lcd := pool.Nodes()[0]
	lcd.Endpoint.Vouch(t.Context())
	for changed := pool.Changed(); lcd.Usable(); changed = pool.Changed() {
		<-changed
	}
}
