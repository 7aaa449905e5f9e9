package syncer

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// Reindex puts wallets in line to be fetched again, back to since unless that is zero. Nil keys mean
// every wallet on the given chains. Blacklisted wallets are left out. If the same request is still
// under way, it is resumed: the wallets that it has done are not put back in line.
func (a *Admin) Reindex(ctx context.Context, keys []store.Key, chains []wallet.Chain, since time.Time) (resumed bool, err error) {
	err = a.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		resumed, err = store.LineUp(ctx, tx, keys, chains, since)
		if err != nil {
			return err
		}
		return a.resumeReindex(ctx, tx)
	})
	return resumed, err
}

func (a *Admin) resumeReindex(ctx context.Context, tx pgx.Tx) error {
	if waiting, err := store.AnyInLine(ctx, tx); !waiting || err != nil {
		return err
	}
	return a.jobs.Enqueue(ctx, tx, reindexTask)
}

// RegisterReindex adds only the reindex to the job client, for a command that does nothing else.
func (s *Syncer) RegisterReindex() {
	if len(s.chains) > 0 {
		jobs.Handle(s.jobs, jobs.Handler[reindexArgs]{Work: s.reindexAll, Retry: s.retry(), Timeout: -1})
		s.jobs.Work(reindexQueue, 1)
	}
}

// reindexAll gives turns to the wallets in line until there is none.
func (s *Syncer) reindexAll(ctx context.Context, job *river.Job[reindexArgs]) error {
	for {
		next, err := s.store.NextInLine(ctx, s.chains)
		if err != nil {
			return err
		}
		if next.Current == (store.Key{}) {
			return s.endReindex(ctx, job)
		}
		r := &run{Syncer: s, key: next.Current, reindexing: true}
		err = r.start(ctx)
		if err == nil && (r.ended || r.State != store.Blacklisted) {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			if wait, blameless := s.blameless(ctx, r, err); blameless {
				return jobs.Later(wait)
			}
			s.noteFailure(ctx, r.key, err, false)
		}
		if err := s.leaveLine(ctx, r.key); err != nil {
			return err
		}
	}
}

// leaveLine hands a wallet that failed to its own job, which has retries and a dead letter for it.
func (s *Syncer) leaveLine(ctx context.Context, key store.Key) error {
	return s.store.Edit(ctx, key, func(e *store.Edit) error {
		if err := e.LeaveLine(ctx); err != nil {
			return err
		}
		return s.jobs.Enqueue(ctx, e.Tx, syncTask(key, false))
	})
}

func (s *Syncer) endReindex(ctx context.Context, job *river.Job[reindexArgs]) error {
	return s.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if waiting, err := store.AnyInLine(ctx, tx); err != nil {
			return err
		} else if waiting { // The rest are on chains that other processes sync.
			return jobs.Later(lagDelay)
		}
		return jobs.Complete(ctx, tx, job)
	})
}

// ReindexProgress is the state of the line.
type ReindexProgress = store.ReindexProgress

// ReindexProgress reports on the line, for the given chains or, if they are nil, for all.
func (a *Admin) ReindexProgress(ctx context.Context, chains []wallet.Chain) (ReindexProgress, error) {
	return a.store.ReindexProgress(ctx, chains)
}
