package store

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Two wallets of one owner are linked by each transaction in which both have a move. Linked wallets are
// derived together from that block on, which books both ends of a transfer or a swap at once.

// meetings gives the owners' other wallets that have booked a move in a transaction of the given ones, each with
// the first such block. A move that an edit took away has no transaction any more, so its whole block counts.
// The cost follows the given wallets' moves, whatever the number of the others.
const meetings = `
	WITH moves AS MATERIALIZED (
		SELECT owner, block, array_agg(address) AS movers, array_agg(tx_hash) AS txs, bool_or(tx_hash IS NULL) AS whole
		FROM unnest(@wallets::text[], @froms::bigint[], @untils::bigint[], @owners::text[]) s(address, first, until, owner), LATERAL (
			SELECT block, tx_hash FROM signals.actions
			WHERE wallet = s.address AND chain = @chain AND block >= s.first AND block < s.until AND kind = 'move'
			UNION ALL
			SELECT block, NULL FROM signals.token_lots l
			WHERE @edited AND wallet = s.address AND chain = @chain AND block >= s.first AND booked_owner <> ''
				AND block IS DISTINCT FROM (SELECT block FROM signals.actions WHERE id = l.action_id)
			OFFSET 0) a
		GROUP BY owner, block)
	SELECT * FROM (
		SELECT l.wallet AS address, owner, min(block) FROM moves m, LATERAL (
			SELECT wallet, chain, action_id FROM signals.token_lots WHERE booked_owner = m.owner AND block = m.block OFFSET 0) l
		WHERE CASE WHEN l.chain <> @chain OR l.wallet = ALL(movers) THEN false
			ELSE whole OR (SELECT tx_hash FROM signals.actions WHERE id = l.action_id) = ANY(txs) END
		GROUP BY 1, 2) met
	WHERE owner = (SELECT booked_owner FROM signals.wallets WHERE wallet = met.address AND chain = @chain)`

// mentions gives the owners' other wallets that have one of the given ones as a counterparty, each with the first such
// block. It reads all their actions, and is needed only when an owner gains or loses a wallet.
const mentions = `
	SELECT * FROM (
		SELECT w.wallet, o.name, (
			SELECT block FROM signals.actions WHERE wallet = w.wallet AND chain = @chain AND @owner_of::jsonb ->> counterparty = o.name
			ORDER BY block LIMIT 1) AS first
		FROM unnest(@owners::text[]) o(name), LATERAL (
			SELECT wallet FROM signals.wallets WHERE booked_owner = o.name AND booked_owner <> '' AND chain = @chain OFFSET 0) w
		WHERE NOT @owner_of::jsonb ? w.wallet OFFSET 0) named
	WHERE first IS NOT NULL`

// link is another wallet of an owner, and the first block from which it is concerned.
type link struct {
	Wallet, Owner string
	Block         int64
}

// meet runs meetings on the owned wallets, each from its start up to the block from which it is done.
func (e *Edit) meet(ctx context.Context, from, done starts, edited bool) ([]link, error) {
	owned := maps.Clone(from)
	maps.DeleteFunc(owned, func(address string, _ int64) bool { return e.owners[address].booked == "" })
	if len(owned) == 0 {
		return nil, nil
	}
	addresses := owned.wallets()
	untils := make([]int64, len(addresses))
	for i, address := range addresses {
		untils[i] = done.of(address)
	}
	rows, _ := e.Tx.Query(ctx, meetings, e.Key.with(owned.args(args{"untils": untils, "owners": e.ownersOf(addresses), "edited": edited})))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[link])
}

// follow adds links to from, and returns those that it did not reach yet.
func (e *Edit) follow(from starts, links []link) starts {
	reached := starts{}
	for _, l := range links {
		if l.Block >= from.of(l.Wallet) {
			continue
		}
		from[l.Wallet] = l.Block
		reached[l.Wallet] = l.Block
		if _, locked := e.owners[l.Wallet]; !locked {
			e.owners[l.Wallet] = ownership{booked: l.Owner, wanted: l.Owner, linked: true}
		}
	}
	return reached
}

// addLinked adds the wallets that must be derived together with the given ones, and those that must be with them in turn.
func (e *Edit) addLinked(ctx context.Context, from starts) error {
	done := starts{}
	for next := maps.Clone(from); len(next) > 0; {
		links, err := e.meet(ctx, next, done, len(done) == 0)
		if err != nil {
			return err
		}
		maps.Copy(done, next)
		next = e.follow(from, links)
	}
	return nil
}

// addMentioning adds the wallets whose rows depend on some others being their owner's.
func (e *Edit) addMentioning(ctx context.Context, from starts, addresses []string) error {
	ownerOf := map[string]string{}
	for _, address := range addresses {
		if owner := e.owners[address].booked; owner != "" {
			ownerOf[address] = owner
		}
	}
	if len(ownerOf) == 0 {
		return nil
	}
	owners := slices.Compact(slices.Sorted(maps.Values(ownerOf)))
	rows, _ := e.Tx.Query(ctx, mentions, e.Key.with(args{"owner_of": ownerOf, "owners": owners}))
	links, err := pgx.CollectRows(rows, pgx.RowToStructByPos[link])
	e.follow(from, links)
	return err
}

// leave takes wallets away from their owners' others. It returns them and those that were linked with
// them, which must then be derived.
func (e *Edit) leave(ctx context.Context, addresses []string) (starts, error) {
	from := fromTheFirst(addresses)
	links, err := e.meet(ctx, from, nil, true)
	if err != nil {
		return nil, err
	}
	e.follow(from, links)
	err = e.addMentioning(ctx, from, addresses)
	for _, address := range addresses {
		delete(e.owners, address)
	}
	return from, err
}

func fromTheFirst(addresses []string) starts {
	from := make(starts, len(addresses))
	for _, address := range addresses {
		from[address] = math.MinInt64
	}
	return from
}

// markOwnParties sets OwnParty in the entries whose counterparty is a wallet of the same owner.
func (e *Edit) markOwnParties(ctx context.Context, entries []ledger.Entry) error {
	ownerOf := map[string]string{}
	for i := range entries {
		if a := &entries[i]; a.Counterparty != "" && e.owners[a.Wallet].booked != "" {
			ownerOf[a.Counterparty] = ""
		}
	}
	if len(ownerOf) == 0 {
		return nil
	}
	rows, _ := e.Tx.Query(ctx, `SELECT w.* FROM unnest(@parties::text[]) party, LATERAL (
		SELECT wallet, booked_owner FROM signals.wallets WHERE wallet = party AND chain = @chain OFFSET 0) w`,
		e.Key.with(args{"parties": slices.Collect(maps.Keys(ownerOf))}))
	var address, owner string
	_, err := pgx.ForEachRow(rows, []any{&address, &owner}, func() error {
		ownerOf[address] = owner
		return nil
	})
	for i := range entries {
		a := &entries[i]
		a.OwnParty = ownerOf[a.Counterparty] != "" && ownerOf[a.Counterparty] == e.owners[a.Wallet].booked
	}
	return err
}

// linkingOwner is the owner under which meetings is to find a booking, or "".
func (e *Edit) linkingOwner(b *ledger.Booking) string {
	if b.Kind != wallet.Move {
		return ""
	}
	return e.owners[b.Wallet].booked
}
