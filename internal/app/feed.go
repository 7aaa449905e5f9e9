package app

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/feed/feedapi"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const feedUpkeepInterval = 10 * time.Minute

func (g *generation) setUpFeed(context.Context) error {
	g.Feed = feed.New(g.DB.DB, Tables)
	api := feedapi.New(g.Feed, g.Log.Logger)
	g.Web.Handle("GET /api/feed", api)
	g.Serve(func(ctx context.Context) error {
		<-ctx.Done()
		api.Close()
		return nil
	})
	if g.Pipeline != nil {
		g.Go(g.keepFeed)
	}
	return nil
}

// keepFeed folds the log, and adds to it what an older Basalt on another host stores.
func (g *generation) keepFeed(ctx context.Context) error {
	for {
		g.noteFeedUpkeep(ctx, changelog.Fold(ctx, g.DB.DB, changelog.Daily))
		if err := sleep.For(ctx, feedUpkeepInterval); err != nil {
			return nil
		}
		tables, err := Tables(ctx, g.DB.Pool)
		if err == nil {
			err = adoptRows(ctx, g.DB.DB, tables)
		}
		g.noteFeedUpkeep(ctx, err)
	}
}

func (g *generation) noteFeedUpkeep(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		g.Log.Logger.Warn("cannot tidy the feed's log; trying again later", "error", err)
	}
}
