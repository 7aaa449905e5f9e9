package store

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
)

// Worth is what a holding would fetch at the current price.
type Worth struct {
	// Price is that of a whole token, to all its places, or nil. PricedAt is when its service sampled it.
	Price    *string    `json:"price_usd"`
	PricedAt *time.Time `json:"priced_at"`
	// PriceAge is the seconds since then.
	PriceAge   *int64         `json:"price_age_sec"`
	Value      ledger.Decimal `json:"value_usd"`
	Unrealized ledger.Decimal `json:"unrealized_usd"`
}

func (w *Worth) date(at *time.Time) {
	w.PricedAt, w.PriceAge = utc(at), nil
	if at != nil {
		w.PriceAge = new(max(int64(time.Since(*at)/time.Second), 0))
	}
}

// Asset is one wallet's holding of a token, in a portfolio.
type Asset struct {
	Key
	Holding
	Worth
}

// Reprice values the holding at a newer quote.
func (a *Asset) Reprice(q Quote) {
	whole, fraction, _ := strings.Cut(q.USD, ".")
	price, isPrice := new(big.Int).SetString(whole+fraction, 10)
	amount, isAmount := new(big.Int).SetString(a.Amount, 10)
	unscaled := a.Decimals == 0 && a.Symbol == "" && a.Token != wallet.Native && a.Chain.IsEVM()
	if !isPrice || !isAmount || unscaled {
		return
	}
	a.Price = &q.USD
	a.date(&q.At)
	a.Value = ledger.NewDecimal(price.Mul(price, amount), -len(fraction)-a.Decimals)
	a.Unrealized = a.Value.Sub(a.Cost)
}

// Valuation is the totals of some holdings. Each is the sum of what is known, and is unknown only if all its parts are.
type Valuation struct {
	Value      ledger.Decimal `json:"value_usd"`
	Cost       ledger.Decimal `json:"cost_usd"`
	Unrealized ledger.Decimal `json:"unrealized_usd"`
	// PricedAt is the time of the oldest price used.
	PricedAt *time.Time `json:"priced_at"`
	// Holdings without a price are in neither the value nor the unrealised gain. UnpricedCost is what they are known to have cost.
	UnpricedHoldings int64          `json:"unpriced_holdings"`
	UnpricedCost     ledger.Decimal `json:"unpriced_cost_usd"`
	// Holdings without a cost are in neither the cost nor the unrealised gain. UncostedValue is what they are known to be worth.
	UncostedHoldings int64          `json:"uncosted_holdings"`
	UncostedValue    ledger.Decimal `json:"uncosted_value_usd"`
}

// Flows is the money that entered and left other than by trading.
type Flows struct {
	Fees              ledger.Decimal `json:"fees_usd"`
	In                ledger.Decimal `json:"money_in_usd"`
	Out               ledger.Decimal `json:"money_out_usd"`
	UnpricedFees      int64          `json:"unpriced_fees"`
	UnpricedTransfers int64          `json:"unpriced_transfers"`
}

// Portfolio is what some wallets hold and have gained together. Its JSON is a contract.
type Portfolio struct {
	// Owner is set if all the wallets have the same.
	Owner string `json:"owner"`
	Valuation
	Gain
	Flows
	// Partial is set if movements of any wallet are missing, or may be.
	Partial bool      `json:"partial"`
	Trading []Trading `json:"trading"`
	// Holdings are ordered by value, the greatest first.
	Holdings []Asset  `json:"holdings"`
	Wallets  []Wallet `json:"wallets"`
}

// addKnown is a sum that passes over an unknown.
func addKnown(sum, part ledger.Decimal) ledger.Decimal {
	switch {
	case !part.Known():
		return sum
	case !sum.Known():
		return part
	}
	return sum.Add(part)
}

// Total works the valuation out from the holdings, and sorts those.
func (p *Portfolio) Total() {
	v := Valuation{UnpricedCost: ledger.Zero, UncostedValue: ledger.Zero}
	if len(p.Holdings) == 0 {
		v.Value, v.Cost, v.Unrealized = ledger.Zero, ledger.Zero, ledger.Zero
	}
	for _, h := range p.Holdings {
		v.Value = addKnown(v.Value, h.Value)
		v.Cost = addKnown(v.Cost, h.Cost)
		v.Unrealized = addKnown(v.Unrealized, h.Unrealized)
		if !h.Value.Known() {
			v.UnpricedHoldings++
			v.UnpricedCost = addKnown(v.UnpricedCost, h.Cost)
		} else if v.PricedAt == nil || h.PricedAt != nil && h.PricedAt.Before(*v.PricedAt) {
			v.PricedAt = h.PricedAt
		}
		if !h.Cost.Known() {
			v.UncostedHoldings++
			v.UncostedValue = addKnown(v.UncostedValue, h.Value)
		}
	}
	p.Valuation = v
	slices.SortFunc(p.Holdings, func(a, b Asset) int {
		return cmp.Or(b.Value.Compare(a.Value), b.Cost.Compare(a.Cost), a.Compare(b.Key), cmp.Compare(a.Token, b.Token))
	})
}

// MaxPortfolio is the most wallets that are read as one portfolio.
const MaxPortfolio = 10_000

func checkSize(keys []Key) error {
	if len(keys) > MaxPortfolio {
		return fmt.Errorf("%w: the portfolio has %d wallets, and the limit is %d: read the view signals.owner_values instead", ErrQuestion, len(keys), MaxPortfolio)
	}
	return nil
}

// knownSum adds up a column of totals.
func knownSum(column string) string {
	return `signals.known_sum(sum(` + column + `), bool_or(` + column + ` IS NULL))`
}

// Portfolio reads wallets as one, or returns [ErrUnknown] if none is tracked. Call it within [Store.View].
func (r Reader) Portfolio(ctx context.Context, keys []Key) (p Portfolio, err error) {
	if err := checkSize(keys); err != nil {
		return p, err
	}
	p.Wallets, err = r.wallets(ctx, `(wallet, chain) IN (SELECT * FROM `+givenWallets+`)`, planAnew, keyArrays(keys, nil))
	if err != nil {
		return p, err
	}
	if len(p.Wallets) == 0 {
		return p, fmt.Errorf("that is %w", ErrUnknown)
	}
	p.Owner = p.Wallets[0].Owner
	for _, w := range p.Wallets {
		p.Partial = p.Partial || w.Partial
		if w.Owner != p.Owner {
			p.Owner = ""
		}
	}
	err = r.db.QueryRow(ctx, `
		SELECT `+knownSum("realized_usd")+`, sum(unpriced)::bigint, sum(oversold)::bigint,
			`+knownSum("fees_usd")+`, `+knownSum("money_in_usd")+`, `+knownSum("money_out_usd")+`, sum(unpriced_fees)::bigint, sum(unpriced_transfers)::bigint
		FROM signals.wallet_values WHERE (wallet, chain) IN (SELECT * FROM `+givenWallets+`)`, planAnew, keyArrays(keys, nil)).
		Scan(&p.Realized, &p.Unpriced, &p.Oversold, &p.Fees, &p.In, &p.Out, &p.UnpricedFees, &p.UnpricedTransfers)
	if err != nil {
		return p, err
	}
	p.Holdings, err = r.assets(ctx, keys)
	if err != nil {
		return p, err
	}
	p.Total()
	p.Trading, err = r.trading(ctx, keys)
	return p, err
}

const worthColumns = `price_usd::text, priced_at, value_usd, unrealized_usd`

func (w *Worth) fields() []any { return []any{&w.Price, &w.PricedAt, &w.Value, &w.Unrealized} }

func (r Reader) assets(ctx context.Context, keys []Key) ([]Asset, error) {
	rows, _ := r.db.Query(ctx, `
		SELECT p.* FROM `+givenWallets+`, LATERAL (
			SELECT wallet, chain, token, symbol, decimals, amount::text, cost_usd, `+worthColumns+`
			FROM signals.positions WHERE wallet = c.wallet AND chain = c.chain AND amount > 0 OFFSET 0) p`, planAnew, keyArrays(keys, nil))
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (a Asset, err error) {
		var amount *big.Int
		err = row.Scan(append([]any{&a.Wallet, &a.Chain, &a.Token, &a.Symbol, &a.Decimals, units{&amount}, &a.Cost}, a.fields()...)...)
		if err == nil {
			a.hold(amount)
			a.date(a.PricedAt)
		}
		return a, err
	})
}

// DailyValue is what was held at the end of a day in UTC, at that day's prices.
type DailyValue struct {
	Day      string         `json:"day"`
	Value    ledger.Decimal `json:"value_usd"`
	Holdings int64          `json:"holdings"`
	// Unpriced counts the holdings that the value leaves out.
	Unpriced int64 `json:"unpriced_holdings"`
}

// DailyValues gives every day of a period from the wallets' first movement to today, oldest first.
func (r Reader) DailyValues(ctx context.Context, keys []Key, period Period) ([]DailyValue, error) {
	if err := checkSize(keys); err != nil {
		return nil, err
	}
	rows, _ := r.db.Query(ctx, `
		SELECT to_char(day, 'YYYY-MM-DD'), `+knownSum("value_usd")+`, sum(holdings)::bigint, sum(unpriced_holdings)::bigint
		FROM signals.wallet_daily_values
		WHERE (wallet, chain) IN (SELECT * FROM `+givenWallets+`)
			AND (day + 1)::timestamp AT TIME ZONE 'UTC' > @from AND (@open OR day::timestamp AT TIME ZONE 'UTC' < @to)
		GROUP BY day ORDER BY day`, planAnew, keyArrays(keys, args{"from": period.From, "to": period.To, "open": period.To.IsZero()}))
	return pgx.CollectRows(rows, pgx.RowToStructByPos[DailyValue])
}
