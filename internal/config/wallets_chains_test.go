package config

import (
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

var tokens = strings.NewReplacer("$A", "0x"+strings.Repeat("AA", 20), "$B", "0x"+strings.Repeat("bb", 20), "$C", "0x"+strings.Repeat("cc", 20))

func TestTheConfigExtendsTheFactsOfChains(t *testing.T) {
	networks := setup{file: tokens.Replace(`wallets: {chains: {
  ethereum: {stablecoins: [$A], aliases: {$A: $B}},
  1337: {prices_as: eth, aliases: {$C: Native}, logs_coin: true, fee_collector: $A},
  146: {symbol: S, defillama_chain: sonic, coingecko_platform: sonic, coingecko_coin: sonic-3}}}`)}.load(t).Wallets.Networks()
	added := strings.ToLower(tokens.Replace("$A"))
	ethereum, fork, sonic := networks.Of(wallet.Ethereum), networks.Of("evm:1337"), networks.Of("evm:146")
	builtIn := wallet.Ethereum.Network()

	same(t, "an added stablecoin", ethereum.IsStablecoin(added), true)
	same(t, "the built-in ones", ethereum.IsStablecoin(builtIn.Stablecoins[0]), true)
	same(t, "an added alias", ethereum.AliasOf(added), tokens.Replace("$B"))
	same(t, "the built-in table", builtIn.AliasOf(added), "")
	same(t, "a fork's stablecoins", fork.Stablecoins, ethereum.Stablecoins)
	same(t, "a fork's prices", fork.Prices, builtIn.Prices)
	same(t, "an alias of the coin", fork.AliasOf(tokens.Replace("$C")), wallet.Native)
	same(t, "any chain's prices", sonic.Prices, wallet.PriceNames{DefiLlama: "sonic", CoinGecko: "sonic", Coin: "sonic-3"})
	same(t, "a chain that logs its coin", fork.LogsCoin, true)
	same(t, "whom it pays for gas", fork.FeeCollector, added)
}

func TestBadFactsOfChainsAreNamed(t *testing.T) {
	for facts, want := range map[string]string{
		"stablecoins: [USDC]":                   "stablecoins[0]",
		"aliases: {$A: $B, $B: $C}":             "is an alias itself",
		"aliases: {$A: $B}, wrapped_native: $B": "counts as native already",
		"fee_collector: bootloader":             "fee_collector",
		"logs_coin: true":                       "name it under aliases",
		"coingecko_coin: ../x":                  "coingecko_coin",
	} {
		_, _, err := setup{file: tokens.Replace("wallets: {chains: {1337: {" + facts + "}}}")}.try(t)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", facts, err)
		}
	}
}
