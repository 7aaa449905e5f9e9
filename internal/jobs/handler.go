package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/basalt-indexer/basalt/internal/text"
)

const (
	reasonLimit = 2000
	outagePause = 5 * time.Second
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
	delay, longest := cmp.Or(r.First, 5*time.Second), cmp.Or(r.Longest, time.Hour)
	for ; failures > 1 && delay < longest; failures-- {
		delay *= 2
	}
	return min(delay, longest)
}

// Handler works one kind of job.
type Handler[T Args] struct {
	// Work may return [Invalid] or [Later]; any other error is retried. The error's text is stored
	// and shown, so it must hold no secret. Success removes the dead letters of the same job.
	Work func(context.Context, *river.Job[T]) error
	// Timeout ends an attempt. The default is 10 minutes; a negative one means none.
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

// Invalid marks a fault that no retry can mend: the job becomes a dead letter at once.
func Invalid(err error) error { return invalidError{err} }

// Later runs the job again after a delay without spending an attempt.
func Later(delay time.Duration) error { return river.JobSnooze(delay) }

type invalidError struct{ error }

func (e invalidError) Unwrap() error { return e.error }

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
	return max(cmp.Or(w.handler.Timeout, 10*time.Minute), -1)
}

func (w *worker[T]) NextRetry(job *river.Job[T]) time.Time {
	return time.Now().Add(w.handler.retry(job.Args).Delay(job.Attempt))
}

func (w *worker[T]) Work(ctx context.Context, job *river.Job[T]) error {
	defer w.client.leases.hold(job.ID)()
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
	case ctx.Err() == nil && w.client.pool.Ping(ctx) != nil:
		// An outage of the database is not the job's fault.
		return Later(outagePause)
	default:
		return w.fail(ctx, job, err, job.Attempt >= attempts || errors.As(err, &invalidError{}))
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

// invalidJobs ends the jobs that must not be tried again: those that a worker gave up on, and
// those that never reached one because their kind is unknown or their arguments do not decode.
type invalidJobs struct{}

func (invalidJobs) HandleError(_ context.Context, _ *rivertype.JobRow, err error) *river.ErrorHandlerResult {
	f, reported := errors.AsType[failure](err)
	return &river.ErrorHandlerResult{SetCancelled: !reported || f.final}
}

func (invalidJobs) HandlePanic(context.Context, *rivertype.JobRow, any, string) *river.ErrorHandlerResult {
	return &river.ErrorHandlerResult{SetCancelled: true}
}
