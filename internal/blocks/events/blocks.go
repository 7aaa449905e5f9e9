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
