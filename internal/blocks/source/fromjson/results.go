package fromjson

import (
	"bytes"
	"encoding/base64"
	"math"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
)

// Results reads the result of one block_results call.
func (d *Decoder) Results() *cosmos.Results {
	out := &cosmos.Results{}
	var hasBlockEvents, hasUnknownEvents bool
	d.BeginEvents()
	for field := range d.Fields() {
		switch string(field) {
		case "height":
			out.Height = d.Int()
		case "txs_results":
			for i := range d.Items() {
				d.keep(source.TxBytes)
				out.AddTx(d.txResult(&out.InTxs, int32(i)))
			}
		case "begin_block_events":
			hasBlockEvents = true
			d.Events(&out.Before, cosmos.NoTx)
		case "end_block_events":
			hasBlockEvents = true
			d.Events(&out.After, cosmos.NoTx)
		case "finalize_block_events":
			hasBlockEvents = true
			d.finalizeEvents(&out.Finalize)
		case "validator_updates", "consensus_param_updates":
			d.Skip()
		default:
			namesEvents := bytes.HasSuffix(field, []byte("events"))
			nested := d.SkipUnknown()
			if nested {
				out.HasUnknown = true
				hasUnknownEvents = hasUnknownEvents || namesEvents
			}
		}
	}
	// Transactions in an unknown place need no such rule: their count gives them away.
	if d.filter.BlockEvents && (hasUnknownEvents || out.HasUnknown && !hasBlockEvents) {
		d.FailShape("the list of a block's own events")
	}
	d.EndEvents(out.Before.Kept, out.InTxs.Kept, out.After.Kept, out.Finalize.Kept)
	return out
}

// txResult returns a result whose Data is valid until the next call.
func (d *Decoder) txResult(list *cosmos.EventList, tx int32) (result cosmos.TxResult) {
	var (
		known, hashed                  int
		hasCode, hasEvents, hasUnknown bool
	)
	result = d.NewResult()
	for field := range d.Fields() {
		known++
		switch string(field) {
		case "code":
			hasCode = true
			result.Code = d.Code()
		case "data":
			var err error
			d.data, err = base64.StdEncoding.AppendDecode(d.data[:0], d.String())
			if err == nil {
				result.Data = d.data
				hashed++
			}
		case "gas_wanted":
			hashed++
			result.GasWanted = d.Gas()
		case "gas_used":
			hashed++
			result.GasUsed = d.Gas()
		case "events":
			hasEvents = true
			d.Events(list, tx)
		case "log", "codespace":
			d.Detail(string(field), &result, hasCode)
		case "info", "signers", "evm_tx_info", "evmTxInfo":
			d.Skip()
		default:
			known--
			hasUnknown = d.SkipUnknown() || hasUnknown
		}
	}
	switch {
	case hasUnknown && !hasEvents:
		d.FailShape("a transaction's result")
	case known == 0:
		d.Failf("the result of transaction %d is empty", tx)
	}
	result.Abridged = hashed < HashedFields
	return result
}

// HashedFields is how many of a result's fields besides its code the results hash covers.
const HashedFields = 3

// Gas reads an amount of gas; null counts as 0.
func (d *Decoder) Gas() int64 {
	if d.Null() {
		return 0
	}
	return d.Int()
}

// Code reads a transaction's result code.
func (d *Decoder) Code() uint32 {
	code := d.Int()
	if code < 0 || code > math.MaxUint32 {
		d.Failf("a transaction has result code %d", code)
	}
	return uint32(code)
}
