package evmrpc

import (
	"context"
	"errors"
	"strings"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	scanWindow = 128 // blocks scanned between chances to stop
	// maxTraceWindows is how many windows of trace_filter are worth asking for, if past balances would do.
	maxTraceWindows = 50
)

// searchCoin finds the transactions that left no log of the wallet: by trace_filter,
// else by a scan of recent blocks. What neither finds is left to the past balances.
func (w *walk) searchCoin(ctx context.Context) error {
	left := span.Range{From: w.done + 1, To: w.logged}
	err := w.searchTraces(ctx, left)
	switch {
	case !errors.Is(err, errLacking):
		return err
	case left.From >= w.scanFrom-w.slack():
		return w.searchBlocks(ctx, left.Head(scanWindow))
	}
	w.searched = min(left.To, w.scanFrom-1)
	w.sightQuality = wallet.TokensOnly
	return nil
}

// slack lets the scan reach a little deeper, so that a range which began at its
// edge is not chased by the moving head.
func (n *node) slack() int64 { return n.depth / 10 }

func (w *walk) searchTraces(ctx context.Context, left span.Range) error {
	if width := w.traceWindow.accepted(); (w.batch.Range.To-w.done)/width > maxTraceWindows {
		suffice, err := w.balancesSuffice(ctx)
		if err != nil {
			return err
		}
		if suffice {
			return errLacking
		}
	}
	var searched span.Range
	found, err := try(ctx, w.api, &w.tracer.filter, left.From, func() (found []sighting, err error) {
		found, searched, err = w.traceWindow.search(left, func(blocks span.Range) ([]sighting, error) { return w.tracesIn(ctx, blocks) })
		return found, err
	})
	if err != nil {
		return err
	}
	w.sight(found)
	w.searched = searched.To
	w.sightQuality = wallet.Exact
	return nil
}

// tracesIn asks for each direction by itself, since nodes disagree on what a filter with both means.
func (w *walk) tracesIn(ctx context.Context, blocks span.Range) ([]sighting, error) {
	from, to := evm.Hex(blocks.From), evm.Hex(blocks.To)
	me := []string{w.batch.Wallet}
	c := wire.Check{Chain: w.api.chain}
	var found []sighting
	for _, filter := range []traceFilter{{From: from, To: to, Senders: me}, {From: from, To: to, Receivers: me}} {
		frames, err := call[[]flatFrame](ctx, w.api, "trace_filter", filter)
		if err != nil {
			return nil, err
		}
		for _, f := range frames {
			if f.Type == "reward" {
				continue
			}
			s := sighting{block: c.Int("the block number", f.Block), blockHash: strings.ToLower(f.BlockHash), hash: c.Hash(f.Hash)}
			if !blocks.Contains(s.block) {
				c.Failf("asked for traces of blocks %s and got one of block %d", blocks, s.block)
			}
			found = append(found, s)
		}
	}
	return found, c.Err()
}

// searchBlocks scans whole blocks. Tracing them is dear, so it is done only where past balances would not do.
func (w *walk) searchBlocks(ctx context.Context, searched span.Range) error {
	blocks, err := w.scan.blocks(ctx, w.api, searched)
	if err != nil {
		return err
	}
	for _, s := range w.found {
		if searched.Contains(s.block) && blocks[s.block-searched.From].hash != s.blockHash {
			return evm.Reorganised(s.block)
		}
	}
	suffice, err := w.balancesSuffice(ctx)
	if err != nil {
		return err
	}
	w.sightQuality = wallet.NoInternal
	if !suffice {
		err := w.scan.trace(ctx, &w.tracer, blocks)
		if err == nil {
			w.sightQuality = wallet.Exact
		} else if !errors.Is(err, errLacking) {
			return err
		}
	}
	var found []sighting
	for _, block := range blocks {
		found = block.involving(w.batch.Wallet, found)
	}
	w.sight(found)
	w.searched = searched.To
	return nil
}
