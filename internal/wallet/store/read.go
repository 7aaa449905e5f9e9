package store

import (
	"context"
	"math/big"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// actionOrder orders the actions a of one block.
const actionOrder = `lpad(coalesce(a.tx_index, 0)::text, 10, '0') || a.tx_hash || a.id`

// Actions lists a wallet's actions, spam included, oldest first.
func (r Reader) Actions(ctx context.Context, key Key, p Paging) (Page[Action], error) {
	rules, err := r.rulebook(ctx, key.Chain, []string{key.Wallet})
	if err != nil {
		return Page[Action]{}, err
	}
	e := ledger.Entry{Action: wallet.Action{Wallet: key.Wallet, Chain: key.Chain}}
	return page(ctx, r, key, p, listing{
		columns: entryColumns + `, ` + isSpam,
		from:    `signals.actions a WHERE a.wallet = @wallet AND a.chain = @chain`, block: `a.block`, tie: actionOrder, time: `a.block_time`,
		token: isAskedToken, sorts: map[string]string{"value": byDollars(`a.usd_value`)},
	}, entryFields(&e), func() Action { return rules.action(e) })
}

const bookingOrder = `lpad(l.ordinal::text, 10, '0')`

// Lots lists the lot that each action opened or the lots that it consumed, oldest first.
func (r Reader) Lots(ctx context.Context, key Key, p Paging) (Page[Booking], error) {
	b := Booking{Key: key}
	var lots string
	return page(ctx, r, key, p, listing{
		columns: `a.id, a.block, a.block_time, a.token, a.symbol, a.decimals, l.opened, l.lots::text, l.realized_usd, l.uncovered::text, l.trade_usd, l.nature`,
		from:    `signals.ledger_entries a JOIN signals.token_lots l ON l.action_id = a.id WHERE a.wallet = @wallet AND a.chain = @chain`,
		block:   `a.block`, tie: bookingOrder, time: `a.block_time`, token: isAskedToken,
	}, []any{&b.ActionID, &b.Block, &b.Time, &b.Token, &b.Symbol, &b.Decimals, &b.Opened, &lots, &b.Realized, &b.Uncovered, &b.Trade, &b.Nature},
		func() Booking { b.Time, b.Lots = b.Time.UTC(), []byte(lots); return b })
}

// Performance lists a wallet's realised gains by average cost, oldest first.
func (r Reader) Performance(ctx context.Context, key Key, p Paging) (Page[Performance], error) {
	row := Performance{Key: key}
	return page(ctx, r, key, p, listing{
		columns: `token, block, block_time, realized_usd, realized_pct, cost_usd, oversold`,
		from:    `signals.performance WHERE ` + ofWallet, block: `block`, tie: `token`, time: `block_time`,
		token: `token IN (SELECT token FROM signals.positions a WHERE ` + ofWallet + ` AND ` + isAskedToken + `)`,
		sorts: map[string]string{"realized": byDollars(`realized_usd`)},
	}, []any{&row.Token, &row.Block, &row.Time, &row.Realized, &row.Percent, &row.Cost, &row.Oversold},
		func() Performance { row.Time = row.Time.UTC(); return row })
}

// gainColumns total rows of performance into a [Gain].
const gainColumns = `CASE count(*) WHEN 0 THEN 0 ELSE sum(realized_usd) END AS realized,
	count(*) - count(realized_usd) AS unpriced, count(*) FILTER (WHERE oversold) AS oversold`

// Positions lists every token that a wallet has held, by address.
func (r Reader) Positions(ctx context.Context, key Key, p Paging) (Page[Position], error) {
	var row Position
	var amount *big.Int
	return page(ctx, r, key, p, listing{
		columns: `token, symbol, decimals, amount::text, cost_usd,
			CASE WHEN unpriced IS NULL THEN 0 ELSE realized END, coalesce(unpriced, 0), coalesce(oversold, 0), ` + worthColumns,
		from: `signals.positions a LEFT JOIN (
				SELECT token, ` + gainColumns + ` FROM signals.performance WHERE ` + ofWallet + ` GROUP BY token
			) g USING (token) WHERE ` + ofWallet,
		block: `0::bigint`, tie: `token`, token: isAskedToken,
		sorts: map[string]string{
			"token": `0::bigint`, "value": byDollars(`value_usd`), "cost": byDollars(`cost_usd`), "unrealized": byDollars(`unrealized_usd`),
			"realized": byDollars(`CASE WHEN unpriced IS NULL THEN 0 ELSE realized END`),
		},
	}, append([]any{&row.Token, &row.Symbol, &row.Decimals, units{&amount}, &row.Cost, &row.Realized, &row.Unpriced, &row.Oversold}, row.fields()...),
		func() Position {
			row.hold(amount)
			row.date(row.PricedAt)
			return row
		})
}

func (h *Holding) hold(amount *big.Int) {
	h.Amount, h.Quantity = amount.String(), ledger.Whole(amount, h.Decimals)
}

// GainPoint is the known gain realised up to a time.
type GainPoint struct {
	Time     time.Time
	Realized ledger.Decimal
}

// GainCurve returns the running total of some wallets' realised gain, thinned evenly to at most limit
// points. The last point is always the total.
func (r Reader) GainCurve(ctx context.Context, keys []Key, limit int) ([]GainPoint, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT DISTINCT ON (part) at, total FROM (
			SELECT block_time AS at, sum(sum(realized_usd)) OVER (ORDER BY block_time) AS total, ntile(@limit) OVER (ORDER BY block_time) AS part
			FROM `+givenWallets+`, LATERAL (SELECT * FROM signals.performance WHERE wallet = c.wallet AND chain = c.chain OFFSET 0) p
			WHERE realized_usd IS NOT NULL GROUP BY block_time
		) times ORDER BY part, at DESC`, keyArrays(keys, args{"limit": limit}))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[GainPoint])
}

// SpamTokens lists the tokens of a wallet's actions that are kept out of the ledger, and all that
// its chain's deny list has.
func (r Reader) SpamTokens(ctx context.Context, key Key) ([]string, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT token FROM signals.actions a WHERE `+ofWallet+` AND `+isSpam+`
		UNION SELECT token FROM signals.token_rules WHERE chain = @chain AND spam`, key.with(nil))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
