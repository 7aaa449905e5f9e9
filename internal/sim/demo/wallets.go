package demo

import (
	"fmt"
	"net/http/httptest"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
)

const walletsPerMarket = 30

// market is a simulated chain of wallets, and the provider that serves it.
type market struct {
	chain, provider string
	world           *walletsim.World
	server          *httptest.Server
}

func openMarkets() []market {
	markets := []market{
		{chain: "evm:1", provider: "etherscan"},
		{chain: "evm:8453", provider: "moralis"},
		{chain: walletsim.Solana, provider: "helius"},
	}
	for i := range markets {
		m := &markets[i]
		m.world = walletsim.New(walletsim.Config{Seed: uint64(i + 1), Chain: m.chain, TxPerWallet: 60, Wallets: walletsPerMarket, Lively: true})
		m.server = httptest.NewServer(m.world)
	}
	return markets
}

func walletSettings(markets []market) string {
	settings := fmt.Sprintf("wallets:\n  price_refresh: 5s\n  prices: [{type: defillama, url: %q}]\n  providers:\n", markets[0].server.URL+"/defillama")
	for _, m := range markets {
		settings += fmt.Sprintf("    - {name: %s, type: %[1]s, url: %q, chains: [%q]}\n", m.provider, m.server.URL+"/"+m.provider, m.chain)
	}
	return settings
}

// The owners are made-up firms and desks. Every fifth wallet has none.
var (
	owners = []string{"Arb desk", "Treasury", "Fund I", "Payroll", "Fund II", "Grants", "OTC desk", "Ventures"}
	labels = []string{"trading", "cold", "hot", "vault", "yield", "ops", ""}
)

// walletsOf takes from the markets in turn, so that an owner has wallets on several chains.
func walletsOf(markets []market) (entries []monitor.WalletEntry) {
	for i := range walletsPerMarket {
		for _, m := range markets {
			entry := monitor.WalletEntry{WalletKey: monitor.WalletKey{Address: m.world.Address(i), Chain: m.chain}, Label: labels[len(entries)%len(labels)]}
			if len(entries)%5 != 4 {
				entry.Owner = owners[i%len(owners)]
			}
			entries = append(entries, entry)
		}
	}
	return entries
}
