package service

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/pricing"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/registry"
	"github.com/basalt-indexer/basalt/internal/wallet/sync"
)

// Sources are the outside services.
type Sources struct {
	History  sync.Source
	Balances overview.Balancer
	// Prices is nil if none are configured.
	Prices pricing.Source
	// Fleets hold the endpoints of them all.
	Fleets []*fleet.Fleet
}

// Connect sets up the configured sources without making a request. Its errors are a [*config.Error].
func Connect(cfg *config.Wallets, log *slog.Logger) (Sources, error) {
	sources, err := connect(cfg, log)
	if err != nil {
		return sources, &config.Error{Problems: []string{err.Error()}}
	}
	return sources, nil
}

func connect(cfg *config.Wallets, log *slog.Logger) (Sources, error) {
	wrapped, pricesAs := map[wallet.Chain]string{}, map[wallet.Chain]wallet.Chain{}
	for chain, c := range cfg.Chains {
		if c.WrappedNative != "" {
			wrapped[chain] = c.WrappedNative
		}
		if c.PricesAs != "" {
			pricesAs[chain] = c.PricesAs
		}
	}
	var providers []provider.Spec
	for _, p := range cfg.Providers {
		providers = append(providers, provider.Spec{
			Type: p.Type, Name: p.Name, URL: p.URL, APIKey: p.APIKey, Chains: p.Chains,
			Headers: p.Headers, RateLimit: p.RateLimit, ScanBlocks: p.ScanBlocks,
		})
	}
	router, err := registry.Open(providers, provider.Options{Timeout: cfg.Timeout, Retries: cfg.Retries, Wrapped: wrapped, Log: log})
	if err != nil {
		return Sources{}, fmt.Errorf("wallets.providers: %w", err)
	}
	for _, chain := range cfg.AcceptedChains {
		if !slices.Contains(router.Chains(), chain) {
			return Sources{}, fmt.Errorf("wallets.accepted_chains: none of wallets.providers serves %s", chain)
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
	prices, err := price.New(specs, price.Options{Timeout: cfg.Timeout, Retries: cfg.Retries, PricesAs: pricesAs, Log: log})
	if err != nil {
		return Sources{}, fmt.Errorf("wallets.prices: %w", err)
	}
	sources.Prices, sources.Fleets = prices, append(sources.Fleets, prices.Fleet())
	return sources, nil
}
