package fromjson

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
)

// Header reads a block's header into h.
func (d *Decoder) Header(h *cosmos.Header) {
	for field := range d.Fields() {
		switch string(field) {
		case "chain_id":
			h.ChainID = string(d.String())
		case "height":
			h.Height = d.Int()
		case "data_hash":
			h.DataHash = d.Hash()
		case "last_block_id":
			h.Parent = d.blockID()
		case "last_results_hash":
			h.ParentResults = d.Hash()
		case "proposer_address", "validators_hash":
			d.consensusField(string(field), h.Consensus)
		case "time":
			stamp := d.String()
			if err := h.Time.UnmarshalText(stamp); err != nil {
				d.Failf("a header has the time %.40q", stamp)
			}
		default:
			d.Skip()
		}
	}
}

// Hash reads a hash in hex, as RPC writes them, or in base64, as REST writes most. Anything else
// is a hash that is not known.
func (d *Decoder) Hash() cosmos.Hash {
	spelled := d.String()
	decode := base64.StdEncoding.AppendDecode
	if len(spelled) == hex.EncodedLen(len(cosmos.Hash{})) {
		decode = hex.AppendDecode
	}
	var err error
	d.value, err = decode(d.value[:0], spelled)
	if err != nil {
		return cosmos.Hash{}
	}
	return cosmos.HashFrom(d.value)
}

func (d *Decoder) blockID() (hash cosmos.Hash) {
	d.Within("hash", func() { hash = d.Hash() })
	return hash
}

// Block reads the result of the block call, or the same from REST. A null block has height 0.
func (d *Decoder) Block() cosmos.Header {
	h := cosmos.Header{TxCount: cosmos.UnknownCount}
	for field := range d.Fields() {
		switch string(field) {
		case "block_id":
			h.Hash = d.blockID()
		case "block":
			d.blockBody(&h)
		default:
			d.Skip()
		}
	}
	return h
}

func (d *Decoder) blockBody(h *cosmos.Header) {
	if d.filter.Consensus {
		h.Consensus = &cosmos.Consensus{}
	}
	for field := range d.Fields() {
		switch {
		case string(field) == "header":
			d.Header(h)
		case string(field) == "data":
			d.blockData(h)
		case string(field) == "last_commit" && h.Consensus != nil:
			h.Consensus.Votes = d.votes()
		default:
			d.Skip()
		}
	}
}

func (d *Decoder) blockData(h *cosmos.Header) {
	var hasTxs, hasUnknown bool
	for field := range d.Fields() {
		if string(field) == "txs" {
			hasTxs = true
			d.txs(h)
		} else {
			hasUnknown = d.SkipUnknown() || hasUnknown
		}
	}
	if hasUnknown && !hasTxs {
		d.FailShape("a block's list of transactions")
	}
	h.TxCount = len(h.Txs)
}

func (d *Decoder) txs(h *cosmos.Header) {
	for i := range d.Items() {
		var err error
		d.value, err = base64.StdEncoding.AppendDecode(d.value[:0], d.String())
		if err != nil {
			d.Failf("transaction %d is not base64", i)
		}
		d.keep(source.TxBytes)
		h.Txs = append(h.Txs, cosmos.Tx{Hash: d.filter.HashTx(d.value)})
		h.Size += len(d.value)
		if d.filter.TxDetails {
			raw := cosmos.UnwrapTx(d.value)
			d.keep(len(raw))
			h.RawTxs = append(h.RawTxs, bytes.Clone(raw))
		}
	}
}

// Headers reads the result of the blockchain call, leaving out null entries.
func (d *Decoder) Headers(each func(cosmos.Header)) {
	d.Within("block_metas", func() {
		for range d.Items() {
			if d.Null() {
				continue
			}
			if h := d.meta(); d.Err() == nil {
				each(h)
			}
		}
	})
}

func (d *Decoder) meta() cosmos.Header {
	h := cosmos.Header{TxCount: cosmos.UnknownCount}
	for field := range d.Fields() {
		switch string(field) {
		case "block_id":
			h.Hash = d.blockID()
		case "block_size":
			h.Size = int(min(max(d.Int(), 0), source.BlockBytes))
		case "header":
			d.Header(&h)
		case "num_txs":
			h.TxCount = int(d.Int())
		default:
			d.Skip()
		}
	}
	return h
}
