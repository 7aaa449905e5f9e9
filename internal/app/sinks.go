package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/delivery"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// NewSinks returns the runner of a process or a command, with no sink configured yet.
func NewSinks(db *Database, changes *feed.Feed, client *jobs.Client, log *slog.Logger) *delivery.Runner {
	return delivery.New(delivery.Options{
		DB: db.DB, Feed: changes, Jobs: client, Log: log,
		Waiting: func(ctx context.Context, db *pg.DB, sink string) (int64, error) {
			return store.CountWaiting(ctx, db, sink, monitor.MaxWalletMessages)
		},
	})
}

// setUpSinks comes before the wallets, which deliver to the same sinks.
func (g *generation) setUpSinks(ctx context.Context) error {
	g.Sinks = NewSinks(g.DB, g.Feed, g.Jobs, g.Log.Logger)
	if err := g.Sinks.Configure(ctx, g.Config.AllSinks()); err != nil {
		return err
	}
	g.Monitor.SetSinks(g.Sinks.Status)
	g.Monitor.AddProblems(g.Sinks.Problems)
	g.commands.Sinks = g.Sinks
	g.Go(g.Sinks.Run)
	g.Serve(func(ctx context.Context) error {
		<-ctx.Done()
		g.Sinks.Set.Close()
		return nil
	})
	return nil
}
