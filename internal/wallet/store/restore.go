package store

import (
	"context"
	"fmt"
	"math/big"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// holding names a position: a wallet's, in one token.
type holding struct{ wallet, token string }

// holdingArgs gives the arrays wallets and tokens, in step.
func holdingArgs(chain wallet.Chain, holdings []holding, others args) args {
	wallets, tokens := make([]string, len(holdings)), make([]string, len(holdings))
	for i, h := range holdings {
		wallets[i] = h.wallet
		tokens[i] = h.token
	}
	return join(args{"chain": chain, "wallets": wallets, "tokens": tokens}, others)
}

// ofHolding picks the rows of token_lots of the holding h.
const ofHolding = `wallet = h.address AND chain = @chain AND token = h.asset`

// restore reads the latest position in each token that the entries touch. A wallet that stands
// alone gets only the lots that its disposals can reach.
func (e *Edit) restore(ctx context.Context, entries []ledger.Entry) (ledger.Books, error) {
	outflows := map[holding]*big.Int{}
	var touched []holding
	for i := range entries {
		h := holding{entries[i].Wallet, entries[i].Token}
		if outflows[h] == nil {
			outflows[h] = new(big.Int)
			touched = append(touched, h)
		}
		if !entries[i].Inflow() {
			outflows[h].Add(outflows[h], new(big.Int).Abs(entries[i].Amount))
		}
	}
	positions, err := Reader{e.Tx}.latestPositions(ctx, e.Key.Chain, touched)
	if err != nil {
		return nil, err
	}
	books := ledger.Books{}
	alone, owned := map[holding]*ledger.Position{}, map[holding]*ledger.Position{}
	for h, position := range positions {
		if books[h.wallet] == nil {
			books[h.wallet] = ledger.Book{}
		}
		books[h.wallet][h.token] = position
		if e.owners[h.wallet].booked == "" {
			alone[h] = position
		} else {
			owned[h] = position
		}
	}
	if err := e.restoreWithinReach(ctx, alone, outflows); err != nil {
		return nil, err
	}
	return books, Reader{e.Tx}.restoreAllLots(ctx, e.Key.Chain, owned)
}

// latestPositions returns those of the holdings that have been booked before, without their lots.
func (r Reader) latestPositions(ctx context.Context, chain wallet.Chain, holdings []holding) (map[holding]*ledger.Position, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT h.*, l.acquired::text, l.held::text, l.held_cost_usd::text FROM unnest(@wallets::text[], @tokens::text[]) h(address, asset), LATERAL (
			SELECT * FROM signals.token_lots WHERE `+ofHolding+` ORDER BY acquired DESC, block DESC, ordinal DESC LIMIT 1) l`,
		holdingArgs(chain, holdings, nil))
	positions := map[holding]*ledger.Position{}
	var h holding
	var p ledger.Position
	_, err := pgx.ForEachRow(rows, []any{&h.wallet, &h.token, units{&p.Acquired}, units{&p.Held}, &p.Cost}, func() error {
		positions[h] = new(p)
		return nil
	})
	return positions, err
}

func (e *Edit) restoreWithinReach(ctx context.Context, positions map[holding]*ledger.Position, outflows map[holding]*big.Int) error {
	var spent []holding
	var afters, upTos []string
	for h, position := range positions {
		if after, upTo := position.Reach(outflows[h]); after.Cmp(upTo) < 0 {
			spent = append(spent, h)
			afters = append(afters, after.String())
			upTos = append(upTos, upTo.String())
		}
	}
	if len(spent) == 0 {
		return nil
	}
	rows, _ := e.Tx.Query(ctx, `
		SELECT h.address, h.asset, l.action_id, l.block, l.lots->0->>'amount', l.lots->0->>'cost_usd', l.acquired::text
		FROM unnest(@wallets::text[], @tokens::text[], @afters::text[]::numeric[], @up_tos::text[]::numeric[]) h(address, asset, after, up_to),
		LATERAL (
			SELECT * FROM signals.token_lots
			WHERE `+ofHolding+` AND opened AND acquired > h.after AND acquired <= (
				SELECT min(acquired) FROM signals.token_lots WHERE `+ofHolding+` AND acquired >= h.up_to)
			OFFSET 0) l
		ORDER BY l.acquired`, holdingArgs(e.Key.Chain, spent, args{"afters": afters, "up_tos": upTos}))
	var h holding
	var lot ledger.Lot
	_, err := pgx.ForEachRow(rows, []any{&h.wallet, &h.token, &lot.ActionID, &lot.Block, units{&lot.Amount}, &lot.Cost, units{&lot.End}}, func() error {
		positions[h].Lots = append(positions[h].Lots, lot)
		return nil
	})
	if err != nil {
		return err
	}
	for _, h := range spent {
		if !positions[h].Covers(outflows[h]) {
			return damaged(h)
		}
	}
	return nil
}

// restoreAllLots gives positions all their open lots, wherever own transfers have put them.
func (r Reader) restoreAllLots(ctx context.Context, chain wallet.Chain, positions map[holding]*ledger.Position) error {
	replayed := map[holding]*ledger.Position{}
	var open []holding
	for h, position := range positions {
		if position.Held.Sign() > 0 {
			replayed[h] = ledger.NewPosition()
			open = append(open, h)
		}
	}
	if len(open) == 0 {
		return nil
	}
	rows, _ := r.db.Query(ctx, `
		SELECT h.*, l.lots, l.acquired::text, l.held::text FROM unnest(@wallets::text[], @tokens::text[]) h(address, asset), LATERAL (
			SELECT * FROM signals.token_lots WHERE `+ofHolding+` AND opened AND acquired > coalesce((
				SELECT acquired FROM signals.token_lots WHERE `+ofHolding+` AND held = 0 ORDER BY acquired DESC LIMIT 1), 0)
			OFFSET 0) l
		ORDER BY l.acquired`, holdingArgs(chain, open, nil))
	var h holding
	var lots storedLots
	var acquired, held *big.Int
	_, err := pgx.ForEachRow(rows, []any{&h.wallet, &h.token, &lots, units{&acquired}, units{&held}}, func() error {
		replayed[h].Replay(lots, acquired, held)
		return nil
	})
	if err != nil {
		return err
	}
	for h, replay := range replayed {
		position := positions[h]
		replay.Replay(nil, position.Acquired, position.Held)
		position.Lots = replay.Lots
		if !position.Covers(position.Held) {
			return damaged(h)
		}
	}
	return nil
}

func damaged(h holding) error {
	return fmt.Errorf("the stored lots of %s do not add up to its position: run basalt wallet rebuild %s", h.token, h.wallet)
}
