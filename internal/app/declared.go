package app

import (
	"context"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const indexRetry = time.Minute

// setUpDeclaredIndexes builds them beside the pipeline. A run that ends by itself builds them
// first, since it might otherwise end before they are whole.
func (g *generation) setUpDeclaredIndexes(ctx context.Context) error {
	if g.Pipeline == nil {
		return nil
	}
	if g.endsByItself() {
		g.Monitor.SetState(monitor.Starting, "preparing the tables and their indexes")
		return declared.KeepIndexes(ctx, g.DB.DB, g.Log.Logger, g.Handlers)
	}
	g.Go(func(ctx context.Context) error {
		for {
			err := declared.KeepIndexes(ctx, g.DB.DB, g.Log.Logger, g.Handlers)
			if err == nil || ctx.Err() != nil {
				return nil
			}
			g.Log.Logger.Warn("a declared index is not built; trying again in a minute", "error", err)
			_ = sleep.For(ctx, indexRetry) // the next round sees a stop
		}
	})
	return nil
}

// endsByItself reports whether the process exits once it has its heights.
func (g *generation) endsByItself() bool {
	onlyStores := !slices.ContainsFunc(g.Config.Network.Endpoints, func(e config.Endpoint) bool { return e.Kind != config.KindStore })
	return (g.Config.Indexer.EndHeight > 0 || onlyStores) && !g.Stay
}
