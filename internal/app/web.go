package app

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/web"
)

// openWeb makes a.Web, and returns the work that serves it. It comes before the
// database, so that health checks are answered during a long migration.
func (a *App) openWeb(ctx context.Context) (serve func(context.Context) error, err error) {
	cfg := a.Config
	a.Web = web.New(web.Options{
		Monitor: a.Monitor, Snapshotters: a.reportSnapshots, Token: cfg.Web.Token, StallTimeout: cfg.Indexer.StallTimeout,
		GraphQL: web.GraphQL(cfg.GraphQL), Log: a.Log.Logger,
	})
	idle := func(context.Context) error { return nil }
	if !cfg.Web.Enabled {
		return idle, nil
	}
	listener, err := web.Listen(ctx, cfg.Web.Addr)
	switch {
	case err == nil:
		return func(ctx context.Context) error { return a.Web.Serve(ctx, listener) }, nil
	case cfg.Web.Addr != config.Default().Web.Addr:
		return nil, err
	}
	// Nobody chose this port, and it is a common one.
	a.Log.Logger.Warn("running without the web server", "error", err)
	a.Monitor.AddWarnings(func() []string { return []string{"No web server: " + err.Error()} })
	return idle, nil
}
