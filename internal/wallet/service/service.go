// Package service puts the wallet pipeline together from its configuration, for the running
// process and for the wallet commands alike.
package service

import (
	"context"
	"log/slog"
	"slices"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet/notify"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/registry"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// Service is the pipeline on one database. It does no work until [Service.Start].
type Service struct {
	*syncer.Syncer
	Sources
	Store  *store.Store
	Jobs   *jobs.Client
	Config *config.Wallets
}

// Open migrates the database. It makes no request to any source.
func Open(ctx context.Context, cfg *config.Wallets, sources Sources, db *pg.DB, client *jobs.Client, log *slog.Logger) (*Service, error) {
	if err := client.Migrate(ctx); err != nil {
		return nil, err
	}
	tables, err := store.Open(ctx, db, notify.NewOutbox(client, cfg.Sinks()))
	if err != nil {
		return nil, err
	}
	prices := price.NewCache(tables, price.CacheOptions{
		Source: sources.Prices, Resolution: cfg.PriceResolution, Retry: cfg.PriceRetry, Refresh: cfg.PriceRefresh, Spam: cfg.Spam, Log: log,
	})
	worker := syncer.NewSyncer(syncer.NewAdmin(tables, client), sources.History, prices, cfg, log)
	return &Service{Syncer: worker, Sources: sources, Store: tables, Jobs: client, Config: cfg}, nil
}

// Start stores the rules about tokens and registers all the work, which the job client's Run then does.
func (s *Service) Start(ctx context.Context, sinks *sink.Set) error {
	if err := s.ApplyRules(ctx, s.Config); err != nil {
		return err
	}
	s.Register()
	notify.Register(s.Jobs, s.Store.DB, sinks)
	return nil
}

// Sources are the outside services.
type Sources struct {
	History  syncer.Source
	Balances overview.Balancer
	// Prices is nil if none are configured.
	Prices price.Source
	// Fleets hold the endpoints of them all.
	Fleets []*fleet.Fleet
}

// Connect sets up the configured sources without making a request. Its errors are a [*config.Error].
func Connect(cfg *config.Wallets, log *slog.Logger) (Sources, error) {
	var providers []provider.Spec
	for _, p := range cfg.Providers {
		providers = append(providers, provider.Spec{
			Type: p.Type, Name: p.Name, URL: p.URL, APIKey: p.APIKey, Chains: p.Chains,
			Headers: p.Headers, RateLimit: p.RateLimit, ScanBlocks: p.ScanBlocks,
		})
	}
	router, err := registry.Open(providers, provider.Options{Timeout: cfg.Timeout, Retries: cfg.Retries, Networks: cfg.Networks(), Log: log})
	if err != nil {
		return Sources{}, &config.Error{Problems: []string{"wallets.providers: " + err.Error()}}
	}
	for _, chain := range cfg.AcceptedChains {
		if !slices.Contains(router.Chains(), chain) {
			return Sources{}, &config.Error{Problems: []string{"wallets.accepted_chains: none of wallets.providers serves " + string(chain)}}
		}
	}
	sources := Sources{History: router, Balances: router, Fleets: []*fleet.Fleet{router.Fleet()}}
	if len(cfg.Prices) == 0 || len(providers) == 0 {
		return sources, nil
	}
	var specs []price.Spec
	for _, p := range cfg.Prices {
		specs = append(specs, price.Spec(p))
	}
	prices, err := price.New(specs, price.Options{Timeout: cfg.Timeout, Retries: cfg.Retries, Networks: cfg.Networks(), Log: log})
	if err != nil {
		return Sources{}, &config.Error{Problems: []string{"wallets.prices: " + err.Error()}}
	}
	sources.Prices = prices
	sources.Fleets = append(sources.Fleets, prices.Fleet())
	return sources, nil
}
