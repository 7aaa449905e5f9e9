package truth

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
)

// column is one value of mv_relay_daily: its definition, and the relative error allowed.
type column struct {
	name, formula string
	tolerance     float64
}

// rollupColumns states the view's meaning afresh, without reference to how it is maintained.
func rollupColumns() []column {
	const exact, double, single = 0, 1e-9, 1e-6
	columns := []column{{"cu", "sum(cu)", exact}, {"relays", "sum(relay_number)", exact}}
	for _, q := range []string{"qos", "ex_qos"} {
		rated := fmt.Sprintf("FILTER (WHERE %[1]s_sync > 0 AND %[1]s_avail > 0 AND %[1]s_latency > 0 AND cu > 0)", q)
		for _, metric := range []string{q + "_sync", q + "_avail", q + "_latency"} {
			columns = append(columns,
				column{metric + "_w", "sum(" + metric + "::float8 * relay_number)", double},
				column{metric + "_sum", "sum(" + metric + "::float8) " + rated, single})
		}
		columns = append(columns,
			column{q + "_weight", "coalesce(sum(relay_number) FILTER (WHERE " + q + "_sync IS NOT NULL), 0)", exact},
			column{q + "_count", "count(*) " + rated, exact})
		if q == "qos" {
			columns = append(columns, column{"qos_cu", "coalesce(sum(cu) " + rated + ", 0)", exact})
		}
	}
	return columns
}

func (c *checker) rollup(ctx context.Context, tx pgx.Tx) error {
	var formulas, verdicts []string
	for _, col := range rollupColumns() {
		formulas = append(formulas, col.formula+" AS "+col.name)
		verdicts = append(verdicts, fmt.Sprintf(`CASE WHEN (got.%[1]s IS NULL) <> (due.%[1]s IS NULL)
			OR abs(got.%[1]s - due.%[1]s) > %[2]g * greatest(abs(due.%[1]s), 1)
			THEN format('%[1]s is %%L, want %%L', got.%[1]s, due.%[1]s) END`, col.name, col.tolerance))
	}
	rows, _ := tx.Query(ctx, `
		WITH due AS (
			SELECT (r.timestamp AT TIME ZONE 'UTC')::date AS date, c.name AS chain_id, p.addr AS provider, `+strings.Join(formulas, ", ")+`
			FROM relay_payments r JOIN providers p ON p.id = r.provider_id JOIN chains c ON c.id = r.chain_id
			GROUP BY 1, 2, 3
		), compared AS (
			SELECT concat_ws(' ', date, chain_id, provider) AS key,
			       concat_ws(', ', CASE WHEN count(*) OVER (PARTITION BY date, chain_id, provider) > 1 THEN 'doubled' END,
			                 `+strings.Join(verdicts, ", ")+`) AS wrong
			FROM mv_relay_daily got FULL JOIN due USING (date, chain_id, provider)
		)
		SELECT key, left(wrong, 200) FROM compared WHERE wrong <> ''`)
	var key, wrong string
	if _, err := pgx.ForEachRow(rows, []any{&key, &wrong}, func() error {
		c.found.add("mv_relay_daily %s: %s", key, wrong)
		return nil
	}); err != nil {
		return fmt.Errorf("read the rollup: %w", err)
	}
	return nil
}
