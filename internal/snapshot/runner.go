package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/guard"
	"github.com/basalt-indexer/basalt/internal/store"
)

// Job is a snapshotter and its place in the calendar.
type Job struct {
	Snapshotter
	// Earliest leaves out the slots before it.
	Earliest time.Time
	// Idle, if set, says why nothing can be taken. Its tables and dates are still shown.
	Idle string
}

// Options configure a Runner.
type Options struct {
	DB   *store.DB
	Jobs []Job
	// Anchor is the instant whose monthly anniversaries are the slots.
	Anchor time.Time
	// Interval is the time between checks, and the first wait after a failure.
	Interval time.Duration
	Log      *slog.Logger
}

// Runner keeps every job's calendar filled.
type Runner struct {
	opts Options
	jobs []*job
	now  func() time.Time
}

type job struct {
	Job
	ledger ledger
	wake   chan struct{}

	mu         sync.Mutex
	nextRun    time.Time
	notReached string // why the later dates are missing
}

// Open migrates the tables of the runner and of its jobs.
func Open(ctx context.Context, opts Options) (*Runner, error) {
	if err := Migrate(ctx, opts.DB, "snapshot", migrations); err != nil {
		return nil, err
	}
	r, holder := &Runner{opts: opts, now: time.Now}, rand.Text()
	for _, j := range opts.Jobs {
		if err := j.Migrate(ctx); err != nil {
			return nil, err
		}
		r.jobs = append(r.jobs, &job{Job: j, ledger: ledger{opts.DB, j.Name(), holder}, wake: make(chan struct{}, 1)})
	}
	return r, nil
}

// Run checks each job at once and then at every interval, until ctx ends. Jobs
// run side by side, so a slow one holds up no other.
func (r *Runner) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for _, j := range r.jobs {
		if j.Idle == "" {
			wg.Go(func() { r.keep(ctx, j) })
		}
	}
	wg.Wait()
}

func (r *Runner) keep(ctx context.Context, j *job) {
	// A restart is how a better node or key arrives, so it gives every failed date another try.
	for restarted := true; ; {
		checked, err := r.check(ctx, j, restarted)
		if ctx.Err() != nil {
			return
		}
		wait := r.opts.Interval
		if err != nil {
			r.opts.Log.Warn("cannot check the snapshots", "snapshotter", j.Name(), "error", err)
		} else if checked {
			restarted = false
		} else {
			wait = min(wait, leaseTime/3)
		}
		j.mu.Lock()
		j.nextRun = time.Now().Add(wait)
		j.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-j.wake:
		case <-time.After(wait):
		}
	}
}

// check takes every date that is due, unless another host is doing so.
func (r *Runner) check(ctx context.Context, j *job, retryAll bool) (checked bool, err error) {
	if held, err := j.ledger.hold(ctx); !held {
		return false, err
	}
	ctx, stop := context.WithCancel(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() { renew(ctx, j.ledger, stop) })
	defer func() {
		stop()
		renewing.Wait()
		parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		err = errors.Join(err, j.ledger.release(parting))
	}()
	if retryAll {
		if err := j.ledger.hasten(ctx, ""); err != nil {
			return true, err
		}
	}
	return true, guard.Run(func() error { return r.takeDue(ctx, j) })
}

// renew keeps the lease until ctx ends, and calls lost if another host gets it.
func renew(ctx context.Context, l ledger, lost func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaseTime / 3):
		}
		// Not cancelled with ctx, or the renewal could land after the release.
		renewal, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseTime/6)
		held, err := l.hold(renewal)
		cancel()
		if !held && err == nil {
			lost()
		}
	}
}

func (r *Runner) takeDue(ctx context.Context, j *job) error {
	dates, err := r.dates(ctx, j)
	if err != nil {
		return err
	}
	j.setNotReached("")
	for _, d := range dates {
		if d.stored.Complete || d.failure.Waiting {
			continue
		}
		if more, err := r.take(ctx, j, d.Slot); err != nil {
			return fmt.Errorf("%s: %w", d.Date(), err)
		} else if !more {
			break
		}
	}
	return refresh(ctx, j)
}

// take makes one attempt at a date, and reports whether the next is worth one now.
// Its error is the database's.
func (r *Runner) take(ctx context.Context, j *job, slot Slot) (more bool, err error) {
	if err := j.ledger.begin(ctx, slot.Date()); err != nil {
		return false, err
	}
	save, failed := j.Take(ctx, slot)
	if ctx.Err() != nil {
		return false, ctx.Err()
	} else if errors.Is(failed, ErrNotReached) {
		j.setNotReached(Reason(failed))
		return false, nil
	}
	err = r.commit(ctx, j, slot, save, failed)
	if store.IsDataFault(err) { // the fault of this date alone
		failed = Lasting(fmt.Errorf("PostgreSQL refused the rows: %w", err))
		err = r.commit(ctx, j, slot, nil, failed)
	}
	if err != nil {
		return false, err
	}
	if failed == nil {
		r.opts.Log.Info("snapshot stored", "snapshotter", j.Name(), "date", slot.Date())
		return true, refresh(ctx, j)
	}
	r.opts.Log.Warn("snapshot failed", "snapshotter", j.Name(), "date", slot.Date(), "reason", Reason(failed))
	return !IsOutage(failed), nil
}

func (r *Runner) commit(ctx context.Context, j *job, slot Slot, save Save, failed error) error {
	return pgx.BeginFunc(ctx, r.opts.DB.Pool, func(tx pgx.Tx) error {
		if err := r.opts.DB.Lock(ctx, tx, "snapshot "+j.Name()); err != nil {
			return err
		}
		if save != nil {
			if err := save(ctx, tx); err != nil {
				return err
			}
		}
		switch {
		case failed == nil:
			return j.ledger.succeed(ctx, tx, slot.Date())
		case IsLasting(failed):
			return j.ledger.fail(ctx, tx, slot.Date(), Reason(failed), longestWait)
		}
		return j.ledger.fail(ctx, tx, slot.Date(), Reason(failed), r.opts.Interval)
	})
}

func refresh(ctx context.Context, j *job) error {
	if r, ok := j.Snapshotter.(Refresher); ok {
		return r.Refresh(ctx)
	}
	return nil
}

// IsOutage reports whether err would meet any other request to the same service now.
func IsOutage(err error) bool {
	class := fleet.ClassOf(err)
	return class == fleet.Network || class == fleet.RateLimited || errors.Is(err, fleet.ErrNoEndpoint)
}

func (j *job) setNotReached(reason string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.notReached = reason
}
