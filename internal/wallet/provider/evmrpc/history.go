package evmrpc

import (
	"cmp"
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	firstWindow = 10_000 // blocks in the first eth_getLogs, doubled while it works
	scanWindow  = 128    // blocks scanned between chances to stop
)

// sighting is a transaction that involves the wallet.
type sighting struct {
	block     int64
	blockHash string
	hash      string
}

// slack lets the scan reach a little deeper, so that a range which began at its
// edge is not chased by the moving head.
func (n *node) slack() int64 { return n.depth / 10 }

// walk goes up a range window by window: it finds the wallet's transactions in
// one, then reads them.
type walk struct {
	*node
	batch    *provider.Batch
	scanning bool
	left     span.Range // not yet searched
	window   int64
	found    []sighting // not yet read, by block
}

func (n *node) History(_ context.Context, b *provider.Batch) ([]provider.Step, error) {
	edge := n.api.head.Load() - n.depth + 1
	w := &walk{node: n, batch: b, scanning: b.Range.From >= edge-n.slack(), window: firstWindow}
	if !w.scanning {
		b.Range.To, b.Quality = min(b.Range.To, edge-1), wallet.TokensOnly
	}
	w.left = b.Range
	return []provider.Step{w.next}, nil
}

func (w *walk) next(ctx context.Context) (int64, error) {
	advance := w.read
	if len(w.found) == 0 {
		advance = w.search
	}
	if err := advance(ctx); err != nil {
		return 0, err
	}
	if len(w.found) > 0 {
		return w.found[0].block - 1, nil
	}
	return w.left.From - 1, nil
}

func (w *walk) search(ctx context.Context) error {
	if w.scanning {
		w.window = min(w.window, scanWindow)
	}
	found, searched, err := w.logs(ctx)
	if err != nil {
		return err
	}
	if w.scanning {
		blocks, err := w.scan.blocks(ctx, w.api, searched)
		if err != nil {
			return err
		}
		for _, s := range found {
			if blocks[s.block-searched.From].hash != s.blockHash {
				return evm.Reorganised(s.block)
			}
		}
		for _, block := range blocks {
			found = block.involving(w.batch.Wallet, found)
		}
	}
	slices.SortFunc(found, func(a, b sighting) int { return cmp.Or(cmp.Compare(a.block, b.block), cmp.Compare(a.hash, b.hash)) })
	w.found, w.left.From = slices.Compact(found), searched.To+1
	return nil
}

func (w *walk) read(ctx context.Context) error {
	n := min(wire.Width, len(w.found))
	for n < len(w.found) && w.found[n].block == w.found[n-1].block {
		n++
	}
	txs, err := wire.Map(ctx, w.found[:n], func(ctx context.Context, s sighting) (*wallet.Tx, error) {
		tx, _, err := w.Read(ctx, w.batch.Wallet, s.hash)
		if err == nil && tx.Block != s.block {
			err = evm.Reorganised(s.block)
		}
		return tx, err
	})
	if err != nil {
		return err
	}
	for _, tx := range txs {
		w.batch.Add(tx)
	}
	w.found = w.found[n:]
	return nil
}
