package stored

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

const topCount = 20

// Data is a live.DataSource: the tables, the daily totals and the anomalies.
func (r *Reader) Data(ctx context.Context, into *monitor.Data) (err error) {
	if into.Tables, err = r.readTables(ctx); err != nil || len(r.handlers) == 0 {
		return err
	}
	if slices.Contains(events.Names(r.handlers), "lava_relay_payment") {
		if err := r.readUsage(ctx, into); err != nil {
			return err
		}
	}
	rows, _ := r.db.Pool.Query(ctx, `
		SELECT handler, block_height, left(field, 200), reason, left(value, 200)
		FROM indexer_anomalies ORDER BY block_height DESC, event_idx DESC, record_idx DESC LIMIT 100`)
	if into.Anomalies, err = pgx.CollectRows(rows, pgx.RowToStructByPos[monitor.Anomaly]); err != nil {
		return err
	}
	return r.db.Pool.QueryRow(ctx, `SELECT count(*) FROM indexer_anomalies`).Scan(&into.AnomalyCount)
}

// readUsage totals the last year of payments by day, provider and chain, in one pass over the rollup.
func (r *Reader) readUsage(ctx context.Context, into *monitor.Data) error {
	rows, _ := r.db.Pool.Query(ctx, `
		SELECT coalesce(to_char(t.date, 'YYYY-MM-DD'), ''), p.addr, c.name, t.cu, t.relays
		FROM (SELECT date, provider_id, chain_id, sum(cu)::float8 AS cu, sum(relays)::float8 AS relays
		      FROM relay_daily_totals WHERE date > (SELECT max(date) - 365 FROM relay_daily_totals)
		      GROUP BY GROUPING SETS (date, provider_id, chain_id)) AS t
		LEFT JOIN providers p ON p.id = t.provider_id
		LEFT JOIN chains c ON c.id = t.chain_id
		ORDER BY t.date, t.cu DESC, 2, 3`)
	var (
		day             monitor.Day
		provider, chain *string
	)
	rank := func(top *[]monitor.Usage, name *string) {
		if name != nil && len(*top) < topCount {
			*top = append(*top, monitor.Usage{Name: *name, CU: day.CU, Relays: day.Relays})
		}
	}
	_, err := pgx.ForEachRow(rows, []any{&day.Date, &provider, &chain, &day.CU, &day.Relays}, func() error {
		if day.Date != "" {
			into.Days = append(into.Days, day)
		}
		rank(&into.TopProviders, provider)
		rank(&into.TopChains, chain)
		return nil
	})
	return err
}
