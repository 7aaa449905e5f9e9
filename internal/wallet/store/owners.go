package store

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// MaxOwner is the most characters in an owner's name.
const MaxOwner = 200

// ParseOwner evens out the spaces in an owner's name. An empty one means none.
func ParseOwner(name string) (string, error) {
	if n := utf8.RuneCountInString(name); n > MaxOwner {
		return "", fmt.Errorf("the owner's name has %d characters: want at most %d", n, MaxOwner)
	}
	return text.Clean(strings.Join(strings.Fields(name), " ")), nil
}

// Owned lists an owner's wallets, on all chains.
func (r Reader) Owned(ctx context.Context, owner string) ([]Key, error) {
	return collectKeys(r.db.Query(ctx, `SELECT wallet, chain FROM signals.wallets WHERE owner = $1 AND owner <> '' ORDER BY 1, 2`, owner))
}

// SetOwner gives a wallet an owner, or none, or returns [ErrUnknown]. Its rows follow at its next [Edit.Rebuild].
func SetOwner(ctx context.Context, tx pgx.Tx, key Key, owner string) error {
	tag, err := tx.Exec(ctx, `UPDATE signals.wallets SET owner = @owner WHERE `+ofWallet, key.with(args{"owner": owner}))
	if err == nil && tag.RowsAffected() == 0 {
		return fmt.Errorf("%s is %w", key, ErrUnknown)
	}
	return err
}

func (e *Edit) ownersOf(addresses []string) []string {
	owners := make([]string, len(addresses))
	for i, address := range addresses {
		owners[i] = e.owners[address].booked
	}
	return owners
}

// meetings lists, in order, the blocks in which several wallets of one owner have or had a part in own transfers.
// Every commit of an owned wallet runs it, so it looks nothing up for each move: JSON objects serve as sets, whatever the plan.
const meetings = `
	WITH members AS MATERIALIZED (
		SELECT w.* FROM unnest(@owners::text[]) o(name), LATERAL (
			SELECT wallet AS address, booked_owner AS owner FROM signals.wallets
			WHERE booked_owner = o.name AND booked_owner <> '' AND chain = @chain OFFSET 0) w
	), moves AS MATERIALIZED (
		SELECT m.*, a.* FROM members m, LATERAL (
			SELECT block, tx_hash, token, amount > 0 AS inflow, counterparty FROM signals.actions
			WHERE wallet = m.address AND chain = @chain AND block >= @earliest AND kind = 'move' OFFSET 0) a)
	SELECT owner, block, array_agg(address) FROM (
		SELECT owner, block, unnest(array_agg(address)) AS address FROM moves
		WHERE (SELECT jsonb_object_agg(block, true) FROM (
			SELECT block FROM moves GROUP BY block HAVING min(address) <> max(address)) shared) ? block::text
		GROUP BY owner, block, tx_hash, token HAVING bool_or(inflow) AND NOT bool_and(inflow)
		UNION
		SELECT owner, block, unnest(ARRAY[address, counterparty]) FROM moves
		WHERE owner = (SELECT jsonb_object_agg(address, owner) FROM members) ->> counterparty
		UNION
		SELECT owner, block, address FROM members m, LATERAL (
			SELECT block FROM signals.token_lots WHERE wallet = m.address AND chain = @chain AND block >= @earliest AND own_amount > 0 OFFSET 0) l
	) parts GROUP BY owner, block HAVING count(*) > 1 ORDER BY block`

// linked returns those of the given wallets that own transfers link with others, and those others, each
// from the first block that it shares. Deriving them together books both ends of a transfer at once.
func (e *Edit) linked(ctx context.Context, from starts) (starts, error) {
	owners := slices.DeleteFunc(e.ownersOf(from.wallets()), func(owner string) bool { return owner == "" })
	if len(owners) == 0 {
		return nil, nil
	}
	slices.Sort(owners)
	rows, _ := e.Tx.Query(ctx, meetings, e.Key.with(from.args(args{"owners": slices.Compact(owners)})))
	linked := starts{}
	var owner string
	var block int64
	var met []string
	firstOf := func(address string) int64 { return min(from.of(address), linked.of(address)) }
	_, err := pgx.ForEachRow(rows, []any{&owner, &block, &met}, func() error {
		if !slices.ContainsFunc(met, func(address string) bool { return firstOf(address) <= block }) {
			return nil
		}
		for _, address := range met {
			linked[address] = min(firstOf(address), block)
			if _, locked := e.owners[address]; !locked {
				e.owners[address] = ownership{booked: owner, wanted: owner, linked: true}
			}
		}
		return nil
	})
	return linked, err
}

// addLinked adds the wallets that must be derived together with the given ones.
func (e *Edit) addLinked(ctx context.Context, from starts) error {
	linked, err := e.linked(ctx, from)
	maps.Copy(from, linked)
	return err
}

// leave takes the wallet away from its owner's others. It returns the wallet and those that were
// linked with it, which must then be derived.
func (e *Edit) leave(ctx context.Context) (starts, error) {
	from := starts{e.Key.Wallet: math.MinInt64}
	err := e.addLinked(ctx, from)
	delete(e.owners, e.Key.Wallet)
	return from, err
}

// regroup books the wallet under the owner that it has been given, and returns what must be derived for that.
func (e *Edit) regroup(ctx context.Context) (starts, error) {
	o := e.owners[e.Key.Wallet]
	if o.booked == o.wanted {
		return starts{e.Key.Wallet: math.MinInt64}, nil
	}
	from, err := e.leave(ctx)
	if err != nil {
		return nil, err
	}
	e.owners[e.Key.Wallet] = ownership{booked: o.wanted, wanted: o.wanted}
	return from, e.exec(ctx, `UPDATE signals.wallets SET booked_owner = @owner WHERE `+ofWallet, args{"owner": o.wanted})
}
