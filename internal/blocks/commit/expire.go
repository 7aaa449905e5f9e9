package commit

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// ErrExpired refuses to replace heights that retention has removed.
var ErrExpired = errors.New("nothing was changed, since some of these heights have just expired; run it again")

// Expire takes one handler's heights out of its table and its coverage for good. Its rollup keeps
// their totals. A height that was never stored loses its dead letter, and stays missing.
func (w Writer) Expire(ctx context.Context, handler events.Handler, heights span.Range) error {
	return w.DB.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		if err := w.DB.Lock(ctx, tx, replaceLock); err != nil {
			return err
		}
		l := &load{handler: handler, heights: span.Set{heights}, uncover: true, expire: true, rows: events.Reader(nil)}
		if err := readCoverage(ctx, tx, []*load{l}); err != nil {
			return err
		}
		// Rows at heights that are not covered, as an inherited table may have, are in the rollup too.
		var strays span.Range
		froms, tos := l.heights.Subtract(l.coveredBefore).Bounds()
		err := tx.QueryRow(ctx, "SELECT coalesce(min(block_height), 1), coalesce(max(block_height), 0) FROM "+coverage.InHeights(handler.Table().Ident()),
			froms, tos).Scan(&strays.From, &strays.To)
		if err != nil {
			return err
		}
		l.expiring = l.coveredBefore.Add(strays)
		l.hasOldRows = true
		_, err = w.write(ctx, tx, []*load{l}, nil)
		return err
	})
}
