package demo

import (
	"fmt"
	"net/http/httptest"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
)

// market is a simulated chain of wallets, and the provider that serves it.
type market struct {
	chain, provider string
	wallets         int
	world           *walletsim.World
	server          *httptest.Server
}

func openMarkets() []market {
	markets := []market{
		{chain: "evm:1", provider: "etherscan", wallets: 5},
		{chain: "evm:8453", provider: "moralis", wallets: 3},
		{chain: walletsim.Solana, provider: "helius", wallets: 3},
	}
	for i := range markets {
		m := &markets[i]
		m.world = walletsim.New(walletsim.Config{Seed: uint64(i + 1), Chain: m.chain, TxPerWallet: 60})
		m.server = httptest.NewServer(m.world)
	}
	return markets
}

func walletSettings(markets []market) string {
	settings := fmt.Sprintf("wallets:\n  prices: [{type: defillama, url: %q}]\n  providers:\n", markets[0].server.URL+"/defillama")
	for _, m := range markets {
		settings += fmt.Sprintf("    - {name: %s, type: %[1]s, url: %q, chains: [%q]}\n", m.provider, m.server.URL+"/"+m.provider, m.chain)
	}
	return settings
}

func walletsOf(markets []market) (keys []monitor.WalletKey) {
	for _, m := range markets {
		for i := range m.wallets {
			keys = append(keys, monitor.WalletKey{Address: m.world.Address(i), Chain: m.chain})
		}
	}
	return keys
}
