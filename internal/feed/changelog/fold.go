package changelog

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// Folding says when entries are summarised.
type Folding struct {
	// Age and Entries each end a round: the age of its first entry, and how many it has.
	Age     time.Duration
	Entries int
}

// Daily keeps each entry for a day or two, and less only in a log that grows very fast.
var Daily = Folding{Age: 24 * time.Hour, Entries: 100_000}

// Fold keeps the log small, in two steps. When a round ends, each table gets one summary of the
// round's heights, with new numbers, but hidden. A round later the entries go and the summary shows.
// So a reader that keeps up never meets a summary, and one that was away reads at most one round again.
func Fold(ctx context.Context, db *pg.DB, folding Folding) error {
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := db.Lock(ctx, tx, "fold"); err != nil {
			return err
		}
		var began int64
		var roundIsOver, summaryIsOld bool
		err := tx.QueryRow(ctx, `
			WITH last AS (SELECT coalesce(max(made_at), 0) AS began, min(at) FILTER (WHERE hidden) AS hidden_at FROM indexer_feed)
			SELECT began, coalesce(oldest <= now() - $1::interval OR entries >= $2, false), coalesce(hidden_at <= now() - $1::interval, false)
			FROM last, LATERAL (SELECT min(at) AS oldest, count(*) AS entries
				FROM indexer_feed WHERE seq > began AND stands_for IS NULL) round`,
			folding.Age, folding.Entries).Scan(&began, &roundIsOver, &summaryIsOld)
		if err != nil || !roundIsOver && !summaryIsOld {
			return err
		}
		batch := &pgx.Batch{}
		batch.Queue("DELETE FROM indexer_feed WHERE stands_for IS NULL AND seq <= $1", began)
		batch.Queue("UPDATE indexer_feed SET hidden = false WHERE hidden")
		if roundIsOver {
			queueLock(batch, db)
			batch.Queue(summarise, began)
		}
		return tx.SendBatch(ctx, batch).Close()
	})
}

var summarise = fmt.Sprintf(`
	INSERT INTO indexer_feed (seq, base, table_name, heights, stands_for, made_at, hidden)
	SELECT head + sum(size) OVER earlier, head + sum(size) OVER earlier - size, table_name, heights, stands_for, head, true
	FROM (SELECT max(seq) AS head FROM indexer_feed) log,
		(SELECT table_name, range_agg(r) AS heights, max(seq) AS stands_for FROM indexer_feed, unnest(heights) r
			WHERE seq > $1 AND stands_for IS NULL GROUP BY table_name) round,
		LATERAL (SELECT %d * sum(upper(r) - lower(r)) AS size FROM unnest(heights) r) sized
	WINDOW earlier AS (ORDER BY stands_for)`, Stride)
