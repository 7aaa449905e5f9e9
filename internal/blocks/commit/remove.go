package commit

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Remove takes heights out of the tables, the rollups and the coverage, in one transaction that is
// on disk when it returns. They may reach to span.MaxHeight. Handlers that w lacks lose only their
// coverage, so their rows are replaced when they are next indexed.
//
// wrong is the stored block that is the reason. If it has a hash and is no longer stored, another
// process has been quicker, and Remove does nothing and returns false.
func (w Writer) Remove(ctx context.Context, heights span.Range, wrong cosmos.Mark) (removed bool, err error) {
	err = w.DB.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := w.DB.Lock(ctx, tx, replaceLock); err != nil {
			return err
		}
		now, err := hashes.AtOrBelow(ctx, tx, wrong.Height)
		if err != nil || wrong.Hash.Known() && now.Hash != wrong.Hash {
			return err
		}
		loads := make([]*load, len(w.Handlers))
		for i, h := range w.Handlers {
			loads[i] = &load{handler: h, heights: span.Set{heights}, uncover: true, rows: events.Reader(nil)}
		}
		removed = true
		_, err = w.replace(ctx, tx, loads, nil)
		return err
	})
	return removed && err == nil, err
}
