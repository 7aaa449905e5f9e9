package app

import (
	"context"
	"sync"

	"github.com/basalt-indexer/basalt/internal/lava"
)

func (g *generation) setUpSnapshots(context.Context) error {
	if g.Pipeline == nil {
		return nil
	}
	g.Monitor.AddData(g.snapshots.Report)
	g.commands.RetrySnapshot = g.snapshots.Retry
	g.snapshotTables.Add(1)
	g.Go(func(ctx context.Context) error {
		tried := sync.OnceFunc(g.snapshotTables.Done)
		defer tried()
		if !g.AwaitBlocks(ctx) {
			return nil
		}
		return g.snapshots.Run(ctx, lava.Process{Config: g.Config, DB: g.DB.DB, Chain: g.Client, Log: g.Log.Logger, Tried: tried})
	})
	return nil
}
