package rewards

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denom"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// table is a date's rows, column by column.
type table struct {
	providers, specs, denoms, sourceDenoms, amounts []string
	kinds                                           []int16
}

func (t *table) add(provider string, r reward, base string) {
	storable := func(s string) string {
		stored, _ := text.Storable(s)
		return stored
	}
	t.providers = append(t.providers, provider)
	t.specs = append(t.specs, storable(r.spec))
	t.kinds = append(t.kinds, int16(r.kind))
	t.denoms = append(t.denoms, storable(base))
	t.sourceDenoms = append(t.sourceDenoms, storable(r.denom))
	t.amounts = append(t.amounts, r.units.String())
}

// addNames fills the dictionaries outside the date's transaction, where the indexer would wait on it.
func addNames(ctx context.Context, db *pg.DB, t *table) error {
	if _, err := relaypayment.Providers().IDs(ctx, db, t.providers); err != nil {
		return err
	}
	if _, err := relaypayment.Chains().IDs(ctx, db, t.specs); err != nil {
		return err
	}
	return denom.Add(ctx, db.Pool, t.denoms)
}

// saveRows replaces the date. It also clears another date's unchecked claim on
// the same block, which lava-indexer makes for a slot outside its node's blocks.
func saveRows(slot snapshot.Slot, block lcd.Block, t *table) snapshot.Save {
	return func(ctx context.Context, tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(`DELETE FROM provider_rewards_snapshots WHERE snapshot_date = $1 OR block_height = $2 AND NOT complete`,
			slot.Date(), block.Height)
		batch.Queue(`
			INSERT INTO provider_rewards_snapshots (snapshot_date, block_height, block_time, provider_count, complete)
			SELECT $1, $2, $3, count(DISTINCT provider), true FROM unnest($4::text[]) AS provider`,
			slot.Date(), block.Height, block.Time, t.providers)
		batch.Queue(`
			INSERT INTO provider_rewards (block_height, provider_id, spec_id, source_kind, denom_id, source_denom, amount)
			SELECT $1, p.id, c.id, r.kind, d.id, r.source_denom, r.amount::numeric
			FROM unnest($2::text[], $3::text[], $4::int2[], $5::text[], $6::text[], $7::text[])
			     AS r (provider, spec, kind, denom, source_denom, amount)
			LEFT JOIN providers p ON p.addr = r.provider
			LEFT JOIN chains c ON c.name = r.spec
			LEFT JOIN denoms d ON d.denom = r.denom`, // a lost name breaks NOT NULL, where a plain join would drop the row
			block.Height, t.providers, t.specs, t.kinds, t.denoms, t.sourceDenoms, t.amounts)
		return tx.SendBatch(ctx, &batch).Close()
	}
}

// saveFailure marks the date failed, unless it is ok: rows that are stored stay.
func saveFailure(slot snapshot.Slot, block lcd.Block, answered int, failure error) snapshot.Save {
	return func(ctx context.Context, tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(`DELETE FROM provider_rewards_snapshots WHERE snapshot_date = $1 AND status <> 'ok'`, slot.Date())
		batch.Queue(`
			INSERT INTO provider_rewards_snapshots (snapshot_date, block_height, block_time, provider_count, status, error)
			VALUES ($1, $2, $3, $4, 'failed', $5) ON CONFLICT DO NOTHING`,
			slot.Date(), block.Height, block.Time, answered, snapshot.Reason(failure))
		return tx.SendBatch(ctx, &batch).Close()
	}
}
