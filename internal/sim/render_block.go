package sim

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
)

// spelling is how a block is written: RPC has hashes in hex, the LCD in base64, and some names differ.
type spelling int

const (
	rpcSpelling spelling = iota
	lcdSpelling
	spellings
)

func (s spelling) choose(rpc, lcd string) string {
	if s == lcdSpelling {
		return lcd
	}
	return rpc
}

var emptyHash = sha256.Sum256(nil)

func (c *Chain) writeHash(w wire, height int64, salt uint64, s spelling) {
	var hash [sha256.Size]byte
	for i := range uint64(4) {
		binary.BigEndian.PutUint64(hash[8*i:], c.noise(height, salt+i))
	}
	w.hash(hash[:], s)
}

func (c *Chain) writeBlockID(w wire, height int64, s spelling) {
	if height < c.opts.First {
		w.text(`{"hash":"","`, s.choose("parts", "part_set_header"), `":{"total":0,"hash":""}}`)
		return
	}
	c.writeHash(w.text(`{"hash":"`), height, saltBlockID, s)
	c.writeHash(w.text(`","`, s.choose("parts", "part_set_header"), `":{"total":1,"hash":"`), height, saltParts, s)
	w.text(`"}}`)
}

func (c *Chain) writeBlockHash(w wire, height int64) {
	c.writeHash(w, height, saltBlockID, rpcSpelling)
}

func (c *Chain) writeHeader(w wire, height int64) { c.spellHeader(w, height, rpcSpelling) }

func (c *Chain) spellHeader(w wire, height int64, s spelling) {
	data := c.dataHash(height)
	w.text(`{"version":{"block":"11"`, s.choose("", `,"app":"0"`), `},"chain_id":"`, c.opts.ID, `","height":"`).number(height)
	c.writeBlockID(w.text(`","time":"`).time(c.TimeOf(height)).text(`","last_block_id":`), height-1, s)
	c.writeHash(w.text(`,"last_commit_hash":"`), height, saltCommit, s)
	w.text(`","data_hash":"`).hash(data[:], s)
	c.writeHash(w.text(`","validators_hash":"`), 0, saltCommit, s)
	c.writeHash(w.text(`","next_validators_hash":"`), 0, saltCommit, s)
	c.writeHash(w.text(`","consensus_hash":"`), 0, saltApp, s)
	c.writeHash(w.text(`","app_hash":"`), height, saltApp, s)
	results := emptyHash
	if height > c.opts.First {
		results = c.bodyAt(height - 1).resultsHash
	}
	w.text(`","last_results_hash":"`).hash(results[:], s)
	w.text(`","evidence_hash":"`).hash(emptyHash[:], s).text(`","proposer_address":"`).hash(c.proposer(height), s).text(`"}`)
}

func (c *Chain) writeMeta(w wire, height int64) {
	size := 500 + 100*c.opts.Shape.Signatures
	for _, tx := range c.bodyAt(height).txs {
		size += len(tx.encoded) / 4 * 3
	}
	c.writeBlockID(w.text(`{"block_id":`), height, rpcSpelling)
	c.writeHeader(w.text(`,"block_size":"`).number(int64(size)).text(`","header":`), height)
	w.text(`,"num_txs":"`).number(int64(c.TxCount(height))).text(`"}`)
}

func (c *Chain) writeBlock(w wire, height int64) {
	c.writeBlockID(w.text(`{"block_id":`), height, rpcSpelling)
	c.spellBlock(w.text(`,"block":`), height, rpcSpelling)
	w.text("}")
}

func (c *Chain) writeLCDBlock(w wire, height int64, d Dialect) {
	c.writeBlockID(w.text(`{"block_id":`), height, lcdSpelling)
	c.spellBlock(w.text(`,"block":`), height, lcdSpelling)
	if d != Comet34 {
		c.spellBlock(w.text(`,"sdk_block":`), height, lcdSpelling)
	}
	w.text("}")
}

func (c *Chain) spellBlock(w wire, height int64, s spelling) {
	b := c.bodyAt(height)
	c.spellHeader(w.text(`{"header":`), height, s)
	w.text(`,"data":{"txs":[`)
	for i, tx := range b.txs {
		trailer := txTrailer(height, i)
		w.comma(i).text(`"`).raw(tx.encoded).hash(trailer[:], lcdSpelling).text(`"`)
	}
	w.text(`]},"evidence":{"evidence":[]},"last_commit":{"height":"`).number(height - 1)
	c.writeBlockID(w.text(`","round":0,"block_id":`), height-1, s)
	w.text(`,"signatures":[`)
	if c.opts.Shape.Decodable {
		c.writeVotes(w, height, s)
	} else {
		w.raw(b.signatures[s]())
	}
	w.text(`]}}`)
}

func renderSignatures(d dice, count int, s spelling) []byte {
	var out bytes.Buffer
	render(&out, func(w wire) {
		for i := range count {
			w.comma(i).text(`{"block_id_flag":`, s.choose("2", `"BLOCK_ID_FLAG_COMMIT"`), `,"validator_address":"`).hash(d.bytes(20), s)
			w.text(`","timestamp":"2024-01-17T15:00:00.887651433Z","signature":"`, d.base64(64), `"}`)
		}
	})
	return out.Bytes()
}
