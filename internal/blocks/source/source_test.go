package cosmos

import (
	"context"
	"encoding/base64"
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

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/samples"
	"github.com/basalt-indexer/basalt/internal/span"
)

var payments = Filter{Types: []string{"lava_relay_payment"}}

// nodeThat returns a client of one node, which answers with what reply makes of a request's
// URL and body.
func nodeThat(t *testing.T, kind string, reply func(request string) string) (*Client, *fleet.Endpoint) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, reply(r.URL.String()+string(body)))
	}))
	t.Cleanup(server.Close)
	c, err := NewClient(Options{Endpoints: []Endpoint{{Spec: fleet.Spec{Kind: kind, URL: server.URL}}}})
	if err != nil {
		t.Fatal(err)
	}
	return c, c.Fleet().Endpoints()[0]
}

func TestRESTPagesGiveWhatRPCGives(t *testing.T) {
	block := samples.Read(t, "lava/edge/171_block.json")
	replies := map[string]string{
		`"blockchain"`: string(samples.Read(t, "cosmos/errors/rpc_method_not_found.json")), `"block"`: string(block),
		`"block_results"`: string(samples.Read(t, "lava/edge/171_block_results.json.gz")),
		"blocks/171":      string(resultOf(t, "lava/edge/171_block.json")),
		"&page=1&":        string(samples.Read(t, "lava/edge/171_lcd_tx_search_page1.json.gz")),
		"&page=2&":        string(samples.Read(t, "lava/edge/171_lcd_tx_search_page2.json")),
	}
	fetch := func(kind string) (*Batch, error) {
		c, e := nodeThat(t, kind, func(request string) string {
			for part, reply := range replies {
				if strings.Contains(request, part) {
					return reply
				}
			}
			return `{"tx_responses":[]}`
		})
		return c.FetchFrom(t.Context(), e, span.At(171), payments)
	}
	rpc, rpcErr := fetch(KindRPC)
	rest, restErr := fetch(KindREST)
	if rpcErr != nil || restErr != nil || len(rpc.Blocks[0].Events) != 105 {
		t.Fatal(rpcErr, restErr)
	}
	shift(rest.Blocks[0].Events, rpc.Blocks[0].Events[0].Index-rest.Blocks[0].Events[0].Index)
	if !reflect.DeepEqual(rpc.Blocks, rest.Blocks) {
		t.Error("the blocks differ")
	}
	delete(replies, "&page=2&")
	if _, err := fetch(KindREST); err == nil || !strings.Contains(err.Error(), "105 transactions but 100 results") {
		t.Errorf("with a page missing: %v", err)
	}
}

// oneTxNode serves heights 1 and 2, each of one transaction with the given result.
func oneTxNode(t *testing.T, txResult string) (*Client, *fleet.Endpoint) {
	return nodeThat(t, KindRPC, func(request string) string {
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
			return `{"error":{"message":"Method not found"}}`
		}
		return "[" + strings.Join(answers, ",") + "]"
	})
}

func TestLargeBlocksComeAloneAndOneAtATime(t *testing.T) {
	c, e := oneTxNode(t, `{"events":[{"type":"lava_relay_payment","attributes":[{"key":"k.0","value":"`+strings.Repeat("v", BatchBytes)+`"}]}]}`)
	if _, err := c.FetchFrom(t.Context(), e, span.Range{From: 1, To: 2}, payments); !errors.Is(err, ErrBatchTooBig) {
		t.Fatalf("two large blocks: %v", err)
	}
	first, err := c.FetchFrom(t.Context(), e, span.At(1), payments)
	if err != nil || len(plainEvents(first.Blocks[0].Events)[0].Attributes[0].Value) != BatchBytes {
		t.Fatalf("one large block: %v", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := c.FetchFrom(ctx, e, span.At(2), payments); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("a second one beside it: %v", err)
	}
	first.Release()
	if _, err := c.FetchFrom(t.Context(), e, span.At(2), payments); err != nil {
		t.Fatalf("a second one after it: %v", err)
	}
}

func TestHollowAndBottomlessResultsAreRefused(t *testing.T) {
	for result, want := range map[string]fleet.Class{
		"": fleet.BadReply, "null": fleet.BadReply, "{}": fleet.BadReply, `{"code":0},{"code":0}`: fleet.BadReply,
		`{"log":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000) + "}": fleet.TooLarge,
	} {
		c, e := oneTxNode(t, result)
		if _, err := c.FetchFrom(t.Context(), e, span.At(1), payments); fleet.ClassOf(err) != want {
			t.Errorf("%.30s gave %v, want %s", result, err, want)
		}
	}
}

func TestGenesisWholeOrFromItsFirstChunk(t *testing.T) {
	whole := samples.Read(t, "lava/rpc/genesis.json")
	file := `{"genesis_time":"2023-08-17T10:02:00Z","chain_id":"c","initial_height":"340778","app_state":"` + strings.Repeat("x", 9000)
	var fromWhole, fromChunk Genesis
	err := errors.Join(
		fromWhole.readWhole(&fleet.Reply{Body: strings.NewReader(string(whole))}),
		fromChunk.readChunk(&fleet.Reply{Body: strings.NewReader(`{"result":{"chunk":"0","data":"` + base64.StdEncoding.EncodeToString([]byte(file)) + `"}}`)}))
	if err != nil || fromWhole.Height != 1 || fromWhole.Time.Format(time.DateTime) != "2026-12-25 17:35:35" ||
		fromChunk.Height != 340778 || fromChunk.Time.Format(time.DateOnly) != "2023-08-17" {
		t.Errorf("got %v, %v, %v", fromWhole, fromChunk, err)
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
	for _, kind := range []string{KindRPC, KindREST} {
		c, e := nodeThat(t, kind, func(request string) string {
			switch {
			case strings.Contains(request, "block_results"):
				return string(results)
			case strings.Contains(request, "blockchain"):
				return `{"result":{"block_metas":[{` + header + `,"num_txs":"0"}]}}`
			case strings.Contains(request, restBlocks):
				return `{"block":{` + header + `,"data":null}}`
			}
			return string(search)
		})
		if _, err := c.FetchFrom(t.Context(), e, span.At(171), payments); fleet.ClassOf(err) != fleet.BadReply {
			t.Errorf("%s gave %v", kind, err)
		}
	}
}

func TestANodeWithoutAnyResultsFailsItsProbe(t *testing.T) {
	c, e := nodeThat(t, KindRPC, func(request string) string {
		for method, sample := range map[string]string{"status": "lava/rpc/status.json", "block_results": "cosmos/errors/rpc_no_results.json"} {
			if strings.Contains(request, method) {
				return string(samples.Read(t, sample))
			}
		}
		return `{"result":{"block_metas":[{"num_txs":"1","header":{"chain_id":"c","height":"9","time":"2024-01-17T15:00:00Z"}}]}}`
	})
	if err := e.Probe(t.Context()); err != nil {
		t.Fatal(err)
	}
	c.nodes[0].control = control{height: 9, txs: 1}
	if err := e.Probe(t.Context()); fleet.ClassOf(err) != fleet.NoResults || !isIn(e, fleet.Cooling) {
		t.Errorf("got %v", err)
	}
}
