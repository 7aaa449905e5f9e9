// Package app assembles a running Basalt from its config. Each feature is a part in a file of
// its own, which plugs into the monitor and starts what it needs. The parts that run together are
// a generation; new settings drain it and start the next.
package app

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/alert"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/web"
)

// Options say what to run.
type Options struct {
	Config *config.Config // as at the start
	// Source is where Config came from, and where a reload looks.
	Source  config.Options
	Log     *logs.Log
	Version string
	// Stay keeps the process running after a bounded window of blocks is done.
	Stay bool
}

// App is one running Basalt. It has what outlasts a reload.
type App struct {
	Options
	Monitor *live.Monitor
	Alerts  *alert.Alerter
	DB      *Database   // open while the parts run
	Web     *web.Server // takes routes even if it is not served

	webIsOpen bool // anyone beyond this host may read it

	// shown is the generation that the monitor shows. It is nil until the first is set up.
	shown atomic.Pointer[generation]
	// commanding is held alone by a command that changes the settings, so that no other is lost to it.
	commanding sync.RWMutex
	restarts   chan restart
	stopping   chan struct{} // closed once no restart will be taken
}

// New returns an app whose monitor already answers. Nothing is opened until Run.
func New(opts Options) *App {
	m := live.New(live.Options{Version: opts.Version, Instance: opts.Config.Instance, Log: opts.Log})
	a := &App{Options: opts, Monitor: m, restarts: make(chan restart), stopping: make(chan struct{})}
	a.Alerts = a.newAlerter()
	return a
}

// Run works until drain is closed, ctx ends, a part fails, or a bounded window is done.
// The error of a window with holes is a *pipeline.HolesError.
func (a *App) Run(ctx context.Context, drain <-chan struct{}) error {
	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		select {
		case <-drain:
			a.Monitor.AbandonReload()
			stop(nil)
		case <-working.Done():
		}
	}()
	serving, stopServing := context.WithCancel(ctx)
	defer stopServing()

	var servers sync.WaitGroup
	defer func() {
		close(a.stopping)
		stopServing()
		servers.Wait()
		if a.DB != nil {
			a.DB.Close()
		}
	}()
	if err := a.configure(a.Config); err != nil {
		return err
	}
	serveWeb, err := a.openWeb(serving)
	if err != nil {
		return err
	}
	mounted := a.Web.ExpectRoutes()
	start(serving, &servers, stop, serveWeb, a.serveSocket, neverFails(a.Alerts.Run), neverFails(a.Monitor.Run))
	a.Monitor.SetState(monitor.Starting, "opening the database")
	a.DB, err = OpenDatabase(working, a.Config, a.Log.Logger)
	if err != nil {
		if working.Err() != nil {
			return nil
		}
		return err
	}
	a.Monitor.Keep()
	return a.supervise(lifetime{ctx: ctx, working: working, mounted: mounted})
}

// do hands a command to the generation that is at work.
func (a *App) do(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	lock := a.commanding.RLocker()
	if ops.ChangesSettings(cmd.Op) {
		lock = &a.commanding
	}
	lock.Lock()
	defer lock.Unlock()
	g := a.shown.Load()
	if g == nil || g.replaced.Load() {
		return monitor.Result{}, monitor.ErrStarting
	}
	return g.commands.Do(ctx, cmd)
}

// start runs each piece of work in a goroutine. An error or a panic calls stop.
func start(ctx context.Context, group *sync.WaitGroup, stop context.CancelCauseFunc, work ...func(context.Context) error) {
	for _, run := range work {
		group.Go(func() {
			if err := panics.Run(func() error { return run(ctx) }); err != nil {
				stop(err)
			}
		})
	}
}

// neverFails makes work for start of a function that has no error to return.
func neverFails(run func(context.Context)) func(context.Context) error {
	return func(ctx context.Context) error {
		run(ctx)
		return nil
	}
}
