package pricing

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/cockroachdb/apd/v3"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/price"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

const (
	retryBatch = 500
	retryLimit = 20_000
)

func columns(keys []price.Key) (chains, tokens []string, times []time.Time) {
	for _, key := range keys {
		chains, tokens, times = append(chains, string(key.Chain)), append(tokens, key.Token), append(times, key.Time)
	}
	return chains, tokens, times
}

func collect(rows pgx.Rows, _ error) (quotes, error) {
	found := quotes{}
	var key price.Key
	var usd pgtype.Numeric
	_, err := pgx.ForEachRow(rows, []any{&key.Chain, &key.Token, &key.Time, &usd}, func() error {
		key.Time = key.Time.UTC()
		found[key] = quote{usd.Int, int(usd.Exp)}
		return nil
	})
	return found, err
}

func (c *Cache) load(ctx context.Context, keys []price.Key) (quotes, error) {
	chains, tokens, times := columns(keys)
	return collect(c.store.Pool.Query(ctx, `
		SELECT p.* FROM unnest($1::text[], $2::text[], $3::timestamptz[]) k(chain, token, at), LATERAL (
			SELECT chain, token, at, usd FROM signals.token_prices WHERE (chain, token, at) = (k.chain, k.token, k.at) OFFSET 0) p`,
		pgx.QueryExecModeCacheDescribe, chains, tokens, times))
}

// save records the answers and the misses, and returns what the table then holds.
func (c *Cache) save(ctx context.Context, keys []price.Key, answers map[price.Key]*apd.Decimal) (quotes, error) {
	chains, tokens, times := columns(keys)
	prices := make([]*string, len(keys))
	for i, key := range keys {
		if usd := answers[key]; plausible(usd) {
			prices[i] = new(usd.Text('f'))
		}
	}
	return collect(c.store.Pool.Query(ctx, `
		INSERT INTO signals.token_prices AS p (chain, token, at, usd, misses)
		SELECT *, (usd IS NULL)::int FROM unnest($1::text[], $2::text[], $3::timestamptz[], $4::text[]::numeric[]) k(chain, token, at, usd)
		ORDER BY 1, 2, 3
		ON CONFLICT (chain, token, at) DO UPDATE
		SET usd = coalesce(p.usd, excluded.usd), misses = p.misses + excluded.misses, asked_at = now()
		RETURNING chain, token, at, usd`, chains, tokens, times, prices))
}

// plausible refuses zero, which sources send for "no idea", and sizes that no token has.
func plausible(usd *apd.Decimal) bool {
	return usd != nil && usd.Form == apd.Finite && usd.Sign() > 0 && usd.Exponent > -100 && usd.NumDigits()+int64(usd.Exponent) < 30
}

// Retry asks again for the missing prices of a chain that are due, then values every action whose
// price has turned up, here or in another process, and derives its wallet again from there.
func (c *Cache) Retry(ctx context.Context, chain wallet.Chain) error {
	if c.opts.Source != nil {
		if err := c.askAgain(ctx, chain); err != nil {
			return err
		}
	}
	keys, err := signals.CollectKeys(c.store.Pool.Query(ctx, `
		SELECT DISTINCT a.wallet, a.chain FROM signals.actions a JOIN signals.token_prices p ON `+signals.HasPrice("$2")+`
		WHERE a.chain = $1 AND `+signals.WantsValue+` AND p.usd IS NOT NULL`, chain, c.opts.Resolution))
	if err != nil {
		return err
	}
	var failure error
	for _, key := range keys {
		err := c.store.Edit(ctx, key, func(e *signals.Edit) error { return e.Reprice(ctx, c.opts.Resolution) })
		if err != nil && failure == nil { // One wallet's trouble must not keep the others unpriced.
			failure = fmt.Errorf("price %s: %w", key, err)
		}
	}
	return failure
}

func (c *Cache) askAgain(ctx context.Context, chain wallet.Chain) error {
	rows, _ := c.store.Pool.Query(ctx, `
		SELECT chain, token, at FROM (
			SELECT DISTINCT chain, token, date_bin($2, block_time, 'epoch') AS at FROM signals.actions a
			WHERE chain = $1 AND `+signals.WantsValue+` AND NOT `+signals.IsSpam+`
		) wanted LEFT JOIN signals.token_prices p USING (chain, token, at)
		WHERE p.usd IS NULL AND (p.asked_at IS NULL OR p.asked_at + $3::interval * (2 ^ least(p.misses, 10) - 1) <= now())
		ORDER BY p.misses NULLS FIRST, token, at LIMIT $4`, chain, c.opts.Resolution, c.opts.Retry/2, retryLimit)
	due, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (key price.Key, err error) {
		err = row.Scan(&key.Chain, &key.Token, &key.Time)
		key.Time = key.Time.UTC()
		return key, err
	})
	if err != nil {
		return err
	}
	// The time is bounded so that what has been found is also put to use.
	asking, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	for keys := range slices.Chunk(due, retryBatch) {
		answers, ok := c.ask(asking, keys)
		// One service's outage does not hold up what another answers.
		if _, err := c.save(ctx, keys, answers); err != nil || !ok && len(answers) == 0 || asking.Err() != nil {
			return err
		}
	}
	return nil
}
