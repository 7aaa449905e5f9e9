package app

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/aggregate"
	"github.com/basalt-indexer/basalt/internal/lava/oldview"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// scriptGrace lets the operator's SQL finish when a short bounded run ends before it.
const scriptGrace = 10 * time.Second

func (g *generation) setUpAggregates(ctx context.Context) error {
	rollup := oldview.Rollup{Schema: g.DB.Schema, Log: g.Log.Logger}
	runner, err := aggregate.New(ctx, g.DB.DB, g.Jobs, g.Log.Logger, aggregate.Read(g.Config.AggregatesDir), rollup)
	if err != nil {
		return err
	}
	g.Monitor.AddData(func(ctx context.Context, into *monitor.Data) error {
		list, err := runner.Status(ctx)
		into.Aggregates = append(into.Aggregates, list...)
		return err
	})
	g.Go(func(ctx context.Context) error {
		if g.AwaitBlocks(ctx) {
			lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
			defer cancel()
			defer context.AfterFunc(ctx, func() { time.AfterFunc(scriptGrace, cancel) })()
			g.snapshotTables.Wait()
			runner.Apply(lingering)
		}
		return nil
	})
	return runner.Schedule(ctx)
}
