package evm

import (
	"math/big"
	"strings"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// The selectors of the router functions that send back the coin which they did not use.
const (
	swapETHForExactTokens = "0xfb3bdb41"
	addLiquidityETH       = "0xf305d719"
	refundETH             = "12210e8a" // one call among several
)

// likelyPayout returns the coin that a router's events suggest it paid the
// wallet: what it unwrapped last, or what it was sent and did not wrap. Neither
// event names the receiver, so traces and balances overrule this.
func likelyPayout(c *wire.Check, network *wallet.Network, address string, sent Transaction, logs []Log) *big.Int {
	called := strings.ToLower(sent.To)
	value := new(big.Int)
	if strings.EqualFold(sent.From, address) {
		value = c.Amount("value", sent.Value)
	} else if called != address {
		return value // a stranger's transaction
	}

	gave := value.Sign() > 0
	got := false
	wrapped, unwrapped := new(big.Int), new(big.Int)
	for _, log := range logs {
		switch event, holder := log.wrapping(network); {
		case event == WithdrawalTopic && holder != address:
			// A taxed token sells its takings in passing, so only the last unwrapping can be the wallet's.
			unwrapped = c.Amount("a withdrawal", log.Data)
		case event == DepositTopic:
			unwrapped = new(big.Int)
			if holder == called && wrapped.Sign() == 0 {
				wrapped = c.Amount("a deposit", log.Data)
			}
		case log.Event(network) != TransferTopic:
		case log.party(2) == address:
			got = true
			unwrapped = new(big.Int) // the coin went on to buy this
		case log.party(1) == address && !strings.EqualFold(log.Address, called):
			gave = true
		}
	}
	switch {
	case gave && unwrapped.Sign() > 0:
		return unwrapped
	case got && wrapped.Sign() > 0 && wrapped.Cmp(value) < 0 && mayRefund(sent.Input):
		return value.Sub(value, wrapped)
	}
	return new(big.Int)
}

// mayRefund is false for a call of any function but those known to refund, since
// many routers keep the difference as their fee.
func mayRefund(input string) bool {
	return len(input) < len(addLiquidityETH) || strings.Contains(input, refundETH) ||
		strings.HasPrefix(input, swapETHForExactTokens) || strings.HasPrefix(input, addLiquidityETH)
}

// wrapping returns DepositTopic or WithdrawalTopic, and for whom, if the log shows
// the coin being wrapped or unwrapped. Some wrappers show that as a mint or a burn.
func (l *Log) wrapping(network *wallet.Network) (event, holder string) {
	event = l.Event(network)
	switch {
	case event == DepositTopic || event == WithdrawalTopic:
		return event, l.party(1)
	case event == "" || !strings.EqualFold(l.Address, network.Wrapped):
	case l.party(1) == wallet.ZeroAddress:
		return DepositTopic, l.party(2)
	case l.party(2) == wallet.ZeroAddress:
		return WithdrawalTopic, l.party(1)
	}
	return "", ""
}
