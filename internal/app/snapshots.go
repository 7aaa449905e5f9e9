package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/snapshot"
	"github.com/basalt-indexer/basalt/internal/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/snapshot/prices"
	"github.com/basalt-indexer/basalt/internal/snapshot/rewards"
	"github.com/basalt-indexer/basalt/internal/snapshot/supply"
	"github.com/basalt-indexer/basalt/internal/store"
)

const noRESTNode = "it needs a REST node: add a rest endpoint, or set snapshotters.provider_rewards.rest_url"

// mainnetGenesis spares the commonest chain an archive node, or a download of its genesis file.
var mainnetGenesis = time.Date(2024, 1, 17, 15, 0, 0, 0, time.UTC)

// snapshotJobs returns the snapshotters that the config selects. A new one is a package and a line here.
func (a *App) snapshotJobs(nodes *restNodes, gecko *prices.CoinGecko) []snapshot.Job {
	cfg, db := a.Config.Snapshotters, a.DB.DB
	jobs := []snapshot.Job{
		{Snapshotter: rewards.New(db, nodes.rewards, cfg.ProviderRewards.Concurrency), Earliest: cfg.ProviderRewards.EarliestDate.Time()},
		{Snapshotter: prices.New(db, gecko), Earliest: cfg.DenomPrices.EarliestDate.Time()},
		{Snapshotter: supply.New(db, nodes.supply), Earliest: cfg.Supply.EarliestDate.Time()},
	}
	// With no rewards to value, CoinGecko is called only for an operator who asks for prices by name.
	pricesNamed := slices.ContainsFunc(cfg.Handlers, func(name string) bool { return strings.EqualFold(name, prices.Name) })
	idle := map[string]bool{rewards.Name: nodes.rewards == nil, prices.Name: nodes.rewards == nil && !pricesNamed, supply.Name: nodes.supply == nil}
	for i := range jobs {
		if idle[jobs[i].Name()] {
			jobs[i].Idle = noRESTNode
		}
	}
	return slices.DeleteFunc(jobs, func(j snapshot.Job) bool { return !cfg.Handlers.Selects(j.Name()) })
}

func (a *App) setUpSnapshots(context.Context) error {
	if a.Pipeline != nil {
		a.Monitor.AddData(a.reportSnapshots)
		a.snapshotTables.Add(1)
		a.Go(a.runSnapshots)
	}
	return nil
}

// reportSnapshots reports nothing until the chain is known to be Lava.
func (a *App) reportSnapshots(ctx context.Context, into *monitor.Data) error {
	if runner := a.snapshots.Load(); runner != nil {
		return runner.Report(ctx, into)
	}
	return nil
}

func (a *App) runSnapshots(ctx context.Context) error {
	tried := sync.OnceFunc(a.snapshotTables.Done)
	defer tried()
	if !a.AwaitBlocks(ctx) || !strings.HasPrefix(a.Client.ChainID(), "lava") {
		return nil
	}
	cfg := a.Config.Snapshotters
	nodes, err := a.openRESTNodes(ctx)
	if err != nil {
		return err
	}
	gecko, err := prices.NewCoinGecko(cfg.DenomPrices.CoinGeckoAPIURL, cfg.DenomPrices.RESTHeaders, 2*time.Second)
	if err != nil {
		return err
	}
	defer gecko.Close()
	jobs := a.snapshotJobs(nodes, gecko)
	busy := slices.ContainsFunc(jobs, func(j snapshot.Job) bool { return j.Idle == "" })

	for wait := time.Second; len(jobs) > 0; wait = min(4*wait, cfg.CheckInterval) {
		runner, err := a.openSnapshots(ctx, nodes, jobs)
		tried()
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			a.snapshots.Store(runner)
			a.Monitor.Handle(monitor.RetrySnapshot, runner.Retry)
			runner.Run(ctx)
			return nil
		case errors.Is(err, store.ErrNewer):
			return err
		case !busy:
			return nil
		}
		a.Log.Logger.Warn("snapshots cannot start yet", "error", err)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
	return nil
}

func (a *App) openSnapshots(ctx context.Context, nodes *restNodes, jobs []snapshot.Job) (*snapshot.Runner, error) {
	anchor, err := a.snapshotAnchor(ctx, nodes.supply)
	if err != nil {
		return nil, fmt.Errorf("no node tells the genesis time, so set snapshotters.provider_rewards.snapshot_anchor: %w", err)
	}
	return snapshot.Open(ctx, snapshot.Options{DB: a.DB.DB, Jobs: jobs, Anchor: anchor, Interval: a.Config.Snapshotters.CheckInterval, Log: a.Log.Logger})
}

func (a *App) snapshotAnchor(ctx context.Context, archive *lcd.Client) (time.Time, error) {
	if anchor := a.Config.Snapshotters.ProviderRewards.SnapshotAnchor.Time(); !anchor.IsZero() {
		return anchor, nil
	}
	if a.Client.ChainID() == "lava-mainnet-1" {
		return mainnetGenesis, nil
	}
	genesis, err := a.Client.Genesis(ctx)
	if err != nil && archive != nil {
		return archive.GenesisTime(ctx)
	}
	return genesis.Time, err
}

// restNodes are the snapshotters' nodes. Each is nil if it is not configured.
type restNodes struct{ rewards, supply *lcd.Client }

// openRESTNodes returns clients that last as long as ctx. Snapshotters on one URL share their block searches.
func (a *App) openRESTNodes(ctx context.Context) (nodes *restNodes, err error) {
	open := func(url string, headers config.Headers) (*lcd.Client, error) {
		if url == "" {
			return nil, nil
		}
		spec := fleet.Spec{URL: url, Headers: headers}
		for _, e := range a.Config.Network.Endpoints {
			if e.Kind == config.KindREST && e.URL == url { // the operator's limits hold here too
				spec.Name, spec.MaxInFlight, spec.RateLimit = e.Name, e.MaxInFlight, e.RateLimit
			}
		}
		client, err := lcd.New(lcd.Options{Node: spec, ChainID: a.Client.ChainID()})
		if err == nil {
			context.AfterFunc(ctx, client.Close)
		}
		return client, err
	}
	forRewards, forSupply := a.Config.Snapshotters.ProviderRewards, a.Config.Snapshotters.Supply
	nodes = &restNodes{}
	if nodes.rewards, err = open(forRewards.RESTURL, forRewards.RESTHeaders); err != nil {
		return nil, err
	}
	if nodes.supply = nodes.rewards; forSupply.RESTURL != forRewards.RESTURL || !maps.Equal(forSupply.RESTHeaders, forRewards.RESTHeaders) {
		nodes.supply, err = open(forSupply.RESTURL, forSupply.RESTHeaders)
	}
	return nodes, err
}
