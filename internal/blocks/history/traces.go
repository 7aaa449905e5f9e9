package history

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
)

// trace is what the database shows of one block: its hash or, where none is kept, one of its rows.
// The zero trace stands for none.
type trace struct {
	cosmos.Mark
	tx cosmos.Hash // of the row's transaction, if it has one
}

// isOf reports whether the trace was left by a block of its height.
func (t trace) isOf(b answer) bool {
	switch {
	case t.Hash.Known() && b.Hash.Known():
		return t.Hash == b.Hash
	case t.tx.Known():
		return slices.Contains(b.txs, t.tx)
	default:
		return b.Time.IsZero() || t.hasTimeOf(b)
	}
}

// hasTimeOf allows for PostgreSQL's keeping less of a time than a chain does.
func (t trace) hasTimeOf(b answer) bool { return b.Time.Sub(t.Time).Abs() < time.Millisecond }

// traceAtOrBelow returns the highest trace up to a height.
func (h *hearing) traceAtOrBelow(ctx context.Context, height int64) (trace, error) {
	if known, ok := h.traces[height]; ok {
		return known, nil
	}
	if top, ok := h.traces[anyHeight]; ok && top.Height <= height {
		return top, nil
	}
	mark, err := hashes.AtOrBelow(ctx, h.DB.Pool, height)
	highest := trace{Mark: mark}
	if err == nil && mark.Height < height {
		err = h.raiseToRow(ctx, &highest, height)
	}
	if err == nil {
		h.traces[height] = highest
	}
	return highest, err
}

// raiseToRow makes a trace that of the highest row above it and up to a height, if there is one.
func (h *hearing) raiseToRow(ctx context.Context, highest *trace, height int64) error {
	batch := &pgx.Batch{}
	for _, handler := range h.Handlers {
		table := handler.Table()
		txHash := "NULL::bytea"
		if table.Has("tx_hash") {
			txHash = `CASE WHEN tx_hash < '\xffffffffffffffff' THEN tx_hash END` // the others are a block's own events
		}
		batch.Queue("SELECT block_height, timestamp, "+txHash+" FROM "+table.Ident()+
			" WHERE block_height > $1 AND block_height <= $2 ORDER BY block_height DESC LIMIT 1", highest.Height, height).
			Query(func(rows pgx.Rows) error {
				var row trace
				var tx []byte
				_, err := pgx.ForEachRow(rows, []any{&row.Height, &row.Time, &tx}, func() error {
					row.tx = cosmos.HashFrom(tx)
					if row.Height > highest.Height || row.Height == highest.Height && row.tx.Known() {
						*highest = row
					}
					return nil
				})
				return err
			})
	}
	return h.DB.Pool.SendBatch(ctx, batch).Close()
}
