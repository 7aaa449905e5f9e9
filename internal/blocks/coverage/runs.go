package coverage

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// RunID is a row of indexer_runs: one start of an indexer.
type RunID int64

// The reasons for which a run ends of itself.
const (
	EndedGracefully = "graceful"
	EndedInError    = "error"
)

// StartRun records a start. It also closes the runs of processes that are gone, which it knows
// by their lock (see Claims); one that it closes wrongly reopens at its next heartbeat.
func StartRun(ctx context.Context, db *pg.DB) (id RunID, err error) {
	err = db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE indexer_runs SET ended_at = last_heartbeat, end_reason = 'interrupted' WHERE id IN (
			SELECT id FROM indexer_runs WHERE ended_at IS NULL AND id NOT IN (
				SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND classid::bigint = $1
					AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))
			FOR UPDATE SKIP LOCKED)`, db.LockKey("run"))
		if err != nil {
			return err
		}
		return tx.QueryRow(ctx, "INSERT INTO indexer_runs DEFAULT VALUES RETURNING id").Scan(&id)
	})
	return id, err
}

const heartbeat = `UPDATE indexer_runs SET last_heartbeat = clock_timestamp(), ended_at = NULL, end_reason = NULL,
	blocks_indexed = blocks_indexed + $2, rows_written = rows_written + $3 WHERE id = $1`

// QueueProgress adds to a batch the counting of stored blocks and rows.
func QueueProgress(batch *pgx.Batch, id RunID, blocks, rows int64) {
	batch.Queue(heartbeat, id, blocks, rows)
}

// Heartbeat shows that a run is alive. When it returns, all that was committed before is on disk.
func Heartbeat(ctx context.Context, db *pg.DB, id RunID) error {
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, heartbeat, id, 0, 0)
		return err
	})
}

// EndRun closes a run.
func EndRun(ctx context.Context, db *pg.DB, id RunID, reason string) error {
	return db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "UPDATE indexer_runs SET last_heartbeat = now(), ended_at = now(), end_reason = $2 WHERE id = $1", id, reason)
		return err
	})
}
