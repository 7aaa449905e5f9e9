package store

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/jackc/pgx/v5"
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
			done.Wallets++
			done.Actions += actions
			report(done)
			return nil
		})
	}
	err = group.Wait()
	return done, err
}

// Rebuild derives the wallet again from its actions, opening lots, corrections and owner alone, whatever state the derived rows are in,
// and returns the number of its actions. Readers see the old rows until the commit, and the
// rules cannot change until then.
func (e *Edit) Rebuild(ctx context.Context) (actions int64, err error) {
	e.rebuilding = true
	if err := e.exec(ctx, `LOCK signals.token_rules IN SHARE MODE`, nil); err != nil {
		return 0, err
	}
	err = e.Tx.QueryRow(ctx, `
		WITH own AS MATERIALIZED (SELECT id, tx_hash FROM signals.actions WHERE `+ofWallet+`),
			counts AS (SELECT count(*) AS actions, count(DISTINCT tx_hash) AS txs FROM own),
			lots AS (DELETE FROM signals.token_lots WHERE action_id = ANY(ARRAY(SELECT id FROM own))),
			counted AS (
				UPDATE signals.wallets SET action_count = actions, tx_count = txs, rederiving = false FROM counts
				WHERE `+ofWallet+` AND (action_count, tx_count, rederiving) <> (actions, txs, false))
		SELECT actions FROM counts`, e.Key.with(nil)).Scan(&actions)
	if err != nil {
		return 0, err
	}
	from, err := e.regroup(ctx)
	if err != nil {
		return 0, err
	}
	return actions, e.announcingGain(ctx, func() error { return e.deriveAll(ctx, from) })
}

// announcingGain runs a change, and then publishes the wallet's status if its total is another.
func (e *Edit) announcingGain(ctx context.Context, change func() error) error {
	return e.announcingGains(ctx, []string{e.Key.Wallet}, change)
}

func (e *Edit) announcingGains(ctx context.Context, addresses []string, change func() error) (err error) {
	before := make([]Gain, len(addresses))
	for i, address := range addresses {
		before[i], err = e.of(address).gain(ctx)
		if err != nil {
			return err
		}
	}
	if err := change(); err != nil {
		return err
	}
	for i, address := range addresses {
		after, err := e.of(address).gain(ctx)
		if err == nil && !after.equal(before[i]) {
			err = e.of(address).PublishStatus(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gain returns the total that the feed would be told, which is zero without a feed or a tracked wallet.
func (e *Edit) gain(ctx context.Context) (Gain, error) {
	if e.feed == nil {
		return Gain{}, nil
	}
	w, err := Reader{e.Tx}.Wallet(ctx, e.Key)
	if errors.Is(err, ErrUnknown) {
		return Gain{}, nil
	}
	return w.Gain, err
}

func (g Gain) equal(h Gain) bool {
	return g.Realized.Equal(h.Realized) && g.Unpriced == h.Unpriced && g.Oversold == h.Oversold
}

// Rederiving lists the wallets after a key whose derived rows follow the rules of an earlier release, or an earlier owner.
func Rederiving(ctx context.Context, tx pgx.Tx, after Key, limit int) ([]Key, error) {
	return collectKeys(tx.Query(ctx, `SELECT wallet, chain FROM signals.wallets
		WHERE (rederiving OR owner <> booked_owner) AND (wallet, chain) > (@wallet, @chain) ORDER BY 1, 2 LIMIT @limit`, after.with(args{"limit": limit})))
}

// Holders lists every wallet that has actions or derived rows, tracked or not.
func (r Reader) Holders(ctx context.Context) ([]Key, error) {
	return collectKeys(r.db.Query(ctx, `
		SELECT DISTINCT wallet, chain FROM signals.ledger_entries UNION SELECT DISTINCT wallet, chain FROM signals.token_lots
		UNION SELECT DISTINCT wallet, chain FROM signals.signals UNION SELECT DISTINCT wallet, chain FROM signals.performance
		ORDER BY 1, 2`))
}
