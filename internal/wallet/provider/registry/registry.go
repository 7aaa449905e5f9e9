// Package registry lists the kinds of provider. A new kind is a package and a line in types.
package registry

import (
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/bitquery"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/debank"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/etherscan"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/evmrpc"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/helius"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/mobula"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/moralis"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/solanarpc"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/uniblock"
)

func types() []provider.Type {
	evmNode, solanaNode := evmrpc.Type(), solanarpc.Type()
	return []provider.Type{
		evmNode,
		solanaNode,
		etherscan.Type(),
		moralis.Type(),
		helius.Type(),
		mobula.Type(),
		bitquery.Type(),
		debank.Type(),
		uniblock.Type(evmNode, solanaNode),
	}
}

// Types returns the names that a spec's type may have.
func Types() []string { return provider.Names(types()) }

// Open returns a router over the configured providers. It makes no request.
func Open(specs []provider.Spec, opts provider.Options) (*provider.Router, error) {
	return provider.New(types(), specs, opts)
}
