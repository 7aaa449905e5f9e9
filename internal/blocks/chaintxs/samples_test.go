package chaintxs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/chainblocks"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/lcdtest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

// recorded is one height of a real chain, as encoding/json reads it.
type recorded struct {
	replies map[string]json.RawMessage // by method
	Height  int64                      `json:",string"`
	Results []struct {
		Code    int
		GasUsed int64 `json:"gas_used,string"`
	} `json:"txs_results"`
	Block struct {
		Header struct {
			Proposer string `json:"proposer_address"`
		}
		Data   struct{ Txs [][]byte }
		Commit struct {
			Signatures []struct {
				Address string `json:"validator_address"`
			}
		} `json:"last_commit"`
	}
}

// readRecorded makes up a block for results that were recorded without theirs.
func readRecorded(t *testing.T, folder string) *recorded {
	r := &recorded{replies: map[string]json.RawMessage{}}
	for _, method := range []string{"block_results", "block"} {
		reply, err := os.ReadFile(filepath.Join(folder, method+".json"))
		if err != nil {
			txs, _ := json.Marshal(slices.Repeat([][]byte{[]byte("no transaction")}, len(r.Results)))
			reply = fmt.Appendf(nil, `{"block":{"header":{"chain_id":"c","height":"%d","time":"2024-01-01T00:00:00Z"},"data":{"txs":%s}}}`, r.Height, txs)
		}
		envelope := struct{ Result json.RawMessage }{bytes.Clone(reply)}
		eventstest.Must(t, json.Unmarshal(reply, &envelope))
		eventstest.Must(t, json.Unmarshal(envelope.Result, r))
		r.replies[method] = envelope.Result
	}
	return r
}

func (r *recorded) fetch(t *testing.T, filter cosmos.Filter) cosmos.Block {
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var call struct{ Method string }
		_ = json.NewDecoder(request.Body).Decode(&call)
		if result := r.replies[call.Method]; result != nil {
			_, _ = fmt.Fprintf(w, `{"result":%s}`, result)
		} else {
			_, _ = io.WriteString(w, `{"error":{"message":"Method not found"}}`)
		}
	}))
	defer node.Close()
	pool, err := source.NewPool(source.Options{Endpoints: []source.Endpoint{{Kind: rpc.Kind, Spec: fleet.Spec{URL: node.URL}}}})
	eventstest.Must(t, err)
	defer pool.Close()
	batch, err := pool.Fetch(t.Context(), source.Request{Heights: span.At(r.Height), Filter: filter, From: pool.Fleet().Endpoints()[0]})
	eventstest.Must(t, err)
	t.Cleanup(batch.Release)
	return batch.Blocks[0]
}

func TestEveryRecordedBlockOfOtherChainsIsStoredWithItsMessagesWhole(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob(samples.Path(t, "cosmos/*/block_results.json"))
	handlers := append(New(config.ChainMessages{}), chainblocks.New())
	db := eventstest.Open(t, handlers...)
	for _, path := range paths {
		folder := filepath.Dir(path)
		if strings.Contains(folder, "dydx") {
			continue // the node has garbled it, and it is refused
		}
		t.Run(filepath.Base(folder), func(t *testing.T) {
			r := readRecorded(t, folder)
			block := r.fetch(t, events.FilterOf(handlers))
			for _, h := range handlers {
				eventstest.Replace(t, db, h, block)
			}
			at := fmt.Sprint(" WHERE block_height = ", r.Height)
			var results []string
			for _, result := range r.Results {
				results = append(results, fmt.Sprintf("%d,%d,t", result.Code, result.GasUsed))
			}
			eventstest.Expect(t, db, "SELECT code, gas_used, (code <> 0) = (coalesce(error, '') <> '') FROM chain_transactions"+at+" ORDER BY tx_index", results...)
			signers := 0
			for _, signature := range r.Block.Commit.Signatures {
				signers += min(1, len(signature.Address))
			}
			eventstest.Expect(t, db, "SELECT upper(encode(proposer, 'hex')), tx_count, absent, coalesce(bit_count(signed), 0) FROM chain_blocks"+at,
				fmt.Sprintf("%s,%d,%d,%d", r.Block.Header.Proposer, len(results), len(r.Block.Commit.Signatures)-signers, signers))
			for i, tx := range r.Block.Data.Txs {
				var whole bool
				eventstest.Must(t, db.Pool.QueryRow(t.Context(), `SELECT coalesce(t.raw = 'no transaction', message_count = count(m)
					AND bool_and(position(m.raw IN $2) > 0 AND position(convert_to(type, 'UTF8') IN $2) > 0 AND undecoded = 'unknown type ' || substr(type, 2)))
					FROM chain_transactions t LEFT JOIN chain_messages m USING (block_height, tx_index)`+at+" AND tx_index = $1 GROUP BY t.raw, message_count", i, tx).Scan(&whole))
				if !whole {
					t.Errorf("the messages of transaction %d are not kept whole", i)
				}
			}
			// That of 17932006 was cut down by hand, to one of the four messages in its bytes.
			if reply, err := os.ReadFile(filepath.Join(folder, "lcd_tx.json")); err == nil && r.Height != 17932006 {
				var lcd struct {
					Response json.RawMessage `json:"tx_response"`
				}
				eventstest.Must(t, json.Unmarshal(reply, &lcd))
				found := lcdtest.Differences(t, db, lcdtest.Want{From: r.Height, To: r.Height, Responses: []json.RawMessage{lcd.Response}})
				if len(found) != len(results)-1 { // the LCD's reply is of the first transaction alone
					t.Errorf("it differs from the LCD: %s", found)
				}
			}
		})
	}
	eventstest.Expect(t, db, "SELECT count(*) >= 18 FROM chain_blocks", "t")
	eventstest.Expect(t, db, `SELECT block_height, tx_index FROM chain_transactions t WHERE raw IS NULL
		AND NOT EXISTS (SELECT FROM chain_addresses a WHERE (a.block_height, a.tx_index) = (t.block_height, t.tx_index))`)
	eventstest.Expect(t, db, "SELECT DISTINCT block_height FROM chain_transactions WHERE raw IS NULL AND signers = '{}' ORDER BY 1")
}
