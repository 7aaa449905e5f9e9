package cosmos

import (
	"crypto/sha256"
	"encoding/base64"
	"strings"
	"time"
)

// The data_hash of a block without transactions, as RPC and REST write it.
const (
	emptyHex    = "E3B0C44298FC1C149AFBF4C8996FB92427AE41E4649B934CA495991B7852B855"
	emptyBase64 = "47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="
)

// header is a block without its events.
type header struct {
	chainID   string
	height    int64
	time      time.Time
	txCount   int  // -1 if the reply gave none
	hashesTxs bool // its data_hash is not that of no transactions
	txs       []Tx // with hashes; only from a whole block
}

func (d *decoder) header(h *header) {
	for field := range d.Fields() {
		switch string(field) {
		case "chain_id":
			h.chainID = string(d.String())
		case "height":
			h.height = d.Int()
		case "data_hash":
			hash := string(d.String())
			h.hashesTxs = hash != "" && !strings.EqualFold(hash, emptyHex) && hash != emptyBase64
		case "time":
			if stamp := d.String(); h.time.UnmarshalText(stamp) != nil {
				d.failf("a header has the time %.40q", stamp)
			}
		default:
			d.Skip()
		}
	}
}

// block reads the result of the block call, or the same from REST. It is all zero but
// txCount for a null block.
func (d *decoder) block() header {
	h := header{txCount: -1}
	d.Within("block", func() {
		for field := range d.Fields() {
			switch string(field) {
			case "header":
				d.header(&h)
			case "data":
				d.Within("txs", func() { h.txs = d.txHashes() })
				h.txCount = len(h.txs)
			default:
				d.Skip()
			}
		}
	})
	return h
}

func (d *decoder) txHashes() (txs []Tx) {
	for i := range d.Items() {
		var err error
		if d.value, err = base64.StdEncoding.AppendDecode(d.value[:0], d.String()); err != nil {
			d.failf("transaction %d is not base64", i)
		}
		d.keep(txBytes)
		txs = append(txs, Tx{Hash: sha256.Sum256(d.value)})
	}
	return txs
}

// metas reads the result of the blockchain call, leaving out null entries.
func (d *decoder) metas(each func(header)) {
	d.Within("block_metas", func() {
		for range d.Items() {
			if d.Null() {
				continue
			}
			h := header{txCount: -1}
			for field := range d.Fields() {
				switch string(field) {
				case "header":
					d.header(&h)
				case "num_txs":
					h.txCount = int(d.Int())
				default:
					d.Skip()
				}
			}
			each(h)
		}
	})
}
