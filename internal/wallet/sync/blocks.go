package sync

import (
	"context"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// headLife is how long routine runs share one answer about a chain's head.
const headLife = 2 * time.Second

// blockCache saves a sweep or an import from asking the same of a provider for every wallet.
type blockCache struct {
	mu    sync.Mutex
	known map[blockQuestion]blockAnswer
}

// blockQuestion asks for the block at a Unix time, or for the head if that is zero.
type blockQuestion struct {
	chain wallet.Chain
	at    int64
}

type blockAnswer struct {
	block int64
	asked time.Time
}

func (c *blockCache) get(q blockQuestion, life time.Duration, ask func() (int64, error)) (int64, error) {
	c.mu.Lock()
	answer, ok := c.known[q]
	c.mu.Unlock()
	if ok && time.Since(answer.asked) < life {
		return answer.block, nil
	}
	block, err := ask()
	if err != nil {
		return 0, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || len(c.known) > 1000 {
		c.known = map[blockQuestion]blockAnswer{}
	}
	c.known[q] = blockAnswer{block, time.Now()}
	return block, nil
}

func (s *Syncer) head(ctx context.Context, chain wallet.Chain, life time.Duration) (int64, error) {
	return s.blocks.get(blockQuestion{chain: chain}, life, func() (int64, error) { return s.source.Head(ctx, chain) })
}

func (s *Syncer) blockAt(ctx context.Context, chain wallet.Chain, t time.Time) (int64, error) {
	if !t.After(Always) {
		return 0, nil
	}
	return s.blocks.get(blockQuestion{chain, t.Unix()}, time.Hour, func() (int64, error) { return s.source.BlockAt(ctx, chain, t) })
}
