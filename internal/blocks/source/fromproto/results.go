package fromproto

import (
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
)

// StoredResults reads a block's results, from a message in memory, as the RPC of a release shows them:
//   - Since 0.37, each byte of an attribute that is not UTF-8 is U+FFFD.
//   - Since 0.38, a block's own events from before the upgrade end with a "mode" attribute.
func (d *Decoder) StoredResults(out *cosmos.Results, form Form, shownBy Release) {
	const beginEvent, endEvent = 1, 3
	r := &resultsReader{Decoder: d, out: out, shownBy: shownBy}
	for field := range d.Fields() {
		switch {
		case form == Finalize && field == finalizeEvent:
			r.finalizeEvent()
		case form == Finalize && field == finalizeTx, form == Legacy && field == legacyTx:
			r.tx()
		case form == Legacy && field == legacyBegin:
			d.Within(beginEvent, func() { r.shown(d.Bytes(), &out.Before, cosmos.NoTx, "BeginBlock") })
		case form == Legacy && field == legacyEnd:
			d.Within(endEvent, func() { r.shown(d.Bytes(), &out.After, cosmos.NoTx, "EndBlock") })
		}
	}
}

type resultsReader struct {
	*Decoder
	out     *cosmos.Results
	shownBy Release
	txs     int32
}

// tx reads a ResponseDeliverTx or an ExecTxResult, which have the same fields.
func (r *resultsReader) tx() {
	const code, data, log, gasWanted, gasUsed, event, codespace = 1, 2, 3, 5, 6, 7, 8
	result := r.NewResult()
	for field := range r.Fields() {
		switch field {
		case code:
			result.Code = r.Code()
		case data:
			result.Data = r.Bytes()
		case log:
			r.Log(&result)
		case codespace:
			r.Codespace(&result)
		case gasWanted:
			result.GasWanted = r.Int()
		case gasUsed:
			result.GasUsed = r.Int()
		case event:
			r.shown(r.Bytes(), &r.out.InTxs, r.txs, "")
		}
	}
	r.out.AddTx(result)
	r.txs++
}

func (r *resultsReader) finalizeEvent() {
	event := r.Bytes()
	list := &r.out.Finalize
	r.shown(event, list, cosmos.NoTx, "")
	if r.isEarly(event) {
		list.Early = list.Count
	}
}

// shown adds an event to a list. mode is set for a block's own events in the Legacy form.
func (r *resultsReader) shown(event []byte, list *cosmos.EventList, tx int32, mode string) {
	if r.shownBy < V038 {
		mode = ""
	}
	r.event(event, list, tx, spelling{asText: r.shownBy >= V037, mode: mode})
}
