package snapshot

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

// Series is a snapshotter and its place in the calendar.
type Series struct {
	Snapshotter
	// Earliest leaves out the slots before it.
	Earliest time.Time
	// Idle, if set, says why nothing can be taken. Its tables and dates are still shown.
	Idle string
}

// Options configure a Runner.
type Options struct {
	DB *pg.DB
	// Jobs must be the runner's own, since Run runs it.
	Jobs   *jobs.Client
	Series []Series
	// Anchor is the instant whose monthly anniversaries are the slots.
	Anchor time.Time
	// Interval is the time between checks, and the first wait after a failure.
	Interval time.Duration
	Log      *slog.Logger
}

// Runner keeps the calendar of every series filled. Each date is a job. A check queues only the
// oldest date that is due, and each job queues the next, so that an outage costs one attempt and
// not one for every date.
type Runner struct {
	opts   Options
	series []*series
	now    func() time.Time
}

type series struct {
	Series

	mu         sync.Mutex
	lastCheck  time.Time
	notReached string // why the later dates are missing
}

func (s *series) queue() string { return "snapshot_" + s.Name }

// Open migrates the tables of the runner and of its snapshotters.
func Open(ctx context.Context, opts Options) (*Runner, error) {
	if err := opts.DB.Migrate(ctx, "snapshot", migrations); err != nil {
		return nil, err
	}
	if err := opts.Jobs.Migrate(ctx); err != nil {
		return nil, err
	}
	r := &Runner{opts: opts, now: time.Now}
	for _, s := range opts.Series {
		if err := s.Migrate(ctx); err != nil {
			return nil, err
		}
		r.series = append(r.series, &series{Series: s})
	}
	return r, nil
}

// Run checks each series at once and then at every interval, and works their jobs, until ctx ends.
// Each has a queue of its own, so a slow one holds up no other.
func (r *Runner) Run(ctx context.Context) error {
	var checkers sync.WaitGroup
	defer checkers.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	r.register(ctx)
	for _, s := range r.series {
		if s.Idle == "" {
			checkers.Go(func() { r.keepChecking(ctx, s) })
		}
	}
	return r.opts.Jobs.Run(ctx)
}

// register sets up the workers. A date takes too long to wait for, so it is cut short when running ends.
func (r *Runner) register(running context.Context) {
	jobs.Handle(r.opts.Jobs, jobs.Handler[dateJob]{Timeout: jobs.NoTimeout, Work: func(ctx context.Context, job *river.Job[dateJob]) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(running, cancel)()
		err := r.work(ctx, job.Args)
		if err != nil && ctx.Err() != nil {
			return jobs.Later(0)
		}
		return err
	}})
	for _, s := range r.series {
		if s.Idle == "" {
			r.opts.Jobs.Work(s.queue(), 1)
		}
	}
}

func (r *Runner) keepChecking(ctx context.Context, s *series) {
	for first := true; ; {
		err := r.check(ctx, s, first)
		if err == nil {
			first = false
		} else if ctx.Err() == nil {
			r.opts.Log.Warn("cannot check the snapshots", "snapshotter", s.Name, "error", err)
		}
		s.mu.Lock()
		s.lastCheck = time.Now()
		s.mu.Unlock()
		if err := sleep.For(ctx, r.opts.Interval); err != nil {
			return
		}
	}
}

// check sets a series going, if any of its dates is due.
func (r *Runner) check(ctx context.Context, s *series, first bool) error {
	if first {
		if err := r.reviewFailures(ctx, s); err != nil {
			return err
		}
	}
	if err := r.queueNext(ctx, s, ""); err != nil {
		return err
	}
	return s.refresh(ctx)
}

// reviewFailures follows a restart, which is how a better node or key arrives, or a later
// earliest date. It makes the failed dates due, and forgets those that are no longer wanted.
func (r *Runner) reviewFailures(ctx context.Context, s *series) error {
	return r.opts.DB.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		failures, err := readFailures(ctx, tx, s.Name)
		for _, f := range failures {
			date := dateJob{Snapshotter: s.Name, Date: f.Date}
			if f.Date < s.Earliest.Format(time.DateOnly) {
				err = errors.Join(forgetFailure(ctx, tx, date), r.opts.Jobs.Drop(ctx, tx, date))
			} else if !f.Dismissed {
				err = makeDue(ctx, tx, date)
			}
			if err != nil {
				break
			}
		}
		return err
	})
}

// queueNext queues the oldest date that is due and later than after.
func (r *Runner) queueNext(ctx context.Context, s *series, after string) error {
	dates, err := r.dates(ctx, s)
	for _, d := range dates {
		if d.Date() > after && !d.stored.Complete && !d.failure.Waiting && !d.failure.Dismissed {
			return r.enqueue(ctx, s, d.Date())
		}
	}
	return err
}

// enqueue queues a date, or ends the wait of its job.
func (r *Runner) enqueue(ctx context.Context, s *series, date string) error {
	return r.opts.DB.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		return r.opts.Jobs.Enqueue(ctx, tx, jobs.Task{Args: dateJob{Snapshotter: s.Name, Date: date}, Queue: s.queue(), Urgent: true})
	})
}

func (s *series) refresh(ctx context.Context) error {
	if s.Refresh == nil {
		return nil
	}
	return s.Refresh(ctx)
}
