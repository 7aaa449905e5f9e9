package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

const (
	reasonLimit = 2000
	outagePause = 5 * time.Second

	// NoTimeout lets an attempt take as long as it needs.
	NoTimeout time.Duration = -1
)

// Retry says how often, and how far apart, a failing job is tried.
type Retry struct {
	// Attempts is the number of failures that make a dead letter. The default is 10.
	Attempts int
	// First is the first delay, which doubles up to Longest. The defaults are 5 s and 1 h.
	First, Longest time.Duration
}

func (r Retry) attempts() int { return cmp.Or(r.Attempts, 10) }

// Delay is the wait after the given number of failures.
func (r Retry) Delay(failures int) time.Duration {
	delay := cmp.Or(r.First, 5*time.Second)
	longest := cmp.Or(r.Longest, time.Hour)
	for ; failures > 1 && delay < longest; failures-- {
		delay *= 2
	}
	return min(delay, longest)
}

// Handler works one kind of job.
type Handler[T Args] struct {
	// Work may return [Later], or a hopeless error, which makes a dead letter at once. Any other
	// error is retried. Its text is stored and shown, so it must hold no secret. Success removes
	// the dead letters of the same job.
	Work func(context.Context, *river.Job[T]) error
	// Timeout ends an attempt. The default is 10 minutes; see also [NoTimeout].
	Timeout time.Duration
	Retry   Retry
	// RetryOf, if set, gives each job a Retry of its own.
	RetryOf func(T) Retry
}

func (h Handler[T]) retry(args T) Retry {
	if h.RetryOf != nil {
		return h.RetryOf(args)
	}
	return h.Retry
}

// Handle registers the handler of a kind.
func Handle[T Args](c *Client, h Handler[T]) {
	river.AddWorker(c.workers, &worker[T]{client: c, handler: h})
}

// Later runs the job again after a delay without spending an attempt.
func Later(delay time.Duration) error { return river.JobSnooze(delay) }

// failure is a handler's error as it is stored.
type failure struct {
	reason string
	cause  error
	final  bool
}

func (f failure) Error() string { return f.reason }
func (f failure) Unwrap() error { return f.cause }

type worker[T Args] struct {
	river.WorkerDefaults[T]
	client  *Client
	handler Handler[T]
}

func (w *worker[T]) Timeout(*river.Job[T]) time.Duration {
	return cmp.Or(w.handler.Timeout, 10*time.Minute)
}

func (w *worker[T]) NextRetry(job *river.Job[T]) time.Time {
	return time.Now().Add(w.handler.retry(job.Args).Delay(job.Attempt))
}

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	release := w.client.leases.hold(job.ID)
	defer release()
	attempts := w.handler.retry(job.Args).attempts()
	// A job that keeps killing its process never reports a failure. One death past the cap is let
	// go, since a job that is allowed a single attempt must still survive a crash.
	if job.Attempt > attempts+1 {
		return w.fail(ctx, job, fmt.Errorf("its process died %d times while running it", job.Attempt-1), true)
	}
	err := w.handler.Work(ctx, job)
	switch {
	case err == nil:
		w.client.forgetDead(ctx, job.Args)
		return nil
	case errors.Is(err, &river.JobSnoozeError{}):
		return err
	case errors.Is(ctx.Err(), context.Canceled):
		return Later(0)
	case ctx.Err() == nil && w.client.db.Pool.Ping(ctx) != nil:
		// An outage of the database is not the job's fault.
		return Later(outagePause)
	default:
		return w.fail(ctx, job, err, job.Attempt >= attempts || hopeless.Is(err))
	}
}

func (w *worker[T]) fail(ctx context.Context, job *river.Job[T], err error, final bool) error {
	reason := text.Clip(text.Clean(err.Error()), reasonLimit)
	log := w.client.log.With("job", job.Kind, "subject", job.Args.Subject(), "attempt", job.Attempt, "error", reason)
	if final {
		log.Error("job is now a dead letter")
		w.client.forgetDead(ctx, job.Args)
	} else {
		log.Warn("job failed and will be retried", "in", w.handler.retry(job.Args).Delay(job.Attempt))
	}
	return failure{reason: reason, cause: err, final: final}
}

// giveUp ends the jobs that must not be tried again: those that a worker gave up on, and
// those that never reached one because their kind is unknown or their arguments do not decode.
type giveUp struct{}

func (giveUp) HandleError(_ context.Context, _ *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	f, reported := errors.AsType[failure](err)
	return &river.ErrorHandlerResult{SetCancelled: !reported || f.final}
}

func (giveUp) HandlePanic(context.Context, *rivertype.JobRow, any, string) *river.ErrorHandlerResult {
	return &river.ErrorHandlerResult{SetCancelled: true}
}
