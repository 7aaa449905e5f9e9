package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// packedLayout keeps a row for each transaction, with arrays for its payments, behind a view with the table's columns.
const packedLayout = `
CREATE SCHEMA packed;
CREATE TABLE packed.txs AS
SELECT block_height, timestamp, provider_id, min(event_idx) AS first_event, tx_hash,
       array_agg(event_idx) AS event_idx, array_agg(record_idx) AS record_idx, array_agg(chain_id) AS chain_id,
       array_agg(cu) AS cu, array_agg(relay_number) AS relay_number,
       array_agg(qos_avail) AS qos_avail, array_agg(qos_latency) AS qos_latency, array_agg(qos_sync) AS qos_sync,
       array_agg(ex_qos_avail) AS ex_qos_avail, array_agg(ex_qos_latency) AS ex_qos_latency, array_agg(ex_qos_sync) AS ex_qos_sync
FROM app.relay_payments GROUP BY block_height, timestamp, provider_id, tx_hash;
CREATE UNIQUE INDEX ON packed.txs (block_height, first_event);
CREATE VIEW packed.relay_payments AS
SELECT block_height, tx_hash, p.event_idx, p.record_idx, timestamp, provider_id, p.chain_id, p.cu, p.relay_number,
       p.qos_avail, p.qos_latency, p.qos_sync, p.ex_qos_avail, p.ex_qos_latency, p.ex_qos_sync
FROM packed.txs, unnest(event_idx, record_idx, chain_id, cu, relay_number, qos_avail, qos_latency, qos_sync, ex_qos_avail, ex_qos_latency, ex_qos_sync)
  AS p(event_idx, record_idx, chain_id, cu, relay_number, qos_avail, qos_latency, qos_sync, ex_qos_avail, ex_qos_latency, ex_qos_sync)`

const packedDiffers = `
WITH plain AS (SELECT block_height, tx_hash, event_idx, record_idx, timestamp, provider_id, chain_id, cu, relay_number,
                      qos_avail, qos_latency, qos_sync, ex_qos_avail, ex_qos_latency, ex_qos_sync FROM app.relay_payments)
SELECT EXISTS ((TABLE plain EXCEPT ALL TABLE packed.relay_payments) UNION ALL (TABLE packed.relay_payments EXCEPT ALL TABLE plain))`

// disk gives the bytes a row of the payments table after a dense backfill.
func disk(ctx context.Context, l *lab, blocks int64) error {
	c := newCourse(sim.Dense, blocks, sim.NodeOptions{})
	defer c.node.Close()
	programs := []program{l.ours()}
	if l.peer != "" {
		programs = []program{l.theirs(), l.ours()}
	}
	lines := []string{"bytes a row\ttable\tindexes\tboth\t2 billion rows\twith every other table"}
	var rows int64
	size := func(conn *pgx.Conn, name, relation, others string) error {
		var heap, indexes, rest float64
		err := conn.QueryRow(ctx, `
			SELECT pg_table_size($1), pg_indexes_size($1), (
				SELECT sum(pg_total_relation_size(oid)) FROM pg_class
				WHERE relkind IN ('r', 'm') AND oid >= 16384 AND oid NOT IN ($1::regclass, $2::regclass))`,
			relation, others).Scan(&heap, &indexes, &rest)
		n := float64(rows)
		lines = append(lines, fmt.Sprintf("%s\t%.1f\t%.1f\t%.1f\t%.0f GB\t%.1f", name, heap/n, indexes/n, (heap+indexes)/n, 2*(heap+indexes)/n, (heap+indexes+rest)/n))
		return err
	}
	const payments = "app.relay_payments"
	for _, prog := range programs {
		s, err := l.backfill(ctx, prog, c, blocks)
		if err != nil {
			return err
		}
		rows = s.rows
		if err := l.inspect(ctx, func(conn *pgx.Conn) error { return size(conn, prog.name, payments, payments) }); err != nil {
			return err
		}
	}
	err := l.inspect(ctx, func(conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, packedLayout); err != nil {
			return err
		}
		var differs bool
		if err := conn.QueryRow(ctx, packedDiffers).Scan(&differs); err != nil || differs {
			return errors.Join(errors.New("the packed view does not give the table's rows"), err)
		}
		return size(conn, "packed behind a view", "packed.txs", payments)
	})
	table(lines...)
	return err
}
