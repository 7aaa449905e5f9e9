package declared_test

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

	"github.com/basalt-indexer/basalt/internal/blocks/census"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const examples = "../../../docs/examples/"

func fetch(t *testing.T, url string, heights span.Range) (blocks []cosmos.Block) {
	pool, err := source.NewPool(source.Options{Endpoints: []source.Endpoint{{Kind: rpc.Kind, Spec: fleet.Spec{URL: url}}}})
	eventstest.Must(t, err)
	t.Cleanup(pool.Close)
	everything := cosmos.Filter{AllTypes: true, BlockEvents: true}
	for !heights.Empty() {
		batch, err := pool.Fetch(t.Context(), source.Request{Heights: heights, Filter: everything, From: pool.Fleet().Endpoints()[0]})
		eventstest.Must(t, err)
		t.Cleanup(batch.Release)
		blocks = append(blocks, batch.Blocks...)
		heights.From = batch.Heights.To + 1
	}
	return blocks
}

func recordedRun(t *testing.T) []cosmos.Block {
	return fetch(t, simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}).URL(), span.Range{From: 55, To: 154})
}

func TestLavaExamples(t *testing.T) {
	t.Parallel()
	var testnet []struct {
		Type       string
		Attributes []struct{ Key, Value string }
	}
	eventstest.Must(t, json.Unmarshal(samples.Read(t, "cosmos/lava/events.json"), &testnet))
	single := eventstest.Block(1, "")
	for i, e := range testnet {
		var pairs []string
		for _, a := range e.Attributes {
			pairs = append(pairs, a.Key, a.Value)
		}
		single.Events = append(single.Events, cosmos.NewEvent(e.Type, int32(i), 0, pairs...))
	}
	blocks, handlers := append(recordedRun(t), single), load(t, examples+"lava-events.yml")
	db := eventstest.Open(t, handlers...)
	for _, h := range handlers {
		eventstest.Store(t, db, h, blocks...)
	}
	eventstest.Expect(t, db, "SELECT event_type, sum((amount->>'ulava')::numeric) FROM lava_delegations GROUP BY 1 ORDER BY 1",
		"lava_delegate_to_provider,300000000000", "lava_unbond_from_provider,110000000000")
	eventstest.Expect(t, db, "SELECT amount->>'ulava', from_provider_id <> to_provider_id FROM lava_redelegations", "50000000000,t")
	eventstest.Expect(t, db, "SELECT name, applied_block, moniker FROM lava_stakes JOIN chains ON id = spec_id ORDER BY block_height, event_idx",
		"STRKT,1074271,TeoViTeoVi", "AVAX,340871,mahof", "EVMOST,1085740,BabyScope", "LAV1,340899,MELLIFERA", "NEAR,117,provider5")
	eventstest.Expect(t, db, "SELECT cu, errors, extract(epoch FROM reported_at)::bigint FROM lava_provider_reports ORDER BY block_height, event_idx LIMIT 3",
		"17,0,1731077907", "10,4,1696338362", "6,7,1798220284")
	eventstest.Expect(t, db, "SELECT complaint_cu, duration, extract(epoch FROM ends_at)::bigint FROM lava_jailings ORDER BY 1", "921,,", "11832,3.6µs,1721804665")
	eventstest.Expect(t, db, "SELECT handler, field, value FROM indexer_anomalies", "lava_unstakes,stake,<nil>")
}

func TestBankTransfersOnEveryRecordedChain(t *testing.T) {
	t.Parallel()
	h := load(t, examples+"bank-transfers.yml")[0]
	db := eventstest.Open(t, h)
	paths, _ := filepath.Glob(samples.Path(t, "cosmos/*/block.json"))
	for _, path := range paths {
		folder := filepath.Dir(path)
		heights, err := span.Parse(folder[strings.LastIndex(folder, "-")+1:])
		eventstest.Must(t, err)
		results, err := os.ReadFile(filepath.Join(folder, "block_results.json"))
		eventstest.Must(t, err)
		block, err := os.ReadFile(path)
		eventstest.Must(t, err)
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			request, _ := io.ReadAll(r.Body)
			reply := block
			if bytes.Contains(request, []byte("blockchain")) {
				reply = []byte(`{"jsonrpc":"2.0","error":{"message":"Method not found"}}`)
			} else if bytes.Contains(request, []byte("block_results")) {
				reply = results
			}
			if !bytes.Contains(reply, []byte(`"jsonrpc"`)) {
				reply = fmt.Appendf(nil, `{"result":%s}`, reply)
			}
			_, _ = w.Write(reply)
		}))
		t.Cleanup(node.Close)
		eventstest.Replace(t, db, h, fetch(t, node.URL, heights)...)
		eventstest.Expect(t, db, fmt.Sprint("SELECT count(*), count(amount), count(recipient) FROM bank_transfers WHERE block_height = ", heights.From),
			fmt.Sprintf("%[1]d,%[1]d,%[1]d", bytes.Count(results, []byte(`"type": "transfer"`))+bytes.Count(results, []byte(`"type":"transfer"`))))
	}
	eventstest.Expect(t, db, "SELECT count(DISTINCT block_height) >= 12 FROM bank_transfers", "t")
	eventstest.Expect(t, db, "SELECT block_height, field, value FROM indexer_anomalies")
}

func TestPrintedDeclarationsLoadAndFitWhatWasSeen(t *testing.T) {
	t.Parallel()
	blocks := append(recordedRun(t), eventstest.Block(1, "Odd.type\n#", []string{"timestamp", "1", "a b", "\x1b[2J", "A B", "x", "null", "", "9", "y"}))
	var (
		counted census.Census
		printed bytes.Buffer
	)
	counted.Add(blocks)
	eventstest.Must(t, census.Write(&printed, counted.Types()))
	if !slices.Contains(strings.Split(strings.Join(strings.Fields(printed.String()), " "), " # "), "lava_relay_payment 727 0 58") || bytes.Contains(printed.Bytes(), []byte{0x1b}) {
		t.Errorf("printed:\n%s", &printed)
	}
	path := filepath.Join(t.TempDir(), "config.yml")
	eventstest.Must(t, os.WriteFile(path, printed.Bytes(), 0o600))
	handlers := load(t, path)
	db := eventstest.Open(t, handlers...)
	var rows, seen int64
	for _, h := range handlers {
		rows += eventstest.Store(t, db, h, blocks...).Rows
	}
	for _, b := range blocks {
		seen += int64(len(b.Events))
	}
	if rows != seen || !slices.Contains(events.Names(handlers), "odd_type") {
		t.Errorf("%d rows of %d events, in %v", rows, seen, events.Names(handlers))
	}
	eventstest.Expect(t, db, "SELECT count(cu), sum(cu), sum(relay_number), count(*) FROM event_lava_relay_payment", "727,2174770,177473,727")
	eventstest.Expect(t, db, "SELECT handler, field, value FROM indexer_anomalies")
}
