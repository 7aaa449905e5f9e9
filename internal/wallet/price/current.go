package price

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// A round of current prices, and then one of daily prices, each takes on no more after this long.
	roundLength = 30 * time.Second
	roundTokens = 20_000
	// quoteBatch tokens fit one request to DefiLlama.
	quoteBatch = 60
	gapBatch   = 20
)

// Current asks for the present prices of tokens, and gives a quote for each, empty where there is no price.
// It may return some beside an error.
func Current(ctx context.Context, source Source, tokens []store.Token) ([]store.Quote, error) {
	now := time.Now().Truncate(time.Second).UTC()
	keys := make([]Key, len(tokens))
	for i, t := range tokens {
		keys[i] = Key{Chain: t.Chain, Token: t.Token, Time: now}
	}
	samples, err := source.Samples(ctx, keys)
	quotes := make([]store.Quote, len(keys))
	for i, key := range keys {
		quotes[i] = store.Quote{Chain: key.Chain, Token: key.Token}
		if found, known := samples[key]; known {
			quotes[i].USD, quotes[i].At = found.USD.Text('f'), found.At
		}
	}
	return quotes, err
}

// Refresh asks for the current prices that are due, and then for the daily ones that are missing. It has
// one request out at a time, which leaves most of a service's limit to syncs. A service's failure is only logged.
func (c *Cache) Refresh(ctx context.Context) error {
	if c.opts.Source == nil {
		return nil
	}
	if err := c.store.ReleaseUnheld(ctx); err != nil {
		return err
	}
	asked, err := c.refreshCurrent(ctx)
	// Prices that are stored are not asked for again soon, so the totals must get them even during a shutdown.
	revaluing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	if err := errors.Join(err, c.store.Revalue(revaluing, asked)); err != nil {
		return err
	}
	return c.fillDays(ctx)
}

func (c *Cache) refreshCurrent(ctx context.Context) (asked []store.Token, err error) {
	due, err := c.store.DueQuotes(ctx, roundTokens)
	if err != nil {
		return nil, err
	}
	var failure error
	began := time.Now()
	for tokens := range slices.Chunk(due, quoteBatch) {
		quotes, err := Current(ctx, c.opts.Source, tokens)
		if err != nil {
			failure = err
		}
		if err := c.store.SaveQuotes(ctx, quotes, c.opts.Refresh, err != nil); err != nil {
			return asked, err
		}
		asked = append(asked, tokens...)
		if time.Since(began) > roundLength {
			break
		}
	}
	if failure != nil {
		c.opts.Log.Warn("some current prices were not refreshed; the last ones stand, with their age", "error", failure)
	}
	return asked, nil
}

func (c *Cache) fillDays(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < roundLength; {
		gaps, err := c.store.DailyGaps(ctx, gapBatch)
		if err != nil || len(gaps) == 0 {
			return err
		}
		var keys []Key
		for _, gap := range gaps {
			for _, day := range gap.Days {
				keys = append(keys, Key{Chain: gap.Chain, Token: gap.Token, Time: day.AddDate(0, 0, 1)})
			}
		}
		answers, failure := c.opts.Source.Prices(ctx, keys)
		prices := make([]store.Quote, 0, len(answers))
		for key, usd := range answers {
			prices = append(prices, store.Quote{Chain: key.Chain, Token: key.Token, USD: usd.Text('f'), At: key.Time.AddDate(0, 0, -1)})
		}
		if failure != nil && ctx.Err() == nil {
			c.opts.Log.Warn("some daily prices are unknown for now and will be asked for again", "error", failure)
			return c.store.FillGaps(ctx, gaps, prices, c.opts.Retry)
		}
		if err := c.store.FillGaps(ctx, gaps, prices, 0); err != nil {
			return err
		}
	}
	return nil
}
