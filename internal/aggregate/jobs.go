package aggregate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sqlscript"
)

const (
	queueName = "aggregates"
	jobsLock  = "aggregate jobs"
)

// Schedule hands each job to pg_cron or else to the job queue, and retires the
// jobs that are gone from the file.
func (r *Runner) Schedule(ctx context.Context) error {
	var queued []Job
	err := r.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := r.db.Lock(ctx, tx, jobsLock); err != nil {
			return err
		}
		wanted := r.wantedJobs()
		cron, err := r.openCron(ctx, tx, len(wanted) > 0)
		if err != nil {
			return err
		}
		if err := r.forgetRemoved(ctx, tx, cron, wanted); err != nil {
			return err
		}
		for _, job := range wanted {
			runner := byCron
			taken := cron.schedule(ctx, job)
			if !taken {
				runner = byQueue
				queued = append(queued, job)
			}
			_, err := tx.Exec(ctx, `
				INSERT INTO aggregate_jobs (name, sql, schedule, runner) VALUES ($1, $2, $3, $4)
				ON CONFLICT (name) DO UPDATE SET sql = $2, schedule = $3, runner = $4`, job.Name, job.SQL, job.Schedule, runner)
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("schedule the aggregates: %w", err)
	}
	return r.enqueueOnSchedule(ctx, queued)
}

func (r *Runner) wantedJobs() []Job {
	var wanted []Job
	for _, job := range r.folder.Jobs {
		job.SQL = r.rollup.Rewrite(job.Name, job.SQL)
		if len(sqlscript.Split(job.SQL)) > 0 {
			wanted = append(wanted, job)
		}
	}
	return wanted
}

// forgetRemoved removes the jobs that the file no longer lists. It acts only on a sound file, so
// that a host without one leaves the other hosts' jobs alone.
func (r *Runner) forgetRemoved(ctx context.Context, tx pgx.Tx, cron *pgCron, wanted []Job) error {
	if !r.folder.listsJobs {
		return nil
	}
	names := make([]string, len(wanted))
	for i, job := range wanted {
		names[i] = job.Name
	}
	rows, _ := tx.Query(ctx, `DELETE FROM aggregate_jobs WHERE name <> ALL($1) RETURNING name`, names)
	removed, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for _, name := range removed {
		r.log.Info("removed a job that is no longer in "+scheduleFile, "job", name)
		cron.unschedule(ctx, name)
	}
	return err
}

// runArgs names a row of aggregate_jobs, so every host runs the same SQL whatever its own file says.
type runArgs struct {
	Name string `json:"name"`
}

func (runArgs) Kind() string      { return "aggregate" }
func (a runArgs) Subject() string { return a.Name }

func (r *Runner) enqueueOnSchedule(ctx context.Context, queued []Job) error {
	if len(queued) == 0 {
		return nil
	}
	if err := r.queue.Migrate(ctx); err != nil {
		return err
	}
	jobs.Handle(r.queue, jobs.Handler[runArgs]{Work: r.work, Timeout: jobs.NoTimeout})
	// A running job holds a connection, and most of the pool is for indexing.
	r.queue.Work(queueName, max(r.db.PoolSize()/4, 1))
	for _, job := range queued {
		when, err := parseSchedule(job.Schedule)
		if err != nil {
			return err
		}
		r.queue.Schedule(jobs.Schedule{Name: "aggregate " + job.Name, When: when, Task: jobs.Task{Args: runArgs{job.Name}, Queue: queueName}})
	}
	return nil
}

// work runs a job's SQL. A failure of it is recorded and not returned: the next firing is its retry.
func (r *Runner) work(ctx context.Context, job *river.Job[runArgs]) error {
	select {
	case <-r.applied:
	default:
		return jobs.Later(time.Second)
	}
	var sql string
	err := r.db.Pool.QueryRow(ctx, `UPDATE aggregate_jobs SET started_at = now(), finished_at = NULL
		WHERE name = $1 AND runner = $2 RETURNING sql`, job.Args.Name, byQueue).Scan(&sql)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	fault := r.session(ctx, func(conn *pgx.Conn) error { return execute(ctx, conn, sql) })
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if fault != nil {
		r.log.Warn("a scheduled aggregate failed", "job", job.Args.Name, "error", reason(fault))
	}
	return r.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `UPDATE aggregate_jobs SET finished_at = now(), error = nullif($2, '') WHERE name = $1`, job.Args.Name, reason(fault))
		if err != nil {
			return err
		}
		return jobs.Complete(ctx, tx, job)
	})
}
