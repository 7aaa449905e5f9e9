package snapshot

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
)

// deadAfter is how many failures in a row make a date a dead letter. A check still queues it
// again when its wait is over.
const deadAfter = 3

// dateJob is the job of taking one date.
type dateJob struct {
	Snapshotter string `json:"snapshotter"`
	Date        string `json:"date"`
}

func (dateJob) Kind() string      { return "snapshot" }
func (j dateJob) Subject() string { return j.Snapshotter + " for " + j.Date }

// attempt is what came of taking a date.
type attempt struct {
	dateJob
	save   Save
	failed error
	// Of a failed attempt, once it is committed: the failures in a row, and the time until the next.
	failures int
	wait     time.Duration
}

// work makes one attempt at a date, and queues the next date unless it would fare no better.
func (r *Runner) work(ctx context.Context, job dateJob) error {
	s, d, err := r.find(ctx, job)
	if errors.Is(err, monitor.ErrNotFound) {
		return nil // it has left the calendar
	}
	if err != nil {
		return err
	}
	if d.stored.Complete {
		return r.queueNext(ctx, s, job.Date)
	}
	a := &attempt{dateJob: job}
	a.save, a.failed = s.Take(ctx, d.Slot)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(a.failed, ErrNotReached) {
		s.setNotReached(Reason(a.failed))
		return nil
	}
	s.setNotReached("")
	err = r.commit(ctx, a)
	if pg.IsDataFault(err) { // the fault of this date alone
		a = &attempt{dateJob: job, failed: hopeless.Errorf("PostgreSQL refused the rows: %w", err)}
		err = r.commit(ctx, a)
	}
	if err != nil {
		return err
	}
	if a.failed == nil {
		r.opts.Log.Info("snapshot stored", "snapshotter", job.Snapshotter, "date", job.Date)
	} else {
		r.opts.Log.Warn("snapshot failed", "snapshotter", job.Snapshotter, "date", job.Date, "reason", Reason(a.failed))
	}
	if IsOutage(a.failed) {
		return jobs.Later(a.wait) // no fault of the date's, so never a dead letter
	}
	// The next check does both again, so a failure here is not the date's.
	if err := errors.Join(s.refresh(ctx), r.queueNext(ctx, s, job.Date)); err != nil && ctx.Err() == nil {
		r.opts.Log.Warn("cannot check the snapshots", "snapshotter", s.Name, "error", err)
	}
	switch {
	case a.failed == nil:
		return nil
	case hopeless.Is(a.failed) || a.failures >= deadAfter:
		return hopeless.Mark(a.failed)
	}
	return jobs.Later(a.wait)
}

// commit stores an attempt's rows together with its outcome.
func (r *Runner) commit(ctx context.Context, a *attempt) error {
	return r.opts.DB.Transact(ctx, pg.Durable, func(tx pgx.Tx) (err error) {
		if err := r.opts.DB.Lock(ctx, tx, "snapshot "+a.Snapshotter); err != nil {
			return err
		}
		if a.save != nil {
			if err := a.save(ctx, tx); err != nil {
				return err
			}
		}
		if a.failed == nil {
			return forgetFailure(ctx, tx, a.dateJob)
		}
		firstWait := r.opts.Interval
		if hopeless.Is(a.failed) {
			firstWait = longestWait
		}
		a.failures, a.wait, err = recordFailure(ctx, tx, a.dateJob, Reason(a.failed), firstWait)
		return err
	})
}

// IsOutage reports whether err would meet any other request to the same service now.
func IsOutage(err error) bool {
	class := fleet.ClassOf(err)
	return class == fleet.Network || class == fleet.RateLimited || errors.Is(err, fleet.ErrNoEndpoint)
}

func (s *series) setNotReached(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notReached = reason
}
