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

	"github.com/basalt-indexer/basalt/internal/blocks/blame"
	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/history"
	"github.com/basalt-indexer/basalt/internal/blocks/retention"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// A drain ends within the 10 s that container runtimes allow before they kill.
const (
	drainFetches = 3 * time.Second
	drainWrites  = 7 * time.Second
	closeRun     = 2 * time.Second
)

// Index is a chain, and the tables that it is indexed into.
type Index struct {
	DB       *pg.DB
	Source   source.Source
	Handlers []events.Handler
	Log      *slog.Logger
}

// Options configure a pipeline.
type Options struct {
	Index
	Settings config.Indexer
	// Stay keeps Run going after a bounded window is done, so that retries still work.
	Stay bool
	// Notice is how long a new indexer.keep waits before it removes anything; 20 s if zero.
	Notice time.Duration
	// BeforeFetch runs in order once the chain is known. An outage of the database repeats it.
	BeforeFetch []func(context.Context) error
}

// Pipeline is one run of the indexer. Its methods are safe for concurrent use.
type Pipeline struct {
	Options
	plan          *planner
	fetcher       *blame.Fetcher
	history       *history.Watch
	suspected     chan struct{} // a fetched block has not linked to a stored one
	keeper        *retention.Keeper
	queue         *queue
	totals        totals
	ready         chan struct{}
	run           atomic.Int64
	deadLetterLog rate.Sometimes
	timeoutLog    rate.Sometimes
	writeLimit    writeLimit

	// Set by Run before any work starts.
	writer commit.Writer
	claims *coverage.Claims
	fail   context.CancelCauseFunc
}

// New returns a pipeline that does nothing until Run.
func New(opts Options) *Pipeline {
	return &Pipeline{
		Options:       opts,
		plan:          newPlanner(opts.Settings, opts.Handlers),
		fetcher:       blame.New(opts.Source),
		history:       opts.newWatch(),
		suspected:     make(chan struct{}, 1),
		keeper:        retention.New(opts.DB, opts.Source, opts.Handlers, time.Duration(opts.Settings.Keep)),
		queue:         newQueue(opts.Settings.QueueDepth),
		ready:         make(chan struct{}),
		deadLetterLog: rate.Sometimes{First: 50, Interval: time.Second},
		timeoutLog:    rate.Sometimes{Interval: time.Minute},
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
	if p.plan.frozen().following() {
		defer p.DB.ReserveForTip(planning)()
	}

	var upkeep, fetchers, writers sync.WaitGroup
	p.spawn(&upkeep, func() { p.watchNodes(planning) })
	p.spawn(&upkeep, func() { p.watchHistory(planning) })
	p.spawn(&upkeep, func() { p.findGenesis(planning) })
	p.spawn(&upkeep, func() { stopPlanning(p.keepUp(planning)) })
	if p.Settings.Keep > 0 {
		p.spawn(&upkeep, func() { p.retain(planning) })
	}
	for range p.writers() {
		p.spawn(&writers, func() { p.write(writing) })
	}
	for {
		j, ok := p.plan.next(planning)
		if !ok {
			break
		}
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
	keep := coverage.Everywhere
	if s := p.Settings; s.PruneOutsideWindow && !s.EarliestMode {
		keep.From = s.StartHeight
		if s.EndHeight > 0 {
			keep.To = s.EndHeight
		}
	}
	err := p.retryDatabase(ctx, pg.IsOutage, func() error {
		if err := p.prepare(ctx, p.history, p.plan.setPhase); err != nil {
			return err
		}
		p.heedHistory()
		for _, h := range p.Handlers {
			kept := keep
			if own := events.StartOf(h); own > 0 && p.Settings.PruneOutsideWindow {
				kept.From = own
			}
			if err := coverage.Tidy(ctx, p.DB, h.Name(), kept); err != nil {
				return err
			}
		}
		for _, step := range p.BeforeFetch {
			p.plan.setPhase("learning the chain's validators and message types")
			if err := step(ctx); err != nil {
				return err
			}
		}
		if p.Settings.Keep > 0 {
			p.plan.setPhase("finding the oldest block to keep")
			if err := p.findCut(ctx); err != nil {
				return err
			}
		}
		p.plan.setNodes(p.Source.Nodes())
		if err := errors.Join(p.sweep(ctx, 0), p.load(ctx)); err != nil {
			return err
		}
		run, err := coverage.StartRun(ctx, p.DB)
		p.run.Store(int64(run))
		return err
	})
	if err != nil {
		return err
	}
	p.writer = commit.Writer{DB: p.DB, Handlers: p.Handlers, Run: coverage.RunID(p.run.Load())}
	p.claims = coverage.NewClaims(ctx, p.DB, p.writer.Run)
	p.plan.setPhase("")
	p.Log.Info("indexing", "chain", p.Source.ChainID(), "heights", p.plan.frozen().bounds().String(),
		"follow", p.plan.frozen().following(), "handlers", events.Names(p.Handlers))
	close(p.ready)
	return nil
}

// finish records the end of the run. planned and wrote are why the planning and the writing stopped.
func (p *Pipeline) finish(ctx context.Context, planned, wrote error) (err error) {
	reason := coverage.EndedGracefully
	if wrote != nil && !errors.Is(wrote, context.Canceled) {
		reason = coverage.EndedInError
		err = wrote
	} else if holes := p.plan.holes(); errors.Is(planned, errFinished) && len(holes) > 0 {
		err = &HolesError{holes}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeRun)
	defer cancel()
	if err := coverage.EndRun(ctx, p.DB, p.writer.Run, reason); err != nil {
		p.Log.Warn("the run's end was not recorded", "error", err)
	}
	p.Log.Info("indexing stopped", "blocks", p.totals.blocks.Load(), "rows", p.totals.rows.Load())
	return err
}

// spawn runs work in a goroutine. A panic ends the run in order, so the terminal is restored.
func (p *Pipeline) spawn(group *sync.WaitGroup, work func()) {
	group.Go(func() {
		err := panics.Run(func() error {
			work()
			return nil
		})
		if err != nil {
			p.fail(err)
		}
	})
}

// writers leaves four connections to the claims, the tip, the upkeep and the readers.
func (p *Pipeline) writers() int { return max(1, p.DB.PoolSize()-4) }
