package signals

import (
	"context"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"
)

// rebuilders is the number of wallets that are rebuilt at once.
const rebuilders = 4

// Rebuilt is the progress of a rebuild.
type Rebuilt struct {
	Wallets int   `json:"wallets"`
	Actions int64 `json:"actions"`
}

// RebuildAll rebuilds wallets, each in a transaction of its own, and reports after each.
func (s *Store) RebuildAll(ctx context.Context, keys []Key, report func(Rebuilt)) (done Rebuilt, err error) {
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(rebuilders)
	for _, key := range keys {
		group.Go(func() error {
			var actions int64
			if err := s.Edit(ctx, key, func(e *Edit) (err error) { actions, err = e.Rebuild(ctx); return err }); err != nil {
				return fmt.Errorf("rebuild %s: %w", key, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done.Wallets, done.Actions = done.Wallets+1, done.Actions+actions
			report(done)
			return nil
		})
	}
	err = group.Wait()
	return done, err
}

// Rebuild derives the wallet again from its actions alone, whatever state the derived rows are in,
// and returns the number of its actions. Readers see the old rows until the commit.
func (e *Edit) Rebuild(ctx context.Context) (actions int64, err error) {
	e.rebuilding = true
	err = e.Tx.QueryRow(ctx, `
		WITH own AS MATERIALIZED (SELECT id, tx_hash FROM signals.actions WHERE wallet = $1 AND chain = $2),
			counts AS (SELECT count(*) AS actions, count(DISTINCT tx_hash) AS txs FROM own),
			lots AS (DELETE FROM signals.token_lots WHERE action_id = ANY(ARRAY(SELECT id FROM own))),
			counted AS (
				UPDATE signals.wallets SET action_count = actions, tx_count = txs FROM counts
				WHERE wallet = $1 AND chain = $2 AND (action_count, tx_count) <> (actions, txs))
		SELECT actions FROM counts`, e.Key.Wallet, e.Key.Chain).Scan(&actions)
	if err != nil {
		return 0, err
	}
	return actions, e.derive(ctx, math.MinInt64)
}

// Holders lists every wallet that has actions or derived rows, tracked or not.
func (r Reader) Holders(ctx context.Context) ([]Key, error) {
	return CollectKeys(r.db.Query(ctx, `
		SELECT DISTINCT wallet, chain FROM signals.actions UNION SELECT DISTINCT wallet, chain FROM signals.token_lots
		UNION SELECT DISTINCT wallet, chain FROM signals.signals UNION SELECT DISTINCT wallet, chain FROM signals.performance
		ORDER BY 1, 2`))
}
