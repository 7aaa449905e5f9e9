package config

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// WalletChain describes a chain that is not built in, or adds to the facts of one that is.
type WalletChain struct {
	Symbol        string            `yaml:"symbol"` // Of the native coin.
	WrappedNative string            `yaml:"wrapped_native"`
	Stablecoins   []string          `yaml:"stablecoins"`
	Aliases       map[string]string `yaml:"aliases"` // A contract, and the token or "native" that it repeats.
	L1Fee         bool              `yaml:"l1_fee"`
	BridgeMints   bool              `yaml:"bridge_mints"`
	LogsCoin      bool              `yaml:"logs_coin"`
	FeeCollector  string            `yaml:"fee_collector"`

	// PricesAs is the chain that this one is a fork of, whose price names and stablecoins it takes.
	PricesAs          wallet.Chain `yaml:"prices_as"`
	DefiLlamaChain    string       `yaml:"defillama_chain"`
	CoinGeckoPlatform string       `yaml:"coingecko_platform"`
	CoinGeckoCoin     string       `yaml:"coingecko_coin"`
}

// Networks returns the built-in facts by chain, extended by the configured ones.
func (w *Wallets) Networks() wallet.Networks {
	networks := wallet.Networks{}
	for chain, given := range w.Chains {
		network := chain.Network()
		if given.PricesAs != "" {
			original := w.Chains[given.PricesAs].extend(given.PricesAs.Network())
			network.Prices = original.Prices
			network.Stablecoins = slices.Concat(network.Stablecoins, original.Stablecoins)
		}
		networks[chain] = given.extend(network)
	}
	return networks
}

func (v WalletChain) extend(n wallet.Network) wallet.Network {
	n.Symbol = cmp.Or(v.Symbol, n.Symbol)
	n.Wrapped = cmp.Or(v.WrappedNative, n.Wrapped)
	n.Stablecoins = slices.Concat(n.Stablecoins, v.Stablecoins)
	n.L1Fee = n.L1Fee || v.L1Fee
	n.BridgeMints = n.BridgeMints || v.BridgeMints
	n.LogsCoin = n.LogsCoin || v.LogsCoin
	n.FeeCollector = cmp.Or(v.FeeCollector, n.FeeCollector)

	aliases := map[string]string{}
	maps.Copy(aliases, n.Aliases)
	maps.Copy(aliases, v.Aliases)
	n.Aliases = aliases

	n.Prices.DefiLlama = cmp.Or(v.DefiLlamaChain, n.Prices.DefiLlama)
	n.Prices.CoinGecko = cmp.Or(v.CoinGeckoPlatform, n.Prices.CoinGecko)
	if v.CoinGeckoCoin != "" {
		n.Prices.Coin = v.CoinGeckoCoin
		n.Prices.RenamedAt = 0
	}
	return n
}

// plainName keeps a name that goes into a URL, or onto the screen, from being anything else.
var plainName = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9._-]{0,63})?$`)

func (c *checker) walletChain(key string, chain wallet.Chain, v WalletChain) WalletChain {
	name := func(field, given string) {
		if !plainName.MatchString(given) {
			c.fail(key+"."+field, "got %.70q; want up to 64 letters, digits, dots, - and _", given)
		}
	}
	name("symbol", v.Symbol)
	name("defillama_chain", v.DefiLlamaChain)
	name("coingecko_platform", v.CoinGeckoPlatform)
	name("coingecko_coin", v.CoinGeckoCoin)
	if v.WrappedNative != "" {
		v.WrappedNative = c.address(key+".wrapped_native", chain, v.WrappedNative)
	}
	if v.FeeCollector != "" {
		v.FeeCollector = c.address(key+".fee_collector", chain, v.FeeCollector)
	}
	if v.PricesAs != "" {
		v.PricesAs = c.chain(key+".prices_as", v.PricesAs)
	}
	for i, token := range v.Stablecoins {
		v.Stablecoins[i] = c.address(fmt.Sprintf("%s.stablecoins[%d]", key, i), chain, token)
	}
	if len(v.Aliases) > 0 {
		v.Aliases = c.aliases(key+".aliases", chain, v.Aliases)
		c.aliasesEnd(key+".aliases", v.extend(chain.Network()))
	}
	if v.LogsCoin && !slices.Contains(slices.Collect(maps.Values(v.extend(chain.Network()).Aliases)), wallet.Native) {
		c.fail(key+".logs_coin", "no contract is known to log the coin; name it under aliases, with native as its asset")
	}
	return v
}

// aliases returns the map in canonical form.
func (c *checker) aliases(key string, chain wallet.Chain, given map[string]string) map[string]string {
	if !chain.IsEVM() {
		c.fail(key, "only EVM chains have aliases; remove the key")
	}
	canonical := map[string]string{}
	for _, alias := range slices.Sorted(maps.Keys(given)) {
		asset := wallet.Native
		if !strings.EqualFold(given[alias], wallet.Native) {
			asset = c.address(join(key, alias), chain, given[alias])
		}
		canonical[c.address(key, chain, alias)] = asset
	}
	return canonical
}

// aliasesEnd checks that each alias names the asset that is booked, not another of its faces.
func (c *checker) aliasesEnd(key string, n wallet.Network) {
	for _, alias := range slices.Sorted(maps.Keys(n.Aliases)) {
		asset := n.Aliases[alias]
		switch {
		case alias == "" || asset == "": // reported as a bad address
		case alias == n.Wrapped || asset == n.Wrapped:
			c.fail(key, "%s is the wrapped coin, which counts as native already; remove it", n.Wrapped)
		case n.AliasOf(asset) != "":
			c.fail(key, "%s stands for %s, which is an alias itself; name the asset at the end", alias, asset)
		}
	}
}
