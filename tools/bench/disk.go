package main

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/sim"
)

// disk gives the bytes a row of the payments table after a dense backfill.
func disk(ctx context.Context, l *lab, blocks int64) error {
	c := newCourse(sim.Dense, blocks, sim.NodeOptions{})
	defer c.node.Close()
	programs := []program{l.ours()}
	if l.peer != "" {
		programs = []program{l.theirs(), l.ours()}
	}
	lines := []string{"bytes a row\ttable\tindexes\tboth\t2 billion rows\twith every other table"}
	for _, prog := range programs {
		s, err := l.backfill(ctx, prog, c, blocks)
		if err != nil {
			return err
		}
		var heap, indexes, others float64 // bytes a row
		err = l.inspect(ctx, func(conn *pgx.Conn) error {
			return conn.QueryRow(ctx, `
				SELECT pg_table_size($1) / $2::float8, pg_indexes_size($1) / $2, (
					SELECT sum(pg_total_relation_size(oid))::float8 / $2 FROM pg_class
					WHERE relkind IN ('r', 'm') AND oid >= 16384 AND oid <> $1::regclass)`,
				"app.relay_payments", float64(s.rows)).Scan(&heap, &indexes, &others)
		})
		if err != nil {
			return err
		}
		both := heap + indexes
		lines = append(lines, fmt.Sprintf("%s\t%.1f\t%.1f\t%.1f\t%.0f GB\t%.1f", prog.name, heap, indexes, both, 2*both, both+others))
	}
	table(lines...)
	return nil
}
