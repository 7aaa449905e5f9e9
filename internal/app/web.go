package app

import (
	"context"
	"net"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/web"
)

// openWeb makes a.Web, and returns the work that serves it. It comes before the
// database, so that health checks are answered during a long migration.
func (a *App) openWeb(ctx context.Context) (serve func(context.Context) error, err error) {
	cfg := a.Config
	certificate, err := WebCertificate(cfg)
	if err != nil {
		return nil, err
	}
	a.Web = web.New(web.Options{
		Monitor: a.Monitor, Snapshotters: a.reportSnapshots, BlockTime: a.blockTime,
		Token: cfg.Web.Token, ProtectReads: cfg.Web.ProtectReads, Certificate: certificate,
		GraphQL: web.GraphQL(cfg.GraphQL), Log: a.Log.Logger, AsReader: pg.AsReader,
	})
	idle := func(context.Context) error { return nil }
	if !cfg.Web.Enabled {
		return idle, nil
	}
	listener, err := web.Listen(ctx, cfg.Web.Addr)
	switch {
	case err == nil:
		a.webIsOpen = !cfg.Web.ProtectReads && !listener.Addr().(*net.TCPAddr).IP.IsLoopback()
		return func(ctx context.Context) error { return a.Web.Serve(ctx, listener) }, nil
	case cfg.Web.Addr != config.Default().Web.Addr:
		return nil, err
	}
	// Nobody chose this port, and it is a common one.
	a.Log.Logger.Warn("running without the web server", "error", err)
	a.Monitor.AddProblems(func() []monitor.Problem {
		return []monitor.Problem{{Kind: monitor.NoWebServer, Text: "no web server: " + err.Error()}}
	})
	return idle, nil
}

// WebCertificate returns what the web server speaks TLS with, or nil if it does not.
func WebCertificate(cfg *config.Config) (*web.Certificate, error) {
	if !cfg.Web.Enabled || cfg.Web.TLS.Cert == "" {
		return nil, nil
	}
	certificate, err := web.LoadCertificate(cfg.Web.TLS.Cert, cfg.Web.TLS.Key)
	if err != nil {
		return nil, &config.Error{Problems: []string{err.Error()}}
	}
	return certificate, nil
}

// reportSnapshots marks its own context, since its route takes any method.
func (a *App) reportSnapshots(ctx context.Context, into *monitor.Data) error {
	if g := a.shown.Load(); g != nil {
		return g.snapshots.Report(pg.AsReader(ctx), into)
	}
	return nil
}

// blockTime asks a healthy node that holds the height for its header. It returns zero if none tells.
func (a *App) blockTime(ctx context.Context, height int64) time.Time {
	g := a.shown.Load()
	if g == nil || g.Client == nil {
		return time.Time{}
	}
	for _, n := range g.Client.Nodes() {
		if !n.Healthy() || !n.Holds.Contains(height) {
			continue
		}
		batch, err := g.Client.Fetch(fleet.Quiet(ctx), source.Request{Heights: span.At(height), From: n.Endpoint})
		if err == nil {
			defer batch.Release()
			return batch.Blocks[0].Time
		}
	}
	return time.Time{}
}
