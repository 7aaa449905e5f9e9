package app

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/basalt-indexer/basalt/internal/alert"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
)

func (a *App) newAlerter() *alert.Alerter {
	// Processes that share a data folder differ in their database or its schema.
	cfg := a.Config
	identity := sha256.Sum256([]byte(cfg.Database.ConnURL() + " " + cfg.Database.Schema))
	file := filepath.Join(cfg.DataDir, fmt.Sprintf("alerts-%x.json", identity[:4]))
	alerter := alert.New(alert.Options{Status: a.Monitor.Snapshot, Log: a.Log.Logger, MemoryFile: file})
	a.Monitor.AddProblems(alerter.Problems)
	return alerter
}

// configure applies the settings that belong to no part: what is logged, what is a problem and who
// is told. It may be called again while Basalt runs.
func (a *App) configure(cfg *config.Config) error {
	if err := a.Alerts.Configure(cfg.Alerts); err != nil {
		return err
	}
	limits := live.Limits{Stall: cfg.Indexer.StallTimeout, TipPoll: cfg.Indexer.TipPollInterval, Lag: cfg.Alerts.MaxLag, Disks: slices.Clone(cfg.Alerts.Disks)}
	if !cfg.Database.Given {
		limits.Disks = append(limits.Disks, cfg.SharedDir())
	}
	a.Monitor.SetLimits(limits)
	a.Log.Level.Set(cfg.Log.Threshold())
	return nil
}
