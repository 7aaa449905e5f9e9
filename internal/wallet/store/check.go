package store

import (
	"context"
	"math"
	"math/big"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Findings are what a comparison with the chain changes.
type Findings struct {
	// Compared are the tallies with a new comparison, and Excluded the tokens that need none any longer.
	Compared []*Tally
	Excluded []string
	// Rescaled are the tokens that have decimals, though some of their actions were stored with none.
	Rescaled []wallet.Asset
}

// finding is a tally as the statements below read it.
type finding struct {
	Comparison
	ID       string   `json:"id"`
	Token    string   `json:"token"`
	Symbol   string   `json:"symbol"`
	Decimals int      `json:"decimals"`
	Opening  *big.Int `json:"opening"`
}

const findings = `json_to_recordset(@findings) f(id text, token text, symbol text, decimals smallint, opening numeric,
	block bigint, ledger_amount numeric, chain_amount numeric, forged boolean, agreed_block bigint, refetching boolean,
	opened_block bigint, inferred_block bigint)`

// Record stores findings: the comparisons, the opening lots and the spam flag of forged tokens. It
// derives again from the first block that this changes.
func (e *Edit) Record(ctx context.Context, found Findings) error {
	if len(found.Compared)+len(found.Excluded) == 0 {
		return nil
	}
	for _, asset := range found.Rescaled {
		if err := e.rescale(ctx, asset); err != nil {
			return err
		}
	}
	rows := make([]finding, len(found.Compared))
	for i, t := range found.Compared {
		id := wallet.ActionID(e.Key.Chain, "", e.Key.Wallet, t.Token, ledger.Opening)
		rows[i] = finding{Comparison: t.Comparison, ID: id, Token: t.Token, Symbol: t.Symbol, Decimals: t.Decimals, Opening: t.Opening}
	}
	values := e.Key.with(args{"findings": rows, "excluded": found.Excluded, "none": math.MaxInt64})
	var openedFrom, flaggedFrom int64
	if err := e.Tx.QueryRow(ctx, recordOpenings, values).Scan(&openedFrom); err != nil {
		return err
	}
	var flagged []string
	if err := e.Tx.QueryRow(ctx, recordComparisons, values).Scan(&flagged, &flaggedFrom); err != nil {
		return err
	}
	if err := e.publishActions(ctx, flagged, nil); err != nil {
		return err
	}
	return e.derive(ctx, min(openedFrom, flaggedFrom))
}

// rescale gives a token's decimals to its actions that have none. A value that one had was for
// whole tokens in place of base units, so they wait to be priced again.
func (e *Edit) rescale(ctx context.Context, asset wallet.Asset) error {
	return e.revalue(ctx, `UPDATE signals.actions SET decimals = @decimals, symbol = @symbol, usd_value = NULL
		WHERE `+ofWallet+` AND token = @token AND decimals = 0`, args{"token": asset.Token, "decimals": asset.Decimals, "symbol": asset.Symbol})
}

// recordOpenings returns the first block of a lot that it changed. No provider is asked for the time
// of that block: a lot takes the time of the wallet's first action.
const recordOpenings = `
	WITH f AS (SELECT * FROM ` + findings + `), dropped AS (
		DELETE FROM signals.opening_lots WHERE ` + ofWallet + `
			AND (token = ANY(@excluded) OR token IN (SELECT token FROM f WHERE opening = 0))
		RETURNING id, first_block
	), written AS (
		INSERT INTO signals.opening_lots AS o (id, wallet, chain, token, first_block, amount, decimals, symbol, inferred, block_time)
		SELECT id, @wallet, @chain, token, opened_block, opening, decimals, symbol, inferred_block IS NOT NULL,
			coalesce((SELECT block_time FROM signals.actions WHERE ` + ofWallet + ` ORDER BY block LIMIT 1), now())
		FROM f WHERE opening > 0 AND opened_block IS NOT NULL
		ON CONFLICT (wallet, chain, token) DO UPDATE
		SET (first_block, amount, decimals, symbol, inferred) =
			(excluded.first_block, excluded.amount, excluded.decimals, excluded.symbol, excluded.inferred)
		WHERE (o.first_block, o.amount, o.decimals, o.inferred) <> (excluded.first_block, excluded.amount, excluded.decimals, excluded.inferred)
		RETURNING id, first_block
	), changed AS (TABLE dropped UNION ALL TABLE written)
	SELECT coalesce(least(min(first_block), (
		SELECT min(first_block) FROM signals.opening_lots WHERE ` + ofWallet + ` AND id IN (SELECT id FROM changed))) - 1, @none)
	FROM changed`

// recordComparisons returns the actions whose spam flag it changed, and their first block.
const recordComparisons = `
	WITH f AS (SELECT * FROM ` + findings + `), dropped AS (
		DELETE FROM signals.wallet_balances WHERE ` + ofWallet + ` AND token = ANY(@excluded)
	), turned AS (
		SELECT token FROM f WHERE forged <> EXISTS (SELECT FROM signals.wallet_balances WHERE ` + ofWallet + ` AND token = f.token AND forged)
	), flagged AS (
		UPDATE signals.actions SET spam = token IN (SELECT token FROM f WHERE forged)
		WHERE EXISTS (TABLE turned) AND ` + ofWallet + ` AND token = ANY(ARRAY(TABLE turned))
			AND spam <> (token IN (SELECT token FROM f WHERE forged))
		RETURNING id, block
	), written AS (
		INSERT INTO signals.wallet_balances (wallet, chain, token, symbol, decimals, block, ledger_amount, chain_amount,
			forged, agreed_block, refetching, opened_block, inferred_block)
		SELECT @wallet, @chain, token, symbol, decimals, block, ledger_amount, chain_amount,
			forged, agreed_block, refetching, opened_block, inferred_block FROM f
		ON CONFLICT (wallet, chain, token) DO UPDATE SET symbol = excluded.symbol, decimals = excluded.decimals,
			block = excluded.block, ledger_amount = excluded.ledger_amount, chain_amount = excluded.chain_amount,
			forged = excluded.forged, agreed_block = excluded.agreed_block, refetching = excluded.refetching,
			opened_block = excluded.opened_block, inferred_block = excluded.inferred_block)
	SELECT array_agg(id), coalesce(min(block), @none) FROM flagged`

// Unconfirm forgets that the chain's balances have confirmed the actions above a block.
func (e *Edit) Unconfirm(ctx context.Context, above int64) error {
	return e.exec(ctx, `UPDATE signals.wallet_balances SET block = least(block, @above), agreed_block = least(agreed_block, @above)
		WHERE `+ofWallet+` AND block > @above`, args{"above": above})
}

// unsettle undoes the findings that a change to the actions outdates, and returns the first block to
// derive from. Older history replaces the opening lots. A lot that was inferred from changed actions
// must be inferred again, and a refetch must reach back to them.
func (e *Edit) unsettle(ctx context.Context, readFrom int64, d difference) (from int64, err error) {
	const reopens = `(opened_block > @read_from OR inferred_block >= @changed_from AND token = ANY(@tokens))`
	err = e.Tx.QueryRow(ctx, `
		WITH dropped AS (
			DELETE FROM signals.opening_lots WHERE `+ofWallet+` AND first_block > @read_from RETURNING first_block
		), unsettled AS (
			UPDATE signals.wallet_balances SET
				opened_block = CASE WHEN `+reopens+` THEN NULL ELSE opened_block END,
				inferred_block = CASE WHEN `+reopens+` THEN NULL ELSE inferred_block END,
				block = CASE WHEN token = ANY(@tokens) THEN least(block, @changed_from::bigint - 1) ELSE block END
			WHERE `+ofWallet+` AND (`+reopens+` OR block >= @changed_from AND token = ANY(@tokens)))
		SELECT coalesce(min(first_block) - 1, @none) FROM dropped`,
		e.Key.with(args{"read_from": readFrom, "changed_from": d.from, "tokens": d.tokens(), "none": math.MaxInt64})).Scan(&from)
	return from, err
}
