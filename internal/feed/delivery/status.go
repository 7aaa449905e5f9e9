package delivery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	statusInterval = 2 * time.Second
	statusTimeout  = 10 * time.Second
	finishInterval = 100 * time.Millisecond
)

// Status returns the sinks as they were last read. It answers from memory.
func (r *Runner) Status() []monitor.Sink { return *r.status.Load() }

// Problems lists the sinks that are down. It answers from memory.
func (r *Runner) Problems() (problems []monitor.Problem) {
	for _, s := range r.Status() {
		if s.Down() {
			problems = append(problems, monitor.Problem{
				Kind: monitor.SinkDown, Subject: s.Name, Since: s.FailingSince,
				Text:   fmt.Sprintf("sink %s is down: %s", s.Name, s.Error),
				Advice: "mend the sink or its settings; its messages wait, and indexing goes on",
			})
		}
	}
	return problems
}

// refresh keeps the last status while the database is away.
func (r *Runner) refresh(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	var status []monitor.Sink
	for _, s := range r.Set.List() {
		read, err := r.Read(ctx, s.Sink)
		if err != nil {
			return
		}
		// The wallets' deliveries record their failures only with each job.
		if trouble := s.Trouble(); read.Failures == 0 && read.WalletMessages > 0 {
			read.Failures = trouble.Failures
			read.FailingSince = trouble.Since
			read.Error = trouble.Reason
		}
		status = append(status, read)
	}
	r.status.Store(&status)
}

// Read returns where a sink stands in the database, which it does not change.
func (r *Runner) Read(ctx context.Context, cfg config.Sink) (s monitor.Sink, err error) {
	s = monitor.Sink{Name: cfg.Name, Type: cfg.Type, Tables: []string{}, Wallets: cfg.Wallets}
	if cfg.Wallets {
		s.WalletMessages, err = r.waiting(ctx, r.db, cfg.Name)
	}
	if err != nil || !cfg.TakesTables() {
		return s, err
	}
	s.Tables = cfg.Tables
	if len(s.Tables) == 0 {
		s.Tables = []string{"all"}
	}
	err = r.db.Pool.QueryRow(ctx, `SELECT position, CASE WHEN holder IS NOT NULL AND held_until > now() THEN host ELSE '' END,
		delivered_at, failures, failing_since, reason FROM indexer_sinks WHERE name = $1`, cfg.Name).
		Scan(&s.Position, &s.Host, (*zeronull.Timestamptz)(&s.DeliveredAt), &s.Failures, (*zeronull.Timestamptz)(&s.FailingSince), &s.Error)
	if unlessAbsent(err) != nil {
		return s, err
	}
	s.LagHeights, s.Lag, err = changelog.Behind(ctx, r.db.Pool, s.Position, cfg.Tables)
	return s, unlessAbsent(err)
}

// unlessAbsent passes over a sink or a log that has not begun.
func unlessAbsent(err error) error {
	if errors.Is(err, pgx.ErrNoRows) || pg.IsNoTable(err) {
		return nil
	}
	return err
}

// Finish waits until each sink has what the feed holds now, or fails. It is for the end of a
// bounded run, and needs Run to be at work.
func (r *Runner) Finish(ctx context.Context) {
	for _, s := range r.Set.List() {
		if !s.TakesTables() {
			continue
		}
		err := r.finish(ctx, s)
		if err != nil && ctx.Err() == nil {
			r.log.Warn("a sink is left behind; it goes on at the next start", "sink", s.Name, "error", err)
		}
	}
}

func (r *Runner) finish(ctx context.Context, to *sink.Sink) error {
	end, err := r.feed.Now(ctx)
	if err != nil {
		return err
	}
	before, err := r.Read(ctx, to.Sink)
	if err != nil {
		return err
	}
	for {
		s, err := r.Read(ctx, to.Sink)
		switch {
		case err != nil || s.Position >= end:
			return err
		case s.Failures > before.Failures, s.Failures > 0 && to.Trouble().Failures > 0:
			return errors.New(s.Error)
		}
		if err := sleep.For(ctx, finishInterval); err != nil {
			return err
		}
	}
}
