package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Quote is a service's answer about a token.
type Quote struct {
	Chain wallet.Chain `json:"chain"`
	Token string       `json:"token"`
	// USD is the price of a whole token. It is empty if there was none, and At is the time that it is of.
	USD string    `json:"usd,omitempty"`
	At  time.Time `json:"at"`
}

const givenQuotes = `json_to_recordset(@quotes) q(chain text, token text, usd numeric, at timestamptz)`

// ReleaseUnheld ends the refreshing of tokens that no wallet holds any more.
func (s *Store) ReleaseUnheld(ctx context.Context) error {
	return s.writeTotals(ctx, func(tx pgx.Tx) error {
		const stale = `held AND due_at > 'epoch' AND due_at <= now()`
		_, err := tx.Exec(ctx, `
			UPDATE signals.current_prices SET held = false, last_day = `+today+`
			WHERE EXISTS (SELECT FROM signals.current_prices WHERE `+stale+`) AND (chain, token) IN (
				SELECT chain, token FROM signals.current_prices WHERE `+stale+` EXCEPT SELECT chain, unnest(tokens) FROM signals.wallet_totals)`)
		return err
	})
}

// DueQuotes lists held tokens whose current prices are to be asked for: new ones, then those that have waited longest.
func (r Reader) DueQuotes(ctx context.Context, limit int) ([]Token, error) {
	rows, _ := r.db.Query(ctx, `SELECT chain, token FROM signals.current_prices WHERE held AND due_at <= now() ORDER BY due_at, misses LIMIT $1`, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Token])
}

// SaveQuotes stores current prices. A token without one keeps its last for a day, and waits twice as long
// after each miss, up to a day. If a service failed, nothing counts as a miss and no price is dropped.
func (s *Store) SaveQuotes(ctx context.Context, quotes []Quote, refresh time.Duration, failed bool) error {
	return s.writeTotals(ctx, func(tx pgx.Tx) error {
		const kept = `WHEN @failed OR priced_at > now() - interval '1 day'`
		_, err := tx.Exec(ctx, `
			UPDATE signals.current_prices p SET
				usd = CASE WHEN q.usd IS NOT NULL THEN q.usd `+kept+` THEN p.usd END,
				priced_at = CASE WHEN q.usd IS NOT NULL THEN least(q.at, now()) `+kept+` THEN priced_at END,
				misses = CASE WHEN q.usd IS NOT NULL THEN 0 WHEN @failed THEN misses ELSE misses + 1 END,
				due_at = date_bin(@refresh, now(), 'epoch') + CASE WHEN q.usd IS NOT NULL OR @failed THEN @refresh::interval
					ELSE greatest(@refresh::interval, least(@refresh::interval * 2 ^ least(misses, 20), interval '1 day')) END
			FROM `+givenQuotes+` WHERE p.chain = q.chain AND p.token = q.token`, args{"quotes": quotes, "refresh": refresh, "failed": failed})
		return err
	})
}

// DailyGap is a token that was held on days whose prices have not been asked for.
type DailyGap struct {
	Chain wallet.Chain `json:"chain"`
	Token string       `json:"token"`
	// From and To are all its finished days, and Days those to ask about.
	From time.Time   `json:"first"`
	To   time.Time   `json:"last"`
	Days []time.Time `json:"-"`
}

// DailyGaps lists some tokens that lack daily prices.
func (r Reader) DailyGaps(ctx context.Context, limit int) ([]DailyGap, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT chain, token, first_day, last, ARRAY(
			SELECT first_day + n FROM generate_series(0, last - first_day) n
			WHERE (first_day + n BETWEEN filled_from AND filled_to) IS NOT TRUE
				AND NOT EXISTS (SELECT FROM signals.daily_prices WHERE chain = p.chain AND token = p.token AND day = first_day + n))
		FROM (
			SELECT * FROM signals.current_prices, least(`+today+` - 1, CASE WHEN NOT held THEN last_day END) AS last
			WHERE fill_at <= now() AND first_day <= last AND (filled_from <= first_day AND filled_to >= last) IS NOT TRUE
			ORDER BY fill_at, usd IS NULL LIMIT $1) p`, planAnew, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[DailyGap])
}

// FillGaps stores daily prices, whose At is their day. The gaps are closed or, if wait is not zero, asked about again after it.
func (s *Store) FillGaps(ctx context.Context, gaps []DailyGap, prices []Quote, wait time.Duration) error {
	return s.writeTotals(ctx, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, `
			WITH stored AS (
				INSERT INTO signals.daily_prices SELECT chain, token, at AT TIME ZONE 'UTC', usd FROM `+givenQuotes+` ON CONFLICT DO NOTHING)
			UPDATE signals.current_prices p SET fill_at = now() + @wait::interval,
				filled_from = CASE WHEN @closed THEN least(filled_from, first) ELSE filled_from END,
				filled_to = CASE WHEN @closed THEN greatest(filled_to, last) ELSE filled_to END
			FROM json_to_recordset(@gaps) g(chain text, token text, first date, last date) WHERE p.chain = g.chain AND p.token = g.token`,
			args{"quotes": prices, "gaps": gaps, "wait": wait, "closed": wait == 0})
		return err
	})
}
