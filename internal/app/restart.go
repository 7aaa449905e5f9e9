package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

// restartWait ends before a caller over HTTP gives up.
const restartWait = 35 * time.Second

// faultTries is how often settings are tried that fail while the database answers.
// The first failure may have been a connection that broke for a moment.
const faultTries = 3

var (
	errStopping = errors.New("Basalt is stopping")
	errNotYet   = errors.New("the new settings are still being applied; basalt status and the log tell how it goes")
)

// restart asks for a generation with other settings.
type restart struct {
	settings config.Tuning
	// outcome gets nil once it is at work, or its error once the earlier settings are back.
	outcome chan error
}

// restartWith returns once the parts run with the settings, or with the earlier ones again.
// It goes on whether or not its caller waits.
func (a *App) restartWith(settings config.Tuning) error {
	asked := restart{settings, make(chan error, 1)}
	patience := time.After(restartWait)
	for restarts := a.restarts; ; restarts = nil {
		select {
		case restarts <- asked:
		case err := <-asked.outcome:
			return err
		case <-a.stopping:
			return errStopping
		case <-patience:
			return errNotYet
		}
	}
}

// supervise runs one generation after another, and returns the error of the last.
func (a *App) supervise(life lifetime) error {
	g := a.launch(life, config.Tuning{Filed: a.Config, Running: a.Config}, nil)
	var (
		outcome  chan error     // of the restart under way
		fallback *config.Tuning // the settings before it
		refusal  error          // why they are back
		faults   int            // failures of the settings being tried, outages aside
	)
	for {
		restarts, settled := a.restarts, chan struct{}(nil)
		if outcome != nil || !closed(g.settled) {
			restarts, settled = nil, g.settled
		}
		select {
		case <-settled:
			if outcome != nil {
				outcome <- refusal
			}
			outcome = nil
		case asked := <-restarts:
			g.retire()
			if g.err != nil || life.working.Err() != nil {
				return g.err
			}
			outcome = asked.outcome
			fallback = new(g.tuning())
			refusal = nil
			faults = 0
			g = a.launch(life, asked.settings, g.carryOver())
		case <-g.ended:
			if g.err == nil || g.inherited == nil || g.beganIndexing() || life.working.Err() != nil {
				return g.err
			}
			g.retire()
			mayPass := pg.IsOutage(g.err)
			if mayPass && !a.isDatabaseToBlame(life.working, g.err) {
				faults++
			}
			switch {
			case mayPass && faults < faultTries:
				a.Log.Logger.Warn("the new settings wait for the database", "error", g.err)
				_ = sleep.For(life.working, time.Second) // after a stop, the next generation ends at once
				g = a.launch(life, *g.applied.Load(), g.inherited)
			case fallback != nil:
				a.Log.Logger.Error("the new settings do not work, so the earlier ones are back", "error", g.err)
				refusal = fmt.Errorf("the new settings do not work, so the earlier ones are back: %w", g.err)
				g = a.launch(life, a.withStoredEvents(life.working, *fallback, g.Config.Events), g.inherited)
				fallback = nil
				faults = 0
			default:
				return g.err
			}
		}
	}
}

// isDatabaseToBlame reports whether err came from the server, or the server gives no answer now.
func (a *App) isDatabaseToBlame(ctx context.Context, err error) bool {
	if errors.As(err, new(*pgconn.PgError)) {
		return true
	}
	ctx, cancel := context.WithTimeout(ctx, checkWait)
	defer cancel()
	return a.DB.Pool.Ping(ctx) != nil
}

// retire drains the generation for a successor.
func (g *generation) retire() {
	g.replaced.Store(true)
	g.Monitor.BeginReload("applying new settings")
	g.stop(nil)
	<-g.ended
}

// withStoredEvents keeps those of the tried declarations that have widened their tables, since there is no way back from that.
func (a *App) withStoredEvents(ctx context.Context, settings config.Tuning, tried []config.Event) config.Tuning {
	events := slices.Clone(settings.Running.Events)
	for i, e := range events {
		wider := slices.IndexFunc(tried, func(t config.Event) bool { return t.Name == e.Name })
		if wider >= 0 && hopeless.Is(declared.Check(ctx, a.DB.DB, e)) {
			events[i] = tried[wider]
		}
	}
	settings.Running = settings.Running.Clone()
	settings.Running.Events = events
	return settings
}

// carryOver is what a generation leaves to the next, beside the settings.
type carryOver struct {
	paused    bool
	disabled  []string // wallet providers and price sources
	benchmark monitor.Benchmark
}

func (g *generation) carryOver() *carryOver {
	c := &carryOver{}
	if g.Pipeline != nil {
		c.paused = g.Pipeline.Orders().Paused
		c.benchmark = g.commands.Benchmark.Benchmark()
	}
	for _, e := range g.walletEndpoints() {
		if e.Disabled() {
			c.disabled = append(c.disabled, e.Name())
		}
	}
	return c
}

func (c *carryOver) handTo(g *generation) {
	if c == nil {
		return
	}
	if g.Pipeline != nil {
		g.Pipeline.SetPaused(c.paused)
		g.commands.Benchmark.Recall(c.benchmark)
	}
	for _, e := range g.walletEndpoints() {
		e.SetEnabled(!slices.Contains(c.disabled, e.Name()))
	}
}

func (g *generation) walletEndpoints() (all []*fleet.Endpoint) {
	if g.Wallets == nil {
		return nil
	}
	for _, f := range g.Wallets.Fleets {
		all = append(all, f.Endpoints()...)
	}
	return all
}
