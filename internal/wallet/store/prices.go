package store

import (
	"context"
	"math/big"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// PriceKey names the price of one whole token at a time.
type PriceKey struct {
	Chain wallet.Chain `json:"chain"`
	Token string       `json:"token"` // a canonical address, or wallet.Native
	Time  time.Time    `json:"at"`
}

// Price is Coefficient × 10^Exponent dollars: it keeps more places than a ledger.Decimal does.
type Price struct {
	Coefficient *big.Int // nil for a price that was asked for in vain
	Exponent    int
}

// Prices are rows of token_prices.
type Prices map[PriceKey]Price

const (
	priceKeys = `json_to_recordset(@keys) AS (chain text, token text, at timestamptz)`
	// wantsValue is whether the action a has no value, and is not [wallet.Action.Unscaled].
	wantsValue = `a.usd_value IS NULL AND (a.decimals > 0 OR a.symbol <> '' OR a.token = 'native' OR a.chain = 'solana')`
	// itsPrice joins the action a to its price p.
	itsPrice = `(p.chain, p.token, p.at) = (a.chain, a.token, date_bin(@resolution, a.block_time, 'epoch'))`
)

func collectPrices(rows pgx.Rows, _ error) (Prices, error) {
	found := Prices{}
	var key PriceKey
	var usd pgtype.Numeric
	_, err := pgx.ForEachRow(rows, []any{&key.Chain, &key.Token, &key.Time, &usd}, func() error {
		key.Time = key.Time.UTC()
		found[key] = Price{usd.Int, int(usd.Exp)}
		return nil
	})
	return found, err
}

// Prices returns those of the prices that have been asked for before.
func (r Reader) Prices(ctx context.Context, keys []PriceKey) (Prices, error) {
	return collectPrices(r.db.Query(ctx, `
		SELECT p.* FROM ROWS FROM (`+priceKeys+`) k, LATERAL (
			SELECT chain, token, at, usd FROM signals.token_prices WHERE (chain, token, at) = (k.chain, k.token, k.at) OFFSET 0) p`,
		planAnew, args{"keys": keys}))
}

// SavePrices records an answer for each key, with "" for a miss, and returns what the table then holds.
func (s *Store) SavePrices(ctx context.Context, keys []PriceKey, dollars []string) (Prices, error) {
	return collectPrices(s.Pool.Query(ctx, `
		INSERT INTO signals.token_prices AS p (chain, token, at, usd, misses)
		SELECT chain, token, at, nullif(usd, '')::numeric, (usd = '')::int
		FROM ROWS FROM (`+priceKeys+`, unnest(@dollars::text[])) k(chain, token, at, usd)
		ORDER BY 1, 2, 3
		ON CONFLICT (chain, token, at) DO UPDATE
		SET usd = coalesce(p.usd, excluded.usd), misses = p.misses + excluded.misses, asked_at = now()
		RETURNING chain, token, at, usd`, args{"keys": keys, "dollars": dollars}))
}

// MissingPrices lists up to 20,000 prices that a chain's actions lack and that are due to be asked
// for again. The wait after the first miss doubles with each of the next ten. Tokens that were
// found forged are asked about too, since a price would clear them.
func (r Reader) MissingPrices(ctx context.Context, chain wallet.Chain, resolution, wait time.Duration) ([]PriceKey, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT chain, token, at FROM (
			SELECT DISTINCT chain, token, date_bin(@resolution, block_time, 'epoch') AS at FROM signals.actions a
			WHERE chain = @chain AND `+wantsValue+` AND (NOT `+isSpam+` OR EXISTS (
				SELECT FROM signals.wallet_balances b WHERE (b.wallet, b.chain, b.token) = (a.wallet, a.chain, a.token) AND forged))
		) wanted LEFT JOIN signals.token_prices p USING (chain, token, at)
		WHERE p.usd IS NULL AND (p.asked_at IS NULL OR p.asked_at + @wait::interval * (2 ^ least(p.misses, 10) - 1) <= now())
		ORDER BY p.misses NULLS FIRST, token, at LIMIT 20000`, args{"chain": chain, "resolution": resolution, "wait": wait})
	return pgx.CollectRows(rows, pgx.RowToStructByPos[PriceKey])
}

// Repriceable lists the wallets of a chain that [Edit.Reprice] would change.
func (r Reader) Repriceable(ctx context.Context, chain wallet.Chain, resolution time.Duration) ([]Key, error) {
	return collectKeys(r.db.Query(ctx, `
		SELECT DISTINCT a.wallet, a.chain FROM signals.actions a JOIN signals.token_prices p ON `+itsPrice+`
		WHERE a.chain = @chain AND `+wantsValue+` AND p.usd IS NOT NULL`, args{"chain": chain, "resolution": resolution}))
}

// Reprice values the wallet's unpriced actions from the stored prices, and derives again from the first of them.
func (e *Edit) Reprice(ctx context.Context, resolution time.Duration) error {
	return e.revalue(ctx, `
		UPDATE signals.actions a SET usd_value = trim_scale(round(abs(amount) * p.usd * ('1e-' || decimals)::numeric, 18))
		FROM signals.token_prices p
		WHERE a.wallet = @wallet AND a.chain = @chain AND `+wantsValue+` AND p.usd IS NOT NULL AND `+itsPrice,
		args{"resolution": resolution})
}

// revalue runs an update of the values of actions, and derives again from the first of them.
func (e *Edit) revalue(ctx context.Context, update string, values args) error {
	var ids []string
	var from *int64
	err := e.Tx.QueryRow(ctx, `WITH changed AS (`+update+` RETURNING id, block) SELECT array_agg(id), min(block) FROM changed`,
		e.Key.with(values)).Scan(&ids, &from)
	if err != nil || from == nil {
		return err
	}
	return e.announcingGain(ctx, func() error {
		if err := e.publishActions(ctx, ids, nil); err != nil {
			return err
		}
		return e.derive(ctx, *from)
	})
}

// UnreviewedPrices lists up to 20,000 of a chain's prices that were stored without a look at their confidence.
func (r Reader) UnreviewedPrices(ctx context.Context, chain wallet.Chain) ([]PriceKey, error) {
	rows, _ := r.db.Query(ctx, `SELECT chain, token, at FROM signals.token_prices
		WHERE chain = $1 AND unreviewed AND usd IS NOT NULL AND token <> 'native' ORDER BY token, at LIMIT 20000`, chain)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[PriceKey])
}

// MarkReviewed takes prices off the list of [Reader.UnreviewedPrices].
func (s *Store) MarkReviewed(ctx context.Context, keys []PriceKey) error {
	_, err := s.Pool.Exec(ctx, `UPDATE signals.token_prices SET unreviewed = false
		WHERE (chain, token, at) IN (SELECT * FROM ROWS FROM (`+priceKeys+`) k)`, planAnew, args{"keys": keys})
	return err
}

// WithdrawPrices makes the actions that were valued at some prices unpriced, and then deletes the
// prices. If it is interrupted, a second call does the rest.
func (s *Store) WithdrawPrices(ctx context.Context, keys []PriceKey, resolution time.Duration) error {
	if len(keys) == 0 {
		return nil
	}
	const valuedAtThem = `ROWS FROM (` + priceKeys + `) p WHERE a.usd_value IS NOT NULL AND ` + itsPrice
	values := args{"keys": keys, "resolution": resolution}
	wallets, err := collectKeys(s.Pool.Query(ctx, `SELECT DISTINCT a.wallet, a.chain FROM signals.actions a, `+valuedAtThem, planAnew, values))
	if err != nil {
		return err
	}
	for _, key := range wallets {
		err := s.Edit(ctx, key, func(e *Edit) error {
			return e.revalue(ctx, `UPDATE signals.actions a SET usd_value = NULL FROM `+valuedAtThem+` AND a.wallet = @wallet AND a.chain = @chain`, values)
		})
		if err != nil {
			return err
		}
	}
	_, err = s.Pool.Exec(ctx, `DELETE FROM signals.token_prices WHERE (chain, token, at) IN (SELECT * FROM ROWS FROM (`+priceKeys+`) k)`, planAnew, values)
	return err
}
