// Package uniblock reaches plain EVM and Solana nodes through Uniblock's gateway.
package uniblock

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
)

// Type returns the provider type "uniblock", given the types of plain node.
func Type(evm, solana provider.Type) provider.Type {
	return provider.Type{
		Name: "uniblock", URL: "https://api.uniblock.dev/uni/v1/json-rpc", RateLimit: 10,
		Serves: func(wallet.Chain) bool { return true },
		Connect: func(conn provider.Conn) provider.Source {
			chain := conn.Network.Chain
			conn.Client.Header = http.Header{"X-Api-Key": {conn.Spec.APIKey}}
			conn.Client.Query = url.Values{"chainId": {strings.TrimPrefix(string(chain), "evm:")}}
			if chain.IsEVM() {
				return evm.Connect(conn)
			}
			return solana.Connect(conn)
		},
	}
}
