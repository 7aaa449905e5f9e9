package coverage

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// QueueUncover adds to a batch, which holds the coverage lock, what makes heights missing for
// every handler, also for those that other processes run.
func QueueUncover(batch *pgx.Batch, heights span.Range) {
	batch.Queue(`WITH cut AS (DELETE FROM indexer_ranges WHERE to_height >= $1 AND from_height <= $2 RETURNING *)
		INSERT INTO indexer_ranges (handler, from_height, to_height)
		SELECT handler, from_height, $1 - 1 FROM cut WHERE from_height < $1
		UNION ALL SELECT handler, $2 + 1, max(to_height) FROM cut WHERE to_height > $2 GROUP BY handler`, heights.From, heights.To)
	batch.Queue("DELETE FROM indexer_failures WHERE height BETWEEN $1 AND $2", heights.From, heights.To)
}

// CoveredByAny returns the heights of a range that some handler has.
func CoveredByAny(ctx context.Context, q pg.Querier, within span.Range) (span.Set, error) {
	rows, _ := q.Query(ctx, "SELECT from_height, to_height FROM indexer_ranges WHERE to_height >= $1 AND from_height <= $2", within.From, within.To)
	ranges, err := pgx.CollectRows(rows, pgx.RowToStructByPos[span.Range])
	return span.NewSet(ranges...).Within(within), err
}
