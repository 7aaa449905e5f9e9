package chaintxs

import (
	"github.com/basalt-indexer/basalt/internal/blocks/codec"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
)

type transactions struct{ base }

func newTransactions() *transactions {
	return &transactions{newBase(TransactionsName, cosmos.Filter{Types: []string{txEvent, messageEvent}}, nil,
		events.Column{Name: "code", Type: events.Integer},
		events.Column{Name: "codespace", Type: events.Text},
		events.Column{Name: "error", Type: events.Text},
		events.Column{Name: "memo", Type: events.Text},
		events.Column{Name: "fee", Type: events.Document},
		events.Column{Name: "gas_wanted", Type: events.Integer},
		events.Column{Name: "gas_used", Type: events.Integer},
		events.Column{Name: "signers", Type: events.TextList},
		events.Column{Name: "message_count", Type: events.Integer32},
		events.Column{Name: "raw", Type: events.Binary},
	)}
}

// NewBlockDecoder implements events.BlockHandler.
func (*transactions) NewBlockDecoder() events.BlockDecoder { return eachEntry(addTransaction) }

func addTransaction(e *entry, rows *events.Rows) {
	var codespace, failure, fee, raw []byte
	memo := e.memo
	if e.Code != 0 {
		codespace, failure = []byte(e.Codespace), []byte(e.Log)
	}
	if len(e.messages) == 0 {
		raw = append([]byte{}, e.Raw...)
	} else {
		memo = append([]byte{}, memo...)
		fee = feeJSON(e.fee)
	}
	e.begin(rows)
	rows.Int64(int64(e.Code))
	rows.Parse(events.Text, 0, "codespace", codespace)
	rows.Parse(events.Text, 0, "error", failure)
	rows.Parse(events.Text, 0, "memo", memo)
	rows.JSON(fee)
	rows.Int64(e.GasWanted)
	rows.Int64(e.GasUsed)
	rows.Texts(e.signers())
	rows.Int32(int32(len(e.messages)))
	rows.Bytes(raw)
}

// feeJSON has the form of a declared column of coins.
func feeJSON(coins []coin) []byte {
	object := []byte("{")
	for i, c := range coins {
		if i > 0 {
			object = append(object, ',')
		}
		object, _ = codec.AppendString(object, c.denom)
		object, _ = codec.AppendString(append(object, ':'), c.amount)
	}
	return append(object, '}')
}
