package source

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	firstReconnect  = time.Second
	latestReconnect = 5 * time.Minute
)

// Run keeps the nodes' health and heights current until ctx ends, and then closes the pool.
func (p *Pool) Run(ctx context.Context) {
	var wg sync.WaitGroup
	changed := p.fleet.Changed()
	wg.Go(func() { p.fleet.Run(ctx) })
	for _, n := range p.nodes {
		wg.Go(func() { p.poll(ctx, n) })
		if listener, ok := n.reader.(Listener); ok && p.opts.Listen {
			wg.Go(func() { p.listen(ctx, n, listener) })
		}
	}
	for ctx.Err() == nil {
		select {
		case <-changed:
			changed = p.fleet.Changed()
			p.announce()
		case <-ctx.Done():
		}
	}
	wg.Wait()
	p.Close()
}

// Close lets go of the pool's connections and files.
func (p *Pool) Close() {
	p.fleet.Close()
	for _, n := range p.nodes {
		if closer, ok := n.reader.(io.Closer); ok {
			_ = closer.Close() // it has only read
		}
	}
}

// poll rereads a healthy node's heights. A sick one is left to the fleet's probes.
func (p *Pool) poll(ctx context.Context, n *node) {
	ticker := time.NewTicker(p.opts.PollInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if !n.describe().Healthy() {
			continue
		}
		if err := p.refresh(ctx, n); err != nil && ctx.Err() == nil {
			n.Report(err)
		}
	}
}

// listen learns of new blocks sooner than the poll, which goes on regardless.
// Many gateways announce nothing, so failing here is no fault.
func (p *Pool) listen(ctx context.Context, n *node, listener Listener) {
	wait := firstReconnect
	for {
		changed := p.fleet.Changed()
		var retry <-chan time.Time
		if n.describe().Healthy() {
			wait = min(2*wait, latestReconnect)
			err := listener.Listen(ctx, func(h cosmos.Header) error {
				wait = firstReconnect
				return p.heard(ctx, n, h)
			})
			if ctx.Err() == nil {
				p.log.Debug("websocket closed; polling goes on", "endpoint", n.Name(), "reason", n.Redact(err.Error()))
			}
			changed = nil
			retry = time.After(wait)
		}
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
			return
		}
	}
}

// heard takes a header that the node has announced. One that skips heights is put to the test.
func (p *Pool) heard(ctx context.Context, n *node, h cosmos.Header) error {
	last := n.lastStatus()
	if h.ChainID != last.ChainID || h.Height > span.MaxHeight {
		return errors.New("the websocket serves another chain")
	}
	if h.Height > last.Latest+1 {
		return p.refresh(ctx, n)
	}
	n.update(func() {
		if h.Height > n.status.Latest {
			n.status.Latest = h.Height
			n.status.LatestTime = h.Time
		}
	})
	return nil
}
