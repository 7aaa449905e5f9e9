package overview

import (
	"context"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// countLife is how long a count stands for each wallet in it: 10 s for 100,000.
const countLife = 100 * time.Microsecond

// census counts the wallets in each state. That reads them all, so the more there are, the more seldom it does.
type census struct {
	mu     sync.Mutex
	counts map[store.State]int64
	total  int64
	taken  time.Time
}

func (c *census) count(ctx context.Context, tables *store.Store) (counts map[store.State]int64, total int64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) < time.Duration(c.total)*countLife {
		return c.counts, c.total, nil
	}
	asked := time.Now()
	counts, err = tables.Count(ctx)
	if err != nil {
		return nil, 0, err
	}
	for _, n := range counts {
		total += n
	}
	c.counts, c.total, c.taken = counts, total, asked
	return counts, total, nil
}
