package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// totalsBatch is the number of changes that one transaction takes in.
const totalsBatch = 500

const (
	// noteChanges is all that a commit does for the totals.
	noteChanges = `INSERT INTO signals.wallet_changes SELECT unnest(@wallets::text[]), @chain`
	// givenWallets are the wallets c whose arguments [keyArrays] gives.
	givenWallets = `unnest(@addresses::text[], @chains::text[]) c(wallet, chain)`
	today        = `(now() AT TIME ZONE 'UTC')::date`
	// worthOfHoldings gives the last four columns of wallet_totals, from the chain and the arrays of t.
	worthOfHoldings = `
		SELECT CASE count(*) WHEN 0 THEN 0 ELSE trim_scale(sum(usd)) END, CASE count(*) WHEN 0 THEN 0 ELSE trim_scale(sum(usd - cost)) END,
			count(*) - count(usd), count(*) - count(cost)
		FROM (
			SELECT cost, round(quantity * (SELECT usd FROM signals.current_prices WHERE chain = t.chain AND token = h.token), 18) AS usd
			FROM unnest(t.tokens, t.quantities, t.costs) h(token, quantity, cost) OFFSET 0) holdings`
)

func keyArrays(keys []Key, others args) args {
	addresses, chains := make([]string, len(keys)), make([]wallet.Chain, len(keys))
	for i, key := range keys {
		addresses[i], chains[i] = key.Wallet, key.Chain
	}
	return join(args{"addresses": addresses, "chains": chains}, others)
}

// writeTotals runs a transaction that has the totals, the rankings and the current prices to itself.
func (s *Store) writeTotals(ctx context.Context, write func(pgx.Tx) error) error {
	return s.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('basalt wallet totals', 0)),
			set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_custom_plan', true)`)
		if err != nil {
			return err
		}
		return write(tx)
	})
}

// UpdateTotals brings some of the totals and rankings up to date that a commit or the passing of
// time has outdated, and reports whether more may be waiting.
func (s *Store) UpdateTotals(ctx context.Context) (more bool, err error) {
	err = s.writeTotals(ctx, func(tx pgx.Tx) error {
		// A commit that lands after this statement leaves its own note, so none is missed.
		keys, err := collectKeys(tx.Query(ctx, `
			WITH taken AS (
				DELETE FROM signals.wallet_changes WHERE ctid = ANY(ARRAY(SELECT ctid FROM signals.wallet_changes LIMIT $1)) RETURNING *)
			SELECT * FROM taken UNION ALL (SELECT wallet, chain FROM signals.wallet_rankings WHERE expires_at <= now() LIMIT $1)`, totalsBatch))
		more = len(keys) >= totalsBatch
		if err != nil || len(keys) == 0 {
			return err
		}
		slices.SortFunc(keys, Key.Compare)
		keys = slices.Compact(keys)
		// Statistics lag behind an import, and a scan for each wallet would take minutes.
		if _, err := tx.Exec(ctx, `SET LOCAL enable_seqscan = off`); err != nil {
			return err
		}
		if err := updateHoldings(ctx, tx, keys); err != nil {
			return err
		}
		return updateRankings(ctx, tx, keys)
	})
	return more, err
}

const (
	bookingsOfC = `SELECT token, action_id, held, held_cost_usd, block_time FROM signals.token_lots WHERE wallet = c.wallet AND chain = c.chain`
	lastInOrder = ` ORDER BY token DESC, acquired DESC, block DESC, ordinal DESC LIMIT 1`
	// latestBookings gives the last booking in each token of the wallet c, with the time of the first.
	// It steps from token to token in the index, so a long history costs no more than a short one.
	latestBookings = `
		WITH RECURSIVE latest AS (
			(` + bookingsOfC + lastInOrder + `)
			UNION ALL
			SELECT next.* FROM latest, LATERAL (` + bookingsOfC + ` AND token < latest.token` + lastInOrder + `) next)
		SELECT latest.*, first.block_time AS first_time FROM latest,
		LATERAL (` + bookingsOfC + ` AND token = latest.token ORDER BY acquired, block, ordinal LIMIT 1) first`
)

// updateHoldings replaces the wallets' totals, and notes which tokens want prices for which days.
func updateHoldings(ctx context.Context, tx pgx.Tx, keys []Key) error {
	_, err := tx.Exec(ctx, `DELETE FROM signals.wallet_totals WHERE ctid = ANY(ARRAY(
		SELECT (SELECT ctid FROM signals.wallet_totals WHERE wallet = c.wallet AND chain = c.chain) FROM `+givenWallets+`))`, keyArrays(keys, nil))
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `
		WITH ever AS MATERIALIZED (
			SELECT c.*, l.*, (SELECT signals.whole_tokens(l.held, chain, token, symbol, decimals) FROM signals.ledger_entries WHERE id = l.action_id LIMIT 1) AS quantity
			FROM `+givenWallets+`, LATERAL (`+latestBookings+`) l
		), wanted AS (
			INSERT INTO signals.current_prices AS p (chain, token, held, first_day, last_day)
			SELECT chain, token, bool_or(held > 0), coalesce((min(nullif(first_time, 'epoch')) AT TIME ZONE 'UTC')::date, `+today+`),
				(max(block_time) AT TIME ZONE 'UTC')::date
			FROM ever WHERE quantity IS NOT NULL GROUP BY chain, token
			ON CONFLICT (chain, token) DO UPDATE
			SET held = p.held OR excluded.held, first_day = least(p.first_day, excluded.first_day), last_day = greatest(p.last_day, excluded.last_day)
			WHERE excluded.held AND NOT p.held OR excluded.first_day < p.first_day OR excluded.last_day > p.last_day)
		INSERT INTO signals.wallet_totals
		SELECT t.*, g.*, worth.* FROM (
			SELECT wallet, chain, coalesce(array_agg(token) FILTER (WHERE held > 0), '{}') AS tokens,
				coalesce(array_agg(quantity) FILTER (WHERE held > 0), '{}') AS quantities,
				coalesce(array_agg(held_cost_usd) FILTER (WHERE held > 0), '{}') AS costs
			FROM ever GROUP BY wallet, chain) t,
		LATERAL (SELECT `+gainColumns+` FROM signals.performance WHERE wallet = t.wallet AND chain = t.chain) g,
		LATERAL (`+worthOfHoldings+`) worth`, keyArrays(keys, nil))
	return err
}

// Revalue applies the current prices of some tokens to the totals of the wallets that hold them.
func (s *Store) Revalue(ctx context.Context, tokens []Token) error {
	byChain := map[wallet.Chain][]string{}
	for _, t := range tokens {
		byChain[t.Chain] = append(byChain[t.Chain], t.Token)
	}
	for chain, addresses := range byChain {
		err := s.writeTotals(ctx, func(tx pgx.Tx) error {
			_, err := tx.Exec(ctx, `
				UPDATE signals.wallet_totals t SET (value_usd, unrealized_usd, unpriced_holdings, uncosted_holdings) = (`+worthOfHoldings+`)
				WHERE chain = $1 AND EXISTS (SELECT FROM unnest(tokens) token WHERE token = ANY($2::text[]))`, chain, addresses)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
