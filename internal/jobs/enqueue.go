package jobs

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// Args are a job's JSON arguments. They are also its identity: while a job is waiting or running,
// a twin, which is another of the same kind and arguments, is not added. Keep them small.
type Args interface {
	// Kind names the handler. It is stored, so it must never change.
	Kind() string
	// Subject tells an operator what the job is about, in a few words.
	Subject() string
}

// Task is a job to be queued.
type Task struct {
	Args  Args
	Queue string
	// Delay holds the job back.
	Delay time.Duration
	// Urgent puts the job ahead of the others, and ends the wait of a delayed or retrying twin.
	Urgent bool
}

const (
	urgentPriority = 1
	normalPriority = 2
)

var unfinished = river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
	rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRetryable,
	rivertype.JobStateRunning, rivertype.JobStateScheduled,
}}

// Enqueue adds distinct tasks in the caller's transaction.
func (c *Client) Enqueue(ctx context.Context, tx pgx.Tx, tasks ...Task) error {
	for batch := range slices.Chunk(tasks, 2000) {
		if err := c.enqueue(ctx, tx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (c *Client) enqueue(ctx context.Context, tx pgx.Tx, tasks []Task) error {
	params := make([]river.InsertManyParams, len(tasks))
	for i, task := range tasks {
		opts, err := task.insertOpts()
		if err != nil {
			return err
		}
		params[i] = river.InsertManyParams{Args: task.Args, InsertOpts: opts}
	}
	results, err := c.river.InsertManyTx(ctx, tx, params)
	if err != nil {
		return fmt.Errorf("queue a %s job: %w", tasks[0].Args.Kind(), err)
	}
	var woken, delayed []int64
	for i, result := range results {
		if result.UniqueSkippedAsDuplicate && tasks[i].Urgent {
			woken = append(woken, result.Job.ID)
		} else if !result.UniqueSkippedAsDuplicate && tasks[i].Delay > 0 {
			delayed = append(delayed, result.Job.ID)
		}
	}
	if len(woken)+len(delayed) == 0 {
		return nil
	}
	// River has no call that raises a job's priority, or makes a delayed one available. An
	// available job still waits for its time, but not also for the leader's next round.
	_, err = tx.Exec(ctx, `
		UPDATE river_job SET state = 'available',
			scheduled_at = CASE WHEN id = ANY($1) THEN least(scheduled_at, now()) ELSE scheduled_at END,
			priority = CASE WHEN id = ANY($1) THEN $3 ELSE priority END
		WHERE id = ANY($1::bigint[] || $2::bigint[]) AND finalized_at IS NULL AND state <> 'running'`, woken, delayed, urgentPriority)
	return err
}

// metadata is what is stored beside a job's arguments.
type metadata struct {
	Subject string `json:"subject"`
}

func (t Task) insertOpts() (*river.InsertOpts, error) {
	meta, err := json.Marshal(metadata{Subject: t.Args.Subject()})
	opts := &river.InsertOpts{Queue: t.Queue, Priority: normalPriority, UniqueOpts: unfinished, Metadata: meta}
	if t.Urgent {
		opts.Priority = urgentPriority
	}
	if t.Delay > 0 {
		opts.ScheduledAt = time.Now().Add(t.Delay)
	}
	return opts, err
}

// Complete ends a running job in the transaction that holds its last write. From that commit on,
// and in the same transaction, its twin can be queued, so no request falls between the two.
func Complete[T Args](ctx context.Context, tx pgx.Tx, job *river.Job[T]) error {
	_, err := river.JobCompleteTx[*riverpgxv5.Driver](ctx, tx, job)
	return err
}

// Running returns the arguments of the jobs of one kind that any process is running, up to a hundred.
func Running[T Args](ctx context.Context, c *Client) ([]T, error) {
	var args T
	found, err := c.river.JobList(ctx, river.NewJobListParams().Kinds(args.Kind()).States(rivertype.JobStateRunning))
	if err != nil {
		return nil, err
	}
	running := make([]T, len(found.Jobs))
	for i, job := range found.Jobs {
		if err := json.Unmarshal(job.EncodedArgs, &running[i]); err != nil {
			return nil, err
		}
	}
	return running, nil
}

// Depth counts the unfinished jobs of a queue.
type Depth struct {
	Queue   string
	Ready   int64
	Running int64
	// Delayed jobs wait for a continuation or a retry.
	Delayed int64
}

// Depths reports every queue that has unfinished jobs, by name.
func (c *Client) Depths(ctx context.Context) ([]Depth, error) {
	rows, _ := c.db.Pool.Query(ctx, `
		SELECT queue,
			count(*) FILTER (WHERE state <> 'running' AND scheduled_at <= now()),
			count(*) FILTER (WHERE state = 'running'),
			count(*) FILTER (WHERE state <> 'running' AND scheduled_at > now())
		FROM river_job WHERE state IN ('available', 'retryable', 'running', 'scheduled')
		GROUP BY queue ORDER BY queue`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Depth])
}
