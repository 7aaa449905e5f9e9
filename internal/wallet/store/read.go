package signals

import (
	"context"
	"math/big"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// actionOrder orders the actions a of one block.
const actionOrder = `lpad(coalesce(a.tx_index, 0)::text, 10, '0') || a.tx_hash || a.id`

// Actions lists a wallet's actions, spam included, oldest first.
func (r Reader) Actions(ctx context.Context, key Key, p Paging) (Page[Action], error) {
	e := ledger.Entry{Action: wallet.Action{Wallet: key.Wallet, Chain: key.Chain}}
	return page(ctx, r, key, p, listing{
		columns: entryColumns + `, ` + IsSpam,
		from:    `signals.actions a WHERE a.wallet = $1 AND a.chain = $2`, block: `a.block`, tie: actionOrder,
	}, entryFields(&e), func() Action { return actionOf(&e) })
}

// Signals lists a wallet's signals, oldest first.
func (r Reader) Signals(ctx context.Context, key Key, p Paging) (Page[Signal], error) {
	return r.signals(ctx, key, p, `s.block`)
}

// RecentSignals returns a wallet's latest signals, newest first.
func (r Reader) RecentSignals(ctx context.Context, key Key, limit int) ([]Signal, error) {
	recent, err := r.signals(ctx, key, Paging{Limit: limit}, `-s.block`)
	return recent.Items, err
}

func (r Reader) signals(ctx context.Context, key Key, p Paging, block string) (Page[Signal], error) {
	s := Signal{Key: key, Actions: []Action{}}
	result, err := page(ctx, r, key, p, listing{
		columns: `s.id, s.block, s.block_time, s.type`,
		from:    `signals.signals s WHERE s.wallet = $1 AND s.chain = $2`, block: block, tie: `s.id`,
	}, []any{&s.ID, &s.Block, &s.Time, &s.Type}, func() Signal { s.Time = s.Time.UTC(); return s })
	if err != nil {
		return result, err
	}
	ids := make([]string, len(result.Items))
	for i := range ids {
		ids[i] = result.Items[i].ID
	}
	rows, _ := r.db.Query(ctx, `
		SELECT `+entryColumns+`, false, s.n - 1 FROM unnest($1::text[]) WITH ORDINALITY s(id, n), LATERAL (
			SELECT a.*, l.ordinal FROM signals.signal_actions sa
			JOIN signals.actions a ON a.id = sa.action_id JOIN signals.token_lots l USING (action_id)
			WHERE sa.signal_id = s.id OFFSET 0) a
		ORDER BY a.ordinal`, ids)
	e, i := ledger.Entry{Action: wallet.Action{Wallet: key.Wallet, Chain: key.Chain}}, 0
	_, err = pgx.ForEachRow(rows, append(entryFields(&e), &i), func() error {
		result.Items[i].Actions = append(result.Items[i].Actions, actionOf(&e))
		return nil
	})
	return result, err
}

const bookingOrder = `lpad(l.ordinal::text, 10, '0')`

// Lots lists the lot that each action opened or the lots that it consumed, oldest first.
func (r Reader) Lots(ctx context.Context, key Key, p Paging) (Page[Booking], error) {
	b := Booking{Key: key}
	var lots string
	return page(ctx, r, key, p, listing{
		columns: `a.id, a.block, a.block_time, a.token, a.symbol, a.decimals, l.opened, l.lots::text, l.realized_usd, l.uncovered::text`,
		from:    `signals.actions a JOIN signals.token_lots l ON l.action_id = a.id WHERE a.wallet = $1 AND a.chain = $2`,
		block:   `a.block`, tie: bookingOrder,
	}, []any{&b.ActionID, &b.Block, &b.Time, &b.Token, &b.Symbol, &b.Decimals, &b.Opened, &lots, &b.Realized, &b.Uncovered},
		func() Booking { b.Time, b.Lots = b.Time.UTC(), []byte(lots); return b })
}

// Performance lists a wallet's realised gains by average cost, oldest first.
func (r Reader) Performance(ctx context.Context, key Key, p Paging) (Page[Performance], error) {
	row := Performance{Key: key}
	return page(ctx, r, key, p, listing{
		columns: `token, block, block_time, realized_usd, realized_pct, cost_usd, oversold`,
		from:    `signals.performance WHERE wallet = $1 AND chain = $2`, block: `block`, tie: `token`,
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
			CASE WHEN unpriced IS NULL THEN 0 ELSE realized END, coalesce(unpriced, 0), coalesce(oversold, 0)`,
		from: `signals.positions LEFT JOIN (
				SELECT token, ` + gainColumns + ` FROM signals.performance WHERE wallet = $1 AND chain = $2 GROUP BY token
			) g USING (token) WHERE wallet = $1 AND chain = $2`,
		block: `0::bigint`, tie: `token`,
	}, []any{&row.Token, &row.Symbol, &row.Decimals, units{&amount}, &row.Cost, &row.Realized, &row.Unpriced, &row.Oversold},
		func() Position { row.hold(amount); return row })
}

func (h *Holding) hold(amount *big.Int) {
	h.Amount, h.Quantity = amount.String(), ledger.Whole(amount, h.Decimals)
}

// OpenLots lists what is left of a wallet's acquisitions, oldest first.
func (r Reader) OpenLots(ctx context.Context, key Key, p Paging) (Page[OpenLot], error) {
	var row OpenLot
	var lot ledger.Lot
	var position ledger.Position
	return page(ctx, r, key, p, listing{
		columns: lotColumns + `, p.acquired::text, p.amount::text, p.token, p.symbol, p.decimals,
			(SELECT block_time FROM signals.actions WHERE id = l.action_id)`,
		from: `signals.positions p, LATERAL (
				SELECT * FROM signals.token_lots WHERE wallet = $1 AND chain = $2 AND token = p.token
					AND opened AND acquired > p.acquired - p.amount OFFSET 0
			) l WHERE p.wallet = $1 AND p.chain = $2`,
		block: `l.block`, tie: bookingOrder,
	}, slices.Concat(lotFields(&lot), []any{
		units{&position.Acquired}, units{&position.Held}, &row.Token, &row.Symbol, &row.Decimals, &row.Time,
	}), func() OpenLot {
		left := position.Open(lot)
		row.ActionID, row.Block, row.Time, row.Cost = lot.ActionID, lot.Block, row.Time.UTC(), left.Cost
		row.hold(left.Amount)
		return row
	})
}

// GainPoint is the known gain realised up to a time.
type GainPoint struct {
	Time     time.Time
	Realized ledger.Decimal
}

// GainCurve returns the running total of a wallet's realised gain, thinned evenly to at most limit
// points. The last point is always the total.
func (r Reader) GainCurve(ctx context.Context, key Key, limit int) ([]GainPoint, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT DISTINCT ON (part) at, total FROM (
			SELECT block, max(block_time) AS at, sum(sum(realized_usd)) OVER (ORDER BY block) AS total,
				ntile($3) OVER (ORDER BY block) AS part
			FROM signals.performance WHERE wallet = $1 AND chain = $2 AND realized_usd IS NOT NULL GROUP BY block
		) blocks ORDER BY part, block DESC`, key.Wallet, key.Chain, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[GainPoint])
}

// SpamTokens lists the tokens of a wallet's actions that are kept out of the ledger, and all that
// its chain's deny list has.
func (r Reader) SpamTokens(ctx context.Context, key Key) ([]string, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT token FROM signals.actions a WHERE wallet = $1 AND chain = $2 AND `+IsSpam+`
		UNION SELECT token FROM signals.token_rules WHERE chain = $2 AND spam`, key.Wallet, key.Chain)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}
