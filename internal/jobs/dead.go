package jobs

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/basalt-indexer/basalt/internal/pg"
)

const (
	// isDead is SQL, not a parameter, so that queries can use the index river_job_dead.
	isDead = `state IN ('cancelled', 'discarded')`
	// riverPage is the most jobs that River lists or removes at once.
	riverPage = 10_000
)

// Dead is a job that failed hopelessly or ran out of attempts. It is kept until it is retried or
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

// Hook runs in the transaction that removes a dead job, and gets the job's JSON arguments.
type Hook func(ctx context.Context, tx pgx.Tx, args []byte) error

// OnDismiss has tidy run for each job of a kind that is dismissed.
func (c *Client) OnDismiss(kind string, tidy Hook) { c.onDismiss[kind] = tidy }

// CountDead returns the number of dead jobs.
func (c *Client) CountDead(ctx context.Context) (n int, err error) {
	err = c.db.Pool.QueryRow(ctx, `SELECT count(*) FROM river_job WHERE `+isDead).Scan(&n)
	return n, unlessUnmigrated(err)
}

// ListDead returns the dead jobs, newest first.
func (c *Client) ListDead(ctx context.Context) (dead []Dead, err error) {
	params := river.NewJobListParams().States(rivertype.JobStateCancelled, rivertype.JobStateDiscarded).
		OrderBy(river.JobListOrderByFinalizedAt, river.SortOrderDesc).First(riverPage)
	for {
		page, err := c.river.JobList(ctx, params)
		if err != nil {
			return nil, unlessUnmigrated(err)
		}
		for _, job := range page.Jobs {
			dead = append(dead, describeDead(job))
		}
		if len(page.Jobs) < riverPage {
			return dead, nil
		}
		params = params.After(page.LastCursor)
	}
}

func describeDead(job *rivertype.JobRow) Dead {
	meta := metadata{Subject: string(job.EncodedArgs)}
	_ = json.Unmarshal(job.Metadata, &meta) // a job that was queued by SQL has no subject
	dead := Dead{
		ID: job.ID, Kind: job.Kind, Subject: meta.Subject, Reason: "cancelled",
		Attempts: job.Attempt, First: *job.FinalizedAt, Last: *job.FinalizedAt,
	}
	if len(job.Errors) > 0 {
		dead.First = job.Errors[0].At
		dead.Reason = job.Errors[len(job.Errors)-1].Error
	}
	return dead
}

// RetryDead gives dead jobs a fresh set of attempts, and returns how many there were.
func (c *Client) RetryDead(ctx context.Context, ids ...int64) (n int, err error) {
	redone, err := c.redoRecorded(ctx, ids)
	if err != nil {
		return 0, unlessUnmigrated(err)
	}
	// River's JobRetry neither resets the attempts nor minds twins. Only one of a job's twins may
	// be unfinished: that one is woken, and the others are removed.
	err = c.db.Pool.QueryRow(ctx, `
		WITH chosen AS (
			SELECT id, unique_key FROM river_job
			WHERE `+isDead+` AND id = ANY($1) FOR UPDATE
		), kept AS (
			SELECT DISTINCT ON (coalesce(j.unique_key, int8send(j.id))) j.id FROM river_job j
			WHERE j.id IN (SELECT id FROM chosen)
				OR j.finalized_at IS NULL AND j.unique_key IN (SELECT unique_key FROM chosen)
			ORDER BY coalesce(j.unique_key, int8send(j.id)), j.finalized_at DESC NULLS FIRST
		), woken AS (
			UPDATE river_job SET state = 'available', attempt = 0, errors = NULL, finalized_at = NULL,
				scheduled_at = now(), metadata = metadata - 'cancel_attempted_at'
			WHERE id IN (SELECT id FROM kept) AND state <> 'running'
		), removed AS (
			DELETE FROM river_job WHERE id IN (SELECT id FROM chosen EXCEPT SELECT id FROM kept)
		)
		SELECT count(*) FROM chosen`, ids).Scan(&n)
	return redone + n, unlessUnmigrated(err)
}

// DismissDead removes dead jobs, and returns how many there were.
func (c *Client) DismissDead(ctx context.Context, ids ...int64) (n int, err error) {
	err = c.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		for page := range slices.Chunk(ids, riverPage) {
			removed, err := c.river.JobDeleteManyTx(ctx, tx, river.NewJobDeleteManyParams().IDs(page...).Where(isDead).First(riverPage))
			if err != nil {
				return err
			}
			for _, job := range removed.Jobs {
				if tidy := c.onDismiss[job.Kind]; tidy != nil {
					if err := tidy(ctx, tx, job.EncodedArgs); err != nil {
						return err
					}
				}
			}
			n += len(removed.Jobs)
		}
		return nil
	})
	return n, unlessUnmigrated(err)
}

// Drop removes the dead letter of a job that is no longer wanted.
func (c *Client) Drop(ctx context.Context, tx pgx.Tx, args Args) error {
	_, err := c.river.JobDeleteManyTx(ctx, tx, deadTwinsOf(args))
	return err
}

// forgetDead removes the earlier dead letters of a job that has just succeeded or died again.
func (c *Client) forgetDead(ctx context.Context, args Args) {
	if _, err := c.river.JobDeleteMany(ctx, deadTwinsOf(args)); err != nil && ctx.Err() == nil {
		c.log.Warn("cannot remove a job's earlier dead letter", "job", args.Kind(), "error", err)
	}
}

func deadTwinsOf(args Args) *river.JobDeleteManyParams {
	return river.NewJobDeleteManyParams().Where(isDead+" AND kind = @kind AND args = @args", river.NamedArgs{"kind": args.Kind(), "args": args})
}

// unlessUnmigrated treats a database in which no feature ever used jobs as having no dead ones.
func unlessUnmigrated(err error) error {
	if pg.IsNoTable(err) {
		return nil
	}
	return err
}
