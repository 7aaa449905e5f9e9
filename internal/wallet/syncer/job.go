package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

const (
	// lagDelay is the wait for providers to reach a block that a webhook announced.
	lagDelay    = 2 * time.Second
	reasonLimit = 500
)

// errAddress means that a wallet reached its table, by SQL, in a form that no provider accepts.
var errAddress = errors.New("not a wallet in canonical form")

func (s *Syncer) sync(ctx context.Context, job *river.Job[syncArgs]) error {
	r := &run{Syncer: s, key: job.Args.Key}
	r.finish = func(ctx context.Context, e *signals.Edit, requests int64) error {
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
	invalid := errors.Is(err, errAddress) || errors.Is(err, provider.ErrInvalid) || errors.Is(err, provider.ErrUnsupported)
	s.noteFailure(ctx, r.key, err, invalid || job.Attempt >= s.cfg.JobAttempts)
	if invalid {
		return jobs.Invalid(err)
	}
	return err
}

// start does the run, unless its wallet has been removed or blacklisted.
func (r *run) start(ctx context.Context) (err error) {
	var found bool
	if r.cursor, found, err = r.loadCursor(ctx, r.key); !found || r.state == signals.Blacklisted {
		return err
	}
	if key, err := signals.ParseKey(r.key.Wallet, string(r.key.Chain)); err != nil {
		return fmt.Errorf("%w: %w", errAddress, err)
	} else if key != r.key {
		return fmt.Errorf("%w: write it as %s", errAddress, key)
	}
	return r.do(ctx)
}

// followUp returns the job that continues a finished run, if one is needed.
func (r *run) followUp(requests int64) []jobs.Task {
	task := syncTask(r.key, requests > r.served)
	switch {
	case r.state == signals.Blacklisted:
		return nil
	case task.Urgent && requests == r.requests && r.forward.Empty():
		task.Delay = lagDelay
	case task.Urgent:
	case r.next() == nil:
		return nil
	case r.budget <= 0:
		task.Delay = r.pace(r.key.Chain).Continuation
	}
	return []jobs.Task{task}
}

// blameless reports whether a failed run is to be repeated without spending an attempt, and when.
func (s *Syncer) blameless(ctx context.Context, r *run, err error) (wait time.Duration, ok bool) {
	switch {
	case errors.Is(err, errStale):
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
func (s *Syncer) noteFailure(ctx context.Context, key signals.Key, cause error, final bool) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	err := s.store.Edit(ctx, key, func(e *signals.Edit) error {
		tag, err := e.Tx.Exec(ctx, `
			UPDATE signals.wallets SET reason = $3, state = CASE WHEN $4 THEN 'failed' ELSE state END
			WHERE wallet = $1 AND chain = $2 AND state <> 'blacklisted' AND (reason <> $3 OR $4 AND state <> 'failed')`,
			key.Wallet, key.Chain, text.Clip(text.Clean(cause.Error()), reasonLimit), final)
		if err != nil || !final || tag.RowsAffected() == 0 {
			return err
		}
		return e.PublishStatus(ctx)
	})
	if err != nil {
		s.log.Debug("cannot note a wallet's failure", "wallet", key.Wallet, "error", err)
	}
}
