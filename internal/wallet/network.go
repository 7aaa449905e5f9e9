package wallet

import (
	"slices"
	"time"
)

// Network is what is known about a chain.
type Network struct {
	Chain    Chain
	Name     string // such as "ethereum"
	Symbol   string // of the native coin
	Decimals int    // of the native coin

	// Wrapped is the contract or mint of the wrapped native coin, which is
	// folded into [Native]. It is empty where none is known.
	Wrapped string
	// WrapEmitsTransfer is set where wrapping mints with a Transfer event. The
	// classic wrapper emits only Deposit and Withdrawal, which most providers omit.
	WrapEmitsTransfer bool
	// L1Fee is set on rollups that charge a data fee on top of gas.
	L1Fee bool
	// BridgeMints is set where a bridge creates the coin without any call to the
	// wallet, so that explorers list such deposits apart from transactions.
	BridgeMints bool
	// StakesToken is set where the withdrawals in a block pay out a token, not the coin.
	StakesToken bool
	// LogsCoin is set where an alias of the coin logs every movement of it.
	LogsCoin bool
	// FeeCollector is the account that gas is paid to, where an alias of the coin
	// shows that payment as a transfer.
	FeeCollector string

	// Stablecoins are the tokens that are known to track the US dollar.
	Stablecoins []string
	// Aliases maps a contract that is only a second face of an asset to that
	// asset: another token, or [Native]. A movement may show under either or both.
	Aliases map[string]string
	// Prices is empty where the price services' names are unknown.
	Prices PriceNames

	// restatements are transactions whose events announce balances that already existed.
	restatements []string
	otherNames   []string
}

// PriceNames is what the price services call a chain and its coin.
type PriceNames struct {
	DefiLlama string // the chain
	CoinGecko string // the asset platform
	Coin      string // CoinGecko's id of the native coin, which DefiLlama takes too

	// FormerCoin is the coin's id before the Unix time RenamedAt.
	FormerCoin string
	RenamedAt  int64
}

// CoinAt returns the id under which the native coin's price at a time is listed.
func (p PriceNames) CoinAt(t time.Time) string {
	if t.Unix() < p.RenamedAt {
		return p.FormerCoin
	}
	return p.Coin
}

// SystemAddress emits a Transfer event for every movement of the native coin, on chains with EIP-7708.
const SystemAddress = "0xfffffffffffffffffffffffffffffffffffffffe"

// AliasOf returns the asset that a token is a second face of, or "" if it is an asset of its own.
func (n *Network) AliasOf(token string) string {
	if token == SystemAddress {
		return Native
	}
	return n.Aliases[token]
}

// Folds reports whether a token is booked as another asset, being an alias or the wrapped coin.
func (n *Network) Folds(token string) bool { return n.AliasOf(token) != "" || token == n.Wrapped }

// IsStablecoin reports whether a token is known to track the US dollar.
func (n *Network) IsStablecoin(token string) bool { return slices.Contains(n.Stablecoins, token) }

// Coin returns the native coin as an asset.
func (n Network) Coin() Asset { return Asset{Token: Native, Decimals: n.Decimals, Symbol: n.Symbol} }

// Networks holds the chains that the configuration adds or extends. It may be nil.
type Networks map[Chain]Network

// Of returns what is known about a chain: what is configured, else what is built in.
func (ns Networks) Of(chain Chain) *Network {
	network, configured := ns[chain]
	if !configured {
		network = chain.Network()
	}
	return &network
}
