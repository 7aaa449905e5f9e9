// Package app assembles a running Basalt from its config. Each feature is a part in a file of
// its own, which plugs into the monitor and starts what it needs.
package app

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/guard"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/pipeline"
	"github.com/basalt-indexer/basalt/internal/snapshot"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/web"
)

// parts are set up in this order, once the database is open. Nothing that they start with
// Go or Serve runs before all of them are.
var parts = []func(*App, context.Context) error{
	(*App).setUpBlocks,
	(*App).setUpFigures,
	(*App).setUpBenchmark,
	(*App).setUpSnapshots,
	(*App).setUpJobs,
	(*App).setUpWallets,
	(*App).setUpAggregates,
}

// Options say what to run.
type Options struct {
	Config  *config.Config
	Log     *logs.Log
	Version string
	// Stay keeps the process running after a bounded window of blocks is done.
	Stay bool
}

// App is one running Basalt.
type App struct {
	Options
	Monitor *live.Monitor
	DB      *Database   // open while the parts run
	Web     *web.Server // takes routes even if it is not served

	Jobs    *jobs.Client
	Wallets *service.Service // nil where there are no wallets

	// These are nil in a process that indexes no blocks.
	Client   *cosmos.Client
	Handlers []events.Handler
	Pipeline *pipeline.Pipeline

	workers, servers []func(context.Context) error
	snapshots        atomic.Pointer[snapshot.Runner]
	// snapshotTables is waited on by what may read them. It ends once they are made, or cannot be yet.
	snapshotTables sync.WaitGroup
}

// New returns an app whose monitor already answers. Nothing is opened until Run.
func New(opts Options) *App {
	return &App{Options: opts, Monitor: live.New(live.Options{Version: opts.Version, Log: opts.Log})}
}

// Go adds work that runs until its context ends, which it does as soon as Basalt is to stop.
// It may return nil earlier. An error stops Basalt.
func (a *App) Go(work func(context.Context) error) { a.workers = append(a.workers, work) }

// Serve is Go for what must outlast the drain, such as the servers that show it.
func (a *App) Serve(work func(context.Context) error) { a.servers = append(a.servers, work) }

// AwaitBlocks returns true once the chain is known to be the database's own and mv_relay_daily
// is in place, at once if no blocks are indexed, and false if ctx ends first.
func (a *App) AwaitBlocks(ctx context.Context) bool {
	if a.Pipeline == nil {
		return true
	}
	select {
	case <-a.Pipeline.Ready():
		return true
	case <-ctx.Done():
		return false
	}
}

// Run works until drain is closed, ctx ends, a part fails, or a bounded window is done.
// The error of a window with holes is a *pipeline.HolesError.
func (a *App) Run(ctx context.Context, drain <-chan struct{}) error {
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-drain:
			stop(nil)
		case <-working.Done():
		}
	}()
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()

	var workers, servers sync.WaitGroup
	finish := func() {
		stopServing()
		servers.Wait()
		if a.DB != nil {
			a.DB.Close()
		}
	}
	defer finish()
	serveWeb, err := a.openWeb(serving)
	if err != nil {
		return err
	}
	start(serving, &servers, stop, serveWeb, a.serveSocket, func(ctx context.Context) error { a.Monitor.Run(ctx); return nil })
	if err := a.setUp(working); err != nil {
		if working.Err() != nil {
			return nil
		}
		return err
	}
	start(serving, &servers, stop, a.servers...)
	start(working, &workers, stop, a.workers...)
	var indexed error
	if a.Pipeline != nil {
		workers.Go(func() {
			indexed = guard.Run(func() error { return a.Pipeline.Run(ctx, working.Done()) })
			stop(nil)
		})
	}
	<-working.Done()
	a.Monitor.SetState(monitor.Draining, "")
	workers.Wait()
	if failed := context.Cause(working); !errors.Is(failed, context.Canceled) {
		return cmp.Or(indexed, failed)
	}
	return indexed
}

func (a *App) setUp(ctx context.Context) (err error) {
	a.Monitor.SetState(monitor.Starting, "opening the database")
	if a.DB, err = OpenDatabase(ctx, a.Config, a.Log.Logger); err != nil {
		return err
	}
	a.Monitor.SetState(monitor.Starting, "preparing the tables")
	for _, part := range parts {
		if err := part(a, ctx); err != nil {
			return err
		}
	}
	a.Monitor.SetState("", "")
	return nil
}

// start runs each piece of work in a goroutine. An error or a panic stops the app.
func start(ctx context.Context, group *sync.WaitGroup, stop context.CancelCauseFunc, work ...func(context.Context) error) {
	for _, run := range work {
		group.Go(func() {
			if err := guard.Run(func() error { return run(ctx) }); err != nil {
				stop(err)
			}
		})
	}
}
