package source_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/blocks/source/sdk"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

var payments = cosmos.Filter{Types: []string{"lava_relay_payment"}}

const methodNotFound = `{"error":{"message":"Method not found"}}`

// nodeThat returns a pool of one node, which answers with what reply makes of a request's
// URL and body.
func nodeThat(t *testing.T, kind source.Kind, reply func(request string) string) *source.Pool {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, reply(r.URL.String()+string(body)))
	}))
	t.Cleanup(server.Close)
	c, err := source.NewPool(source.Options{Endpoints: []source.Endpoint{{Kind: kind, Spec: fleet.Spec{URL: server.URL}}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

// fetch asks a pool's first node for the payments at some heights.
func fetch(ctx context.Context, pool *source.Pool, heights span.Range) (*source.Batch, error) {
	return pool.Fetch(ctx, source.Request{Heights: heights, Filter: payments, From: pool.Fleet().Endpoints()[0]})
}

// resultOf takes a sample out of its envelope.
func resultOf(t *testing.T, name string) []byte {
	var envelope struct{ Result json.RawMessage }
	if err := json.Unmarshal(samples.Read(t, name), &envelope); err != nil {
		t.Fatal(err)
	}
	return envelope.Result
}

func TestRESTPagesGiveWhatRPCGives(t *testing.T) {
	block := samples.Read(t, "lava/edge/171_block.json")
	replies := map[string]string{
		`"blockchain"`: methodNotFound, `"block"`: string(block),
		`"block_results"`: string(samples.Read(t, "lava/edge/171_block_results.json.gz")),
		"blocks/171":      string(resultOf(t, "lava/edge/171_block.json")),
		"&page=1&":        string(samples.Read(t, "lava/edge/171_lcd_tx_search_page1.json.gz")),
		"&page=2&":        string(samples.Read(t, "lava/edge/171_lcd_tx_search_page2.json")),
	}
	fetchBy := func(kind source.Kind) (*source.Batch, error) {
		c := nodeThat(t, kind, func(request string) string {
			for part, reply := range replies {
				if strings.Contains(request, part) {
					return reply
				}
			}
			return `{"tx_responses":[]}`
		})
		return fetch(t.Context(), c, span.At(171))
	}
	byRPC, rpcErr := fetchBy(rpc.Kind)
	rest, restErr := fetchBy(sdk.REST)
	if rpcErr != nil || restErr != nil || len(byRPC.Blocks[0].Events) != 105 {
		t.Fatal(rpcErr, restErr)
	}
	cosmos.Renumber(rest.Blocks[0].Events, byRPC.Blocks[0].Events[0].Index-rest.Blocks[0].Events[0].Index)
	if !reflect.DeepEqual(byRPC.Blocks, rest.Blocks) {
		t.Error("the blocks differ")
	}
	delete(replies, "&page=2&")
	if _, err := fetchBy(sdk.REST); err == nil || !strings.Contains(err.Error(), "105 transactions but 100 results") {
		t.Errorf("with a page missing: %v", err)
	}
}

// oneTxNode serves heights 1 and 2, each of one transaction with the given result.
func oneTxNode(t *testing.T, txResult string) *source.Pool {
	return nodeThat(t, rpc.Kind, func(request string) string {
		var answers []string
		for height := 1; height <= 2; height++ {
			header := fmt.Sprintf(`"header":{"chain_id":"c","height":"%d","time":"2024-01-17T15:00:00Z"}`, height)
			switch {
			case !strings.Contains(request, fmt.Sprintf(`"height":"%d"`, height)):
			case strings.Contains(request, "block_results"):
				answers = append(answers, fmt.Sprintf(`{"result":{"height":"%d","txs_results":[%s]}}`, height, txResult))
			default:
				answers = append(answers, `{"result":{"block":{`+header+`,"data":{"txs":["AA=="]}}}}`)
			}
		}
		if answers == nil {
			return methodNotFound
		}
		return "[" + strings.Join(answers, ",") + "]"
	})
}

func TestOneLargeBatchOfHistoryAndOneOfTheTipAreKeptAtATime(t *testing.T) {
	c := oneTxNode(t, `{"events":[{"type":"lava_relay_payment","attributes":[{"key":"k.0","value":"`+strings.Repeat("v", source.BatchBytes)+`"}]}]}`)
	first, err := fetch(t.Context(), c, span.At(1))
	if err != nil || len(first.Blocks[0].Events) != 1 {
		t.Fatalf("one large block: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := fetch(ctx, c, span.At(2)); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second one beside it: %v", err)
	}
	atTip, passed := c.Ahead(t.Context(), time.Now())
	defer passed()
	if _, err := fetch(atTip, c, span.At(2)); err != nil {
		t.Fatalf("one of the tip beside it: %v", err)
	}
	first.Release()
	if _, err := fetch(t.Context(), c, span.At(2)); err != nil {
		t.Fatalf("a second one after it: %v", err)
	}
}

func TestHollowAndBottomlessResultsAreRefused(t *testing.T) {
	for result, want := range map[string]fleet.Class{
		"": fleet.BadReply, "null": fleet.BadReply, "{}": fleet.BadReply, `{"code":0},{"code":0}`: fleet.BadReply,
		`{"log":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "}": fleet.TooLarge,
	} {
		c := oneTxNode(t, result)
		if _, err := fetch(t.Context(), c, span.At(1)); fleet.ClassOf(err) != want {
			t.Errorf("%.30s gave %v, want %s", result, err, want)
		}
	}
}

func TestABlockThatClaimsToBeEmptyAgainstItsHashIsNotBelieved(t *testing.T) {
	var reply struct {
		Block struct {
			Header json.RawMessage `json:"header"`
		} `json:"block"`
	}
	if err := json.Unmarshal(resultOf(t, "lava/edge/171_block.json"), &reply); err != nil {
		t.Fatal(err)
	}
	header := `"header":` + string(reply.Block.Header)
	results, search := samples.Read(t, "lava/edge/171_block_results.json.gz"), samples.Read(t, "lava/edge/171_lcd_tx_search_page2.json")
	for _, kind := range []source.Kind{rpc.Kind, sdk.REST} {
		c := nodeThat(t, kind, func(request string) string {
			switch {
			case strings.Contains(request, "block_results"):
				return string(results)
			case strings.Contains(request, "blockchain"):
				return `{"result":{"block_metas":[{` + header + `,"num_txs":"0"}]}}`
			case strings.Contains(request, "/blocks/"):
				return `{"block":{` + header + `,"data":null}}`
			}
			return string(search)
		})
		if _, err := fetch(t.Context(), c, span.At(171)); fleet.ClassOf(err) != fleet.BadReply {
			t.Errorf("%s gave %v", kind.Name, err)
		}
	}
}

func TestANodeWithoutAnyResultsFailsItsProbe(t *testing.T) {
	const header = `"header":{"chain_id":"c","height":"9","time":"2024-01-17T15:00:00Z"}`
	const status = `{"result":{"node_info":{"network":"c"},"sync_info":{"earliest_block_height":"9","latest_block_height":"9"}}}`
	c := nodeThat(t, rpc.Kind, func(request string) string {
		switch {
		case strings.Contains(request, "status"):
			return status
		case strings.Contains(request, `"block"`):
			return `{"result":{"block":{` + header + `,"data":{"txs":["AA=="]}}}}`
		case strings.Contains(request, "block_results"):
			return `{"error":{"message":"Internal error","data":"could not find results for height #9"}}`
		}
		return `{"result":{"block_metas":[{"num_txs":"1",` + header + `}]}}`
	})
	e := c.Fleet().Endpoints()[0]
	if err := e.Probe(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := e.Probe(t.Context()); fleet.ClassOf(err) != fleet.NoResults || c.Nodes()[0].Healthy() {
		t.Errorf("got %v", err)
	}
}
