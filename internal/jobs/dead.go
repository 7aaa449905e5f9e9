package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const isDead = `state IN ('cancelled', 'discarded')`

// Dead is a job that was invalid or ran out of attempts. It is kept until it is retried or
// dismissed, or until the same job succeeds.
type Dead struct {
	ID       int64
	Kind     string
	Subject  string
	Reason   string
	Attempts int
	// First and Last are the times of its first and last failure.
	First, Last time.Time
}

// DismissFunc tidies up after a dismissed job, whose JSON arguments it gets, in the transaction
// that removes it.
type DismissFunc func(ctx context.Context, tx pgx.Tx, args []byte) error

// OnDismiss registers the tidying for a kind.
func (c *Client) OnDismiss(kind string, tidy DismissFunc) { c.dismissed[kind] = tidy }

// CountDead returns the number of dead jobs.
func (c *Client) CountDead(ctx context.Context) (n int, err error) {
	err = c.pool.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE `+isDead).Scan(&n)
	return n, unlessUnmigrated(err)
}

// ListDead returns up to limit dead jobs, newest first.
func (c *Client) ListDead(ctx context.Context, limit int) ([]Dead, error) {
	rows, _ := c.pool.Query(ctx, `
		SELECT id, kind, coalesce(metadata->>'subject', args::text),
			coalesce(errors[cardinality(errors)]->>'error', 'cancelled'), attempt,
			coalesce((errors[1]->>'at')::timestamptz, finalized_at), finalized_at
		FROM river_job WHERE `+isDead+` ORDER BY finalized_at DESC, id DESC LIMIT $1`, limit)
	dead, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Dead])
	return dead, unlessUnmigrated(err)
}

// RetryDead gives dead jobs a fresh set of attempts, and returns how many there were.
// Nil ids mean all of them.
func (c *Client) RetryDead(ctx context.Context, ids []int64) (n int, err error) {
	// Only one of a job's twins may be unfinished: that one is woken, and the others are removed.
	err = c.pool.QueryRow(ctx, `
		WITH chosen AS (
			SELECT id, unique_key FROM river_job
			WHERE `+isDead+` AND ($1::bigint[] IS NULL OR id = ANY($1)) FOR UPDATE
		), heirs AS (
			SELECT DISTINCT ON (coalesce(j.unique_key, int8send(j.id))) j.id FROM river_job j
			WHERE j.id IN (SELECT id FROM chosen)
				OR j.finalized_at IS NULL AND j.unique_key IN (SELECT unique_key FROM chosen)
			ORDER BY coalesce(j.unique_key, int8send(j.id)), j.finalized_at DESC NULLS FIRST
		), woken AS (
			UPDATE river_job SET state = 'available', attempt = 0, errors = NULL, finalized_at = NULL,
				scheduled_at = now(), metadata = metadata - 'cancel_attempted_at'
			WHERE id IN (SELECT id FROM heirs) AND state <> 'running'
		), removed AS (
			DELETE FROM river_job WHERE id IN (SELECT id FROM chosen EXCEPT SELECT id FROM heirs)
		)
		SELECT count(*) FROM chosen`, ids).Scan(&n)
	return n, unlessUnmigrated(err)
}

// DismissDead removes dead jobs, and returns how many there were. Nil ids mean all of them.
func (c *Client) DismissDead(ctx context.Context, ids []int64) (n int, err error) {
	type job struct {
		Kind string
		Args []byte
	}
	err = pgx.BeginFunc(ctx, c.pool, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			DELETE FROM river_job WHERE `+isDead+` AND ($1::bigint[] IS NULL OR id = ANY($1))
			RETURNING kind, args`, ids)
		removed, err := pgx.CollectRows(rows, pgx.RowToStructByPos[job])
		if err != nil {
			return err
		}
		for _, job := range removed {
			if tidy := c.dismissed[job.Kind]; tidy != nil {
				if err := tidy(ctx, tx, job.Args); err != nil {
					return err
				}
			}
		}
		n = len(removed)
		return nil
	})
	return n, unlessUnmigrated(err)
}

// forgetDead removes the earlier dead letters of a job that has just succeeded or died again.
func (c *Client) forgetDead(ctx context.Context, args Args) {
	if err := c.Drop(ctx, c.pool, args); err != nil && ctx.Err() == nil {
		c.log.Warn("cannot remove a job's earlier dead letter", "job", args.Kind(), "error", err)
	}
}

// unlessUnmigrated treats a database in which no feature ever used jobs as having no dead ones.
func unlessUnmigrated(err error) error {
	const undefinedTable = "42P01"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == undefinedTable {
		return nil
	}
	return err
}
