// Package denomprices snapshots the dollar price of each denom, from CoinGecko.
package denomprices

import (
	"cmp"
	"context"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denom"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/rewards"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// Name is the snapshotter's name in the config.
const Name = "denom_prices"

// lavaCoin is CoinGecko's id of LAVA.
const lavaCoin = "lava-network"

//go:embed migrations
var migrations embed.FS

// unpriced selects the coins that the date of the row s still needs: those with
// no row under their present id, and those that had no price while the day was fresh.
const unpriced = `
	FROM denom_metadata m
	LEFT JOIN denom_prices p ON p.denom_id = m.denom_id AND p.snapshot_date = s.snapshot_date
	WHERE NOT m.suppress AND m.coingecko_id <> ''
	  AND (p.denom_id IS NULL OR p.coingecko_id <> m.coingecko_id
	       OR p.price_usd IS NULL AND s.snapshot_date + interval '2 days' BETWEEN s.snapshot_at AND now())`

type taker struct {
	db     *pg.DB
	source *Source
}

// New returns a snapshotter that asks source. A date fails only for want of LAVA's price.
func New(db *pg.DB, source *Source) snapshot.Snapshotter {
	return snapshot.Snapshotter{
		Name:   Name,
		Source: source.fleet.Endpoints()[0].URL(),
		Migrate: func(ctx context.Context) error {
			if err := rewards.Migrate(ctx, db); err != nil { // priced_rewards reads its tables
				return err
			}
			return db.Migrate(ctx, "prices", migrations)
		},
		Take:    (&taker{db, source}).take,
		Refresh: func(ctx context.Context) error { return denom.RefreshPriced(ctx, db) },
		StoredSQL: `
		SELECT to_char(snapshot_date, 'YYYY-MM-DD'), 0, status = 'ok', status = 'ok' AND lacking = 0,
		       CASE WHEN status <> 'ok' THEN coalesce(error, status)
		            WHEN lacking = 0 THEN '' ELSE 'denoms still to be priced: ' || lacking END
		FROM denom_price_snapshots s, LATERAL (SELECT count(*) AS lacking ` + unpriced + `) AS l`,
	}
}

// take asks only for what the date lacks, once for each coin.
func (s *taker) take(ctx context.Context, slot snapshot.Slot) (snapshot.Save, error) {
	rows, _ := s.db.Pool.Query(ctx, `
		SELECT coingecko_id
		FROM (SELECT $1::date AS snapshot_date) AS day LEFT JOIN denom_price_snapshots stored USING (snapshot_date),
		     LATERAL (SELECT day.snapshot_date, stored.snapshot_at) AS s,
		     LATERAL (SELECT m.coingecko_id, m.denom_id `+unpriced+`) AS wanted
		GROUP BY 1 ORDER BY coingecko_id <> $2, min(denom_id)`, slot.Date(), lavaCoin)
	wanted, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return nil, err
	}
	var coins, prices []string
	var failure error
	for _, coin := range wanted {
		price, err := s.source.Price(ctx, coin, slot.At)
		switch {
		case err == nil:
			coins = append(coins, coin)
			prices = append(prices, price)
			continue
		case coin == lavaCoin:
			failure = fmt.Errorf("LAVA price fetch failed: %w", err)
			return saveFailure(slot, failure), failure
		}
		failure = cmp.Or(failure, fmt.Errorf("%s: %w", coin, err))
		if snapshot.IsOutage(err) || hopeless.Is(err) {
			break
		}
	}
	return savePrices(slot, coins, prices), failure
}

// savePrices gives each denom its coin's price, NULL for an empty one, and keeps the date's other rows.
func savePrices(slot snapshot.Slot, coins, prices []string) snapshot.Save {
	return func(ctx context.Context, tx pgx.Tx) error {
		var batch pgx.Batch
		batch.Queue(`
			INSERT INTO denom_price_snapshots (snapshot_date, block_time, denom_count) VALUES ($1, $2, 0)
			ON CONFLICT (snapshot_date) DO UPDATE SET snapshot_at = now(), status = 'ok', error = NULL`, slot.Date(), slot.At)
		batch.Queue(`
			INSERT INTO denom_prices AS p (snapshot_date, denom_id, price_usd, coingecko_id)
			SELECT $1, denom_id, nullif(price, '')::numeric, coingecko_id
			FROM unnest($2::text[], $3::text[]) AS found (coingecko_id, price) JOIN denom_metadata USING (coingecko_id)
			WHERE NOT suppress
			ON CONFLICT (snapshot_date, denom_id) DO UPDATE SET price_usd = excluded.price_usd, coingecko_id = excluded.coingecko_id
			WHERE p.price_usd IS NULL OR p.coingecko_id <> excluded.coingecko_id`, slot.Date(), coins, prices)
		batch.Queue(`
			UPDATE denom_price_snapshots SET denom_count = (SELECT count(*) FROM denom_prices WHERE snapshot_date = $1)
			WHERE snapshot_date = $1`, slot.Date())
		return tx.SendBatch(ctx, &batch).Close()
	}
}

// saveFailure marks the date failed, unless it holds prices.
func saveFailure(slot snapshot.Slot, failure error) snapshot.Save {
	return func(ctx context.Context, tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO denom_price_snapshots AS s (snapshot_date, block_time, denom_count, status, error) VALUES ($1, $2, 0, 'failed', $3)
			ON CONFLICT (snapshot_date) DO UPDATE SET snapshot_at = now(), status = 'failed', error = $3
			WHERE NOT EXISTS (SELECT FROM denom_prices WHERE snapshot_date = $1)`, slot.Date(), slot.At, snapshot.Reason(failure))
		return err
	}
}
