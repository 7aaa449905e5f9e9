package syncer

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
)

const (
	valueQueue = "wallet_value"
	// Totals are updated this often, and each round takes on no more after totalsShare, so that they never hold up an import.
	totalsInterval, totalsShare = 10 * time.Second, 2 * time.Second
)

type (
	totalsArgs struct{}
	quotesArgs struct{}
)

func (totalsArgs) Kind() string    { return "wallet_totals" }
func (totalsArgs) Subject() string { return "the wallets' totals and rankings" }
func (quotesArgs) Kind() string    { return "wallet_quotes" }
func (quotesArgs) Subject() string { return "the current and daily prices" }

func (s *Syncer) registerTotals() {
	jobs.Handle(s.jobs, jobs.Handler[totalsArgs]{Work: s.updateTotals, Retry: s.retry()})
	jobs.Handle(s.jobs, jobs.Handler[quotesArgs]{Retry: s.retry(), Timeout: time.Hour,
		Work: func(ctx context.Context, _ *river.Job[quotesArgs]) error { return s.prices.Refresh(ctx) }})
	s.jobs.Work(valueQueue, 2)
	s.jobs.Schedule(jobs.Schedule{
		Name: totalsArgs{}.Kind(), When: jobs.Every(min(totalsInterval, s.cfg.PriceRefresh)), OnStart: true,
		Task: jobs.Task{Args: totalsArgs{}, Queue: valueQueue},
	})
}

// updateTotals also finds the tokens that are newly held, so prices are asked for after it.
func (s *Syncer) updateTotals(ctx context.Context, _ *river.Job[totalsArgs]) (err error) {
	for began, more := time.Now(), true; more && time.Since(began) < totalsShare; {
		more, err = s.store.UpdateTotals(ctx)
		if err != nil {
			return err
		}
	}
	return s.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		return s.jobs.Enqueue(ctx, tx, jobs.Task{Args: quotesArgs{}, Queue: valueQueue})
	})
}
