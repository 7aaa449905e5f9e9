package lava

import (
	"context"
	"maps"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denomprices"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
)

// sources are what the snapshotters read. A node is nil if it is not configured.
type sources struct {
	rewards, supply *lcd.Client
	prices          *denomprices.Source
}

// openSources returns clients that last as long as ctx. Snapshotters on one node share their block searches.
func openSources(ctx context.Context, cfg *config.Config, chainID string) (from sources, err error) {
	openNode := func(url string, headers config.Headers) (*lcd.Client, error) {
		if url == "" {
			return nil, nil
		}
		spec := fleet.Spec{URL: url, Headers: headers}
		for _, e := range cfg.Network.Endpoints {
			if e.Kind == config.KindREST && e.URL == url { // the operator's limits hold here too
				spec = fleet.Spec{URL: url, Headers: headers, Name: e.Name, MaxInFlight: e.MaxInFlight, RateLimit: e.RateLimit}
			}
		}
		client, err := lcd.New(lcd.Options{Node: spec, ChainID: chainID})
		if err == nil {
			context.AfterFunc(ctx, client.Close)
		}
		return client, err
	}
	forRewards := cfg.Snapshotters.ProviderRewards
	from.rewards, err = openNode(forRewards.RESTURL, forRewards.RESTHeaders)
	if err != nil {
		return from, err
	}
	forSupply := cfg.Snapshotters.Supply
	if forSupply.RESTURL == forRewards.RESTURL && maps.Equal(forSupply.RESTHeaders, forRewards.RESTHeaders) {
		from.supply = from.rewards
	} else {
		from.supply, err = openNode(forSupply.RESTURL, forSupply.RESTHeaders)
	}
	if err != nil {
		return from, err
	}
	forPrices := cfg.Snapshotters.DenomPrices
	from.prices, err = denomprices.NewSource(forPrices.CoinGeckoAPIURL, forPrices.RESTHeaders, 2*time.Second)
	if err != nil {
		return from, err
	}
	context.AfterFunc(ctx, from.prices.Close)
	return from, nil
}
