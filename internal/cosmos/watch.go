package cosmos

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// Run keeps the nodes' health and heights current until ctx ends.
func (c *Client) Run(ctx context.Context) {
	var wg sync.WaitGroup
	changed := c.fleet.Changed()
	wg.Go(func() { c.fleet.Run(ctx) })
	for _, n := range c.nodes {
		wg.Go(func() { c.poll(ctx, n) })
		if c.opts.Websocket && n.Kind() == KindRPC {
			wg.Go(func() { c.listen(ctx, n) })
		}
	}
	for ctx.Err() == nil {
		select {
		case <-changed:
			changed = c.fleet.Changed()
			c.announce()
		case <-ctx.Done():
		}
	}
	wg.Wait()
	c.fleet.Close()
}

// poll rereads a healthy node's heights. A sick one is left to the fleet's probes.
func (c *Client) poll(ctx context.Context, n *node) {
	ticker := time.NewTicker(c.opts.PollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if !isIn(n.Endpoint, fleet.Healthy) {
			continue
		}
		if err := c.refresh(ctx, n); err != nil && ctx.Err() == nil {
			n.Report(err)
		}
	}
}

func isIn(e *fleet.Endpoint, state fleet.State) bool {
	now, _, _ := e.State()
	return now == state
}

// AwaitNodes returns once every node has answered or failed its first probe, or a second
// after the first has answered, so that one that hangs holds nothing up.
func (c *Client) AwaitNodes(ctx context.Context) error { return c.awaitNodes(ctx, time.Second) }

// AwaitEveryNode is AwaitNodes for work that is planned once, and so must know every node.
func (c *Client) AwaitEveryNode(ctx context.Context) error { return c.awaitNodes(ctx, 2*statusTimeout) }

func (c *Client) awaitNodes(ctx context.Context, stragglerWait time.Duration) error {
	anyIn := func(state fleet.State) bool {
		return slices.ContainsFunc(c.nodes, func(n *node) bool { return isIn(n.Endpoint, state) })
	}
	var enough <-chan time.Time
	for {
		changed := c.fleet.Changed()
		if !anyIn(fleet.Unprobed) {
			return nil
		}
		if enough == nil && anyIn(fleet.Healthy) {
			enough = time.After(stragglerWait)
		}
		select {
		case <-changed:
		case <-enough:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
