package syncer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// lagDelay is the wait for providers to reach a block that a webhook announced.
	lagDelay    = 2 * time.Second
	reasonLimit = 500
)

// errAddress means that a wallet reached its table, by SQL, in a form that no provider accepts.
var errAddress = hopeless.Errorf("not a wallet in canonical form")

func (s *Syncer) sync(ctx context.Context, job *river.Job[syncArgs]) error {
	r := &run{Syncer: s, key: job.Args.Key}
	r.finish = func(ctx context.Context, e *store.Edit, requests int64) error {
		if err := jobs.Complete(ctx, e.Tx, job); err != nil {
			return err
		}
		return s.jobs.Enqueue(ctx, e.Tx, r.followUp(requests)...)
	}
	err := r.start(ctx)
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return err
	}
	if wait, blameless := s.blameless(ctx, r, err); blameless {
		return jobs.Later(wait)
	}
	s.noteFailure(ctx, r.key, err, hopeless.Is(err) || job.Attempt >= s.cfg.JobAttempts)
	return err
}

// start does the run, unless its wallet has been removed or blacklisted.
func (r *run) start(ctx context.Context) (err error) {
	var found bool
	r.Cursor, found, err = r.store.Cursor(ctx, r.key)
	if !found || r.State == store.Blacklisted {
		return err
	}
	if key, _ := store.ParseKey(r.key.Wallet, string(r.key.Chain)); key != r.key {
		return fmt.Errorf("%w: remove the row, and track it with basalt wallet add", errAddress)
	}
	return r.do(ctx)
}

// followUp returns the job that continues a finished run, if one is needed.
func (r *run) followUp(requests int64) []jobs.Task {
	task := syncTask(r.key, requests > r.Served)
	switch {
	case r.State == store.Blacklisted:
		return nil
	case task.Urgent && requests == r.Requests && r.forward.Empty():
		task.Delay = lagDelay
	case task.Urgent:
	case r.next() == nil && !r.wantsCheck():
		return nil
	case r.budget <= 0:
		task.Delay = r.pace(r.key.Chain).Continuation
	}
	return []jobs.Task{task}
}

// blameless reports whether a failed run is to be repeated without spending an attempt, and when.
func (s *Syncer) blameless(ctx context.Context, r *run, err error) (wait time.Duration, ok bool) {
	switch {
	case errors.Is(err, store.ErrStale):
		return 0, true
	case errors.Is(err, provider.ErrUnavailable):
		s.noteFailure(ctx, r.key, err, false)
		return s.sitOut(ctx), true
	case r.advanced:
		s.noteFailure(ctx, r.key, err, false)
		return s.cfg.RetryDelay, true
	}
	return 0, false
}

// sitOut keeps the worker for a moment during an outage, or a long queue would be churned through
// at full speed for as long as that lasts. It returns how long the job should wait afterwards.
func (s *Syncer) sitOut(ctx context.Context) time.Duration {
	select {
	case <-ctx.Done():
	case <-time.After(min(s.cfg.RetryDelay, time.Second)):
	}
	return s.cfg.RetryDelay
}

// noteFailure shows a failure beside its wallet. The job has it too, so a lost note is only logged.
func (s *Syncer) noteFailure(ctx context.Context, key store.Key, cause error, final bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	reason := text.Clip(text.Clean(cause.Error()), reasonLimit)
	err := s.store.Edit(ctx, key, func(e *store.Edit) error { return e.NoteFailure(ctx, reason, final) })
	if err != nil {
		s.log.Debug("cannot note a wallet's failure", "wallet", key.Wallet, "error", err)
	}
}
