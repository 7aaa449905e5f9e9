package evmrpc

import (
	"context"
	"errors"
	"maps"

	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// tracer finds the coin that contracts moved, by whichever method the node offers.
type tracer struct {
	api *api
	// The methods: trace_transaction, debug_traceTransaction, trace_block, debug_traceBlockByNumber and trace_filter.
	flatTx, callTx, flatBlock, callBlock, filter optional
}

type tracerOptions struct {
	Tracer string `json:"tracer"`
}

var callTracer = tracerOptions{"callTracer"}

type traceFilter struct {
	From      string   `json:"fromBlock"`
	To        string   `json:"toBlock"`
	Senders   []string `json:"fromAddress,omitempty"`
	Receivers []string `json:"toAddress,omitempty"`
}

// transaction returns the moves of a transaction in a block, or errLacking.
func (t *tracer) transaction(ctx context.Context, block int64, hash string) ([]move, error) {
	found, err := t.single(ctx, block, hash)
	if errors.Is(err, errLacking) {
		found, err = t.wholeBlock(ctx, block, func(found traces) bool { return found.has(hash) })
	}
	return found[hash], err
}

// block returns the moves of a block's transactions, or errLacking.
func (t *tracer) block(ctx context.Context, b *block) (traces, error) {
	hashes := b.hashes()
	if len(hashes) == 0 {
		return nil, nil
	}
	// A trace of another fork, or the empty one of a pruned node, has none of the block's transactions.
	return t.wholeBlock(ctx, b.number, func(found traces) bool {
		known := 0
		for _, hash := range hashes {
			if found.has(hash) {
				known++
			}
		}
		return known > 0 && known == len(found)
	})
}

// eachTransaction is [tracer.block] for a node that traces only single transactions.
func (t *tracer) eachTransaction(ctx context.Context, b *block) (traces, error) {
	each, err := wire.Map(ctx, b.hashes(), func(ctx context.Context, hash string) (traces, error) {
		return t.single(ctx, b.number, hash)
	})
	all := traces{}
	for _, found := range each {
		maps.Copy(all, found)
	}
	return all, err
}

func (found traces) has(hash string) bool {
	_, traced := found[hash]
	return traced
}

// method is one way to trace.
type method struct {
	offered *optional
	request func() (traces, error)
}

func (t *tracer) single(ctx context.Context, block int64, hash string) (traces, error) {
	return t.first(ctx, block, func(found traces) bool { return found.has(hash) },
		method{&t.flatTx, func() (traces, error) { return t.flat(ctx, "trace_transaction", hash) }},
		method{&t.callTx, func() (traces, error) {
			root, err := call[callFrame](ctx, t.api, "debug_traceTransaction", hash, callTracer)
			if err != nil {
				return nil, err
			}
			c := wire.Check{Chain: t.api.chain}
			found := traces{hash: root.movesBelow(&c, nil)}
			return found, c.Err()
		}})
}

func (t *tracer) wholeBlock(ctx context.Context, block int64, fits func(traces) bool) (traces, error) {
	type traced struct {
		Hash string    `json:"txHash"`
		Root callFrame `json:"result"`
	}
	number := evm.Hex(block)
	return t.first(ctx, block, fits,
		method{&t.flatBlock, func() (traces, error) { return t.flat(ctx, "trace_block", number) }},
		method{&t.callBlock, func() (traces, error) {
			txs, err := call[[]traced](ctx, t.api, "debug_traceBlockByNumber", number, callTracer)
			if err != nil {
				return nil, err
			}
			c := wire.Check{Chain: t.api.chain}
			found := traces{}
			for _, tx := range txs {
				found[c.Hash(tx.Hash)] = tx.Root.movesBelow(&c, nil)
			}
			return found, c.Err()
		}},
		method{&t.filter, func() (traces, error) { return t.flat(ctx, "trace_filter", traceFilter{From: number, To: number}) }})
}

// first returns the first method's answer that fits, or errLacking.
func (t *tracer) first(ctx context.Context, block int64, fits func(traces) bool, methods ...method) (traces, error) {
	for _, m := range methods {
		found, err := try(ctx, t.api, m.offered, block, m.request)
		if err != nil && !errors.Is(err, errLacking) {
			return nil, err
		}
		if err == nil && fits(found) {
			return found, nil
		}
	}
	return nil, errLacking
}

func (t *tracer) flat(ctx context.Context, name string, param any) (traces, error) {
	frames, err := call[[]flatFrame](ctx, t.api, name, param)
	if err != nil {
		return nil, err
	}
	c := wire.Check{Chain: t.api.chain}
	found := flatTraces(&c, frames)
	return found, c.Err()
}
