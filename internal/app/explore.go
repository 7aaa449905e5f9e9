package app

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/blocks/explore"
	"github.com/basalt-indexer/basalt/internal/lava"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// setUpExplorer comes after setUpFigures, whose providers it labels.
func (g *generation) setUpExplorer(context.Context) error {
	monikers := &lava.Monikers{DB: g.DB.DB, Tables: Tables, Snapshots: &g.snapshots, Log: g.Log.Logger}
	if g.Pipeline != nil {
		g.Go(monikers.Run)
	}
	g.Monitor.AddData(func(_ context.Context, into *monitor.Data) error {
		monikers.Label(into.TopProviders)
		return nil
	})
	usage := func(ctx context.Context, q monitor.UsageQuery) (monitor.UsageHistory, error) {
		history, err := relaypayment.UsageHistory(ctx, g.DB.DB, q)
		if pg.IsNoTableOrColumn(err) { // no payment was ever indexed
			return history, nil
		}
		monikers.Label(history.Partners)
		return history, err
	}
	g.Monitor.SetExplorer(explore.New(g.DB.DB, Tables, explore.ForConsole), usage)
	return nil
}
