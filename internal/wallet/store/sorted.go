package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Totals are the figures of a wallet or an owner that lists show. They follow the ledger within seconds.
type Totals struct {
	Value            ledger.Decimal `json:"value_usd"`
	Unrealized       ledger.Decimal `json:"unrealized_usd"`
	UnpricedHoldings int64          `json:"unpriced_holdings"`
	UncostedHoldings int64          `json:"uncosted_holdings"`
}

// Totals returns those of the wallets that have any.
func (r Reader) Totals(ctx context.Context, keys []Key) (map[Key]Totals, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT c.*, value_usd, unrealized_usd, unpriced_holdings, uncosted_holdings
		FROM `+givenWallets+`, LATERAL (SELECT * FROM signals.wallet_totals WHERE wallet = c.wallet AND chain = c.chain OFFSET 0) t`, planAnew, keyArrays(keys, nil))
	found := map[Key]Totals{}
	var key Key
	var t Totals
	_, err := pgx.ForEachRow(rows, []any{&key.Wallet, &key.Chain, &t.Value, &t.Unrealized, &t.UnpricedHoldings, &t.UncostedHoldings}, func() error {
		found[key] = t
		return nil
	})
	return found, err
}

var walletOrders = map[string]string{
	"": "wallet", "wallet": "wallet", "chain": "chain", "label": `lower(nullif(label, ''))`, "owner": `lower(nullif(owner, '') COLLATE "default")`, "state": "state",
	"last_block": "last_block", "synced_at": "synced_at", "actions": "action_count", "transactions": "tx_count",
	"value": "value_usd", "unrealized": "unrealized_usd", "realized": "realized_usd",
}

// WalletsIn lists wallets in an order, from an offset. Unknown and empty values come last.
func (r Reader) WalletsIn(ctx context.Context, f Filter, order Order, offset, limit int64) ([]Wallet, error) {
	column, err := choose(order, walletOrders)
	if err != nil {
		return nil, err
	}
	keys, err := collectKeys(r.db.Query(ctx, `
		SELECT wallet, chain FROM signals.wallets LEFT JOIN signals.wallet_totals USING (wallet, chain) LEFT JOIN signals.checkpoints USING (wallet, chain)
		WHERE `+matchesFilter+` ORDER BY `+column+order.direction()+` NULLS LAST, wallet, chain OFFSET @offset LIMIT @limit`,
		planAnew, f.with(args{"offset": offset, "limit": limit})))
	if err != nil {
		return nil, err
	}
	wallets, err := r.wallets(ctx, `(wallet, chain) IN (SELECT * FROM `+givenWallets+`)`, planAnew, keyArrays(keys, nil))
	places := make(map[Key]int, len(keys))
	for i, key := range keys {
		places[key] = i
	}
	slices.SortFunc(wallets, func(a, b Wallet) int { return places[a.Key] - places[b.Key] })
	return wallets, err
}

// Owner is a row of the list of owners.
type Owner struct {
	Name    string `json:"owner"`
	Wallets int64  `json:"wallets"`
	// Unsynced counts its wallets in any state but synced.
	Unsynced int64 `json:"unsynced_wallets"`
	Actions  int64 `json:"actions"`
	Totals
	Gain
	// Partial counts its wallets of which movements are missing, or may be.
	Partial int64 `json:"partial_wallets"`
}

var ownerOrders = map[string]string{
	"": `lower(owner COLLATE "default")`, "owner": `lower(owner COLLATE "default")`, "wallets": "wallets", "state": "unsynced", "actions": "actions",
	"value": "value", "unrealized": "unrealized", "realized": "realized",
}

// ownersMatching picks the wallets of the owners of whom any wallet matches a filter.
const ownersMatching = `owner <> '' AND owner IN (SELECT owner FROM signals.wallets WHERE owner <> '' AND ` + matchesFilter + `)`

// OwnersIn lists the owners of the wallets that match a filter, in an order, from an offset.
func (r Reader) OwnersIn(ctx context.Context, f Filter, order Order, offset, limit int64) ([]Owner, error) {
	column, err := choose(order, ownerOrders)
	if err != nil {
		return nil, err
	}
	total := func(name string) string {
		return `signals.known_sum(sum(` + name + `_usd), bool_or(` + name + `_usd IS NULL AND action_count > 0)) AS ` + name
	}
	sorted := column + order.direction() + ` NULLS LAST, owner`
	rows, _ := r.db.Query(ctx, `
		WITH r AS (SELECT owner, count(*) AS wallets, count(*) FILTER (WHERE state <> 'synced') AS unsynced, sum(action_count)::bigint AS actions,
			`+total("value")+`, `+total("unrealized")+`, coalesce(sum(unpriced_holdings), 0)::bigint, coalesce(sum(uncosted_holdings), 0)::bigint,
			`+total("realized")+`, coalesce(sum(unpriced), 0)::bigint, coalesce(sum(oversold), 0)::bigint
		FROM signals.wallets LEFT JOIN signals.wallet_totals USING (wallet, chain) WHERE `+ownersMatching+`
		GROUP BY owner ORDER BY `+sorted+` OFFSET @offset LIMIT @limit)
		SELECT *, (SELECT count(*) FROM `+partialWallets+`) FROM r ORDER BY `+sorted,
		planAnew, f.with(args{"offset": offset, "limit": limit}))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Owner])
}

// Owners is [Reader.OwnersIn] a page at a time.
func (r Reader) Owners(ctx context.Context, f Filter, p Paging) (Page[Owner], error) {
	return pageByOffset(p, func(offset, limit int64) ([]Owner, error) { return r.OwnersIn(ctx, f, p.Order, offset, limit) })
}

// CountMatching counts the wallets that match a filter, or their owners.
func (r Reader) CountMatching(ctx context.Context, f Filter, owners bool) (n int, err error) {
	counted := `*`
	if owners {
		counted = `DISTINCT nullif(owner, '')`
	}
	err = r.db.QueryRow(ctx, `SELECT count(`+counted+`) FROM signals.wallets WHERE `+matchesFilter, planAnew, f.with(nil)).Scan(&n)
	return n, err
}
