package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/capacity"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
)

// NewBench returns the capacity sweep over the configured nodes, plugged into m.
// It needs no database. The caller closes it.
func NewBench(cfg *config.Config, m *live.Monitor, opts capacity.Options) (*capacity.Bench, error) {
	return newBench(cfg, m, opts, nil)
}

// newBench asks inUse, the endpoints of a pool of the same config, which are disabled.
func newBench(cfg *config.Config, m *live.Monitor, opts capacity.Options, inUse []*fleet.Endpoint) (*capacity.Bench, error) {
	handlers, _ := SelectHandlers(cfg)
	targets, err := capacity.Nodes(ClientOptions(cfg, slog.New(slog.DiscardHandler)), events.FilterOf(handlers))
	if err != nil {
		return nil, err
	}
	for i, e := range inUse {
		targets[i].Disabled = e.Disabled
	}
	opts.Targets = targets
	opts.MaxWorkers = cfg.Indexer.HardMax
	bench := capacity.New(opts)
	m.SetBenchmark(bench)
	return bench, nil
}

func (g *generation) setUpBenchmark(context.Context) error {
	if g.Pipeline == nil {
		return nil
	}
	opts := capacity.Options{Plan: capacity.DefaultPlan, Hold: g.Pipeline.Hold, Apply: g.applyAdvice}
	bench, err := newBench(g.Config, g.Monitor, opts, g.Client.Fleet().Endpoints())
	if err != nil {
		return err
	}
	g.commands.Benchmark = bench
	g.Go(func(ctx context.Context) error {
		<-ctx.Done()
		bench.Close()
		return nil
	})
	return nil
}

// applyAdvice replaces the limits of the endpoints that were measured, and leaves the others'.
func (g *generation) applyAdvice(measured []string, advice monitor.BenchAdvice) {
	g.Pipeline.SetWorkers(advice.Workers)
	g.Pipeline.SetBatchSize(advice.BatchSize)
	for _, e := range g.Client.Fleet().Endpoints() {
		if slices.Contains(measured, e.Name()) {
			e.SetMaxInFlight(advice.LimitOf(e.Name()))
		}
	}
}

// SaveAdvice returns the command that writes the advice of a bench from NewBench to the config file.
func SaveAdvice(cfg *config.Config, source config.Options, bench *capacity.Bench) live.CommandFunc {
	return func(_ context.Context, cmd monitor.Command) (monitor.Result, error) {
		run := bench.Benchmark().Current
		if run == nil || run.Advice == nil {
			return monitor.Result{}, fmt.Errorf("%w: there is no advice to save until a sweep has finished", monitor.ErrInvalid)
		}
		advised := cfg.Clone()
		advised.Indexer.FetchWorkers = run.Advice.Workers
		advised.Indexer.FetchBatchSize = run.Advice.BatchSize
		for i, name := range bench.Names() {
			e := &advised.Network.Endpoints[i]
			e.MaxInFlight = cmp.Or(run.Advice.LimitOf(name), e.MaxInFlight)
		}
		result, _, err := save(config.Tuning{Filed: cfg, Running: advised}, source, cmd.Confirm)
		return result, err
	}
}
