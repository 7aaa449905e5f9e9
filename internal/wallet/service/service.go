// Package service puts the wallet pipeline together from its configuration, for the running
// process and for the wallet commands alike.
package service

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/store"
	"github.com/basalt-indexer/basalt/internal/wallet/notify"
	"github.com/basalt-indexer/basalt/internal/wallet/pricing"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
	"github.com/basalt-indexer/basalt/internal/wallet/sync"
)

// Service is the pipeline on one database. It does no work until [Service.Start].
type Service struct {
	*sync.Syncer
	Sources
	Store  *signals.Store
	Jobs   *jobs.Client
	Config *config.Wallets
}

// Open migrates the database. It makes no request to any source.
func Open(ctx context.Context, cfg *config.Wallets, sources Sources, db *store.DB, client *jobs.Client, log *slog.Logger) (*Service, error) {
	if err := client.Migrate(ctx); err != nil {
		return nil, err
	}
	tables, err := signals.Open(ctx, db, notify.NewOutbox(client, cfg.Consumers))
	if err != nil {
		return nil, err
	}
	prices := pricing.New(tables, pricing.Options{
		Source: sources.Prices, Resolution: cfg.PriceResolution, Retry: cfg.PriceRetry, Spam: cfg.Spam, Log: log,
	})
	syncer := sync.NewSyncer(sync.NewAdmin(tables, client), sources.History, prices, cfg, log)
	return &Service{Syncer: syncer, Sources: sources, Store: tables, Jobs: client, Config: cfg}, nil
}

// Start stores the spam lists and registers all the work, which the job client's Run then does.
func (s *Service) Start(ctx context.Context) error {
	if err := s.ApplyLists(ctx, s.Config.Spam); err != nil {
		return err
	}
	s.Register()
	return notify.Register(s.Jobs, s.Store.Pool, s.Config.Consumers)
}
