package price

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// Retry asks again for the missing prices of a chain that are due, then values every action whose
// price has turned up, here or in another process, and derives its wallet again from there.
func (c *Cache) Retry(ctx context.Context, chain wallet.Chain) error {
	if err := c.review(ctx, chain); err != nil {
		return err
	}
	if err := c.askAgain(ctx, chain); err != nil {
		return err
	}
	keys, failure := c.store.Repriceable(ctx, chain, c.opts.Resolution)
	for _, key := range keys {
		err := c.store.Edit(ctx, key, func(e *store.Edit) error { return e.Reprice(ctx, c.opts.Resolution) })
		if err != nil && failure == nil { // One wallet's trouble must not keep the others unpriced.
			failure = fmt.Errorf("price %s: %w", key, err)
		}
	}
	return failure
}

func (c *Cache) askAgain(ctx context.Context, chain wallet.Chain) error {
	if c.opts.Source == nil {
		return nil
	}
	due, err := c.store.MissingPrices(ctx, chain, c.opts.Resolution, c.opts.Retry/2)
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

// review withdraws the doubted ones among the prices that an earlier release stored without looking
// at their confidence. While the service fails, they wait for a later round.
func (c *Cache) review(ctx context.Context, chain wallet.Chain) error {
	if c.opts.Source == nil {
		return nil
	}
	unreviewed, err := c.store.UnreviewedPrices(ctx, chain)
	if err != nil || len(unreviewed) == 0 {
		return err
	}
	asking, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	var reviewed, doubted []Key
	for keys := range slices.Chunk(unreviewed, retryBatch) {
		found, err := c.opts.Source.Doubted(asking, keys)
		if err != nil {
			c.opts.Log.Warn("stored prices will be reviewed later", "chain", chain, "error", err)
			break
		}
		reviewed = append(reviewed, keys...)
		doubted = append(doubted, found...)
	}
	if err := c.store.WithdrawPrices(ctx, doubted, c.opts.Resolution); err != nil {
		return err
	}
	c.memory.forget()
	return c.store.MarkReviewed(ctx, reviewed)
}
