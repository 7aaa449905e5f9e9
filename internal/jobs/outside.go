package jobs

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// RecordDead records as a dead letter some work that failed outside the queue. Its kind needs
// [Client.OnRetry] in place of a handler.
func (c *Client) RecordDead(ctx context.Context, tx pgx.Tx, task Task, attempts int, reason string) error {
	if err := c.Drop(ctx, tx, task.Args); err != nil {
		return err
	}
	// River has no call that adds a finished job.
	_, err := tx.Exec(ctx, `INSERT INTO river_job (kind, args, queue, metadata, state, attempt, max_attempts, errors, finalized_at)
		VALUES ($1, $2, $3, $4, 'discarded', $5, $5, ARRAY[$6::jsonb], now())`,
		task.Args.Kind(), task.Args, task.Queue, metadata{Subject: task.Args.Subject()}, attempts,
		rivertype.AttemptError{At: time.Now(), Attempt: attempts, Error: reason})
	return err
}

// CountDeadIn returns the number of a queue's dead jobs.
func (c *Client) CountDeadIn(ctx context.Context, queue string) (n int, err error) {
	err = c.db.Pool.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE queue = $1 AND `+isDead, queue).Scan(&n)
	return n, err
}

// OnRetry has the dead letters of a kind retried by redo, in the transaction that removes them.
func (c *Client) OnRetry(kind string, redo Hook) { c.onRetry[kind] = redo }

// redoRecorded retries those of the jobs whose kind has an OnRetry, and returns how many there were.
func (c *Client) redoRecorded(ctx context.Context, ids []int64) (n int, err error) {
	for kind, redo := range c.onRetry {
		err := c.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
			chosen := river.NewJobDeleteManyParams().Kinds(kind).Where(isDead+" AND id = ANY(@chosen)", river.NamedArgs{"chosen": ids})
			removed, err := c.river.JobDeleteManyTx(ctx, tx, chosen.First(riverPage))
			if err != nil {
				return err
			}
			for _, job := range removed.Jobs {
				if err := redo(ctx, tx, job.EncodedArgs); err != nil {
					return err
				}
			}
			n += len(removed.Jobs)
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return n, nil
}
