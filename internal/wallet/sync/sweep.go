package sync

import (
	"context"
	"errors"
	"math"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// sweep queues, a chunk at a time, every wallet of a chain that has unfinished work or has fallen
// behind. It needs nothing but the tables, so it also recovers from lost jobs and missed webhooks.
// Solana wallets always seem behind, and are left to the poll once they are synced.
func (s *Syncer) sweep(ctx context.Context, job *river.Job[sweepArgs]) error {
	chain, behind := job.Args.Chain, int64(math.MinInt64)
	// A provider may serve many chains that nobody tracks, and that the user's plan does not include.
	var tracked bool
	err := s.store.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM signals.wallets WHERE chain = $1)`, chain).Scan(&tracked)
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
	for after, more := "", true; more; {
		err := pgx.BeginFunc(ctx, s.store.Pool, func(tx pgx.Tx) error {
			keys, err := signals.CollectKeys(tx.Query(ctx, `
				SELECT wallet, chain FROM signals.wallets w
				WHERE chain = $1 AND wallet > $2 AND state <> 'blacklisted' AND (
					state <> 'synced' OR since IS NOT NULL OR requests > served OR reindex = 'retrying'
					OR recheck_from <= recheck_to OR coalesce(
						(SELECT last_block < $3 FROM signals.checkpoints WHERE wallet = w.wallet AND chain = w.chain), true))
				ORDER BY wallet LIMIT $4`, pgx.QueryExecModeCacheDescribe, chain, after, behind, s.cfg.Sweep.Chunk))
			if more = len(keys) == s.cfg.Sweep.Chunk; err != nil || len(keys) == 0 {
				return err
			}
			after = keys[len(keys)-1].Wallet
			return s.enqueue(ctx, tx, keys, false)
		})
		if err != nil {
			return err
		}
	}
	return pgx.BeginFunc(ctx, s.store.Pool, func(tx pgx.Tx) error { return s.resumeReindex(ctx, tx) })
}

// poll queues the next few wallets of a chain after the stored offset, wrapping around.
func (s *Syncer) poll(ctx context.Context, job *river.Job[pollArgs]) error {
	chain := job.Args.Chain
	return pgx.BeginFunc(ctx, s.store.Pool, func(tx pgx.Tx) error {
		keys, err := signals.CollectKeys(tx.Query(ctx, `
			SELECT wallet, chain FROM signals.wallets WHERE chain = $1 AND state <> 'blacklisted'
			ORDER BY wallet <= coalesce((SELECT last_wallet FROM signals.wallet_polls WHERE chain = $1), ''), wallet
			LIMIT $2`, chain, s.cfg.Solana.PollWallets))
		if err != nil || len(keys) == 0 {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO signals.wallet_polls VALUES ($1, $2)
			ON CONFLICT (chain) DO UPDATE SET last_wallet = $2`, chain, keys[len(keys)-1].Wallet)
		if err != nil {
			return err
		}
		return s.enqueue(ctx, tx, keys, false)
	})
}
