package repair

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

type difference struct {
	heights        span.Set
	missing, extra int64
	losing         span.Set // the heights with extra rows
}

// compare loads the chain's rows into a temporary table and sets them against the stored ones.
//
// REST numbers events from a block's first transaction and RPC from its start, and nothing says
// which a stored row came from. So event_idx is compared relative to the height's first row.
func compare(ctx context.Context, db *pg.DB, table events.Table, heights span.Set, parts []*events.Rows) (found difference, err error) {
	onChain := events.Table{Name: "basalt_on_chain", Columns: table.Columns, Key: table.Key}
	place := "0"
	if table.Has("event_idx") {
		place = "event_idx - min(event_idx) OVER (PARTITION BY block_height)"
	}
	values := table.ColumnList("event_idx")
	// Names with capitals cannot clash with a declared column.
	differing := func(columns string) string {
		return fmt.Sprintf(`SELECT block_height, side FROM (
			SELECT block_height, sum("Side") AS side FROM (
				SELECT %[1]s, 1 AS "Side" FROM %[2]s UNION ALL SELECT %[1]s, -1 FROM %[3]s
			) both_sides GROUP BY %[4]s, "Place") counted WHERE side <> 0`,
			values+", "+columns+` AS "Place"`, onChain.Ident()+" WHERE block_height <@ (SELECT range_agg(int8range(f, t, '[]')) FROM unnest($1::bigint[], $2::bigint[]) r (f, t))",
			coverage.InHeights(table.Ident()), values)
	}
	tuples := make([]events.Tuples, len(parts))
	for i, rows := range parts {
		tuples[i] = rows.Data
	}
	err = db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "SET LOCAL work_mem = '64MB'; CREATE TEMP TABLE "+onChain.Ident()+" ON COMMIT DROP AS SELECT "+
			table.ColumnList()+" FROM "+table.Ident()+" WITH NO DATA")
		if err != nil {
			return err
		}
		if _, err := events.Copy(ctx, tx, onChain, events.Reader(tuples)); err != nil {
			return err
		}
		froms, tos := heights.Bounds()
		rows, _ := tx.Query(ctx, "SELECT DISTINCT block_height, block_height FROM ("+
			differing(place)+") d", froms, tos)
		wrong, err := pgx.CollectRows(rows, pgx.RowToStructByPos[span.Range])
		found.heights = span.NewSet(wrong...)
		if err != nil || len(wrong) == 0 {
			return err
		}
		// Counted without event_idx, or one missing first row would make all its height's differ.
		froms, tos = found.heights.Bounds()
		var losing []int64
		err = tx.QueryRow(ctx, `SELECT coalesce(sum(greatest(side, 0)), 0)::bigint, coalesce(sum(greatest(-side, 0)), 0)::bigint,
			array_agg(DISTINCT block_height) FILTER (WHERE side < 0) FROM (`+differing("0")+") d", froms, tos).Scan(&found.missing, &found.extra, &losing)
		for _, height := range losing {
			found.losing = append(found.losing, span.At(height))
		}
		found.losing = span.NewSet(found.losing...)
		return err
	})
	return found, err
}
