package relaypayment

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/store"
)

// buildHeights is how many heights one step of the build sums.
const buildHeights = 10_000

// BuildRollup implements events.Rollup. It sums inherited payments a step at a time, each step
// committed with its place, and only then puts the view where lava-indexer's was: until then
// readers see the old figures rather than partial ones. Processes that start together take turns.
func (*Handler) BuildRollup(ctx context.Context, db *store.DB, progress func(float64)) error {
	if _, err := findOldView(ctx, db.Pool); err != nil {
		return err // before the long part, not after it
	}
	for building := true; building; {
		err := db.Quickly(ctx, func(tx pgx.Tx) error {
			done, err := buildStep(ctx, tx)
			if building = !errors.Is(err, pgx.ErrNoRows); !building {
				return nil
			}
			progress(done)
			return err
		})
		if err != nil {
			return err
		}
	}
	return db.Durably(ctx, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "relay view"); err != nil {
			return err
		}
		return installView(ctx, tx)
	})
}

// buildStep returns the share that is done, or pgx.ErrNoRows when there is nothing to build.
func buildStep(ctx context.Context, tx pgx.Tx) (float64, error) {
	var first, next, last int64
	if err := tx.QueryRow(ctx, "SELECT first_height, next_height, last_height FROM relay_daily_build FOR UPDATE").Scan(&first, &next, &last); err != nil {
		return 0, err
	}
	end := min(last, next+buildHeights-1)
	batch := &pgx.Batch{}
	batch.Queue(addTotals(sumOfRows(store.InHeights("relay_payments"))), []int64{next}, []int64{end})
	if end == last {
		batch.Queue("DELETE FROM relay_daily_build")
	} else {
		batch.Queue("UPDATE relay_daily_build SET next_height = coalesce((SELECT min(block_height) FROM relay_payments WHERE block_height > $1), $2)", end, last)
	}
	return float64(end-first+1) / float64(last-first+1), tx.SendBatch(ctx, batch).Close()
}
