package events

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// BlockHandler is a Handler whose rows come from whole blocks, not from events. Its Table has a
// Key, and its NewDecoder returns nil.
type BlockHandler interface {
	// NewBlockDecoder returns a decoder for one batch of blocks.
	NewBlockDecoder() BlockDecoder
}

// BlockDecoder adds the rows of a block, each with BeginFor. Like a Decoder, it cannot fail.
type BlockDecoder func(block *cosmos.Block, rows *Rows)

// Loader is a Handler that needs something from the database in order to decode.
type Loader interface {
	// Load is for a command that skips Setup, since it changes nothing.
	Load(ctx context.Context, db *pg.DB) error
}

// ExplainTakenName adds the way out to the error of a migration that found one of its names taken.
func ExplainTakenName(err error) error {
	const duplicateTable = "42P07"
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok && fault.Code == duplicateTable {
		return hopeless.Errorf("%s, and chain_tables needs that name; rename it, or turn chain_tables off", fault.Message)
	}
	return err
}

// decodeBlocks runs a BlockHandler over the blocks at the rows' heights.
func decodeBlocks(h BlockHandler, rows *Rows, blocks []cosmos.Block) {
	decode := h.NewBlockDecoder()
	rows.event = &cosmos.Event{}
	for i := range blocks {
		if rows.Heights.Contains(blocks[i].Height) {
			rows.block = &blocks[i]
			decode(rows.block, rows)
			rows.endRow()
		}
	}
	rows.block, rows.event = nil, nil
}

// BeginFor starts a row about a transaction of the block, or about cosmos.NoTx. The row's
// anomalies have that transaction's hash, and its position as their event_idx.
func (r *Rows) BeginFor(tx int32) {
	r.endRow()
	*r.event = cosmos.Event{Index: max(tx, 0), Tx: tx}
	r.Data = binary.BigEndian.AppendUint16(r.Data, uint16(len(blockColumns)+len(r.table.Columns)))
	r.Data = r.Data.with64(uint64(r.block.Height)).withBytes(timestamp(r.block.Time))
	r.filled = 0
	r.count++
}

// Bytes adds Binary, or NULL for nil.
func (r *Rows) Bytes(value []byte) {
	if value == nil {
		r.Null()
		return
	}
	r.add(Binary, r.Data.withBytes(value))
}

// JSON adds a Document, which jsonb must accept, or NULL for nil.
func (r *Rows) JSON(document []byte) {
	const jsonbVersion = 1
	if document == nil {
		r.Null()
		return
	}
	data := binary.BigEndian.AppendUint32(r.Data, uint32(1+len(document)))
	r.add(Document, append(append(data, jsonbVersion), document...))
}

// Texts adds a TextList of storable texts.
func (r *Rows) Texts(texts []string) {
	const textOID, lowerBound = 25, 1
	head := []uint32{0, 0, textOID} // dimensions, whether it has a NULL, and the items' type
	if len(texts) > 0 {
		head = []uint32{1, 0, textOID, uint32(len(texts)), lowerBound}
	}
	var list Tuples
	for _, word := range head {
		list = binary.BigEndian.AppendUint32(list, word)
	}
	for _, text := range texts {
		list = list.withBytes([]byte(text))
	}
	r.add(TextList, r.Data.withBytes(list))
}

// Bits adds a BitString.
func (r *Rows) Bits(bits []bool) {
	value := binary.BigEndian.AppendUint32(nil, uint32(len(bits)))
	for i, set := range bits {
		if i%8 == 0 {
			value = append(value, 0)
		}
		if set {
			value[len(value)-1] |= 0x80 >> (i % 8)
		}
	}
	r.add(BitString, r.Data.withBytes(value))
}
