package aggregate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// lastRun is a job's latest start. Error is that of the latest run that ended.
type lastRun struct {
	Started, Finished *time.Time
	Error             *string
}

// Status lists the jobs of all hosts, this process's scripts, and what could not be read.
func (r *Runner) Status(ctx context.Context) ([]monitor.Aggregate, error) {
	type job struct {
		Name, Schedule, Runner string
		lastRun
	}
	rows, _ := r.db.Pool.Query(ctx, "SELECT name, schedule, runner, started_at, finished_at, error FROM aggregate_jobs ORDER BY name")
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[job])
	if err != nil {
		return nil, err
	}
	var list []monitor.Aggregate
	for _, job := range stored {
		if job.Runner == byCron {
			job.lastRun = r.lastCronRun(ctx, job.Name)
		}
		a := monitor.Aggregate{Name: text.Clean(job.Name), Schedule: text.Clean(job.Schedule), Runner: job.Runner}
		job.describe(&a)
		if when, err := parseSchedule(job.Schedule); err == nil {
			a.NextRunAt = when.Next(time.Now().UTC())
		}
		list = append(list, a)
	}
	for _, problem := range r.folder.Problems {
		list = append(list, monitor.Aggregate{Name: "(not read)", Schedule: "never", Error: text.Clean(problem)})
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Concat(list, r.local), nil
}

func (run lastRun) describe(a *monitor.Aggregate) {
	if run.Error != nil {
		a.Error = reason(errors.New(*run.Error))
	}
	if run.Started == nil {
		return
	}
	a.LastRunAt = *run.Started
	if run.Finished == nil {
		a.Note = "running"
	} else {
		a.Took = run.Finished.Sub(*run.Started)
	}
}

// lastCronRun shows a failure to ask pg_cron as the job's own error, so that the rest of the list survives it.
func (r *Runner) lastCronRun(ctx context.Context, name string) (run lastRun) {
	// A run that could not connect has an end but no start, and one that a restart cut off has no end.
	err := r.db.Pool.QueryRow(ctx, `
		SELECT coalesce(d.start_time, d.end_time), coalesce(d.end_time, CASE WHEN d.status = 'failed' THEN d.start_time END),
		       CASE WHEN d.status = 'failed' THEN d.return_message END
		FROM cron.job j LEFT JOIN LATERAL (
			SELECT start_time, end_time, status, return_message FROM cron.job_run_details
			WHERE jobid = j.jobid ORDER BY runid DESC LIMIT 1) d ON true
		WHERE `+ownJob, name).Scan(&run.Started, &run.Finished, &run.Error)
	if errors.Is(err, pgx.ErrNoRows) {
		err = errors.New("pg_cron no longer has this job; restart Basalt to schedule it again")
	}
	if err != nil {
		run.Error = new(err.Error())
	}
	return run
}
