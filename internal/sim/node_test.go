package sim_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// ask sends a GET to a path, or POSTs anything else.
func ask(t *testing.T, node *sim.Node, request string) (int, []byte) {
	t.Helper()
	method, url, body := http.MethodPost, node.URL()+"/", request
	if strings.HasPrefix(request, "/") {
		method, url, body = http.MethodGet, node.URL()+request, ""
	}
	req, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	reply, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer reply.Body.Close()
	got, err := io.ReadAll(reply.Body)
	if err != nil {
		return 0, []byte(err.Error())
	}
	return reply.StatusCode, got
}

func call(id int64, method string, height int64) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{"height":"%d"}}`, id, method, height)
}

const (
	lcdBlock  = "/cosmos/base/tendermint/v1beta1/blocks/"
	lcdSearch = "/cosmos/tx/v1beta1/txs?"
)

func TestRecordingIsServedByteForByte(t *testing.T) {
	node := simtest.Node(t, simtest.Recording(t), sim.NodeOptions{})
	for file, request := range map[string]func(int64) string{
		"block":         func(h int64) string { return call(h, "block", h) },
		"block_results": func(h int64) string { return call(h, "block_results", h) },
		"lcd_blocks":    func(h int64) string { return fmt.Sprint(lcdBlock, h) },
		"lcd_tx_search": func(h int64) string { return fmt.Sprint(lcdSearch, "events=tx.height%3D", h) },
	} {
		for i, want := range bytes.Split(bytes.TrimSpace(samples.Read(t, "lava/run/"+file+".jsonl.gz")), []byte("\n")) {
			if _, got := ask(t, node, request(55+int64(i))); !bytes.Equal(got, want) {
				t.Fatalf("%s at %d:\n got %.300s\nwant %.300s", file, 55+i, got, want)
			}
		}
	}
}

func TestErrorsAreThoseOfRealNodes(t *testing.T) {
	archive := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 225}), sim.NodeOptions{})
	pruned := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 347}), sim.NodeOptions{Earliest: 297})
	capped := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 225}), sim.NodeOptions{Dialect: sim.Comet38})
	archive.Inject(sim.Rule{Fault: sim.NotPersisting, From: 7, To: 7})
	for _, c := range []struct {
		sample  string
		node    *sim.Node
		request string
		status  int
	}{
		{"lava/rpc/above_tip_block_post", archive, call(1, "block", 999999), 200},
		{"lava/rpc/above_tip_block_get", archive, "/block?height=999999", 500},
		{"lava/rpc/blockchain_above_tip", archive, "/blockchain?minHeight=999990&maxHeight=999999", 500},
		{"lava/lcd/above_tip_blocks", archive, lcdBlock + "999999", 400},
		{"lava/lcd/above_tip_tx_search", archive, lcdSearch + "events=tx.height%3D999999", 200},
		{"lava/lcd/tx_search_query_param", archive, lcdSearch + "query=tx.height%3D9", 400},
		{"lava/lcd/tx_search_page_out_of_range", archive, lcdSearch + "events=tx.height%3D9&page=2", 500},
		{"lava/lcd/rewards_no_trailing_slash", archive, "/lavanet/lava/subscription/estimated_provider_rewards/x", 501},
		{"lava/pruned/discarded_block_results", archive, call(1, "block_results", 7), 200},
		{"lava/pruned/block_post", pruned, call(1, "block", 66), 200},
		{"lava/pruned/blockchain", pruned, "/blockchain?minHeight=60&maxHeight=70", 500},
		{"lava/pruned/lcd_blocks", pruned, lcdBlock + "66", 500},
		{"cosmos/errors/rpc_batch_too_long", capped, "[" + strings.Repeat(call(1, "block", 1)+",", 10) + call(1, "block", 1) + "]", 200},
		{"cosmos/errors/rpc_body_too_large", capped, strings.Repeat(" ", 1_000_001), 400},
		{"cosmos/errors/rpc_height_not_a_string", capped, `{"id":1,"method":"block","params":{"height":9}}`, 200},
		{"cosmos/errors/rpc_method_not_found", capped, `[{"id":1,"method":"blocks"}]`, 200},
	} {
		t.Run(c.sample, func(t *testing.T) {
			want := bytes.TrimSpace(samples.Read(t, c.sample+".json"))
			if status, got := ask(t, c.node, c.request); status != c.status || !bytes.Equal(got, want) {
				t.Errorf("\n got %d %s\nwant %d %s", status, got, c.status, want)
			}
		})
	}
}

func TestBlockchainKeepsTheTopTwenty(t *testing.T) {
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 225}), sim.NodeOptions{})
	var reply struct {
		Result struct {
			Metas []struct{ Header struct{ Height string } } `json:"block_metas"`
		}
	}
	decode(t, node, `{"id":1,"method":"blockchain","params":["55","154"]}`, &reply)
	if m := reply.Result.Metas; len(m) != 20 || m[0].Header.Height != "154" || m[19].Header.Height != "135" {
		t.Fatalf("got %v, want 154 down to 135", m)
	}
}

func TestEveryFaultShowsAndLifts(t *testing.T) {
	chain := sim.NewChain(sim.ChainOptions{Tip: 50, Shape: sim.Shape{Payments: 2, Providers: 2, Bodies: 4}})
	node := simtest.Node(t, chain, sim.NodeOptions{Earliest: 3})
	request := `[{"id":0,"method":"status"},` + call(1, "block", 20) + "," + call(2, "block_results", 20) + "]"
	for _, fault := range sim.Faults {
		if fault == sim.Silent || fault == sim.Endless || fault == sim.Flood {
			continue // they have no end to compare
		}
		lift := node.Inject(sim.Rule{Fault: fault})
		chain.Advance(1)
		_, sick := ask(t, node, request)
		lift()
		_, sound := ask(t, node, request)
		if bytes.Equal(sick, sound) || !json.Valid(sound) {
			t.Errorf("%s changes nothing, or outlives its lifting", fault)
		}
	}
}

func TestRulesHitOnlyWhatTheyName(t *testing.T) {
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 50}), sim.NodeOptions{})
	node.Inject(sim.Rule{Fault: sim.ServerError, From: 10, To: 12, Method: "block", Times: 2})
	for i, c := range []struct {
		request string
		status  int
	}{
		{call(1, "block", 9), 200}, {call(1, "block_results", 10), 200}, {"/status", 200},
		{call(1, "block", 10), 502}, {call(1, "block", 12), 502}, {call(1, "block", 11), 200},
	} {
		if status, _ := ask(t, node, c.request); status != c.status {
			t.Errorf("request %d: status %d, want %d", i, status, c.status)
		}
	}
	if stats := node.Stats(); stats.Requests != 6 || stats.Faulted != 2 || stats.Calls["block"] != 4 {
		t.Errorf("stats %+v", stats)
	}
}

func TestSlotsSerialiseWork(t *testing.T) {
	const cost = 5 * time.Millisecond
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 5}), sim.NodeOptions{Slots: 2, CallCost: cost})
	start := time.Now()
	var all sync.WaitGroup
	for range 12 {
		all.Go(func() { ask(t, node, "/status") })
	}
	all.Wait()
	if took := time.Since(start); took < 6*cost {
		t.Fatalf("12 calls on 2 slots took only %v", took)
	}
}

func TestWebsocketAnnouncesEachBlock(t *testing.T) {
	for _, dialect := range sim.Dialects {
		chain := sim.NewChain(sim.ChainOptions{Tip: 5})
		node := simtest.Node(t, chain, sim.NodeOptions{Dialect: dialect})
		conn, _, err := websocket.Dial(t.Context(), node.URL()+"/websocket", nil) //nolint:bodyclose // Dial owns the body
		if err != nil {
			t.Fatal(err)
		}
		subscribe := `{"jsonrpc":"2.0","id":7,"method":"subscribe","params":{"query":"tm.event='NewBlockHeader'"}}`
		if err := conn.Write(t.Context(), websocket.MessageText, []byte(subscribe)); err != nil {
			t.Fatal(err)
		}
		for i, want := range []string{`"id":7,"result":{}`, `"height":"6"`, `"height":"7"`} {
			if _, got, err := conn.Read(t.Context()); err != nil || !json.Valid(got) || !strings.Contains(string(got), want) {
				t.Fatalf("%v: got %.200s, %v; want %s", dialect, got, err, want)
			}
			if i == 0 {
				chain.Advance(2)
			}
		}
		_ = conn.CloseNow()
	}
}
