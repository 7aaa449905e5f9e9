// Package evmrpc reads EVM history from a plain JSON-RPC node: token transfers by their
// logs, and the coin by traces, a scan of recent blocks and past balances, as far as the node offers them.
package evmrpc

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/timeline"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	defaultScanBlocks = 2000
	callGas           = 1_000_000 // so that a token's endless loop ends quickly
)

// Type returns the provider type "evm-rpc". The nodes connected through one
// Type share a scan for each chain.
func Type() provider.Type {
	scans := map[wallet.Chain]*scan{}
	return provider.Type{Name: "evm-rpc", Serves: wallet.Chain.IsEVM, Connect: func(conn provider.Conn) provider.Source {
		chain := conn.Network.Chain
		scans[chain] = cmp.Or(scans[chain], newScan())
		n := &node{api: &api{client: conn.Client, chain: chain}, network: conn.Network, scan: scans[chain], depth: cmp.Or(conn.Spec.ScanBlocks, defaultScanBlocks)}
		n.Node = evm.NewNode(conn.Network, n.api)
		n.tracer.api = n.api
		n.pastState.probe = func(ctx context.Context, block int64) error {
			_, err := n.api.Balance(ctx, wallet.ZeroAddress, evm.At(block))
			return err
		}
		n.timeline.TimeOf = n.BlockTime
		n.scan.keep = max(n.scan.keep, n.depth+n.slack())
		return provider.Source{Quality: wallet.NoInternal, Historian: n, Reader: n, Balancer: n, Archive: n, Counter: n, Watcher: n}
	}}
}

type node struct {
	*evm.Node
	api      *api
	network  *wallet.Network
	scan     *scan
	depth    int64 // of the scan, in blocks below the head
	timeline timeline.Timeline

	// What has been learnt of the node's abilities.
	tracer               tracer
	pastState, code      optional
	keptLogs             keptLogs
	logLimit, traceLimit atomic.Int64 // its stated limits on the blocks in one search; 0 if unknown
}

func (n *node) BlockAt(ctx context.Context, t time.Time) (int64, error) {
	head, err := n.Head(ctx)
	if err != nil {
		return 0, err
	}
	return n.timeline.Search(ctx, 0, head, t)
}

// api is JSON-RPC on a node that has proved to be on the right chain.
type api struct {
	client   wire.Client
	chain    wallet.Chain
	verified atomic.Bool
	head     atomic.Int64 // the last seen
}

func call[T any](ctx context.Context, a *api, method string, params ...any) (result T, err error) {
	if !a.verified.Load() {
		reply, err := wire.Call[wire.Scalar](ctx, a.client, "eth_chainId")
		id, err := wire.Whole("the chain id", reply, err)
		if err != nil {
			return result, err
		}
		if served := wallet.EVM(uint64(id)); served != a.chain {
			return result, fleet.Faultf(fleet.WrongChain, "the node serves %s, not %s: correct its chains or its url", served, a.chain)
		}
		a.verified.Store(true)
	}
	result, err = wire.Call[T](ctx, a.client, method, params...)
	if fleet.ClassOf(err) == fleet.Network {
		a.verified.Store(false) // another node may come up in its place
	}
	return result, err
}

func (a *api) Head(ctx context.Context) (wire.Scalar, error) {
	number, err := call[wire.Scalar](ctx, a, "eth_blockNumber")
	if head, err := wire.Whole("the head", number, err); err == nil {
		a.head.Store(head)
	}
	return number, err
}

func (a *api) Header(ctx context.Context, block int64) (evm.Header, error) {
	return call[evm.Header](ctx, a, "eth_getBlockByNumber", evm.Hex(block), false)
}

func (a *api) Transaction(ctx context.Context, hash string) (evm.Transaction, error) {
	return call[evm.Transaction](ctx, a, "eth_getTransactionByHash", hash)
}

func (a *api) Receipt(ctx context.Context, hash string) (evm.Receipt, error) {
	return call[evm.Receipt](ctx, a, "eth_getTransactionReceipt", hash)
}

type message struct {
	To   string `json:"to"`
	Data string `json:"data"`
	Gas  string `json:"gas"`
}

func (a *api) Call(ctx context.Context, to, data string, at evm.Tag) (wire.Scalar, error) {
	return call[wire.Scalar](ctx, a, "eth_call", message{to, data, evm.Hex(callGas)}, at)
}

func (a *api) Balance(ctx context.Context, address string, at evm.Tag) (wire.Scalar, error) {
	return call[wire.Scalar](ctx, a, "eth_getBalance", address, at)
}

func (a *api) Nonce(ctx context.Context, address string, at evm.Tag) (wire.Scalar, error) {
	return call[wire.Scalar](ctx, a, "eth_getTransactionCount", address, at)
}
