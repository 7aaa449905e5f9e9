package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet/notify"
)

// NewJobs returns the job client of a process or a command. Its dead jobs are a [jobs.Letters].
func NewJobs(cfg *config.Config, db *Database, log *slog.Logger) (*jobs.Client, error) {
	client, err := jobs.New(db.Pool, jobs.Options{Log: log, Takeover: cfg.Wallets.TakeoverAfter})
	if err == nil {
		notify.HandleDismissals(client)
	}
	return client, err
}

// setUpJobs comes before the parts that register work. If none does, nothing is started.
func (a *App) setUpJobs(context.Context) (err error) {
	if a.Jobs, err = NewJobs(a.Config, a.DB, a.Log.Logger); err != nil {
		return err
	}
	a.Monitor.AddDead(jobs.Letters{Client: a.Jobs})
	a.Go(a.Jobs.Run)
	return nil
}
