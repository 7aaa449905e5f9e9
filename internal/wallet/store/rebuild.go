package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

const (
	// rebuilders is the number of transactions that rebuild at once.
	rebuilders = 4
	// An owner's wallets on a chain are rebuilt together, since each would derive all that are linked with it.
	// A group takes no further wallet once it has this many, or this many actions.
	groupWallets = 500
	groupActions = 200_000
)

// isOutdated is SQL for whether a wallet's derived rows wait for a rebuild.
const isOutdated = `(rederiving OR owner <> booked_owner)`

// Rebuilt is the progress of a rebuild.
type Rebuilt struct {
	Wallets int   `json:"wallets"`
	Actions int64 `json:"actions"`
}

// RebuildAll rebuilds wallets, in a transaction for each or for some of one owner's, and reports after each transaction.
func (s *Store) RebuildAll(ctx context.Context, keys []Key, report func(Rebuilt)) (done Rebuilt, err error) {
	groups, err := s.rebuildGroups(ctx, keys)
	if err != nil {
		return done, err
	}
	var mu sync.Mutex
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(rebuilders)
	for _, g := range groups {
		workers.Go(func() error {
			var actions int64
			err := panics.Run(func() error {
				return s.editAll(ctx, g.chain, g.addresses, func(e *Edit) (err error) {
					actions, err = e.rebuild(ctx, g.addresses)
					return err
				})
			})
			if err != nil {
				return fmt.Errorf("rebuild %s: %w", g, err)
			}
			mu.Lock()
			defer mu.Unlock()
			done.Wallets += len(g.addresses)
			done.Actions += actions
			report(done)
			return nil
		})
	}
	err = workers.Wait()
	return done, err
}

// group is wallets that one transaction rebuilds.
type group struct {
	chain     wallet.Chain
	owner     string
	addresses []string
	actions   int64
}

func (g *group) String() string {
	if len(g.addresses) == 1 {
		return Key{g.addresses[0], g.chain}.String()
	}
	return fmt.Sprintf("%d wallets of %s on %s", len(g.addresses), g.owner, g.chain)
}

// rebuildGroups divides wallets into groups. One without an owner is alone in its own.
func (r Reader) rebuildGroups(ctx context.Context, keys []Key) (groups []*group, err error) {
	rows, _ := r.db.Query(ctx, `
		SELECT wallet, chain, coalesce(nullif(owner, ''), booked_owner, ''), coalesce(action_count, 0)
		FROM `+givenWallets+` LEFT JOIN signals.wallets USING (wallet, chain) ORDER BY 3, 2, 1`, planAnew, keyArrays(keys, nil))
	var key Key
	var owner string
	var actions int64
	last := &group{}
	_, err = pgx.ForEachRow(rows, []any{&key.Wallet, &key.Chain, &owner, &actions}, func() error {
		full := len(last.addresses) >= groupWallets || last.actions >= groupActions
		if full || owner == "" || owner != last.owner || key.Chain != last.chain {
			last = &group{chain: key.Chain, owner: owner}
			groups = append(groups, last)
		}
		last.addresses = append(last.addresses, key.Wallet)
		last.actions += actions
		return nil
	})
	return groups, err
}

// CatchUp does a rebuild that was queued for a wallet, and calls finish in the same transaction. Its owner's
// other outdated wallets come along, so an owned wallet is left alone unless it is still outdated.
func (s *Store) CatchUp(ctx context.Context, key Key, finish func(pgx.Tx) error) error {
	keys, err := collectKeys(s.Pool.Query(ctx, `
		WITH w AS MATERIALIZED (SELECT owner, booked_owner FROM signals.wallets WHERE `+ofWallet+` AND `+isOutdated+`)
		(SELECT wallet, chain FROM signals.wallets WHERE owner = (SELECT owner FROM w) AND owner <> '' AND chain = @chain
			AND `+isOutdated+` AND wallet <> @wallet LIMIT @others)
		UNION ALL
		(SELECT wallet, chain FROM signals.wallets WHERE booked_owner = (SELECT booked_owner FROM w WHERE owner = '') AND booked_owner <> ''
			AND chain = @chain AND owner = '' AND wallet <> @wallet LIMIT @others)`, planAnew, key.with(args{"others": groupWallets - 1})))
	if err != nil {
		return err
	}
	groups, err := s.rebuildGroups(ctx, append(keys, key))
	if err != nil {
		return err
	}
	g := groups[slices.IndexFunc(groups, func(g *group) bool { return slices.Contains(g.addresses, key.Wallet) })]
	return s.editAll(ctx, key.Chain, g.addresses, func(e *Edit) error {
		if err := e.holdRules(ctx); err != nil {
			return err
		}
		upToDate, err := exists(ctx, e.Tx, `signals.wallets WHERE `+ofWallet+` AND owner <> '' AND NOT `+isOutdated, key.with(nil))
		if err == nil && !upToDate {
			_, err = e.rebuild(ctx, g.addresses)
		}
		if err != nil {
			return err
		}
		return finish(e.Tx)
	})
}

// holdRules keeps the rules from changing until the commit.
func (e *Edit) holdRules(ctx context.Context) error {
	return e.exec(ctx, `LOCK signals.token_rules IN SHARE MODE`, nil)
}

// rebuild derives wallets again from their actions, opening lots, corrections and owners alone, whatever state their
// derived rows are in, and returns the number of their actions. Readers see the old rows until the commit.
func (e *Edit) rebuild(ctx context.Context, addresses []string) (actions int64, err error) {
	e.rebuilding = true
	if err := e.holdRules(ctx); err != nil {
		return 0, err
	}
	var batch pgx.Batch
	for _, address := range slices.Sorted(slices.Values(addresses)) {
		batch.Queue(recount, e.of(address).Key.with(nil)).QueryRow(func(row pgx.Row) error {
			var n int64
			err := row.Scan(&n)
			actions += n
			return err
		})
	}
	if err := e.Tx.SendBatch(ctx, &batch).Close(); err != nil {
		return 0, err
	}
	from, err := e.regroup(ctx, addresses)
	if err != nil {
		return 0, err
	}
	return actions, e.announcingGains(ctx, addresses, func() error { return e.deriveAll(ctx, from) })
}

// recount returns the number of a wallet's actions, and deletes their lots, whichever wallet those name.
const recount = `
	WITH own AS MATERIALIZED (SELECT id, tx_hash FROM signals.actions WHERE ` + ofWallet + `),
		counts AS (SELECT count(*) AS actions, count(DISTINCT tx_hash) AS txs FROM own),
		lots AS (DELETE FROM signals.token_lots WHERE action_id = ANY(ARRAY(SELECT id FROM own))),
		counted AS (
			UPDATE signals.wallets SET action_count = actions, tx_count = txs, rederiving = false FROM counts
			WHERE ` + ofWallet + ` AND (action_count, tx_count, rederiving) <> (actions, txs, false))
	SELECT actions FROM counts`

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

// Rederiving lists the wallets after a key whose derived rows wait for a rebuild.
func Rederiving(ctx context.Context, tx pgx.Tx, after Key, limit int) ([]Key, error) {
	return collectKeys(tx.Query(ctx, `SELECT wallet, chain FROM signals.wallets
		WHERE `+isOutdated+` AND (wallet, chain) > (@wallet, @chain) ORDER BY 1, 2 LIMIT @limit`, after.with(args{"limit": limit})))
}

// Holders lists every wallet that has actions or derived rows, tracked or not.
func (r Reader) Holders(ctx context.Context) ([]Key, error) {
	return collectKeys(r.db.Query(ctx, `
		SELECT DISTINCT wallet, chain FROM signals.ledger_entries UNION SELECT DISTINCT wallet, chain FROM signals.token_lots
		UNION SELECT DISTINCT wallet, chain FROM signals.signals UNION SELECT DISTINCT wallet, chain FROM signals.performance
		ORDER BY 1, 2`))
}
