package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/capacity"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
)

// NewBench returns the capacity sweep over the configured nodes, plugged into m.
// It needs no database. The caller closes it.
func NewBench(cfg *config.Config, m *live.Monitor, opts capacity.Options) (*capacity.Bench, error) {
	handlers, _ := SelectHandlers(cfg)
	targets, err := capacity.Nodes(ClientOptions(cfg, slog.New(slog.DiscardHandler)), events.FilterOf(handlers))
	if err != nil {
		return nil, err
	}
	opts.Targets, opts.MaxWorkers = targets, cfg.Indexer.HardMax
	bench := capacity.New(opts)
	m.SetBenchmark(bench)
	for _, op := range []monitor.Op{monitor.StartBenchmark, monitor.CancelBenchmark, monitor.ApplyBenchmark} {
		m.Handle(op, bench.Do)
	}
	return bench, nil
}

func (a *App) setUpBenchmark(context.Context) error {
	if a.Pipeline == nil {
		return nil
	}
	bench, err := NewBench(a.Config, a.Monitor, capacity.Options{Plan: capacity.DefaultPlan, Hold: a.Pipeline.Hold, Apply: a.applyAdvice})
	if err != nil {
		return err
	}
	a.Go(func(ctx context.Context) error {
		<-ctx.Done()
		bench.Close()
		return nil
	})
	return nil
}

// applyAdvice replaces the limits of the endpoints that were measured, and leaves the others'.
func (a *App) applyAdvice(measured []string, advice monitor.BenchAdvice) {
	a.Pipeline.SetWorkers(advice.Workers)
	a.Pipeline.SetBatchSize(advice.BatchSize)
	limits := map[string]int{}
	for _, name := range measured {
		limits[name] = 0
	}
	for _, limit := range advice.Limits {
		limits[limit.Endpoint] = limit.MaxInFlight
	}
	for _, e := range a.Client.Fleet().Endpoints() {
		if limit, ok := limits[e.Name()]; ok {
			e.SetMaxInFlight(limit)
		}
	}
}
