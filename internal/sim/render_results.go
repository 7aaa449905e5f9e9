package sim

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
)

// renderedResults is a `block_results` reply in pieces.
type renderedResults struct {
	txs  [][]byte // the elements of txs_results
	rest []byte   // from the comma after txs_results to the closing brace
}

// renderedResponse is one element of the LCD's tx_responses, around the parts that vary by height.
type renderedResponse struct {
	afterHash, afterTime []byte
}

const consensusParams = `{"block":{"max_bytes":"22020096","max_gas":"-1"},"evidence":{"max_age_num_blocks":"20",` +
	`"max_age_duration":"172800000000000","max_bytes":"1048576"},"validator":{"pub_key_types":["ed25519"]},"version":{}}`

func renderResults(b *body, d Dialect) renderedResults {
	var r renderedResults
	for _, tx := range b.txs {
		data := "null"
		if !tx.failed() {
			data = strconv.Quote(base64.StdEncoding.EncodeToString(tx.data()))
		}
		code, space := tx.code()
		r.txs = append(r.txs, fmt.Appendf(nil,
			`{"code":%d,"data":%s,"log":%q,"info":"","gas_wanted":"900000","gas_used":"242933","events":%s,"codespace":%q}`,
			code, data, tx.log(d), renderEvents(tx.eventsIn(d), d), space))
	}
	const updates = `,"validator_updates":null,"consensus_param_updates":` + consensusParams
	if d.finalizes() {
		all := append(tagged(b.begin, "mode", "BeginBlock"), tagged(b.end, "mode", "EndBlock")...)
		r.rest = fmt.Appendf(nil, `,"finalize_block_events":%s%s,"app_hash":null}`, renderEvents(all, d), updates)
	} else {
		r.rest = fmt.Appendf(nil, `,"begin_block_events":%s,"end_block_events":%s%s}`, renderEvents(b.begin, d), renderEvents(b.end, d), updates)
	}
	return r
}

func renderResponses(b *body, d Dialect) []renderedResponse {
	var all []renderedResponse
	for _, tx := range b.txs {
		logs := "[]"
		if !tx.failed() && !d.finalizes() {
			logs = tx.log(d)
		}
		code, space := tx.code()
		all = append(all, renderedResponse{
			afterHash: fmt.Appendf(nil, `","codespace":%q,"code":%d,"data":"%X","raw_log":%q,"logs":%s,"info":"","gas_wanted":"900000",`+
				`"gas_used":"242933","tx":{"@type":"/cosmos.tx.v1beta1.Tx",%s},"timestamp":"`, space, code, tx.data(), tx.log(d), logs, tx.decoded),
			afterTime: fmt.Appendf(nil, `","events":%s}`, renderEvents(tx.eventsIn(d), d)),
		})
	}
	return all
}

func (t *transaction) code() (code int, codespace string) {
	if t.failed() {
		return 1, "undefined"
	}
	return 0, ""
}

func (t *transaction) data() []byte {
	if t.failed() {
		return nil
	}
	return []byte("\x12\x2f\x0a\x2d" + t.action + "Response")
}

// hashedResult is the protobuf of what last_results_hash covers: code, data, gas wanted and gas used.
func (t *transaction) hashedResult() []byte {
	fields := []byte{1 << 3, 1}
	if !t.failed() {
		fields = append(binary.AppendUvarint([]byte{2<<3 | 2}, uint64(len(t.data()))), t.data()...)
	}
	fields = binary.AppendUvarint(append(fields, 5<<3), 900000)
	return binary.AppendUvarint(append(fields, 6<<3), 242933)
}

// log repeats the message's events as JSON, as the SDK did up to 0.47.
func (t *transaction) log(d Dialect) string {
	if t.failed() || d.finalizes() {
		return t.failure
	}
	return `[{"msg_index":0,"events":` + eventsJSON(t.events[anteEvents:], func(a Attribute) string {
		return `{"key":"` + a.Key + `","value":"` + a.Value + `"}`
	}) + `}]`
}

func (t *transaction) eventsIn(d Dialect) []Event {
	if !d.finalizes() {
		return t.events
	}
	return slices.Concat(t.events[:anteEvents], tagged(t.events[anteEvents:], "msg_index", "0"))
}

// tagged copies events with one more attribute each.
func tagged(events []Event, key, value string) []Event {
	out := make([]Event, len(events))
	for i, e := range events {
		out[i] = Event{e.Type, append(slices.Clip(e.Attributes), Attribute{key, value})}
	}
	return out
}

// renderEvents needs no escaping: the chain makes up only plain keys and values.
func renderEvents(events []Event, d Dialect) string {
	return eventsJSON(events, func(a Attribute) string {
		if d == Comet34 {
			a = Attribute{base64.StdEncoding.EncodeToString([]byte(a.Key)), base64.StdEncoding.EncodeToString([]byte(a.Value))}
		}
		return `{"key":"` + a.Key + `","value":"` + a.Value + `","index":true}`
	})
}

func eventsJSON(events []Event, attribute func(Attribute) string) string {
	if len(events) == 0 {
		return "null"
	}
	return "[" + joinJSON(events, func(e Event) string {
		return `{"type":"` + e.Type + `","attributes":[` + joinJSON(e.Attributes, attribute) + `]}`
	}) + "]"
}

func (c *Chain) resultsAt(height int64, d Dialect) renderedResults {
	return c.bodyAt(height).results[d]()
}

func (c *Chain) writeTx(w wire, height int64, index int) {
	w.text("{", c.bodyAt(height).txs[index].decoded, "}")
}

func (c *Chain) writeTxResponse(w wire, height int64, index int, d Dialect) {
	response := c.bodyAt(height).responses[d]()[index]
	hash := c.txHash(height, index)
	w.text(`{"height":"`).number(height).text(`","txhash":"`).hash(hash[:], rpcSpelling).raw(response.afterHash)
	w.time(c.TimeOf(height).Truncate(1e9)).raw(response.afterTime)
}
