package relaypayment

import (
	"fmt"
	"strings"
)

const rowDay = "(timestamp AT TIME ZONE 'UTC')::date"

// How a column of relay_daily_totals takes in more rows.
const (
	isKey       = ""
	bySum       = "old.%[1]s + excluded.%[1]s"
	bySumOrNull = "coalesce(old.%[1]s + excluded.%[1]s, old.%[1]s, excluded.%[1]s)"
	byLeast     = "least(old.%[1]s, excluded.%[1]s)"
	byGreatest  = "greatest(old.%[1]s, excluded.%[1]s)"
)

// The rows whose scores count towards the plain sums.
const (
	scored    = " FILTER (WHERE qos_sync > 0 AND qos_avail > 0 AND qos_latency > 0 AND cu > 0)"
	excellent = " FILTER (WHERE ex_qos_sync > 0 AND ex_qos_avail > 0 AND ex_qos_latency > 0 AND cu > 0)"
)

// totalColumns defines relay_daily_totals over relay_payments.
var totalColumns = []struct{ name, kind, formula, merge string }{
	{"date", "date", rowDay, isKey},
	{"chain_id", "int", "chain_id", isKey},
	{"provider_id", "int", "provider_id", isKey},
	{"first_height", "int8", "min(block_height)", byLeast},
	{"last_height", "int8", "max(block_height)", byGreatest},
	{"relays", "int8", "sum(relay_number)", bySum},
	{"qos_weight", "int8", "coalesce(sum(relay_number) FILTER (WHERE qos_sync IS NOT NULL), 0)", bySum},
	{"qos_count", "int8", "count(*)" + scored, bySum},
	{"ex_qos_weight", "int8", "coalesce(sum(relay_number) FILTER (WHERE ex_qos_sync IS NOT NULL), 0)", bySum},
	{"ex_qos_count", "int8", "count(*)" + excellent, bySum},
	{"qos_avail_w", "float8", "sum(qos_avail::float8 * relay_number)", bySumOrNull},
	{"qos_latency_w", "float8", "sum(qos_latency::float8 * relay_number)", bySumOrNull},
	{"qos_sync_w", "float8", "sum(qos_sync::float8 * relay_number)", bySumOrNull},
	{"ex_qos_avail_w", "float8", "sum(ex_qos_avail::float8 * relay_number)", bySumOrNull},
	{"ex_qos_latency_w", "float8", "sum(ex_qos_latency::float8 * relay_number)", bySumOrNull},
	{"ex_qos_sync_w", "float8", "sum(ex_qos_sync::float8 * relay_number)", bySumOrNull},
	{"qos_avail_sum", "float8", "sum(qos_avail::float8)" + scored, bySumOrNull},
	{"qos_latency_sum", "float8", "sum(qos_latency::float8)" + scored, bySumOrNull},
	{"qos_sync_sum", "float8", "sum(qos_sync::float8)" + scored, bySumOrNull},
	{"ex_qos_avail_sum", "float8", "sum(ex_qos_avail::float8)" + excellent, bySumOrNull},
	{"ex_qos_latency_sum", "float8", "sum(ex_qos_latency::float8)" + excellent, bySumOrNull},
	{"ex_qos_sync_sum", "float8", "sum(ex_qos_sync::float8)" + excellent, bySumOrNull},
	{"cu", "numeric", "sum(cu)", bySum},
	{"qos_cu", "numeric", "coalesce(sum(cu)" + scored + ", 0)", bySum},
}

// addTotals returns the statement that adds the totals of a query to their groups.
func addTotals(query string) string { return addTotalsTo("relay_daily_totals", query) }

func addTotalsTo(table, query string) string {
	var names, merges []string
	for _, c := range totalColumns {
		names = append(names, c.name)
		if c.merge != isKey {
			merges = append(merges, c.name+" = "+fmt.Sprintf(c.merge, c.name))
		}
	}
	return "INSERT INTO " + table + " AS old (" + strings.Join(names, ", ") + ") " + query +
		" ON CONFLICT (date, chain_id, provider_id) DO UPDATE SET " + strings.Join(merges, ", ")
}

// sumOfRows returns the query for the totals of the payments in a FROM clause.
func sumOfRows(from string) string {
	var formulas []string
	for _, c := range totalColumns {
		formulas = append(formulas, c.formula)
	}
	return "SELECT " + strings.Join(formulas, ", ") + " FROM " + from + " GROUP BY 1, 2, 3"
}

// expiredTotals is the query for the totals of the payments that have expired.
var expiredTotals = func() string {
	var names []string
	for _, c := range totalColumns {
		names = append(names, c.name)
	}
	return "SELECT " + strings.Join(names, ", ") + " FROM relay_daily_expired"
}()

// unnestTotals is the query for totals that come as arrays.
var unnestTotals = func() string {
	var arrays []string
	for i, c := range totalColumns {
		arrays = append(arrays, fmt.Sprintf("unnest($%d::%s[])", i+1, c.kind))
	}
	return "SELECT " + strings.Join(arrays, ", ")
}()
