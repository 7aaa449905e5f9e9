package relaypayment

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// UsageHistory totals one provider's or chain's payments by day and by partner, from the rollup.
func UsageHistory(ctx context.Context, db *pg.DB, q monitor.UsageQuery) (history monitor.UsageHistory, err error) {
	name := q.Chain
	subject := "chain_id = (SELECT id FROM chains WHERE name = $1)"
	partner, partnerName := "provider_id", "(SELECT addr FROM providers WHERE id = provider_id)"
	if q.Provider != "" {
		name = q.Provider
		subject = "provider_id = (SELECT id FROM providers WHERE addr = $1)"
		partner, partnerName = "chain_id", "(SELECT name FROM chains WHERE id = chain_id)"
	}
	rows, _ := db.Pool.Query(ctx, fmt.Sprintf(`
		SELECT coalesce(to_char(date, 'YYYY-MM-DD'), ''), coalesce(%s, ''), cu, relays
		FROM (SELECT date, %s, sum(cu)::float8 AS cu, sum(relays)::float8 AS relays
		      FROM relay_daily_totals WHERE %s GROUP BY GROUPING SETS (date, %[2]s)) AS t
		ORDER BY date, cu DESC, 2`, partnerName, partner, subject), name)
	var day monitor.Day
	_, err = pgx.ForEachRow(rows, []any{&day.Date, &name, &day.CU, &day.Relays}, func() error {
		if day.Date != "" {
			history.Days = append(history.Days, day)
		} else if len(history.Partners) < topCount {
			history.Partners = append(history.Partners, monitor.Usage{Name: name, CU: day.CU, Relays: day.Relays})
		}
		return nil
	})
	return history, err
}
