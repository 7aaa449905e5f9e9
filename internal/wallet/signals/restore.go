package signals

import (
	"context"
	"fmt"
	"math/big"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// restore reads the latest position in each token that the entries touch, with only the lots that
// their disposals can reach.
func (e *Edit) restore(ctx context.Context, entries []ledger.Entry) (ledger.Book, error) {
	outflows := ledger.Outflows(entries)
	tokens := make([]string, 0, len(outflows))
	for token := range outflows {
		tokens = append(tokens, token)
	}
	rows, _ := e.Tx.Query(ctx, `
		SELECT t, l.acquired::text, l.held::text, l.held_cost_usd::text FROM unnest($3::text[]) t, LATERAL (
			SELECT * FROM signals.token_lots WHERE wallet = $1 AND chain = $2 AND token = t
			ORDER BY acquired DESC, block DESC, ordinal DESC LIMIT 1) l`, e.Key.Wallet, e.Key.Chain, tokens)
	book := ledger.Book{}
	var token string
	var p ledger.Position
	if _, err := pgx.ForEachRow(rows, []any{&token, units{&p.Acquired}, units{&p.Held}, &p.Cost}, func() error {
		book[token] = new(p)
		return nil
	}); err != nil {
		return nil, err
	}
	return book, e.restoreLots(ctx, book, outflows)
}

// lotColumns are those of a lot l that was opened.
const lotColumns = `l.action_id, l.block, l.lots->0->>'amount', l.lots->0->>'cost_usd', l.acquired::text`

func lotFields(lot *ledger.Lot) []any {
	return []any{&lot.ActionID, &lot.Block, units{&lot.Amount}, &lot.Cost, units{&lot.End}}
}

func (e *Edit) restoreLots(ctx context.Context, book ledger.Book, outflows map[string]*big.Int) error {
	var tokens, afters, upTos []string
	for token, position := range book {
		if after, upTo := position.Reach(outflows[token]); after.Cmp(upTo) < 0 {
			tokens, afters, upTos = append(tokens, token), append(afters, after.String()), append(upTos, upTo.String())
		}
	}
	if len(tokens) == 0 {
		return nil
	}
	rows, _ := e.Tx.Query(ctx, `
		SELECT `+lotColumns+`, t.token FROM unnest($3::text[], $4::text[]::numeric[], $5::text[]::numeric[]) t(token, after, up_to),
		LATERAL (
			SELECT * FROM signals.token_lots
			WHERE wallet = $1 AND chain = $2 AND token = t.token AND opened AND acquired > t.after AND acquired <= (
				SELECT min(acquired) FROM signals.token_lots
				WHERE wallet = $1 AND chain = $2 AND token = t.token AND acquired >= t.up_to)
			OFFSET 0) l
		ORDER BY l.acquired`, e.Key.Wallet, e.Key.Chain, tokens, afters, upTos)
	var token string
	var lot ledger.Lot
	if _, err := pgx.ForEachRow(rows, append(lotFields(&lot), &token), func() error {
		book[token].Lots = append(book[token].Lots, lot)
		return nil
	}); err != nil {
		return err
	}
	for _, token := range tokens {
		if !book[token].Covers(outflows[token]) {
			return fmt.Errorf("the stored lots of %s do not add up to its position: run basalt wallet rebuild", token)
		}
	}
	return nil
}
