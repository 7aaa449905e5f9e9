package signals

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Remove stops tracking the wallet and deletes all its rows, or returns [ErrUnknown].
func (e *Edit) Remove(ctx context.Context) error {
	var removed int64
	for _, table := range []string{"wallets", "checkpoints", "wallet_ranges", "actions"} {
		tag, err := e.Tx.Exec(ctx, `DELETE FROM signals.`+table+` WHERE wallet = $1 AND chain = $2`, e.Key.Wallet, e.Key.Chain)
		if err != nil {
			return err
		}
		removed += tag.RowsAffected()
	}
	if removed == 0 {
		return fmt.Errorf("%s is %w", e.Key, ErrUnknown)
	}
	if err := e.derive(ctx, math.MinInt64); err != nil {
		return err
	}
	return e.publish(ctx, Event{Status: &Wallet{Key: e.Key, State: Removed}})
}

// WantsValue is SQL for whether the action a has no value, and is not [wallet.Action.Unscaled].
const WantsValue = `a.usd_value IS NULL AND (a.decimals > 0 OR a.symbol <> '' OR a.token = 'native' OR a.chain = 'solana')`

// HasPrice is SQL that joins an action a to its cached price p, given the resolution's placeholder.
func HasPrice(resolution string) string {
	return `(p.chain, p.token, p.at) = (a.chain, a.token, date_bin(` + resolution + `, a.block_time, 'epoch'))`
}

// Reprice values the wallet's unpriced actions from the price cache, and derives again from the
// first of them.
func (e *Edit) Reprice(ctx context.Context, resolution time.Duration) error {
	var ids []string
	var from *int64
	err := e.Tx.QueryRow(ctx, `
		WITH priced AS (
			UPDATE signals.actions a SET usd_value = trim_scale(round(abs(amount) * p.usd * ('1e-' || decimals)::numeric, 18))
			FROM signals.token_prices p
			WHERE a.wallet = $1 AND a.chain = $2 AND `+WantsValue+` AND p.usd IS NOT NULL AND `+HasPrice("$3")+`
			RETURNING id, block)
		SELECT array_agg(id), min(block) FROM priced`, e.Key.Wallet, e.Key.Chain, resolution).Scan(&ids, &from)
	if err != nil || from == nil {
		return err
	}
	if err := e.publishActions(ctx, ids, nil); err != nil {
		return err
	}
	return e.derive(ctx, *from)
}

// Rule overrules the providers' opinion of a token.
type Rule struct {
	Chain wallet.Chain
	Token string
	Spam  bool
}

// SetRules makes the stored rules equal to the given ones, and returns the wallets that hold a
// token whose rule changed. Those must be rebuilt.
func SetRules(ctx context.Context, tx pgx.Tx, rules []Rule) ([]Key, error) {
	var chains, tokens []string
	var spam []bool
	for _, r := range rules {
		chains, tokens, spam = append(chains, string(r.Chain)), append(tokens, r.Token), append(spam, r.Spam)
	}
	if _, err := tx.Exec(ctx, `LOCK signals.token_rules IN SHARE ROW EXCLUSIVE MODE`); err != nil {
		return nil, err
	}
	err := tx.QueryRow(ctx, `
		WITH wanted AS (SELECT DISTINCT * FROM unnest($1::text[], $2::text[], $3::boolean[]) w(chain, token, spam)),
			dropped AS (
				DELETE FROM signals.token_rules WHERE (chain, token) NOT IN (SELECT chain, token FROM wanted)
				RETURNING chain, token),
			written AS (
				INSERT INTO signals.token_rules AS r SELECT * FROM wanted
				ON CONFLICT (chain, token) DO UPDATE SET spam = excluded.spam WHERE r.spam <> excluded.spam
				RETURNING chain, token)
		SELECT array_agg(chain), array_agg(token) FROM (TABLE dropped UNION TABLE written) changed`,
		chains, tokens, spam).Scan(&chains, &tokens)
	if err != nil || len(tokens) == 0 {
		return nil, err
	}
	return CollectKeys(tx.Query(ctx, `SELECT DISTINCT wallet, chain FROM signals.actions
		WHERE (chain, token) IN (SELECT * FROM unnest($1::text[], $2::text[])) ORDER BY 1, 2`, chains, tokens))
}
