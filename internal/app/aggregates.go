package app

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/aggregate"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// scriptGrace lets the operator's SQL finish when a short bounded run ends before it.
const scriptGrace = 10 * time.Second

func (a *App) setUpAggregates(ctx context.Context) error {
	runner, err := aggregate.New(ctx, a.DB.DB, a.Jobs, a.Log.Logger, aggregate.Read(a.Config.AggregatesDir))
	if err != nil {
		return err
	}
	a.Monitor.AddData(func(ctx context.Context, into *monitor.Data) error {
		list, err := runner.Status(ctx)
		into.Aggregates = append(into.Aggregates, list...)
		return err
	})
	a.Go(func(ctx context.Context) error {
		if a.AwaitBlocks(ctx) {
			lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
			defer cancel()
			defer context.AfterFunc(ctx, func() { time.AfterFunc(scriptGrace, cancel) })()
			a.snapshotTables.Wait()
			runner.Apply(lingering)
		}
		return nil
	})
	return runner.Schedule(ctx)
}
