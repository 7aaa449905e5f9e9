// Package syncer keeps tracked wallets level with their chains. [Admin] takes requests in any
// process, and a [Syncer] works them off as durable jobs wherever providers are configured.
package syncer

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"golang.org/x/sync/semaphore"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// Source is the providers, as a [provider.Router] presents them.
type Source interface {
	Chains() []wallet.Chain
	Head(ctx context.Context, chain wallet.Chain) (int64, error)
	BlockAt(ctx context.Context, chain wallet.Chain, t time.Time) (int64, error)
	Count(ctx context.Context, chain wallet.Chain, address string, atMost int64) (int64, error)
	History(ctx context.Context, q provider.Query) (provider.Page, error)
	BlockHash(ctx context.Context, chain wallet.Chain, block int64) (string, error)
	Describe(ctx context.Context, chain wallet.Chain, token string) (wallet.Asset, error)
	Balances(ctx context.Context, chain wallet.Chain, address string, tokens []string) ([]wallet.Balance, error)
	BalancesAt(ctx context.Context, chain wallet.Chain, address string, tokens []string, block int64) (provider.Holdings, error)
	RecentBalances(ctx context.Context, chain wallet.Chain, address string, tokens, accounts []string, block int64) (provider.Holdings, error)
}

// Syncer is the wallet jobs of one process.
type Syncer struct {
	*Admin
	source Source
	prices *price.Cache
	cfg    *config.Wallets
	log    *slog.Logger
	// chains are those that this process syncs.
	chains      []wallet.Chain
	networks    wallet.Networks
	blocks      answerCache[int64]
	blockHashes answerCache[string]
	stored      atomic.Int64
	// committing limits the batches that are stored at once. More than there are cores only evict each other's caches.
	committing *semaphore.Weighted
}

// NewSyncer syncs the accepted chains or, if the configuration names none, all that source serves.
func NewSyncer(admin *Admin, source Source, prices *price.Cache, cfg *config.Wallets, log *slog.Logger) *Syncer {
	s := &Syncer{Admin: admin, source: source, prices: prices, cfg: cfg, log: log, chains: source.Chains(), networks: cfg.Networks()}
	s.committing = semaphore.NewWeighted(int64(max(runtime.GOMAXPROCS(0), 2)))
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
	jobs.Handle(s.jobs, jobs.Handler[intakeArgs]{Work: s.intake, Retry: s.retry(), Timeout: time.Hour})
	jobs.Handle(s.jobs, jobs.Handler[sweepArgs]{Work: s.sweep, Retry: s.retry()})
	jobs.Handle(s.jobs, jobs.Handler[pollArgs]{Work: s.poll, Retry: s.retry()})
	jobs.Handle(s.jobs, jobs.Handler[pricesArgs]{Retry: s.retry(), Timeout: time.Hour,
		Work: func(ctx context.Context, job *river.Job[pricesArgs]) error {
			return s.prices.Retry(ctx, job.Args.Chain)
		}})
	jobs.Handle(s.jobs, jobs.Handler[rebuildArgs]{Work: s.rebuild, Retry: s.retry(), Timeout: time.Hour})
	jobs.Handle(s.jobs, jobs.Handler[upgradeArgs]{Work: s.upgrade, Retry: s.retry(), Timeout: time.Hour})
	s.jobs.Work(rebuildQueue, 1)
	s.RegisterReindex()
	s.registerTotals()
	s.registerFollowers()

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

// enqueue queues a run for each wallet.
func (a *Admin) enqueue(ctx context.Context, tx pgx.Tx, keys []store.Key, urgent bool) error {
	// A fixed order keeps transactions that queue the same wallets from deadlocking.
	slices.SortFunc(keys, store.Key.Compare)
	tasks := make([]jobs.Task, len(keys))
	for i, key := range keys {
		tasks[i] = syncTask(key, urgent)
	}
	return a.jobs.Enqueue(ctx, tx, tasks...)
}

const (
	reindexQueue = "wallet_reindex"
	rebuildQueue = "wallet_rebuild"
)

// queueOf names the queue of a chain's jobs.
func queueOf(chain wallet.Chain) string {
	return "wallet_" + strings.ReplaceAll(string(chain), ":", "_")
}

// syncArgs ask for one run over a wallet. A job is never queued beside its twin, which makes it
// the wallet's lock.
type syncArgs struct{ store.Key }

func (syncArgs) Kind() string      { return "wallet_sync" }
func (a syncArgs) Subject() string { return a.String() }

func syncTask(key store.Key, urgent bool) jobs.Task {
	return jobs.Task{Args: syncArgs{key}, Queue: queueOf(key.Chain), Urgent: urgent}
}

// reindexArgs are all alike, so one wallet is reindexed at a time across all processes.
type reindexArgs struct{}

func (reindexArgs) Kind() string    { return "wallet_reindex" }
func (reindexArgs) Subject() string { return "the wallets waiting for a reindex" }

var reindexTask = jobs.Task{Args: reindexArgs{}, Queue: reindexQueue, Urgent: true}

type chainArgs struct {
	Chain wallet.Chain `json:"chain"`
}

func (a chainArgs) Subject() string { return string(a.Chain) }

type (
	sweepArgs  struct{ chainArgs }
	pollArgs   struct{ chainArgs }
	pricesArgs struct{ chainArgs }
)

func (sweepArgs) Kind() string  { return "wallet_sweep" }
func (pollArgs) Kind() string   { return "wallet_poll" }
func (pricesArgs) Kind() string { return "wallet_prices" }

// sweep queues, a chunk at a time, every wallet of a chain that has unfinished work or has fallen
// behind. It needs nothing but the tables, so it also recovers from lost jobs and missed webhooks.
// Solana wallets always seem behind, and are left to the poll once they are synced.
func (s *Syncer) sweep(ctx context.Context, job *river.Job[sweepArgs]) error {
	chain, behind := job.Args.Chain, int64(math.MinInt64)
	// A provider may serve many chains that nobody tracks, and that the user's plan does not include.
	tracked, err := s.store.Tracks(ctx, chain)
	if err != nil || !tracked {
		return err
	}
	if chain.IsEVM() {
		head, err := s.head(ctx, chain, 0)
		if errors.Is(err, provider.ErrUnavailable) {
			return jobs.Later(s.sitOut(ctx))
		} else if err != nil {
			return err
		}
		behind = head - s.cfg.Sweep.SkipWithin
	}
	for after, more := (store.Key{Chain: chain}), true; more; {
		err := s.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
			keys, err := store.Due(ctx, tx, after, behind, s.cfg.Sweep.Chunk)
			more = len(keys) == s.cfg.Sweep.Chunk
			if err != nil || len(keys) == 0 {
				return err
			}
			after = keys[len(keys)-1]
			return s.enqueue(ctx, tx, keys, false)
		})
		if err != nil {
			return err
		}
	}
	return s.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := s.resumeIntake(ctx, tx, chain); err != nil {
			return err
		}
		if err := s.resumeUpgrade(ctx, tx); err != nil {
			return err
		}
		return s.resumeReindex(ctx, tx)
	})
}

// poll queues the next few wallets of a chain.
func (s *Syncer) poll(ctx context.Context, job *river.Job[pollArgs]) error {
	return s.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		keys, err := store.NextToPoll(ctx, tx, job.Args.Chain, s.cfg.Solana.PollWallets)
		if err != nil {
			return err
		}
		return s.enqueue(ctx, tx, keys, false)
	})
}
