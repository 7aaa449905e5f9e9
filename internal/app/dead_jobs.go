package app

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// deadJobs presents a client's dead jobs to the monitor and to `basalt dead`.
type deadJobs struct{ client *jobs.Client }

// Counts counts them all as permanent: a job that has attempts left is not dead yet.
func (d deadJobs) Counts(ctx context.Context) (monitor.DeadCounts, error) {
	n, err := d.client.CountDead(ctx)
	return monitor.DeadCounts{Permanent: int64(n)}, err
}

// Letters gives a row for each dead job.
func (d deadJobs) Letters(ctx context.Context, each func(*monitor.DeadRow)) error {
	dead, err := d.client.ListDead(ctx)
	for _, job := range dead {
		each(&monitor.DeadRow{
			DeadRef: monitor.DeadRef{JobID: job.ID}, JobKind: job.Kind, Subject: job.Subject,
			Class: job.Kind, State: monitor.Permanent, Count: 1, Attempts: job.Attempts,
			FirstAt: job.First, LastAt: job.Last, Reason: job.Reason,
			Advice: "Mend the cause and retry it, or dismiss it to drop this piece of work.",
		})
	}
	return err
}

// Replies adds nothing: a job's reason already says what each endpoint did.
func (deadJobs) Replies(context.Context, []monitor.DeadRow) error { return nil }

// Retry queues the jobs again.
func (d deadJobs) Retry(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	n, err := d.client.RetryDead(ctx, jobIDs(refs)...)
	return int64(n), err
}

// Dismiss removes the jobs.
func (d deadJobs) Dismiss(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	n, err := d.client.DismissDead(ctx, jobIDs(refs)...)
	return int64(n), err
}

func jobIDs(refs []monitor.DeadRef) []int64 {
	ids := make([]int64, len(refs))
	for i, ref := range refs {
		ids[i] = ref.JobID
	}
	return ids
}
