package store

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Edit is a transaction that has one wallet to itself, and the derived rows of its owner's others on the chain.
type Edit struct {
	Tx  pgx.Tx
	Key Key
	*editing
}

// editing is what the wallets of one transaction share.
type editing struct {
	feed Feed
	// published holds the wallets that the feed has heard of.
	published map[Key]bool
	// owners holds those of the wallets met so far that have any.
	owners map[string]ownership
	// rebuilding is set when the derived rows may have been changed by hand.
	rebuilding bool
}

// ownership is the owner under which a wallet's rows are derived, and the one that a rebuild will give them.
type ownership struct {
	booked, wanted string
	// linked is set for a wallet that is only here because a transaction links it with one that is edited.
	linked bool
}

// Edit runs change under the wallet's lock, and commits all that it did or nothing.
func (s *Store) Edit(ctx context.Context, key Key, change func(*Edit) error) error {
	return s.editAll(ctx, key.Chain, []string{key.Wallet}, func(e *Edit) error { return change(e.of(key.Wallet)) })
}

// editAll is Edit for several wallets of a chain. The key of its edit has only the chain.
func (s *Store) editAll(ctx context.Context, chain wallet.Chain, addresses []string, change func(*Edit) error) error {
	return s.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		owners, err := lock(ctx, tx, chain, addresses)
		if err != nil {
			return err
		}
		e := &Edit{Tx: tx, Key: Key{Chain: chain}, editing: &editing{feed: s.feed, owners: owners, published: map[Key]bool{}}}
		if err := change(e); err != nil {
			return err
		}
		for _, key := range slices.SortedFunc(maps.Keys(e.published), Key.Compare) {
			if err := s.feed.Wake(ctx, tx, key); err != nil {
				return err
			}
		}
		return nil
	})
}

// of returns the same transaction as an edit of another wallet, which its locks must cover.
func (e *Edit) of(address string) *Edit {
	return &Edit{Tx: e.Tx, Key: Key{address, e.Key.Chain}, editing: e.editing}
}

// exec runs a statement, with the wallet among its arguments.
func (e *Edit) exec(ctx context.Context, sql string, values args) error {
	_, err := e.Tx.Exec(ctx, sql, e.Key.with(values))
	return err
}

// Lock waits for any edit of the wallet to end, and holds off the next until tx does.
func Lock(ctx context.Context, tx pgx.Tx, key Key) error {
	_, err := lock(ctx, tx, key.Chain, []string{key.Wallet})
	return err
}

// lockWallets takes the locks of wallets, in the order given.
//
// It also has each statement planned once, since all wallets want the same index look-ups, and rules
// out table scans: a plan made while the tables are nearly empty is kept as they grow.
const lockWallets = `SELECT count(pg_advisory_xact_lock(hashtextextended('basalt wallet ' || w || ' on ' || @chain, 0))),
	set_config('plan_cache_mode', 'force_generic_plan', true), set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true)
	FROM unnest(@wallets::text[]) w`

// lock takes the locks of wallets and then those of their owners, each in order, so that no two edits deadlock.
func lock(ctx context.Context, tx pgx.Tx, chain wallet.Chain, addresses []string) (map[string]ownership, error) {
	values := args{"wallets": slices.Sorted(slices.Values(addresses)), "chain": chain}
	owners := map[string]ownership{}
	var batch pgx.Batch
	batch.Queue(lockWallets, values)
	batch.Queue(`
		WITH owned AS MATERIALIZED (
			SELECT w.* FROM unnest(@wallets::text[]) given, LATERAL (
				SELECT wallet, booked_owner, owner FROM signals.wallets WHERE wallet = given AND chain = @chain OFFSET 0) w
			WHERE booked_owner <> '' OR owner <> '')
		SELECT *, (
			SELECT count(pg_advisory_xact_lock(hashtextextended('basalt owner ' || name || ' on ' || @chain, 0)))
			FROM (SELECT DISTINCT name FROM owned, unnest(ARRAY[booked_owner, owner]) name WHERE name <> '' ORDER BY 1) names)
		FROM owned`, values).Query(func(rows pgx.Rows) error {
		var address string
		var o ownership
		_, err := pgx.ForEachRow(rows, []any{&address, &o.booked, &o.wanted, nil}, func() error {
			owners[address] = o
			return nil
		})
		return err
	})
	return owners, tx.SendBatch(ctx, &batch).Close()
}
