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
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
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
func (a *App) setUpWallets(ctx context.Context) (err error) {
	cfg := &a.Config.Wallets
	if !cfg.Enabled() {
		if exists, err := signals.Exists(ctx, a.DB.DB); !exists {
			return err
		}
	}
	if a.Wallets, err = OpenWallets(ctx, a.Config, a.DB, a.Jobs, a.Log.Logger); err != nil {
		return err
	}
	w := a.Wallets
	source := &overview.Source{Store: w.Store, Jobs: a.Jobs, Syncer: w.Syncer, Served: w.History.Chains()}
	a.Monitor.SetWallets(source)
	a.Monitor.Handle(monitor.AddWallet, source.AddWallet)
	a.Monitor.Handle(monitor.ResyncWallet, source.ResyncWallet)
	for _, f := range w.Fleets {
		a.Monitor.AddFleet(f, func(_ *fleet.Endpoint, e *monitor.Endpoint) { e.Wallet = true })
	}
	a.serveWallets()
	if !cfg.Enabled() {
		return nil
	}
	a.Log.Logger.Info("syncing wallets", "chains", w.Chains(), "consumers", len(cfg.Consumers))
	return w.Start(ctx)
}

func (a *App) serveWallets() {
	w := a.Wallets
	admin := &api.API{Store: w.Store, Admin: w.Admin, Chains: w.Chains(), Log: a.Log.Logger}
	for _, route := range admin.Routes() {
		if route.Changes {
			route.Handler = a.Web.RequireToken(route.Handler)
		}
		a.Web.Handle(route.Pattern, route.Handler)
	}
	if secret := w.Config.MoralisStreams.Secret; secret != "" {
		a.Web.Handle("POST /webhooks/moralis", webhook.NewMoralis(secret, w.Admin, a.Log.Logger))
	}
}
