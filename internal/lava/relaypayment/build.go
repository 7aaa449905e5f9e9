package relaypayment

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// buildHeights is how many heights one step of the build sums.
const buildHeights = 10_000

// BuildRollup implements events.Rollup. It sums inherited payments a step at a time, each step
// committed with its place, and only then puts the view where lava-indexer's was: until then
// readers see the old figures rather than partial ones. Processes that start together take turns.
func (*Handler) BuildRollup(ctx context.Context, db *pg.DB, progress func(float64)) error {
	if _, err := findOldView(ctx, db.Pool); err != nil {
		return err // before the long part, not after it
	}
	for b := (build{db: db, progress: progress}); !b.done; {
		if err := db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error { return b.step(ctx, tx) }); err != nil {
			return err
		}
	}
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "relay view"); err != nil {
			return err
		}
		return installView(ctx, tx)
	})
}

// build is one process's part in summing the stored payments.
type build struct {
	db          *pg.DB
	progress    func(float64)
	begun, done bool
}

func (b *build) step(ctx context.Context, tx pgx.Tx) error {
	if err := b.db.Lock(ctx, tx, "relay build"); err != nil {
		return err
	}
	// Once the view is in place, it has readers and other hosts may be writing.
	var live bool
	if err := tx.QueryRow(ctx, "SELECT EXISTS (SELECT FROM pg_views WHERE schemaname = $1 AND viewname = 'mv_relay_daily')", b.db.Schema).Scan(&live); err != nil {
		return err
	}
	var first, next, last int64
	err := tx.QueryRow(ctx, "SELECT first_height, next_height, last_height FROM relay_daily_build").Scan(&first, &next, &last)
	if errors.Is(err, pgx.ErrNoRows) {
		return b.beginIfNeeded(ctx, tx, live)
	} else if err != nil {
		return err
	}
	end := min(last, next+buildHeights-1)
	if live {
		err = recount(ctx, b.db, tx, span.Set{{From: next, To: end}})
	} else {
		_, err = tx.Exec(ctx, addTotals(sumOfRows(coverage.InHeights("relay_payments"))), []int64{next}, []int64{end})
	}
	if err != nil {
		return err
	}
	if end == last {
		_, err = tx.Exec(ctx, "DELETE FROM relay_daily_build")
	} else {
		_, err = tx.Exec(ctx, "UPDATE relay_daily_build SET next_height = coalesce((SELECT min(block_height) FROM relay_payments WHERE block_height > $1), $2)", end, last)
	}
	b.progress(float64(end-first+1) / float64(last-first+1))
	return err
}

// beginIfNeeded begins a build unless the lowest and the highest payment are in the totals. They
// are not in an inherited table, nor after lava-indexer has been run again on one.
func (b *build) beginIfNeeded(ctx context.Context, tx pgx.Tx, live bool) error {
	err := tx.QueryRow(ctx, `SELECT NOT EXISTS (
		SELECT FROM ((TABLE relay_payments ORDER BY block_height LIMIT 1) UNION ALL (TABLE relay_payments ORDER BY block_height DESC LIMIT 1)) AS p
		WHERE NOT EXISTS (SELECT FROM relay_daily_totals t
			WHERE (t.date, t.chain_id, t.provider_id) = (`+rowDay+`, p.chain_id, p.provider_id) AND block_height BETWEEN first_height AND last_height))`).Scan(&b.done)
	switch {
	case err != nil || b.done:
		return err
	case b.begun:
		return hopeless.Errorf("another program wrote to relay_payments while its rollup was being built: stop lava-indexer, and start Basalt again")
	}
	b.begun = true
	batch := &pgx.Batch{}
	if !live {
		batch.Queue("DELETE FROM relay_daily_totals")
		batch.Queue(addTotals(expiredTotals))
	}
	batch.Queue("INSERT INTO relay_daily_build SELECT min(block_height), min(block_height), max(block_height) FROM relay_payments")
	return tx.SendBatch(ctx, batch).Close()
}
