package price

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/big"
	"slices"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/apd/v3"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// A sync waits this long for prices, and not at all for this long after a failure. What it
	// goes without is left to [Cache.Retry].
	patience   = 30 * time.Second
	retryBatch = 500
)

// Source gives dollars for a whole token. It leaves out what it does not know, and may return
// prices beside an error.
type Source interface {
	Prices(ctx context.Context, keys []Key) (map[Key]*apd.Decimal, error)
	// Samples is Prices with the time of each.
	Samples(ctx context.Context, keys []Key) (map[Key]Sample, error)
	// Doubted returns those of the keys whose quotes their service has no confidence in.
	Doubted(ctx context.Context, keys []Key) ([]Key, error)
}

// CacheOptions configure a [Cache].
type CacheOptions struct {
	// Source may be nil: then only cached prices are used.
	Source Source
	// Resolution is the step, in whole seconds, that times are rounded down to.
	Resolution time.Duration
	// Retry is the first wait before a missing price is asked for again. It doubles ten times.
	Retry time.Duration
	// Refresh is how often the current prices of what is held are asked for.
	Refresh time.Duration
	// Spam says which tokens are worth a price in spite of their flag, and which are not.
	Spam config.SpamLists
	Log  *slog.Logger
}

// Cache values actions from the prices in PostgreSQL. The first price found for a token and time is
// kept, so a change of source never changes a gain. It is safe for concurrent use.
type Cache struct {
	store    *store.Store
	opts     CacheOptions
	failedAt atomic.Int64
	memory   memory
}

// NewCache returns a cache on the store's token_prices table.
func NewCache(tables *store.Store, opts CacheOptions) *Cache {
	return &Cache{store: tables, opts: opts}
}

// Value prices actions, other than spam and unscaled ones. It fails only if the database does: a
// price that cannot be had now stays unknown.
func (c *Cache) Value(ctx context.Context, actions []wallet.Action) ([]ledger.Entry, error) {
	entries := make([]ledger.Entry, len(actions))
	// waiting has the entries whose prices are not in memory.
	waiting := map[Key][]*ledger.Entry{}
	var coefficient big.Int
	for i := range actions {
		e := &entries[i]
		e.Action = actions[i]
		if c.isSpam(&e.Action) || e.Unscaled() {
			continue
		}
		key := c.key(&e.Action)
		exponent, kept := c.memory.recall(key, &coefficient)
		if kept {
			e.USD = worth(e, &coefficient, exponent)
		} else {
			waiting[key] = append(waiting[key], e)
		}
	}
	if len(waiting) == 0 {
		return entries, nil
	}
	found, err := c.find(ctx, slices.Collect(maps.Keys(waiting)))
	if err != nil {
		return nil, err
	}
	c.memory.keep(found)
	for key, price := range found {
		for _, e := range waiting[key] {
			e.USD = worth(e, price.Coefficient, price.Exponent)
		}
	}
	return entries, nil
}

// worth is an entry's value at a price, or unknown if that has no coefficient.
func worth(e *ledger.Entry, coefficient *big.Int, exponent int) ledger.Decimal {
	if coefficient == nil {
		return ledger.Decimal{}
	}
	product := wallet.NewAmount().Mul(e.Amount, coefficient)
	return ledger.NewDecimal(product.Abs(product), exponent-e.Decimals)
}

func (c *Cache) key(a *wallet.Action) Key {
	at := a.Time.Unix()
	return Key{Chain: a.Chain, Token: a.Token, Time: time.Unix(at-at%int64(c.opts.Resolution/time.Second), 0).UTC()}
}

func (c *Cache) isSpam(a *wallet.Action) bool {
	if a.Spam {
		return !slices.Contains(c.opts.Spam.Allow[a.Chain], a.Token)
	}
	return slices.Contains(c.opts.Spam.Deny[a.Chain], a.Token)
}

// find reads prices from the table, and asks the source for those that nobody has asked for yet.
func (c *Cache) find(ctx context.Context, keys []Key) (store.Prices, error) {
	found, err := c.store.Prices(ctx, keys)
	keys = slices.DeleteFunc(keys, func(key Key) bool { _, asked := found[key]; return asked })
	if err != nil || len(keys) == 0 || c.opts.Source == nil || time.Since(time.Unix(c.failedAt.Load(), 0)) < patience {
		return found, err
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	answers, _ := c.ask(asking, keys)
	saved, err := c.save(ctx, keys, answers)
	maps.Copy(found, saved)
	return found, err
}

func (c *Cache) ask(ctx context.Context, keys []Key) (answers map[Key]*apd.Decimal, ok bool) {
	answers, err := c.opts.Source.Prices(ctx, keys)
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		c.failedAt.Store(time.Now().Unix())
		c.opts.Log.Warn("some prices are unknown for now and will be asked for again", "prices", len(keys)-len(answers), "error", err)
	}
	return answers, err == nil
}

// save records the answers and the misses, and returns what the table then holds.
func (c *Cache) save(ctx context.Context, keys []Key, answers map[Key]*apd.Decimal) (store.Prices, error) {
	dollars := make([]string, len(keys))
	for i, key := range keys {
		if usd := answers[key]; usd != nil {
			dollars[i] = usd.Text('f')
		}
	}
	return c.store.SavePrices(ctx, keys, dollars)
}
