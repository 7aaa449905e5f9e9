package jobs

import (
	"context"
	"math"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// Letters presents a client's dead jobs to the monitor and to `basalt dead`.
type Letters struct{ Client *Client }

// Counts counts them all as permanent: a job that will be retried unaided is not dead yet.
func (l Letters) Counts(ctx context.Context) (monitor.DeadCounts, error) {
	n, err := l.Client.CountDead(ctx)
	return monitor.DeadCounts{Permanent: int64(n)}, err
}

// Letters gives a row for each dead job.
func (l Letters) Letters(ctx context.Context) ([]monitor.DeadRow, error) {
	dead, err := l.Client.ListDead(ctx, math.MaxInt32)
	rows := make([]monitor.DeadRow, len(dead))
	for i, job := range dead {
		rows[i] = monitor.DeadRow{
			DeadRef: monitor.DeadRef{JobID: job.ID}, JobKind: job.Kind, Subject: job.Subject,
			Class: job.Kind, State: monitor.Permanent, Count: 1, Attempts: job.Attempts,
			FirstAt: job.First, LastAt: job.Last, Reason: job.Reason,
			Advice: "Mend the cause and retry it, or dismiss it to drop this piece of work.",
		}
	}
	return rows, err
}

// Replies adds nothing: a job's reason already says what each endpoint did.
func (Letters) Replies(context.Context, []monitor.DeadRow) error { return nil }

// Retry queues the jobs again.
func (l Letters) Retry(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	n, err := l.Client.RetryDead(ctx, jobIDs(refs))
	return int64(n), err
}

// Dismiss removes the jobs.
func (l Letters) Dismiss(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	n, err := l.Client.DismissDead(ctx, jobIDs(refs))
	return int64(n), err
}

func jobIDs(refs []monitor.DeadRef) []int64 {
	ids := make([]int64, len(refs))
	for i, ref := range refs {
		ids[i] = ref.JobID
	}
	return ids
}
