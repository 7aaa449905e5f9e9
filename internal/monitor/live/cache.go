package live

import (
	"context"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

const (
	// keepFor is how long a value that nobody has asked to refresh stays in memory.
	keepFor = 30 * time.Second
	// restFactor keeps a slow read from taking over a fifth of one connection's time.
	restFactor = 4
)

// cache holds the result of a slow read. A reader is given the last value at
// once while a newer one is fetched, and waits only if there is none. Nothing
// is read while nobody asks.
type cache[T any] struct {
	fresh time.Duration
	read  func(context.Context) (T, error)

	life    context.Context
	stop    context.CancelFunc
	reading sync.WaitGroup

	mu         sync.Mutex
	last, next *reading[T]
	expiry     *time.Timer
}

type reading[T any] struct {
	done    chan struct{}
	value   T
	err     error
	staleAt time.Time
}

func newCache[T any](fresh time.Duration, read func(context.Context) (T, error)) *cache[T] {
	c := &cache[T]{fresh: fresh, read: read}
	c.life, c.stop = context.WithCancel(context.Background())
	c.expiry = time.AfterFunc(keepFor, c.forget)
	return c
}

func (c *cache[T]) get(ctx context.Context) (T, error) {
	var none T
	c.mu.Lock()
	if err := c.life.Err(); err != nil {
		c.mu.Unlock()
		return none, err
	}
	if c.next == nil && (c.last == nil || time.Now().After(c.last.staleAt)) {
		next := &reading[T]{done: make(chan struct{})}
		c.next = next
		c.reading.Go(func() { c.fill(next) })
	}
	r := c.last
	if r == nil {
		r = c.next
	}
	c.mu.Unlock()

	select {
	case <-r.done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

func (c *cache[T]) fill(r *reading[T]) {
	ctx, cancel := context.WithTimeout(pg.AsReader(c.life), keepFor)
	defer cancel()
	began := time.Now()
	r.err = panics.Run(func() (err error) {
		r.value, err = c.read(ctx)
		return err
	})
	rest := max(c.fresh, restFactor*time.Since(began))
	r.staleAt = time.Now().Add(rest)

	c.mu.Lock()
	defer c.mu.Unlock()
	close(r.done)
	if c.next == r { // else it was forgotten on the way, and may miss a change
		c.last, c.next = r, nil
		c.expiry.Reset(rest + keepFor)
	}
}

// forget makes the next reader wait for a read that starts after this call.
func (c *cache[T]) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.last, c.next = nil, nil
}

func (c *cache[T]) close() {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.reading.Wait()
	c.expiry.Stop()
}
