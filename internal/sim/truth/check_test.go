package truth_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

const tables = `
CREATE SCHEMA good;
SET search_path = good;
CREATE TABLE indexer_ranges (handler text, from_height bigint, to_height bigint);
INSERT INTO indexer_ranges VALUES ('lava_relay_payment', 1, 20), ('lava_relay_payment', 15, 40), ('other', 1, 90);
CREATE TABLE loaded (block_height bigint, tx_hash bytea, event_idx int, record_idx smallint, timestamp timestamptz, addr text, name text,
	cu bigint, relay_number int, qos_avail real, qos_latency real, qos_sync real, ex_qos_avail real, ex_qos_latency real, ex_qos_sync real)`

// reset makes a right copy in schema app, with the view as lava-indexer defines it.
const reset = `
DROP SCHEMA IF EXISTS app CASCADE;
CREATE SCHEMA app;
SET search_path = app;
CREATE TABLE indexer_ranges AS TABLE good.indexer_ranges;
CREATE TABLE providers AS SELECT row_number() OVER () AS id, addr FROM good.loaded GROUP BY addr;
CREATE TABLE chains AS SELECT row_number() OVER () AS id, name FROM good.loaded GROUP BY name;
CREATE TABLE relay_payments AS SELECT l.*, p.id AS provider_id, c.id AS chain_id FROM good.loaded l JOIN providers p USING (addr) JOIN chains c USING (name);
CREATE TABLE mv_relay_daily AS
SELECT (timestamp AT TIME ZONE 'UTC')::date AS date, name AS chain_id, addr AS provider, sum(cu) AS cu, sum(n) AS relays,
	sum(qos_sync * n) AS qos_sync_w, sum(qos_avail * n) AS qos_avail_w, sum(qos_latency * n) AS qos_latency_w,
	sum(n * (qos_sync IS NOT NULL)::int) AS qos_weight, sum(cu * q::int) AS qos_cu, sum(q::int) AS qos_count,
	sum(CASE WHEN q THEN qos_sync END) AS qos_sync_sum, sum(CASE WHEN q THEN qos_avail END) AS qos_avail_sum,
	sum(CASE WHEN q THEN qos_latency END) AS qos_latency_sum,
	sum(ex_qos_sync * n) AS ex_qos_sync_w, sum(ex_qos_avail * n) AS ex_qos_avail_w, sum(ex_qos_latency * n) AS ex_qos_latency_w,
	sum(n * (ex_qos_sync IS NOT NULL)::int) AS ex_qos_weight, sum(x::int) AS ex_qos_count,
	sum(CASE WHEN x THEN ex_qos_sync END) AS ex_qos_sync_sum, sum(CASE WHEN x THEN ex_qos_avail END) AS ex_qos_avail_sum,
	sum(CASE WHEN x THEN ex_qos_latency END) AS ex_qos_latency_sum
FROM good.loaded, LATERAL (SELECT relay_number AS n, qos_sync IS NOT NULL AND least(qos_sync, qos_avail, qos_latency, cu) > 0 AS q,
	ex_qos_sync IS NOT NULL AND least(ex_qos_sync, ex_qos_avail, ex_qos_latency, cu) > 0 AS x) flags
GROUP BY 1, 2, 3;`

func TestCheckFindsEachKindOfDamage(t *testing.T) {
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 40})
	url := pgtest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	exec := func(sql string) {
		t.Helper()
		if _, err := conn.Exec(t.Context(), sql); err != nil {
			t.Fatal(err)
		}
	}
	exec(tables)
	rows := load(t, conn, chain)

	const one = ` WHERE ctid = (SELECT max(ctid) FROM relay_payments WHERE qos_sync > 0)`
	const uncover = `DELETE FROM indexer_ranges WHERE from_height = 15;`
	whole := truth.Want{From: 1, To: 40}
	with := func(change func(*truth.Want)) truth.Want {
		w := whole
		change(&w)
		return w
	}
	partial, rest := with(func(w *truth.Want) { w.Partial = true }), with(func(w *truth.Want) { w.REST = true })
	rollup := with(func(w *truth.Want) { w.Rollup = true })
	for _, c := range []struct {
		damage string
		want   truth.Want
		found  string
	}{
		{``, rollup, ""},
		{`DELETE FROM relay_payments` + one, whole, "missing row"},
		{`DELETE FROM relay_payments`, partial, "missing row"},
		{`INSERT INTO relay_payments SELECT * FROM relay_payments` + one, rest, "extra row"},
		{`UPDATE relay_payments SET block_height = 41` + one, whole, "extra row at height 41"},
		{`UPDATE relay_payments SET tx_hash = sha256(tx_hash)` + one, whole, "missing row"},
		{`UPDATE relay_payments SET timestamp = timestamp + '1 microsecond'` + one, whole, "missing row"},
		{`UPDATE relay_payments SET qos_sync = NULL` + one, whole, "missing row"},
		{`UPDATE relay_payments SET provider_id = -1` + one, whole, "extra row"},
		{`UPDATE relay_payments SET event_idx = event_idx - 11`, whole, "extra row"},
		{`UPDATE relay_payments SET event_idx = event_idx - 11`, rest, ""},
		{uncover, whole, "height 21 is not covered"},
		{uncover, partial, "extra row"},
		{uncover + `DELETE FROM relay_payments WHERE block_height > 20`, partial, ""},
		{`UPDATE indexer_ranges SET to_height = 41 WHERE to_height = 40`, whole, "reaches outside"},
		{``, with(func(w *truth.Want) { w.Holes = []int64{9} }), "should be a hole"},
		{`UPDATE mv_relay_daily SET cu = cu + 1`, rollup, "cu is"},
		{`UPDATE mv_relay_daily SET ex_qos_sync_w = ex_qos_sync_w * 1.000001`, rollup, "ex_qos_sync_w is"},
		{`DELETE FROM mv_relay_daily`, rollup, "cu is NULL"},
		{`INSERT INTO mv_relay_daily TABLE mv_relay_daily`, rollup, "doubled"},
		{`INSERT INTO mv_relay_daily (date, chain_id, provider, cu) VALUES ('2020-01-01', 'x', 'y', 0)`, rollup, "2020-01-01 x y"},
	} {
		exec(reset + c.damage)
		summary, err := truth.Check(t.Context(), url, chain, c.want)
		var mismatch *truth.Mismatch
		switch {
		case c.found == "" && err != nil, c.found != "" && !(errors.As(err, &mismatch) && strings.Contains(err.Error(), c.found)):
			t.Errorf("after %q: got %v, want %q", c.damage, err, c.found)
		case c.damage == "" && c.found == "" && summary != truth.Summary{Heights: 40, Rows: rows}:
			t.Errorf("summary %+v, want %d rows", summary, rows)
		}
	}
}

func load(t *testing.T, conn *pgx.Conn, chain *sim.Chain) int64 {
	var rows [][]any
	for height := int64(1); height <= chain.Tip(); height++ {
		for _, p := range chain.Payments(height) {
			row := []any{p.Height, p.TxHash[:], p.EventIdx, p.RecordIdx, p.Time(), p.Provider, p.Spec, p.CU, p.RelayNumber}
			for _, score := range append(p.QoS[:], p.Excellence[:]...) {
				row = append(row, nil)
				if score.Valid {
					row[len(row)-1] = score.Value
				}
			}
			rows = append(rows, row)
		}
	}
	columns := strings.Fields(`block_height tx_hash event_idx record_idx timestamp addr name cu relay_number
		qos_avail qos_latency qos_sync ex_qos_avail ex_qos_latency ex_qos_sync`)
	count, err := conn.CopyFrom(t.Context(), pgx.Identifier{"loaded"}, columns, pgx.CopyFromRows(rows))
	if err != nil {
		t.Fatal(err)
	}
	return count
}
