package etherscan

import (
	"context"
	"net/url"

	"github.com/basalt-indexer/basalt/internal/wallet/provider/evm"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// proxy is the node behind Etherscan's proxy module, which names its parameters.
type proxy struct{ client wire.Client }

func (p proxy) Head(ctx context.Context) (wire.Scalar, error) {
	return get[wire.Scalar](ctx, p.client, "proxy", "eth_blockNumber", url.Values{})
}

func (p proxy) Header(ctx context.Context, block int64) (evm.Header, error) {
	return get[evm.Header](ctx, p.client, "proxy", "eth_getBlockByNumber", url.Values{"tag": {evm.Hex(block)}, "boolean": {"false"}})
}

func (p proxy) Transaction(ctx context.Context, hash string) (evm.Transaction, error) {
	return get[evm.Transaction](ctx, p.client, "proxy", "eth_getTransactionByHash", url.Values{"txhash": {hash}})
}

func (p proxy) Receipt(ctx context.Context, hash string) (evm.Receipt, error) {
	return get[evm.Receipt](ctx, p.client, "proxy", "eth_getTransactionReceipt", url.Values{"txhash": {hash}})
}

func (p proxy) Call(ctx context.Context, to, data string, at evm.Tag) (wire.Scalar, error) {
	return get[wire.Scalar](ctx, p.client, "proxy", "eth_call", url.Values{"to": {to}, "data": {data}, "tag": {string(at)}})
}

func (p proxy) Balance(ctx context.Context, address string, at evm.Tag) (wire.Scalar, error) {
	return get[wire.Scalar](ctx, p.client, "account", "balance", url.Values{"address": {address}, "tag": {string(at)}})
}

func (p proxy) Nonce(ctx context.Context, address string, at evm.Tag) (wire.Scalar, error) {
	return get[wire.Scalar](ctx, p.client, "proxy", "eth_getTransactionCount", url.Values{"address": {address}, "tag": {string(at)}})
}
