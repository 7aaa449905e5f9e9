// Package sync keeps tracked wallets level with their chains. [Admin] takes requests in any
// process, and a [Syncer] works them off as durable jobs wherever providers are configured.
package sync

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/pricing"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// Source is the providers, as a [provider.Router] presents them.
type Source interface {
	Chains() []wallet.Chain
	Head(ctx context.Context, chain wallet.Chain) (int64, error)
	BlockAt(ctx context.Context, chain wallet.Chain, t time.Time) (int64, error)
	Count(ctx context.Context, chain wallet.Chain, address string, atMost int64) (int64, error)
	History(ctx context.Context, q provider.Query) (provider.Page, error)
}

// Syncer is the wallet jobs of one process.
type Syncer struct {
	*Admin
	source Source
	prices *pricing.Cache
	cfg    *config.Wallets
	log    *slog.Logger
	// chains are those that this process syncs.
	chains []wallet.Chain
	blocks blockCache
	stored atomic.Int64
}

// NewSyncer syncs the accepted chains or, if the configuration names none, all that source serves.
func NewSyncer(admin *Admin, source Source, prices *pricing.Cache, cfg *config.Wallets, log *slog.Logger) *Syncer {
	s := &Syncer{Admin: admin, source: source, prices: prices, cfg: cfg, log: log, chains: source.Chains()}
	if len(cfg.AcceptedChains) > 0 {
		s.chains = slices.Compact(slices.Sorted(slices.Values(cfg.AcceptedChains)))
	}
	return s
}

// Chains lists the chains that this process syncs.
func (s *Syncer) Chains() []wallet.Chain { return s.chains }

// StoredActions counts the actions that this process has written.
func (s *Syncer) StoredActions() int64 { return s.stored.Load() }

func (s *Syncer) retry() jobs.Retry {
	return jobs.Retry{Attempts: s.cfg.JobAttempts, First: s.cfg.RetryDelay}
}

// Register adds all wallet work to the job client.
func (s *Syncer) Register() {
	jobs.Handle(s.jobs, jobs.Handler[syncArgs]{Work: s.sync, Retry: s.retry()})
	jobs.Handle(s.jobs, jobs.Handler[sweepArgs]{Work: s.sweep, Retry: s.retry()})
	jobs.Handle(s.jobs, jobs.Handler[pollArgs]{Work: s.poll, Retry: s.retry()})
	jobs.Handle(s.jobs, jobs.Handler[pricesArgs]{Retry: s.retry(), Timeout: time.Hour,
		Work: func(ctx context.Context, job *river.Job[pricesArgs]) error {
			return s.prices.Retry(ctx, job.Args.Chain)
		}})
	jobs.Handle(s.jobs, jobs.Handler[rebuildArgs]{Work: s.rebuild, Retry: s.retry(), Timeout: time.Hour})
	s.jobs.Work(rebuildQueue, 1)
	s.RegisterReindex()

	for _, chain := range s.chains {
		s.jobs.Work(queueOf(chain), s.cfg.Workers)
		s.every(s.cfg.Sweep.Interval, sweepArgs{chainArgs{chain}}, chain)
		s.every(s.cfg.PriceRetry, pricesArgs{chainArgs{chain}}, chain)
		if !chain.IsEVM() {
			s.every(s.cfg.Solana.PollInterval, pollArgs{chainArgs{chain}}, chain)
		}
	}
}

func (s *Syncer) every(interval time.Duration, args jobs.Args, chain wallet.Chain) {
	s.jobs.Schedule(jobs.Schedule{
		Name: args.Kind() + " " + string(chain), When: jobs.Every(interval), OnStart: true,
		Task: jobs.Task{Args: args, Queue: queueOf(chain), Urgent: true},
	})
}

// rebuild ends its job in the same transaction, and holds the rules still until then, so that a
// change to them either shows in this rebuild or queues another.
func (s *Syncer) rebuild(ctx context.Context, job *river.Job[rebuildArgs]) error {
	return s.store.Edit(ctx, job.Args.Key, func(e *signals.Edit) error {
		if _, err := e.Tx.Exec(ctx, `LOCK signals.token_rules IN SHARE MODE`); err != nil {
			return err
		}
		if _, err := e.Rebuild(ctx); err != nil {
			return err
		}
		return jobs.Complete(ctx, e.Tx, job)
	})
}

// enqueue queues a run for each wallet.
func (a *Admin) enqueue(ctx context.Context, tx pgx.Tx, keys []signals.Key, urgent bool) error {
	// A fixed order keeps transactions that queue the same wallets from deadlocking.
	slices.SortFunc(keys, signals.Key.Compare)
	tasks := make([]jobs.Task, len(keys))
	for i, key := range keys {
		tasks[i] = syncTask(key, urgent)
	}
	return a.jobs.Enqueue(ctx, tx, tasks...)
}
