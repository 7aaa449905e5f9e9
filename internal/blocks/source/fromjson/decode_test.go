package fromjson

import (
	"bytes"
	"crypto/sha256"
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

	"google.golang.org/protobuf/encoding/protowire"
	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

func newDecoder(reply io.Reader, filter cosmos.Filter) *Decoder {
	d := New(reply)
	d.filter = &filter
	return d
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

func reference(result []byte, encoded bool, filter cosmos.Filter) (events []plainEvent, err error) {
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
			e.Index, e.Tx, index = index, int32(tx), index+1
			if len(e.Attributes) == 0 {
				e.Attributes = nil
			}
			if filter.AllTypes || slices.Contains(filter.Types, e.Type) {
				events = append(events, e)
			}
		}
	}
	add(cosmos.NoTx, slices.Concat(wire.Begin, wire.Finalize[:early]))
	for i, tx := range wire.Txs {
		add(i, tx.Events)
	}
	add(cosmos.NoTx, slices.Concat(wire.End, wire.Finalize[early:]))
	return events, err
}

func plainEvents(events []cosmos.Event) (plain []plainEvent) {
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
			for _, filter := range []cosmos.Filter{{Types: []string{"transfer"}}, {AllTypes: true}} {
				for _, spelling := range [][]byte{result, compact.Bytes()} {
					d := newDecoder(bytes.NewReader(spelling), filter)
					got := d.Results()
					events := got.Events()
					expected, err := reference(result, want.base64, filter)
					d.End()
					if d.Err() != nil || err != nil || !reflect.DeepEqual(plainEvents(events), expected) {
						t.Fatalf("%d events differ from encoding/json's %d (%v, %v)", len(events), len(expected), d.Err(), err)
					}
					failed := slices.DeleteFunc(slices.Clone(got.Codes), func(code uint32) bool { return code == 0 })
					if len(got.Codes) != want.txs || len(failed) != want.failed || !strings.HasSuffix(name, fmt.Sprint("-", got.Height)) ||
						filter.AllTypes && len(events) != want.inTx+want.inBlock {
						t.Fatalf("height %d, codes %v, %d events", got.Height, got.Codes, len(events))
					}
				}
			}
			if _, err := os.Stat(samples.Path(t, "cosmos/"+name+"/block.json")); err != nil {
				return
			}
			d := newDecoder(bytes.NewReader(resultOf(t, "cosmos/"+name+"/block.json")), cosmos.Filter{})
			h := d.Block()
			if d.Err() != nil || h.TxCount != want.txs || h.Time.IsZero() || want.txs > 0 && fmt.Sprintf("%X", h.Txs[0].Hash[:8]) != want.firstHash {
				t.Errorf("block: %+v, %v", h, d.Err())
			}
		})
	}
}

func TestGarbledResultsAreRefused(t *testing.T) {
	d := newDecoder(bytes.NewReader(resultOf(t, "cosmos/dydx-12791634/block_results.json")), cosmos.Filter{})
	d.Results()
	if fleet.ClassOf(d.Err()) != fleet.BadReply || !strings.Contains(d.Err().Error(), "no type") {
		t.Errorf("got %v", d.Err())
	}
}

func TestFewKeysAreSettledByVersionOrSetting(t *testing.T) {
	const result = `{"txs_results":[{"events":[{"type":"t","attributes":[{"key":"cids","value":"YWJj"}]}]}]}`
	for _, c := range []struct {
		version source.Version
		setting source.Encoding
		want    string
	}{{"0.37.5", source.Auto, "YWJj"}, {"1.0.1", source.Auto, "YWJj"}, {"0.34.9", source.Auto, "abc"}, {"0.38.0", source.Base64, "abc"}, {"0.34.9", source.Plain, "YWJj"}} {
		d := newDecoder(strings.NewReader(result), cosmos.Filter{AllTypes: true})
		d.version, d.encoding = c.version, c.setting
		if got := plainEvents(d.Results().Events())[0].Attributes[0].Value; got != c.want {
			t.Errorf("%s on %s gave %q, want %q", c.setting, c.version, got, c.want)
		}
	}
}

// checkGenerated builds a reply with awkward text and any order of fields, and compares the
// decoder with encoding/json on it.
func checkGenerated(t *rapid.T) {
	word := rapid.OneOf(rapid.SampledFrom([]string{"mode", "BeginBlock", "CU.0", `\"}]`, `","value":"`, ""}), rapid.String())
	quoted := func(s string) string {
		b, _ := json.Marshal(s)
		return string(b)
	}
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

	filter := cosmos.Filter{Types: []string{"wanted"}}
	want, err := reference(result, false, filter)
	for _, reply := range []io.Reader{bytes.NewReader(result), iotest.HalfReader(iotest.OneByteReader(bytes.NewReader(result)))} {
		d := newDecoder(reply, filter)
		d.encoding = source.Plain
		got := plainEvents(d.Results().Events())
		d.End()
		if err != nil || d.Err() != nil || !reflect.DeepEqual(got, want) {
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
		for _, read := range []func(*Decoder){func(d *Decoder) { d.Results() }, func(d *Decoder) { d.Block() }, func(d *Decoder) { d.Headers(func(cosmos.Header) {}) }} {
			accepted := func(reply string) bool {
				d := newDecoder(strings.NewReader(reply), cosmos.Filter{AllTypes: true})
				defer d.Release()
				d.Answers(1, read)
				d.End()
				return d.Err() == nil
			}
			if whole := strings.TrimSpace(reply); accepted(whole) && accepted(whole[:len(whole)-1]) {
				t.Fatal("a cut reply was accepted")
			}
		}
	})
}

func TestCelestiaKnowsABlobTransactionByTheOneInside(t *testing.T) {
	for _, name := range []string{"celestia-mocha-1768659", "celestia-8880520"} {
		var reply struct {
			Block struct{ Data struct{ Txs [][]byte } }
		}
		result := resultOf(t, "cosmos/"+name+"/block.json")
		if err := json.Unmarshal(result, &reply); err != nil {
			t.Fatal(err)
		}
		wrapped := 0
		for i, tx := range newDecoder(bytes.NewReader(result), cosmos.Filter{}).Block().Txs {
			known := reply.Block.Data.Txs[i]
			if bytes.HasSuffix(known, []byte("BLOB")) {
				known, _ = protowire.ConsumeBytes(known[1:])
				wrapped++
			}
			if tx.Hash != sha256.Sum256(known) {
				t.Errorf("%s: transaction %d has the hash %v", name, i, tx.Hash)
			}
		}
		if want := map[bool]int{true: 18, false: 3}[strings.Contains(name, "mocha")]; wrapped != want {
			t.Errorf("%s has %d blob transactions, want %d", name, wrapped, want)
		}
	}
}

func TestATendermintChainsResultsGiveItsNextHeadersHash(t *testing.T) {
	for height := 2270447; height < 2270452; height++ {
		results := newDecoder(bytes.NewReader(resultOf(t, fmt.Sprintf("cosmos/provenance-%d/block_results.json", height))), cosmos.Filter{}).Results()
		next := newDecoder(bytes.NewReader(resultOf(t, fmt.Sprintf("cosmos/provenance-%d/block.json", height+1))), cosmos.Filter{}).Block()
		if results.Hash() != next.ParentResults || results.Abridged {
			t.Errorf("height %d: %v, want %v", height, results.Hash(), next.ParentResults)
		}
	}
}

func TestOneOddKeyLeavesABase64ReplyBase64(t *testing.T) {
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	for _, odd := range []string{"quantité", "\x00\xff\xfe", "数量", "tab\tbed"} {
		for _, version := range []source.Version{"0.34.27", "0.38.0", ""} {
			result := fmt.Sprintf(`{"txs_results":[{"events":[{"type":"wasm","attributes":[{"key":%q,"value":null}]},
				{"type":"transfer","attributes":[{"key":%q,"value":%q},{"key":%q},{"key":%q}]}]}]}`,
				encode(odd), encode("sender"), encode("ann"), encode("recipient"), encode("amount"))
			d := newDecoder(strings.NewReader(result), cosmos.Filter{AllTypes: true})
			d.version = version
			got := plainEvents(d.Results().Events())
			if d.Err() != nil || got[0].Attributes[0].Key != odd || got[1].Attributes[0].Value != "ann" {
				t.Errorf("%q on %q gave %q, %v", odd, version, fmt.Sprint(got), d.Err())
			}
		}
	}
}

func TestAnEventWithoutATypeCountsLikeAnyOther(t *testing.T) {
	const attributes = `"attributes":[{"key":"msg_index","value":"0"}]`
	for _, untyped := range []string{`{"type":"",` + attributes + `}`, `{` + attributes + `}`, `{"type":null}`, `{}`} {
		result := `{"txs_results":[{"events":[` + untyped + `,{"type":"t",` + attributes + `}]}]}`
		for filter, want := range map[*cosmos.Filter]int{{Types: []string{"t"}}: 1, {AllTypes: true}: 2} {
			d := newDecoder(strings.NewReader(result), *filter)
			got := d.Results().Events()
			if d.Err() != nil || len(got) != want || got[want-1].Index != 1 || len(plainEvents(got)[want-1].Attributes) != 1 {
				t.Errorf("%s gave %v, %v", untyped, plainEvents(got), d.Err())
			}
		}
	}
}

func TestAnUnknownShapeIsRefused(t *testing.T) {
	const event = `{"type":"t","attributes":[{"key":"a_b","value":"c"}]}`
	inTx := func(event string) string {
		return `{"end_block_events":null,"txs_results":[{"code":0,"events":[` + event + `]}]}`
	}
	for result, refused := range map[string]bool{
		`{"height":"1","results":{"end_block":{"events":[` + event + `]}}}`:          true,
		`{"begin_block_events":[],"mid_block_events":[` + event + `]}`:               true,
		`{"txs_results":[{"code":0,"tags":[{"key":"a_b","value":"c"}]}]}`:            true,
		`{"txs_results":[{"result":{"code":0,"events":[` + event + `]}}]}`:           true,
		`{"txs_results":[{"Code":0}]}`:                                               true,
		inTx(`{"Type":"t","Attributes":[]}`):                                         true,
		inTx(`{"type":"t","attrs":[{"key":"a_b","value":"c"}]}`):                     true,
		inTx(`{"type":"t","attributes":[{"k":"a_b","v":"c"}]}`):                      true,
		inTx(`{"type":"t","attributes":{"a_b":"c"}}`):                                true,
		inTx(`{"type":"t","attributes":[{"key":"a_b","value":"c","new":1}],"x":{}}`): false,
		`{"txs_results":[{"code":0,"events":[],"extension":{"a":1}}]}`:               false,
		`{"height":"1","finalize_block_events":null,"extension":[1]}`:                false,
		`{"height":"1","total_gas_used":"0"}`:                                        false,
	} {
		d := newDecoder(strings.NewReader(result), cosmos.Filter{Types: []string{"t"}, BlockEvents: true})
		d.Results()
		if (d.Err() != nil) != refused {
			t.Errorf("%s gave %v", result, d.Err())
		}
	}
	d := newDecoder(strings.NewReader(`{"block":{"data":{"transactions":["AA=="]}}}`), cosmos.Filter{})
	d.Block()
	if d.Err() == nil {
		t.Error("a block with its transactions under another name was read as empty")
	}
}
