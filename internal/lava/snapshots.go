// Package lava wires up what Basalt does for the Lava chain alone. The parts are in the packages below it.
package lava

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denomprices"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/rewards"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/supply"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const noRESTNode = "it needs a REST node: add a rest endpoint, or set snapshotters.provider_rewards.rest_url"

// mainnetGenesis spares the commonest chain an archive node, or a download of its genesis file.
var mainnetGenesis = time.Date(2024, 1, 17, 15, 0, 0, 0, time.UTC)

// Process is what the snapshotters need of the process that they run in.
type Process struct {
	Config *config.Config
	DB     *pg.DB
	Chain  source.Source // which has learnt its chain id
	Log    *slog.Logger
	// Tried is called each time that the tables have been made, or could not be yet.
	Tried func()
}

// Snapshots runs the snapshotters that the config selects. The zero value is ready, and has none until Run.
type Snapshots struct {
	runner atomic.Pointer[snapshot.Runner]
	node   atomic.Pointer[lcd.Client] // the node of the rewards snapshotter, once Run has opened it
}

// Report adds the snapshotters' calendars to the Data tab.
func (s *Snapshots) Report(ctx context.Context, into *monitor.Data) error {
	if runner := s.runner.Load(); runner != nil {
		return runner.Report(ctx, into)
	}
	return nil
}

// Retry carries out monitor.RetrySnapshot.
func (s *Snapshots) Retry(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	if runner := s.runner.Load(); runner != nil {
		return runner.Retry(ctx, cmd)
	}
	return monitor.Result{}, fmt.Errorf("snapshots are %w", monitor.ErrUnavailable)
}

// Run takes snapshots until ctx ends. On a chain other than Lava it returns at once.
func (s *Snapshots) Run(ctx context.Context, p Process) error {
	if !strings.HasPrefix(p.Chain.ChainID(), "lava") {
		return nil
	}
	from, err := openSources(ctx, p.Config, p.Chain.ChainID())
	if err != nil {
		return err
	}
	s.node.Store(from.rewards)
	series := selectSeries(p, from)
	anyBusy := slices.ContainsFunc(series, func(s snapshot.Series) bool { return s.Idle == "" })

	for wait := time.Second; len(series) > 0; wait = min(4*wait, p.Config.Snapshotters.CheckInterval) {
		runner, err := openRunner(ctx, p, from, series)
		p.Tried()
		switch {
		case ctx.Err() != nil:
			return nil
		case err == nil:
			s.runner.Store(runner)
			return runner.Run(ctx)
		case errors.Is(err, pg.ErrNewer):
			return err
		case !anyBusy:
			return nil
		}
		p.Log.Warn("snapshots cannot start yet", "error", err)
		if err := sleep.For(ctx, wait); err != nil {
			return nil
		}
	}
	return nil
}

// selectSeries returns the snapshotters that the config selects. A new one is a package and a line here.
func selectSeries(p Process, from sources) (selected []snapshot.Series) {
	cfg := p.Config.Snapshotters
	add := func(snapshotter snapshot.Snapshotter, earliest config.Date, canRun bool) {
		series := snapshot.Series{Snapshotter: snapshotter, Earliest: earliest.Time()}
		if !canRun {
			series.Idle = noRESTNode
		}
		if cfg.Handlers.Selects(snapshotter.Name) {
			selected = append(selected, series)
		}
	}
	// With no rewards to value, CoinGecko is called only for an operator who asks for prices by name.
	pricesNamed := slices.ContainsFunc(cfg.Handlers, func(name string) bool { return strings.EqualFold(name, denomprices.Name) })

	add(rewards.New(p.DB, from.rewards, cfg.ProviderRewards.Concurrency), cfg.ProviderRewards.EarliestDate, from.rewards != nil)
	add(denomprices.New(p.DB, from.prices), cfg.DenomPrices.EarliestDate, from.rewards != nil || pricesNamed)
	add(supply.New(p.DB, from.supply), cfg.Supply.EarliestDate, from.supply != nil)
	return selected
}

func openRunner(ctx context.Context, p Process, from sources, series []snapshot.Series) (*snapshot.Runner, error) {
	anchor, err := findAnchor(ctx, p, from.supply)
	if err != nil {
		return nil, fmt.Errorf("no node tells the genesis time, so set snapshotters.provider_rewards.snapshot_anchor: %w", err)
	}
	// The process's own client is running by now, and takes no further queues.
	client, err := jobs.New(p.DB, jobs.Options{Log: p.Log, Takeover: p.Config.Wallets.TakeoverAfter, Poll: time.Second})
	if err != nil {
		return nil, err
	}
	return snapshot.Open(ctx, snapshot.Options{
		DB: p.DB, Jobs: client, Series: series, Anchor: anchor, Interval: p.Config.Snapshotters.CheckInterval, Log: p.Log,
	})
}

// findAnchor returns the configured anchor, or else the genesis time. archive may be nil.
func findAnchor(ctx context.Context, p Process, archive *lcd.Client) (time.Time, error) {
	if anchor := p.Config.Snapshotters.ProviderRewards.SnapshotAnchor.Time(); !anchor.IsZero() {
		return anchor, nil
	}
	if p.Chain.ChainID() == "lava-mainnet-1" {
		return mainnetGenesis, nil
	}
	genesis, err := p.Chain.Genesis(ctx)
	if err != nil && archive != nil {
		first, err := archive.Block(ctx, 1)
		return first.Time, err
	}
	return genesis.Time, err
}
