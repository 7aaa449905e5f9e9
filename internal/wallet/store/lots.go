package store

import (
	"context"
	"encoding/json"
	"math/big"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// storedLots reads the JSON of token_lots.lots.
type storedLots []ledger.Slice

func (s *storedLots) UnmarshalJSON(raw []byte) error {
	var lots []struct {
		ActionID string         `json:"action_id"`
		Block    int64          `json:"block"`
		Amount   string         `json:"amount"`
		Cost     ledger.Decimal `json:"cost_usd"`
		Own      bool           `json:"own"`
	}
	if err := json.Unmarshal(raw, &lots); err != nil {
		return err
	}
	*s = make(storedLots, len(lots))
	for i, lot := range lots {
		slice := ledger.Slice{ActionID: lot.ActionID, Block: lot.Block, Cost: lot.Cost, Own: lot.Own}
		if err := (units{&slice.Amount}).Scan(lot.Amount); err != nil {
			return err
		}
		(*s)[i] = slice
	}
	return nil
}

// OpenLots lists what is left of a wallet's acquisitions, oldest first. A lot that came from
// another of the owner's wallets has the action and the time of its first acquisition.
func (r Reader) OpenLots(ctx context.Context, key Key, p Paging) (Page[OpenLot], error) {
	rows, _ := r.db.Query(ctx, `SELECT token, acquired::text, amount::text FROM signals.positions WHERE `+ofWallet, key.with(nil))
	positions := map[holding]*ledger.Position{}
	h := holding{wallet: key.Wallet}
	var position ledger.Position
	_, err := pgx.ForEachRow(rows, []any{&h.token, units{&position.Acquired}, units{&position.Held}}, func() error {
		positions[h] = new(position)
		return nil
	})
	if err == nil {
		err = r.restoreAllLots(ctx, key.Chain, positions)
	}
	if err != nil {
		return Page[OpenLot]{}, err
	}
	var ids, amounts, costs []string
	for _, position := range positions {
		for _, lot := range position.Lots {
			left := position.Open(lot)
			ids = append(ids, left.ActionID)
			amounts = append(amounts, left.Amount.String())
			costs = append(costs, left.Cost.String())
		}
	}
	var row OpenLot
	var amount *big.Int
	return page(ctx, r, key, p, listing{
		columns: `o.id, l.block, l.block_time, l.token, l.symbol, l.decimals, o.amount, nullif(o.cost, '')`,
		from: `unnest(@ids::text[], @amounts::text[], @costs::text[]) o(id, amount, cost), LATERAL (
				SELECT a.*, ordinal FROM signals.ledger_entries a JOIN signals.token_lots ON action_id = a.id WHERE a.id = o.id OFFSET 0
			) l WHERE true`,
		values: args{"ids": ids, "amounts": amounts, "costs": costs},
		block:  `l.block`, tie: bookingOrder + ` || o.id`, time: `l.block_time`,
		token: `EXISTS (SELECT FROM (SELECT l.token, l.symbol) a WHERE ` + isAskedToken + `)`,
	}, []any{&row.ActionID, &row.Block, &row.Time, &row.Token, &row.Symbol, &row.Decimals, units{&amount}, &row.Cost}, func() OpenLot {
		row.Time = row.Time.UTC()
		row.hold(amount)
		return row
	})
}
