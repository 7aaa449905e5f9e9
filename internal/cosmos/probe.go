package cosmos

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

const keptSuspects = 256

// control is a block that the node has served. If it serves it again, a failure at another
// height is that height's.
type control struct {
	height int64
	time   time.Time
	txs    int
	misses int // probes that had none
}

// probe is the fleet's test of a node. One that answers status may still serve no results,
// so a node that has failed must serve a block too.
func (c *Client) probe(ctx context.Context, e *fleet.Endpoint) error {
	n := c.nodes[e.Index()]
	state, _, _ := e.State()
	if state != fleet.Healthy {
		if err := c.refresh(ctx, n); err != nil || state == fleet.Unprobed {
			return err
		}
	}
	n.mu.Lock()
	known, failed := n.control, n.failed
	n.failed = nil
	n.mu.Unlock()
	var err error
	if holds := n.info().Holds; holds.Contains(known.height) {
		err = c.serveAgain(ctx, n, known, failed)
	} else if !holds.Empty() {
		err = c.serveAny(ctx, n, holds, known.misses)
	}
	if err == nil {
		return nil
	}
	n.mu.Lock()
	n.control = control{misses: known.misses + 1}
	n.mu.Unlock()
	switch fleet.ClassOf(err) {
	case fleet.Pruned, fleet.Behind, fleet.TooLarge:
		return nil // a reasoned answer about one height
	default:
		return err
	}
}

// serveAgain asks for the control with the methods that have failed or, if none has, with all.
func (c *Client) serveAgain(ctx context.Context, n *node, known control, failed []rpcMethod) error {
	f := c.newFetch(n, span.At(known.height), &Filter{})
	defer f.batch.Release()
	if n.Kind() == KindREST {
		return f.viaREST(ctx)
	}
	if len(failed) == 0 || slices.Contains(failed, methodMetas) {
		if err := f.headers(ctx); err != nil {
			return err
		}
	} else {
		f.batch.Blocks[0] = Block{Height: known.height, Time: known.time, Txs: make([]Tx, known.txs)}
	}
	return f.exercise(ctx, f.batch.heights, failed)
}

// exercise makes the calls that follow a height's header.
func (f *fetch) exercise(ctx context.Context, at span.Range, only []rpcMethod) (err error) {
	if len(only) == 0 || slices.Contains(only, methodResults) {
		err = f.results(ctx, []span.Range{at})
	}
	if err == nil && (len(only) == 0 || slices.Contains(only, methodBlock)) {
		err = f.blocks(ctx, []span.Range{at})
	}
	return err
}

func (n *node) noteFailed(method rpcMethod) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.failed, method) {
		n.failed = append(n.failed, method)
	}
}

// serveAny picks a block, by turns near the tip and anywhere, so that one bad stretch cannot
// fail every probe. It prefers one with transactions and avoids those that have failed.
func (c *Client) serveAny(ctx context.Context, n *node, holds span.Range, turn int) error {
	top := max(holds.From, holds.To-2)
	if turn%2 == 1 {
		top = holds.From + rand.Int64N(top-holds.From+1)
	}
	window := span.Range{From: holds.From, To: top}.Tail(metasPerCall)
	if n.Kind() == KindREST {
		window = span.At(window.From + rand.Int64N(window.Len()))
	}
	f := c.newFetch(n, window, &Filter{})
	defer f.batch.Release()
	if n.Kind() == KindREST {
		if err := f.restBlock(ctx, window.From); err != nil || n.suspected(window.From) {
			return err
		}
		return f.search(ctx, &f.batch.Blocks[0], fullPage)
	}
	if err := f.headers(ctx); err != nil {
		return err
	}
	choices := f.heights(func(b *Block) bool { return len(b.Txs) > 0 && !n.suspected(b.Height) })
	if len(choices) == 0 {
		choices = f.heights(func(b *Block) bool { return !n.suspected(b.Height) })
	}
	if len(choices) == 0 {
		return nil
	}
	return f.exercise(ctx, choices[rand.IntN(len(choices))], nil)
}

func (n *node) suspected(height int64) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Contains(n.suspects, height)
}

// remember takes the smallest block with transactions of a good batch as the control.
func (n *node) remember(batch *Batch) {
	var best control
	for i := range batch.Blocks {
		if b := &batch.Blocks[i]; len(b.Txs) > 0 && (best.txs == 0 || len(b.Txs) < best.txs) {
			best = control{height: b.Height, time: b.Time, txs: len(b.Txs)}
		}
	}
	if best.txs > 0 {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.control = best
	}
}
