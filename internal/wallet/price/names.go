package price

import "github.com/basalt-indexer/basalt/internal/wallet"

// names is what the services call a chain.
type names struct {
	llama    string // DefiLlama's chain
	platform string // CoinGecko's asset platform
	native   string // CoinGecko's id of the native coin, which DefiLlama takes too
}

var chainNames = map[wallet.Chain]names{
	wallet.Ethereum: {"ethereum", "ethereum", "ethereum"},
	"evm:10":        {"optimism", "optimistic-ethereum", "ethereum"},
	"evm:56":        {"bsc", "binance-smart-chain", "binancecoin"},
	"evm:100":       {"xdai", "xdai", "xdai"},
	"evm:137":       {"polygon", "polygon-pos", "polygon-ecosystem-token"},
	"evm:8453":      {"base", "base", "ethereum"},
	"evm:42161":     {"arbitrum", "arbitrum-one", "ethereum"},
	"evm:43114":     {"avax", "avalanche", "avalanche-2"},
	"evm:59144":     {"linea", "linea", "ethereum"},
	wallet.Solana:   {"solana", "solana", "solana"},
}

func (c coin) llamaID() string {
	if c.token == "" {
		return "coingecko:" + c.native
	}
	return c.llama + ":" + c.token
}
