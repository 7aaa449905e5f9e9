package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/blocks/letters"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed/delivery"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/wallet/notify"
)

// NewJobs returns the job client of a process or a command.
func NewJobs(cfg *config.Config, db *Database, log *slog.Logger) (*jobs.Client, error) {
	client, err := jobs.New(db.DB, jobs.Options{Log: log, Takeover: cfg.Wallets.TakeoverAfter})
	if err == nil {
		notify.HandleDismissals(client)
		delivery.HandleRetries(client, db.DB)
		snapshot.HandleDismissals(client)
	}
	return client, err
}

// OpenDeadLetters returns the dead letters for a command, which needs no running process. The caller closes them.
func OpenDeadLetters(cfg *config.Config, db *Database, log *slog.Logger) (*live.DeadList, error) {
	client, err := NewJobs(cfg, db, log)
	if err != nil {
		return nil, err
	}
	return live.NewDeadList(letters.New(db.DB, nil), deadJobs{client}), nil
}

// setUpJobs comes before the parts that register work. If none does, nothing is started.
func (g *generation) setUpJobs(context.Context) (err error) {
	g.Jobs, err = NewJobs(g.Config, g.DB, g.Log.Logger)
	if err != nil {
		return err
	}
	g.Monitor.Dead.Set(append(g.dead, deadJobs{g.Jobs})...)
	g.Go(g.Jobs.Run)
	return nil
}
