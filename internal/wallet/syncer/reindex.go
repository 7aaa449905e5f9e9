package sync

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

const inReindexLine = `reindex IN ('running', 'waiting')`

// Reindex puts wallets in line to be fetched again, back to since unless that is zero. Nil keys mean
// every wallet on the given chains. Blacklisted wallets are left out. If the same request is still
// under way, it is resumed: the wallets that it has done are not put back in line.
func (a *Admin) Reindex(ctx context.Context, keys []signals.Key, chains []wallet.Chain, since time.Time) (resumed bool, err error) {
	wallets, ofChains := signals.Columns(keys)
	request := fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, keys, chains, since.Unix())))
	err = pgx.BeginFunc(ctx, a.store.Pool, func(tx pgx.Tx) error {
		if err := lockReindex(ctx, tx); err != nil {
			return err
		}
		err := tx.QueryRow(ctx, `
			WITH earlier AS (
				SELECT EXISTS (SELECT FROM signals.wallets WHERE reindex <> '' AND `+inReindexLine+` AND reindex_request = $5) AS pending
			), lined_up AS (
				UPDATE signals.wallets SET reindex = 'waiting', reindex_since = $4, reindex_request = $5, version = version + 1
				WHERE ((wallet, chain) IN (SELECT * FROM unnest($1::text[], $2::text[])) OR $1 IS NULL AND chain = ANY($3))
					AND state <> 'blacklisted' AND NOT (SELECT pending FROM earlier))
			SELECT pending FROM earlier`, wallets, ofChains, chains, nullable(since), request).Scan(&resumed)
		if err != nil {
			return err
		}
		return a.resumeReindex(ctx, tx)
	})
	return resumed, err
}

// lockReindex orders additions to the line with the job's finding it empty.
func lockReindex(ctx context.Context, tx pgx.Tx) error {
	_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('basalt wallet reindex', 0))`)
	return err
}

func lineIsEmpty(ctx context.Context, tx pgx.Tx) (empty bool, err error) {
	err = tx.QueryRow(ctx, `SELECT NOT EXISTS (SELECT FROM signals.wallets WHERE reindex <> '' AND `+inReindexLine+`)`).Scan(&empty)
	return empty, err
}

func (a *Admin) resumeReindex(ctx context.Context, tx pgx.Tx) error {
	if empty, err := lineIsEmpty(ctx, tx); empty || err != nil {
		return err
	}
	return a.jobs.Enqueue(ctx, tx, reindexTask)
}

// ReindexProgress is the state of the line.
type ReindexProgress struct {
	// Left counts the wallets in line, the current one included.
	Left int64 `json:"left"`
	// Retrying counts those that failed in their turn and are left to ordinary jobs.
	Retrying int64 `json:"retrying"`
	// Current is the wallet whose turn it is, with its latest fault, if any.
	Current signals.Key `json:"current,omitzero"`
	Reason  string      `json:"reason,omitempty"`
}

// ReindexProgress reports on the line, for the given chains or, if they are nil, for all.
func (a *Admin) ReindexProgress(ctx context.Context, chains []wallet.Chain) (p ReindexProgress, err error) {
	err = a.store.Pool.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE `+inReindexLine+`), count(*) FILTER (WHERE reindex = 'retrying')
		FROM signals.wallets WHERE reindex <> '' AND ($1::text[] IS NULL OR chain = ANY($1))`, chains).Scan(&p.Left, &p.Retrying)
	if err == nil {
		_, err = a.nextInLine(ctx, chains, &p)
	}
	return p, err
}

func (a *Admin) nextInLine(ctx context.Context, chains []wallet.Chain, p *ReindexProgress) (found bool, err error) {
	err = a.store.Pool.QueryRow(ctx, `
		SELECT wallet, chain, reason FROM signals.wallets
		WHERE reindex <> '' AND `+inReindexLine+` AND ($1::text[] IS NULL OR chain = ANY($1))
		ORDER BY reindex, wallet, chain LIMIT 1`, chains).Scan(&p.Current.Wallet, &p.Current.Chain, &p.Reason)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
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
		var next ReindexProgress
		found, err := s.nextInLine(ctx, s.chains, &next)
		if err != nil {
			return err
		}
		if !found {
			return s.endReindex(ctx, job)
		}
		r := &run{Syncer: s, key: next.Current, reindexing: true}
		if err = r.start(ctx); err == nil && (r.ended || r.state != signals.Blacklisted) {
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
// One that was blacklisted by SQL while in line just leaves.
func (s *Syncer) leaveLine(ctx context.Context, key signals.Key) error {
	return s.store.Edit(ctx, key, func(e *signals.Edit) error {
		_, err := e.Tx.Exec(ctx, `
			UPDATE signals.wallets SET reindex = CASE state WHEN 'blacklisted' THEN '' ELSE 'retrying' END, version = version + 1
			WHERE wallet = $1 AND chain = $2 AND `+inReindexLine, key.Wallet, key.Chain)
		if err != nil {
			return err
		}
		return s.jobs.Enqueue(ctx, e.Tx, syncTask(key, false))
	})
}

func (s *Syncer) endReindex(ctx context.Context, job *river.Job[reindexArgs]) error {
	return pgx.BeginFunc(ctx, s.store.Pool, func(tx pgx.Tx) error {
		if err := lockReindex(ctx, tx); err != nil {
			return err
		}
		if empty, err := lineIsEmpty(ctx, tx); err != nil {
			return err
		} else if !empty { // The rest are on chains that other processes sync.
			return jobs.Later(lagDelay)
		}
		return jobs.Complete(ctx, tx, job)
	})
}
