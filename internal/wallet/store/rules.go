package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Token names a token on one chain.
type Token struct {
	Chain wallet.Chain `json:"chain"`
	Token string       `json:"token"`
}

// Rules are what the configuration says about tokens. They are stored, so that every process derives the same rows.
type Rules struct {
	// Allowed and Denied overrule the spam flag.
	Allowed, Denied []Token
	// Stablecoins add to the built-in ones.
	Stablecoins []Token
}

// SetRules makes the stored rules equal to the given ones, and returns the wallets that hold a
// token whose rule changed. Those must be rebuilt, and the owned ones are marked for [Store.CatchUp].
func SetRules(ctx context.Context, tx pgx.Tx, rules Rules) ([]Key, error) {
	if _, err := tx.Exec(ctx, `LOCK signals.token_rules IN SHARE ROW EXCLUSIVE MODE`); err != nil {
		return nil, err
	}
	rows, _ := tx.Query(ctx, `
		WITH wanted AS (
			SELECT *, false AS spam FROM json_to_recordset(@allowed) t(chain text, token text)
			UNION SELECT *, true FROM json_to_recordset(@denied) t(chain text, token text)
		), dropped AS (
			DELETE FROM signals.token_rules WHERE (chain, token) NOT IN (SELECT chain, token FROM wanted) RETURNING chain, token
		), written AS (
			INSERT INTO signals.token_rules AS r TABLE wanted
			ON CONFLICT (chain, token) DO UPDATE SET spam = excluded.spam WHERE r.spam <> excluded.spam RETURNING chain, token
		), stable AS (
			SELECT * FROM json_to_recordset(@stablecoins) t(chain text, token text)
		), stable_dropped AS (
			DELETE FROM signals.token_stablecoins WHERE (chain, token) NOT IN (TABLE stable) RETURNING *
		), stable_written AS (
			INSERT INTO signals.token_stablecoins TABLE stable ON CONFLICT DO NOTHING RETURNING *)
		TABLE dropped UNION TABLE written UNION TABLE stable_dropped UNION TABLE stable_written`,
		args{"allowed": rules.Allowed, "denied": rules.Denied, "stablecoins": rules.Stablecoins})
	changed, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Token])
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	return collectKeys(tx.Query(ctx, `
		WITH affected AS MATERIALIZED (
			SELECT DISTINCT wallet, chain FROM signals.ledger_entries
			WHERE (chain, token) IN (SELECT * FROM json_to_recordset($1) t(chain text, token text))
		), marked AS (
			UPDATE signals.wallets SET rederiving = true WHERE (wallet, chain) IN (
				SELECT wallet, chain FROM signals.wallets WHERE (wallet, chain) IN (TABLE affected) AND owner <> '' ORDER BY 1, 2 FOR UPDATE))
		SELECT * FROM affected ORDER BY 1, 2`, changed))
}

// Stablecoins lists a chain's built-in and configured stablecoins.
func (r Reader) Stablecoins(ctx context.Context, chain wallet.Chain) ([]string, error) {
	rows, _ := r.db.Query(ctx, `SELECT token FROM signals.token_stablecoins WHERE chain = $1`, chain)
	configured, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return append(configured, chain.Network().Stablecoins...), err
}
