// Package delivery takes the feed to the sinks: at least once and in order, from a position that is
// kept in the database, by one process at a time.
package delivery

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Options are what a Runner works with.
type Options struct {
	DB   *pg.DB
	Feed *feed.Feed
	Jobs *jobs.Client
	Log  *slog.Logger
	// Waiting counts the wallets' messages that wait for a sink.
	Waiting func(ctx context.Context, db *pg.DB, sink string) (int64, error)
}

// Runner has a process's sinks. It is safe for concurrent use.
type Runner struct {
	// Set is shared with whatever else delivers. Change it through Configure.
	Set sink.Set

	db           *pg.DB
	feed         *feed.Feed
	jobs         *jobs.Client
	log          *slog.Logger
	waiting      func(ctx context.Context, db *pg.DB, sink string) (int64, error)
	holder, host string
	changed      chan struct{}
	status       atomic.Pointer[[]monitor.Sink]
}

// New returns a runner without sinks, which touches nothing.
func New(opts Options) *Runner {
	host, _ := os.Hostname()
	r := &Runner{
		db: opts.DB, feed: opts.Feed, jobs: opts.Jobs, log: opts.Log, waiting: opts.Waiting,
		holder: rand.Text(), host: host, changed: make(chan struct{}, 1),
	}
	r.status.Store(new([]monitor.Sink))
	return r
}

// Configure replaces the list of sinks, before Run or during it. Those that have not changed are not
// interrupted, and a position belongs to a name, so it outlasts any other change.
func (r *Runner) Configure(ctx context.Context, list []config.Sink) error {
	if err := r.register(ctx, list); err != nil {
		return fmt.Errorf("set up the sinks: %w", err)
	}
	if err := r.Set.Configure(list); err != nil {
		return err
	}
	r.wake()
	return nil
}

func (r *Runner) wake() {
	select {
	case r.changed <- struct{}{}:
	default:
	}
}

// register gives each new sink of tables its position.
func (r *Runner) register(ctx context.Context, list []config.Sink) error {
	if !slices.ContainsFunc(list, config.Sink.TakesTables) {
		return nil
	}
	if err := r.db.Migrate(ctx, "sinks", migrations); err != nil {
		return err
	}
	if err := r.jobs.Migrate(ctx); err != nil {
		return err
	}
	now, err := r.feed.Now(ctx)
	if err != nil {
		return err
	}
	batch := &pgx.Batch{}
	for _, s := range list {
		if !s.TakesTables() {
			continue
		}
		var position int64
		if s.Start == config.StartNow {
			position = now
		}
		batch.Queue(addSink, s.Name, position)
		if err := r.feed.CheckTables(ctx, s.Tables); err != nil {
			r.log.Warn("a sink asks for a table that the database lacks", "sink", s.Name, "error", err)
		}
	}
	return r.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error { return tx.SendBatch(ctx, batch).Close() })
}

// Run delivers until ctx ends. It fails only on a panic.
func (r *Runner) Run(ctx context.Context) error {
	couriers, ctx := errgroup.WithContext(ctx)
	running := map[*sink.Sink]func(){}
	for ctx.Err() == nil {
		sinks := r.Set.List()
		for s, stop := range running {
			if !slices.Contains(sinks, s) {
				stop()
				delete(running, s)
			}
		}
		for _, s := range sinks {
			if s.TakesTables() && running[s] == nil {
				running[s] = r.start(ctx, couriers, s)
			}
		}
		r.refresh(ctx)
		var due <-chan time.Time
		if len(sinks) > 0 {
			due = time.After(statusInterval)
		}
		select {
		case <-ctx.Done():
		case <-r.changed:
		case <-due:
		}
	}
	return couriers.Wait()
}

// start runs a sink's courier, and returns what stops it and waits for it.
func (r *Runner) start(ctx context.Context, couriers *errgroup.Group, s *sink.Sink) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	c := &courier{Runner: r, sink: s, log: r.log.With("sink", s.Name)}
	done := make(chan struct{})
	couriers.Go(func() error {
		defer close(done)
		return panics.Run(func() error {
			c.run(ctx)
			return nil
		})
	})
	return func() {
		cancel()
		<-done
	}
}
