package fromproto

import (
	"bytes"
	"math"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
)

// Block reads a Block into h: its header, its size and its transactions' hashes.
func (d *Decoder) Block(h *cosmos.Header) {
	const header, data, lastCommit, dataTx = 1, 2, 4, 1
	h.Size = d.Len()
	h.Txs = nil
	h.RawTxs = nil
	if d.batch.Filter.Consensus {
		h.Consensus = &cosmos.Consensus{}
	}
	for field := range d.Fields() {
		switch field {
		case header:
			d.Header(h)
		case data:
			d.Within(dataTx, func() { d.blockTx(h) })
		case lastCommit:
			if h.Consensus != nil {
				h.Consensus.Votes = d.votes()
			}
		}
	}
	h.TxCount = len(h.Txs)
}

func (d *Decoder) blockTx(h *cosmos.Header) {
	d.keep(source.TxBytes)
	raw := d.Bytes()
	h.Txs = append(h.Txs, cosmos.Tx{Hash: d.batch.Filter.HashTx(raw)})
	if d.batch.Filter.TxDetails {
		raw = cosmos.UnwrapTx(raw)
		d.keep(len(raw))
		h.RawTxs = append(h.RawTxs, bytes.Clone(raw))
	}
}

// Header reads a Header into h.
func (d *Decoder) Header(h *cosmos.Header) {
	const chainID, height, blockTime, lastBlockID, dataHash, lastResultsHash = 2, 3, 4, 5, 7, 12
	const validatorsHash, proposer = 8, 14
	for field := range d.Fields() {
		switch field {
		case chainID:
			h.ChainID = string(d.Bytes())
		case height:
			h.Height = d.Int()
		case blockTime:
			h.Time = d.timestamp()
		case lastBlockID:
			h.Parent = d.BlockID()
		case dataHash:
			h.DataHash = cosmos.HashFrom(d.Bytes())
		case lastResultsHash:
			h.ParentResults = cosmos.HashFrom(d.Bytes())
		case validatorsHash:
			if h.Consensus != nil {
				h.Consensus.ValidatorHash = cosmos.HashFrom(d.Bytes())
			}
		case proposer:
			if h.Consensus != nil {
				h.Consensus.Proposer = d.Address()
			}
		}
	}
}

// BlockID reads a BlockID, and returns the block's hash.
func (d *Decoder) BlockID() (hash cosmos.Hash) {
	const hashField = 1
	d.Within(hashField, func() { hash = cosmos.HashFrom(d.Bytes()) })
	return hash
}

func (d *Decoder) timestamp() time.Time {
	const secondsField, nanosField = 1, 2
	// The range of google.protobuf.Timestamp: the years 1 to 9999.
	const earliest, latest = -62135596800, 253402300799
	var seconds, nanos int64
	for field := range d.Fields() {
		switch field {
		case secondsField:
			seconds = d.Int()
		case nanosField:
			nanos = d.Int()
		}
	}
	if seconds < earliest || seconds > latest || nanos < 0 || nanos >= int64(time.Second) {
		d.Fail(source.BadReplyf("a header has the time %d s %d ns", seconds, nanos))
	}
	return time.Unix(seconds, nanos).UTC()
}

// Code reads a transaction's result code.
func (d *Decoder) Code() uint32 {
	code := d.Int()
	if code < 0 || code > math.MaxUint32 {
		d.Fail(source.BadReplyf("a transaction has result code %d", code))
	}
	return uint32(code)
}
