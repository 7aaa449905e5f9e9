package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/api"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/webhook"
)

// OpenWallets returns the wallet pipeline of a process or a command, migrated but not started.
func OpenWallets(ctx context.Context, cfg *config.Config, db *Database, client *jobs.Client, log *slog.Logger) (*service.Service, error) {
	sources, err := service.Connect(&cfg.Wallets, log)
	if err != nil {
		return nil, err
	}
	return service.Open(ctx, &cfg.Wallets, sources, db.DB, client, log)
}

// setUpWallets runs the pipeline if it is configured, and otherwise only shows the wallets that
// other processes keep in the database.
func (g *generation) setUpWallets(ctx context.Context) (err error) {
	cfg := &g.Config.Wallets
	if !cfg.Enabled() {
		if exists, err := store.Exists(ctx, g.DB.DB); !exists {
			return err
		}
	}
	g.Wallets, err = OpenWallets(ctx, g.Config, g.DB, g.Jobs, g.Log.Logger)
	if err != nil {
		return err
	}
	w := g.Wallets
	g.Monitor.SetWallets(&overview.Source{Store: w.Store, Jobs: g.Jobs, Syncer: w.Syncer, Served: w.History.Chains()})
	g.commands.Wallets = w
	for _, f := range w.Fleets {
		g.Monitor.AddFleet(f, func(_ *fleet.Endpoint, e *monitor.Endpoint) { e.Wallet = true })
		g.Serve(func(ctx context.Context) error {
			<-ctx.Done()
			f.Close()
			return nil
		})
	}
	g.serveWallets()
	if !cfg.Enabled() {
		return nil
	}
	g.Log.Logger.Info("syncing wallets", "chains", w.Chains(), "consumers", len(cfg.Sinks()))
	return w.Start(ctx, &g.Sinks.Set)
}

func (g *generation) serveWallets() {
	if g.webIsOpen {
		g.Log.Logger.Warn("anyone who can reach web.addr can read every wallet and the log; "+
			"bind it to loopback (127.0.0.1), or set web.token and web.protect_reads", "addr", g.Config.Web.Addr)
	}
	w := g.Wallets
	admin := &api.API{Store: w.Store, Admin: w.Admin, Do: g.commands.Do, Log: g.Log.Logger}
	for _, route := range admin.Routes() {
		if route.Changes {
			route.Handler = g.Web.RequireToken(route.Handler)
		}
		g.Web.Handle(route.Pattern, route.Handler)
	}
	const moralis = "POST /webhooks/moralis"
	if secret := w.Config.MoralisStreams.Secret; secret != "" {
		g.Web.Handle(moralis, webhook.NewMoralis(secret, w.Admin, g.Log.Logger))
	} else {
		g.Web.Unmount(moralis)
	}
}
