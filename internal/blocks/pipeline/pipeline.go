// Package pipeline indexes a window of heights: it plans the gaps, fetches them, and commits
// rows with their coverage. It knows handlers only through the events seam.
//
//	planner ─ job ─▶ fetchers ─ parcel ─▶ queue ─▶ writers ─▶ PostgreSQL
//	        └ job at the tip ─▶ a fetcher that writes at once ─┘
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/guard"
	"github.com/basalt-indexer/basalt/internal/pipeline/bisect"
	"github.com/basalt-indexer/basalt/internal/pipeline/commit"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

// A drain ends within the 10 s that container runtimes allow before they kill.
const (
	drainFetches = 3 * time.Second
	drainWrites  = 7 * time.Second
	closeRun     = 2 * time.Second
)

// Source is a chain, and the tables that it is indexed into.
type Source struct {
	DB       *store.DB
	Client   *cosmos.Client // running
	Handlers []events.Handler
	Log      *slog.Logger
}

// Options configure a pipeline.
type Options struct {
	Source
	Settings config.Indexer
	// Stay keeps Run going after a bounded window is done, so that retries still work.
	Stay bool
}

// Pipeline is one run of the indexer. Its methods are safe for concurrent use.
type Pipeline struct {
	Options
	plan      *planner
	fetcher   *bisect.Fetcher
	sizer     *sizer
	queue     *queue
	totals    totals
	ready     chan struct{}
	run       atomic.Int64
	burialLog rate.Sometimes

	// Set by Run before any work starts.
	writer commit.Writer
	claims *store.Claims
	fail   context.CancelCauseFunc
}

// New returns a pipeline that does nothing until Run.
func New(opts Options) *Pipeline {
	return &Pipeline{
		Options: opts, plan: newPlanner(opts.Settings, opts.Handlers), fetcher: bisect.New(opts.Client),
		sizer: newSizer(opts.Settings.FetchBatchSize), queue: newQueue(opts.Settings.QueueDepth),
		ready: make(chan struct{}), burialLog: rate.Sometimes{First: 50, Interval: time.Second},
	}
}

// Ready is closed once the chain is known to be the database's own and the rollups are whole.
func (p *Pipeline) Ready() <-chan struct{} { return p.ready }

// HolesError is the end of a bounded run that could not store every height.
type HolesError struct{ Holes []Holes }

// Holes is the heights that one handler lacks.
type Holes struct {
	Handler                      string
	Dead, Dismissed, Unreachable span.Set
}

func (e *HolesError) Error() string {
	text := "finished with holes"
	for _, h := range e.Holes {
		for _, kind := range []struct {
			heights span.Set
			why     string
		}{
			{h.Dead, "dead letters; see basalt dead list"},
			{h.Dismissed, "dismissed; basalt dead retry tries them again"},
			{h.Unreachable, "held by no endpoint; add an archive node"},
		} {
			if len(kind.heights) > 0 {
				text += fmt.Sprintf("\n  %s: %v (%d, %s)", h.Handler, kind.heights, kind.heights.Len(), kind.why)
			}
		}
	}
	return text
}

var errFinished = errors.New("finished")

// Run indexes until drain is closed, ctx ends, or a bounded window is done. After a drain it
// stores what it has fetched. The error is nil, a *HolesError, or a fault that needs the operator.
func (p *Pipeline) Run(ctx context.Context, drain <-chan struct{}) error {
	writing, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	p.fail = fail
	fetching, stopFetching := context.WithCancel(writing)
	defer stopFetching()
	planning, stopPlanning := context.WithCancelCause(fetching)
	defer stopPlanning(nil)
	go func() {
		select {
		case <-drain:
			stopPlanning(nil)
		case <-planning.Done():
		}
	}()

	if err := p.start(planning); err != nil {
		if planning.Err() != nil {
			return nil
		}
		return err
	}
	defer p.claims.Close()

	var upkeep, fetchers, writers sync.WaitGroup
	p.spawn(&upkeep, func() { p.watchNodes(planning) })
	p.spawn(&upkeep, func() { p.findGenesis(planning) })
	p.spawn(&upkeep, func() { stopPlanning(p.keepUp(planning)) })
	for range p.writers() {
		p.spawn(&writers, func() { p.write(writing) })
	}
	for j, ok := p.plan.next(planning, p.batchSize); ok; j, ok = p.plan.next(planning, p.batchSize) {
		p.spawn(&fetchers, func() { p.fetch(fetching, writing, j) })
	}

	defer time.AfterFunc(drainFetches, stopFetching).Stop()
	defer time.AfterFunc(drainWrites, func() { fail(nil) }).Stop()
	fetchers.Wait()
	p.queue.close()
	writers.Wait()
	upkeep.Wait()
	return p.finish(ctx, context.Cause(planning), context.Cause(writing))
}

func (p *Pipeline) start(ctx context.Context) error {
	keep := store.Everywhere
	if s := p.Settings; s.PruneOutsideWindow && !s.EarliestMode {
		if keep.From = s.StartHeight; s.EndHeight > 0 {
			keep.To = s.EndHeight
		}
	}
	err := p.persist(ctx, "start", func() error {
		if err := p.Prepare(ctx, p.plan.setPhase); err != nil {
			return err
		}
		for _, h := range p.Handlers {
			if err := p.DB.Tidy(ctx, h.Name(), keep); err != nil {
				return err
			}
		}
		p.plan.setNodes(p.Client.Nodes())
		if err := errors.Join(p.sweep(ctx, 0), p.load(ctx)); err != nil {
			return err
		}
		run, err := p.DB.StartRun(ctx)
		p.run.Store(int64(run))
		return err
	})
	if err != nil {
		return err
	}
	p.writer = commit.Writer{DB: p.DB, Handlers: p.Handlers, Run: store.RunID(p.run.Load())}
	p.claims = p.DB.NewClaims(ctx, p.writer.Run)
	p.plan.setPhase("")
	p.Log.Info("indexing", "chain", p.Client.ChainID(), "heights", p.plan.window().String(),
		"follow", p.Settings.EndHeight == 0, "handlers", events.Names(p.Handlers))
	close(p.ready)
	return nil
}

func (p *Pipeline) finish(ctx context.Context, planned, wrote error) (err error) {
	reason := store.EndedGracefully
	if wrote != nil && !errors.Is(wrote, context.Canceled) {
		reason, err = store.EndedInError, wrote
	} else if holes := p.plan.holes(); errors.Is(planned, errFinished) && len(holes) > 0 {
		err = &HolesError{holes}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeRun)
	defer cancel()
	if err := p.DB.EndRun(ctx, p.writer.Run, reason); err != nil {
		p.Log.Warn("the run's end was not recorded", "error", err)
	}
	p.Log.Info("indexing stopped", "blocks", p.totals.blocks.Load(), "rows", p.totals.rows.Load())
	return err
}

// spawn runs work in a goroutine. A panic ends the run in order, so the terminal is restored.
func (p *Pipeline) spawn(group *sync.WaitGroup, work func()) {
	group.Go(func() {
		if err := guard.Run(func() error { work(); return nil }); err != nil {
			p.fail(err)
		}
	})
}

// writers leaves four connections to the claims, the tip, the upkeep and the readers.
func (p *Pipeline) writers() int { return max(1, p.DB.PoolSize()-4) }

func (p *Pipeline) batchSize() int64 { return min(p.sizer.size(), p.fetcher.Fit()) }
