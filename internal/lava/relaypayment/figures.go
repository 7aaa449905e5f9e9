package relaypayment

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

const topCount = 20

// AddFigures implements stored.Figures. It totals the last year of payments by day, provider and chain,
// in one pass over the rollup.
func (h *Handler) AddFigures(ctx context.Context, db *pg.DB, into *monitor.Data) error {
	into.UsageTable = h.Table().Name
	rows, _ := db.Pool.Query(ctx, `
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
