package app

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/delivery"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/lava"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
)

// parts are set up in this order, once the database is open. Nothing that they start with
// Go or Serve runs before all of them are.
var parts = []func(*generation, context.Context) error{
	(*generation).setUpBlocks,
	(*generation).setUpDeclaredIndexes,
	(*generation).setUpFigures,
	(*generation).setUpExplorer,
	(*generation).setUpBenchmark,
	(*generation).setUpTasks,
	(*generation).setUpSnapshots,
	(*generation).setUpJobs,
	(*generation).setUpFeed,
	(*generation).setUpSinks,
	(*generation).setUpWallets,
	(*generation).setUpAggregates,
}

// settleWait is how long the screens keep the last generation's figures while a new pipeline starts.
const settleWait = 3 * time.Second

// generation is the parts, as set up from one config.
type generation struct {
	*App
	Config *config.Config // what the parts were set up from

	Feed    *feed.Feed
	Sinks   *delivery.Runner
	Jobs    *jobs.Client
	Wallets *service.Service // nil where there are no wallets

	// These are nil in a process that indexes no blocks.
	Client   *source.Pool
	Handlers []events.Handler
	Pipeline *pipeline.Pipeline

	commands         ops.Table // each part adds what it runs
	dead             []live.DeadSource
	workers, servers []func(context.Context) error
	afterBlocks      []func(context.Context) // run once the pipeline has ended in order
	snapshots        lava.Snapshots
	// snapshotTables is waited on by what may read them. It ends once they are made, or cannot be yet.
	snapshotTables sync.WaitGroup

	applied   atomic.Pointer[config.Tuning] // as of the last reload or save
	inherited *carryOver                    // nil in the first generation
	replaced  atomic.Bool                   // it drains for a successor, not for good
	stop      context.CancelCauseFunc
	settled   chan struct{} // closed once it is shown and takes commands
	ended     chan struct{} // closed once err is set
	err       error
}

// Go adds work that runs until its context ends, which it does as soon as the parts are to stop.
// It may return nil earlier. An error stops Basalt.
func (g *generation) Go(work func(context.Context) error) { g.workers = append(g.workers, work) }

// Serve is Go for what must outlast the drain. It also runs, with a context that has ended, if a later part cannot be set up.
func (g *generation) Serve(work func(context.Context) error) { g.servers = append(g.servers, work) }

// AwaitBlocks returns true once the chain is known to be the database's own and the handlers'
// rollups are in place, at once if no blocks are indexed, and false if ctx ends first.
func (g *generation) AwaitBlocks(ctx context.Context) bool {
	if g.Pipeline == nil {
		return true
	}
	select {
	case <-g.Pipeline.Ready():
		return true
	case <-ctx.Done():
		return false
	}
}

// lifetime is the process's: work drains when working ends, and gives up when ctx does.
type lifetime struct {
	ctx, working context.Context
	mounted      func() // says that the routes are all there
}

// launch starts a generation in the background.
func (a *App) launch(life lifetime, settings config.Tuning, inherited *carryOver) *generation {
	g := &generation{
		App: a, Config: settings.Running, inherited: inherited, settled: make(chan struct{}), ended: make(chan struct{}),
		commands: ops.Table{Endpoint: a.Monitor.FindEndpoint, DeadLetters: a.Monitor.Dead},
	}
	g.applied.Store(&settings)
	life.working, g.stop = context.WithCancelCause(life.working)
	go func() {
		defer close(g.ended)
		defer g.stop(nil)
		g.err = panics.Run(func() error { return g.run(life) })
	}()
	return g
}

func (g *generation) run(life lifetime) error {
	working := life.working
	serving, stopServing := context.WithCancel(life.ctx)
	var workers, servers sync.WaitGroup
	defer servers.Wait()
	defer stopServing()
	if err := g.setUp(working); err != nil {
		stopServing()
		start(serving, &servers, func(error) {}, g.servers...)
		if working.Err() != nil {
			return nil
		}
		return err
	}
	life.mounted()
	if g.inherited == nil {
		g.show()
	}
	start(serving, &servers, g.stop, g.servers...)
	start(working, &workers, g.stop, g.workers...)
	var indexed error
	if g.Pipeline != nil {
		workers.Go(func() {
			indexed = panics.Run(func() error { return g.Pipeline.Run(life.ctx, working.Done()) })
			if indexed == nil || errors.As(indexed, new(*pipeline.HolesError)) {
				g.Sinks.Finish(working)
				for _, step := range g.afterBlocks {
					step(working)
				}
			}
			g.stop(nil)
		})
	}
	if g.inherited != nil {
		g.showOnceReady(working)
	}
	<-working.Done()
	if !g.replaced.Load() {
		g.Monitor.SetState(monitor.Draining, "")
	}
	workers.Wait()
	if failed := context.Cause(working); !errors.Is(failed, context.Canceled) {
		return cmp.Or(indexed, failed)
	}
	return indexed
}

func (g *generation) setUp(ctx context.Context) error {
	if g.inherited != nil {
		g.Monitor.Stage()
	}
	g.Monitor.SetState(monitor.Starting, "preparing the tables")
	if err := g.configure(g.Config); err != nil {
		return err
	}
	for _, part := range parts {
		if err := part(g, ctx); err != nil {
			return err
		}
		g.Monitor.SetCommands(g.commands.Do)
	}
	g.inherited.handTo(g)
	g.commands.Settings = g
	g.commands.Save = g.save
	g.Monitor.SetCommands(g.do)
	g.Monitor.SetUnsaved(func() bool { return !g.tuning().IsZero() })
	return nil
}

func (g *generation) showOnceReady(working context.Context) {
	ctx, cancel := context.WithTimeout(working, settleWait)
	defer cancel()
	if g.AwaitBlocks(ctx) || working.Err() == nil {
		g.show()
	}
}

func (g *generation) show() {
	g.Monitor.Swap()
	g.shown.Store(g)
	g.Monitor.SetState("", "")
	close(g.settled)
}

// beganIndexing reports whether an ended generation had come as far as indexing.
func (g *generation) beganIndexing() bool {
	if g.Pipeline == nil {
		return closed(g.settled)
	}
	return closed(g.Pipeline.Ready())
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
