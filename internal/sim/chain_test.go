package sim_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func decode(t *testing.T, node *sim.Node, request string, into any) {
	t.Helper()
	if _, body := ask(t, node, request); json.Unmarshal(body, into) != nil {
		t.Fatalf("%s gave %.300s", request, body)
	}
}

type wireBlock struct {
	Block struct {
		Header struct{ Time time.Time }
		Data   struct{ Txs [][]byte }
	}
}

type wireTx struct {
	TxHash string
	Events []sim.Event
}

// readPayments derives rows from replies by the stored-row rules alone.
func readPayments(height int64, block wireBlock, eventsBefore int, txs []wireTx, encoded bool) []sim.Payment {
	plain := func(text string) string {
		if raw, err := base64.StdEncoding.DecodeString(text); encoded && err == nil {
			return string(raw)
		}
		return text
	}
	var rows []sim.Payment
	index := eventsBefore - 1
	for i, tx := range txs {
		for _, e := range tx.Events {
			index++
			if e.Type != "lava_relay_payment" {
				continue
			}
			_, suffix, _ := strings.Cut(plain(e.Attributes[0].Key), ".")
			values := map[string]string{}
			for _, a := range e.Attributes {
				values[strings.TrimSuffix(plain(a.Key), "."+suffix)] = plain(a.Value)
			}
			number := func(text string) int64 {
				n, _ := strconv.ParseInt(text, 10, 64)
				return n
			}
			scores := func(prefix string) (scores [3]sim.Score) {
				for j, name := range []string{"Availability", "Latency", "Sync"} {
					value, err := strconv.ParseFloat(values[prefix+name], 64)
					scores[j] = sim.Score{Value: float32(value), Valid: err == nil}
				}
				return scores
			}
			rows = append(rows, sim.Payment{
				Height: height, TxHash: sha256.Sum256(block.Block.Data.Txs[i]), EventIdx: int32(index), RecordIdx: int16(number(suffix)),
				UnixMicro: block.Block.Header.Time.UnixMicro(), Provider: values["provider"], Spec: values["chainID"],
				CU: number(values["CU"]), RelayNumber: int32(number(values["relayNumber"])), QoS: scores("QoS"), Excellence: scores("ExcellenceQoS"),
			})
		}
	}
	return rows
}

func paymentsOverRPC(t *testing.T, node *sim.Node, height int64, dialect sim.Dialect) []sim.Payment {
	var block struct{ Result wireBlock }
	var results struct {
		Result struct {
			Txs      []wireTx    `json:"txs_results"`
			Begin    []sim.Event `json:"begin_block_events"`
			Finalize []sim.Event `json:"finalize_block_events"`
		}
	}
	decode(t, node, call(1, "block", height), &block)
	decode(t, node, call(1, "block_results", height), &results)
	before := len(results.Result.Begin)
	for _, e := range results.Result.Finalize {
		if slices.Contains(e.Attributes, sim.Attribute{Key: "mode", Value: "BeginBlock"}) {
			before++
		}
	}
	return readPayments(height, block.Result, before, results.Result.Txs, dialect == sim.Comet34)
}

// The reader above is trusted below because it gets the real node's rows right.
func TestReaderAgreesWithTheRecordedRows(t *testing.T) {
	node, want := simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}), simtest.RecordedRows(t)
	total := 0
	for height := int64(55); height <= 154; height++ {
		got := paymentsOverRPC(t, node, height, sim.Comet37)
		total += len(got)
		if !slices.Equal(got, want[height]) {
			t.Fatalf("height %d:\n got %v\nwant %v", height, got, want[height])
		}
	}
	if total != 727 {
		t.Fatalf("%d rows, want 727", total)
	}
}

func TestRepliesHoldTheTruth(t *testing.T) {
	chain := sim.NewChain(sim.ChainOptions{Seed: 3, Tip: 40})
	for _, dialect := range sim.Dialects {
		node := simtest.Node(t, chain, sim.NodeOptions{Dialect: dialect, Indent: dialect == sim.Comet34, Gzip: dialect == sim.Comet1})
		for height := int64(1); height <= chain.Tip(); height++ {
			want := chain.Payments(height)
			if got := paymentsOverRPC(t, node, height, dialect); !slices.Equal(got, want) {
				t.Fatalf("%v over RPC at %d:\n got %v\nwant %v", dialect, height, got, want)
			}

			var block wireBlock
			var txs []wireTx
			decode(t, node, fmt.Sprint(lcdBlock, height), &block)
			for i, raw := range block.Block.Data.Txs {
				var page struct {
					Responses []wireTx `json:"tx_responses"`
				}
				decode(t, node, fmt.Sprintf("%sevents=tx.height=%d&query=tx.height=%[2]d&limit=1&page=%d&pagination.limit=1&pagination.offset=%d",
					lcdSearch, height, i+1, i), &page)
				if len(page.Responses) != 1 || page.Responses[0].TxHash != fmt.Sprintf("%X", sha256.Sum256(raw)) {
					t.Fatalf("%v: page %d at %d is not that transaction", dialect, i+1, height)
				}
				txs = append(txs, page.Responses...)
			}
			if got := readPayments(height, block, sim.Light.BlockEvents-1, txs, dialect == sim.Comet34); !slices.Equal(got, want) {
				t.Fatalf("%v over REST at %d:\n got %v\nwant %v", dialect, height, got, want)
			}
		}
	}
}

func TestSeedFixesTheChainAndHashesDiffer(t *testing.T) {
	open := func(seed uint64) *sim.Chain { return sim.NewChain(sim.ChainOptions{Seed: seed, Tip: 5_000_000}) }
	a, b, other := open(1), open(1), open(2)
	heightOf := map[[32]byte]int64{}
	differs := false
	for height := a.Tip() - 500; height <= a.Tip(); height++ {
		rows := a.Payments(height)
		if !slices.Equal(rows, b.Payments(height)) || !a.TimeOf(height).After(a.TimeOf(height-1)) {
			t.Fatalf("height %d differs under one seed, or goes back in time", height)
		}
		differs = differs || !slices.Equal(rows, other.Payments(height))
		for _, row := range rows {
			if at, seen := heightOf[row.TxHash]; seen && at != height {
				t.Fatalf("heights %d and %d share a tx hash", at, height)
			}
			heightOf[row.TxHash] = height
			if e := a.Events(height)[row.EventIdx]; e.Type != "lava_relay_payment" || [32]byte(e.TxHash) != row.TxHash {
				t.Fatalf("event %d at %d is %+v", row.EventIdx, height, e)
			}
		}
	}
	if !differs {
		t.Fatal("another seed gives the same chain")
	}
}

func TestBenchmarkShapes(t *testing.T) {
	const blocks = 300
	dense := sim.NewChain(sim.ChainOptions{Seed: 1, Shape: sim.Dense, Tip: blocks})
	node := simtest.Node(t, dense, sim.NodeOptions{})
	rows := 0
	for height := int64(1); height <= blocks; height++ {
		rows += len(dense.Payments(height))
		ask(t, node, "["+call(1, "block", height)+","+call(2, "block_results", height)+"]")
	}
	if perBlock, kb := rows/blocks, node.Stats().Bytes/blocks/1000; perBlock < 47 || perBlock > 53 || kb < 220 || kb > 250 {
		t.Errorf("a dense block has %d payments in %d KB, want about 50 in 230", perBlock, kb)
	}

	sparse := sim.NewChain(sim.ChainOptions{Seed: 1, Shape: sim.Sparse, Tip: 2000})
	empty := 0
	for height := int64(1); height <= sparse.Tip(); height++ {
		if sparse.TxCount(height) == 0 {
			empty++
			if len(sparse.Events(height)) != 200 {
				t.Fatalf("empty block %d has %d events", height, len(sparse.Events(height)))
			}
		}
	}
	if empty < 1760 || empty > 1840 {
		t.Errorf("%d of 2000 sparse blocks are empty, want nine in ten", empty)
	}
}
