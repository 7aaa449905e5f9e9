package cosmos

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jsonscan"
	"github.com/basalt-indexer/basalt/internal/samples"
	"github.com/basalt-indexer/basalt/internal/span"
)

func newDecoder(source io.Reader, filter Filter) *decoder {
	return &decoder{
		Scanner: jsonscan.New(source), filter: &filter, batch: newBatch(span.At(1), nil, nil),
		charge: func(int) error { return nil }, encoding: Auto,
	}
}

// resultOf takes a sample out of its envelope, if it has one.
func resultOf(t *testing.T, name string) []byte {
	var envelope struct{ Result json.RawMessage }
	whole := samples.Read(t, name)
	if err := json.Unmarshal(whole, &envelope); err != nil {
		t.Fatal(err)
	}
	if envelope.Result == nil {
		return whole
	}
	return envelope.Result
}

// plainEvent is an event as encoding/json and the rules of the wire give it.
type plainEvent struct {
	Type       string
	Attributes []struct{ Key, Value string }
	Index, Tx  int32 `json:"-"`
}

func reference(result []byte, encoded bool, filter Filter) (events []plainEvent, err error) {
	var wire struct {
		Txs      []struct{ Events []plainEvent } `json:"txs_results"`
		Begin    []plainEvent                    `json:"begin_block_events"`
		End      []plainEvent                    `json:"end_block_events"`
		Finalize []plainEvent                    `json:"finalize_block_events"`
	}
	err = json.Unmarshal(result, &wire)
	early := 0
	for i, e := range wire.Finalize {
		mode := ""
		for _, a := range e.Attributes {
			if a.Key == "mode" {
				mode = a.Value
			}
		}
		if mode == "BeginBlock" {
			early = i + 1
		}
	}
	var index int32
	add := func(tx int, list []plainEvent) {
		for _, e := range list {
			for i := 0; encoded && i < len(e.Attributes); i++ {
				key, _ := base64.StdEncoding.DecodeString(e.Attributes[i].Key)
				value, _ := base64.StdEncoding.DecodeString(e.Attributes[i].Value)
				e.Attributes[i].Key, e.Attributes[i].Value = string(key), string(value)
			}
			if e.Index, e.Tx, index = index, int32(tx), index+1; len(e.Attributes) == 0 {
				e.Attributes = nil
			}
			if filter.AllTypes || slices.Contains(filter.Types, e.Type) {
				events = append(events, e)
			}
		}
	}
	add(NoTx, slices.Concat(wire.Begin, wire.Finalize[:early]))
	for i, tx := range wire.Txs {
		add(i, tx.Events)
	}
	add(NoTx, slices.Concat(wire.End, wire.Finalize[early:]))
	return events, err
}

func plainEvents(events []Event) (plain []plainEvent) {
	for _, e := range events {
		p := plainEvent{Type: e.Type, Index: e.Index, Tx: e.Tx}
		for key, value := range e.Attrs() {
			p.Attributes = append(p.Attributes, struct{ Key, Value string }{string(key), string(value)})
		}
		plain = append(plain, p)
	}
	return plain
}

// The counts and hashes are those that come with the samples.
var recorded = map[string]struct {
	base64                     bool
	txs, failed, inTx, inBlock int
	firstHash                  string
}{
	"cosmoshub-9399574":       {true, 3, 0, 42, 315, "068558973695DA37"},
	"cronos-mainnet-68821":    {true, 10, 0, 150, 63, "4C0D60169569C80F"},
	"cronos-testnet-83178":    {true, 1, 0, 9, 49, "2678437368AFC7E0"},
	"cronos-testnet-140108":   {true, 1, 1, 0, 51, "D924F6E1A16ACDFF"},
	"cronos-testnet-17932006": {false, 2, 0, 133, 28, "DA4DA296DC103E7D"},
	"cronos-testnet-18211106": {false, 1, 0, 19, 28, "9A6B6497ABAE01FE"},
	"provenance-2270447":      {true, 0, 0, 0, 23, ""},
	"provenance-2270448":      {true, 2, 0, 124, 23, "F97EAFD460F5B0D2"},
	"provenance-2270449":      {true, 1, 0, 10, 23, "2DDEAACAB1816F4B"},
	"provenance-2270450":      {true, 0, 0, 0, 23, ""},
	"provenance-2270451":      {true, 1, 0, 10, 23, "42FC95048FFDE1BF"},
	"provenance-2270452":      {true, 2, 0, 60, 23, "A378009954EABB0C"},
	"celestia-mocha-1768659":  {true, 19, 0, 189, 214, "072B870D58D0E424"},
	"celestia-8880520":        {false, 5, 0, 356, 248, "6AEF1DCB063D812B"},
	"osmosis-10499831":        {true, 8, 0, 254, 308, ""},
	"sei-54810790":            {true, 28, 2, 156, 81, ""},
	"injective-137512194":     {false, 3, 0, 48, 117, ""},
	"gaia-local-10":           {true, 0, 0, 0, 10, ""},
	"kvstore-0.34-10":         {}, "kvstore-0.37-10": {}, "kvstore-0.38-10": {},
}

func TestEveryRecordedBlockDecodes(t *testing.T) {
	for name, want := range recorded {
		t.Run(name, func(t *testing.T) {
			result := resultOf(t, "cosmos/"+name+"/block_results.json")
			var compact bytes.Buffer
			_ = json.Compact(&compact, result)
			for _, filter := range []Filter{{Types: []string{"transfer"}}, {AllTypes: true}} {
				for _, spelling := range [][]byte{result, compact.Bytes()} {
					d := newDecoder(bytes.NewReader(spelling), filter)
					got := d.results()
					expected, err := reference(result, want.base64, filter)
					if d.End(); d.Err() != nil || err != nil || !reflect.DeepEqual(plainEvents(got.events), expected) {
						t.Fatalf("%d events differ from encoding/json's %d (%v, %v)", len(got.events), len(expected), d.Err(), err)
					}
					failed := slices.DeleteFunc(slices.Clone(got.codes), func(code uint32) bool { return code == 0 })
					if len(got.codes) != want.txs || len(failed) != want.failed || !strings.HasSuffix(name, fmt.Sprint("-", got.height)) ||
						filter.AllTypes && len(got.events) != want.inTx+want.inBlock {
						t.Fatalf("height %d, codes %v, %d events", got.height, got.codes, len(got.events))
					}
				}
			}
			if _, err := os.Stat(samples.Path(t, "cosmos/"+name+"/block.json")); err != nil {
				return
			}
			d := newDecoder(bytes.NewReader(resultOf(t, "cosmos/"+name+"/block.json")), Filter{})
			h := d.block()
			if d.Err() != nil || h.txCount != want.txs || h.time.IsZero() || want.txs > 0 && fmt.Sprintf("%X", h.txs[0].Hash[:8]) != want.firstHash {
				t.Errorf("block: %+v, %v", h, d.Err())
			}
		})
	}
}

func TestGarbledResultsAreRefused(t *testing.T) {
	d := newDecoder(bytes.NewReader(resultOf(t, "cosmos/dydx-12791634/block_results.json")), Filter{})
	if d.results(); fleet.ClassOf(d.Err()) != fleet.BadReply || !strings.Contains(d.Err().Error(), "no type") {
		t.Errorf("got %v", d.Err())
	}
}

func TestFewKeysAreSettledByVersionOrSetting(t *testing.T) {
	const result = `{"txs_results":[{"events":[{"type":"t","attributes":[{"key":"cids","value":"YWJj"}]}]}]}`
	for _, c := range []struct {
		version string
		setting Encoding
		want    string
	}{{"0.37.5", Auto, "YWJj"}, {"1.0.1", Auto, "YWJj"}, {"0.34.9", Auto, "abc"}, {"0.38.0", Base64, "abc"}, {"0.34.9", Plain, "YWJj"}} {
		d := newDecoder(strings.NewReader(result), Filter{AllTypes: true})
		d.version, d.encoding = c.version, c.setting
		if got := plainEvents(d.results().events)[0].Attributes[0].Value; got != c.want {
			t.Errorf("%s on %s gave %q, want %q", c.setting, c.version, got, c.want)
		}
	}
}

// checkGenerated builds a reply with awkward text and any order of fields, and compares the
// decoder with encoding/json on it.
func checkGenerated(t *rapid.T) {
	word := rapid.OneOf(rapid.SampledFrom([]string{"mode", "BeginBlock", "CU.0", `\"}]`, `","value":"`, ""}), rapid.String())
	quoted := func(s string) string { b, _ := json.Marshal(s); return string(b) }
	object := func(t *rapid.T, fields ...string) string {
		if rapid.IntRange(0, 4).Draw(t, "shuffled") == 0 {
			return "{ " + strings.Join(rapid.Permutation(fields).Draw(t, "order"), " ,\n") + " }"
		}
		return "{" + strings.Join(fields, ",") + "}"
	}
	list := func(item func(*rapid.T) string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.Custom(item), 0, 4), func(items []string) string { return "[" + strings.Join(items, ",") + "]" })
	}
	attributes := list(func(t *rapid.T) string {
		fields := []string{`"key":` + quoted(word.Draw(t, "key")), `"value":` + quoted(word.Draw(t, "value")), `"index":true`}
		return object(t, fields[:rapid.IntRange(1, 3).Draw(t, "fields")]...)
	})
	events := list(func(t *rapid.T) string {
		return object(t, `"type":`+rapid.SampledFrom([]string{`"wanted"`, `"w\u0061nted"`, `"other"`}).Draw(t, "type"), `"attributes":`+attributes.Draw(t, "attributes"))
	})
	txs := list(func(t *rapid.T) string {
		inner := events.Draw(t, "events")
		return object(t, `"code":0`, `"log":`+quoted(inner), `"events":`+inner)
	})
	result := []byte(object(t, `"txs_results":`+txs.Draw(t, "txs"), `"begin_block_events":`+events.Draw(t, "begin"),
		`"end_block_events":`+events.Draw(t, "end"), `"finalize_block_events":`+events.Draw(t, "finalize")))

	filter := Filter{Types: []string{"wanted"}}
	want, err := reference(result, false, filter)
	for _, source := range []io.Reader{bytes.NewReader(result), iotest.HalfReader(iotest.OneByteReader(bytes.NewReader(result)))} {
		d := newDecoder(source, filter)
		d.encoding = Plain
		got := plainEvents(d.results().events)
		if d.End(); err != nil || d.Err() != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngave %v (%v)\nwant %v (%v)", result, got, d.Err(), want, err)
		}
	}
}

func TestDecoderAgreesWithEncodingJSON(t *testing.T) { rapid.Check(t, checkGenerated) }

func FuzzDecoderAgreesWithEncodingJSON(f *testing.F) { f.Fuzz(rapid.MakeFuzz(checkGenerated)) }

// Whatever a node sends, the decoder ends, and it accepts no reply that is cut short.
func FuzzReply(f *testing.F) {
	f.Add(`[{"id":0,"result":{"height":"1","txs_results":[{"code":0,"events":[{"type":"t","attributes":[{"key":"YQ==","value":null}]}]}]}}]`)
	f.Add(`{"result":{"block":{"header":{"time":"2024-01-17T15:00:00Z"},"data":{"txs":["AA=="]}},"block_metas":[null,{"num_txs":"1"}]}}`)
	f.Add(`{"error":{"message":"Internal error","data":"height 1 is not available, lowest height is 9"}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		for _, read := range []func(*decoder){func(d *decoder) { d.results() }, func(d *decoder) { d.block() }, func(d *decoder) { d.metas(func(header) {}) }} {
			accepted := func(reply string) bool {
				d := newDecoder(strings.NewReader(reply), Filter{AllTypes: true})
				defer d.Release()
				d.answers(1, read)
				d.End()
				return d.Err() == nil
			}
			if whole := strings.TrimSpace(reply); accepted(whole) && accepted(whole[:len(whole)-1]) {
				t.Fatal("a cut reply was accepted")
			}
		}
	})
}
