package evm

import (
	"bytes"
	"context"
	"encoding/hex"
	"math/big"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// The selectors of ERC-20 functions.
const (
	decimalsCall  = "0x313ce567"
	symbolCall    = "0x95d89b41"
	balanceOfCall = "0x70a08231"
)

const (
	maxAssets = 20_000
	reverted  = 3 // the JSON-RPC code
)

// call runs a token's function. It returns "" if the token itself fails, which
// is no reason to hold up a wallet that was merely sent some.
func (n *Node) call(ctx context.Context, token, data string) (wire.Scalar, error) {
	output, err := n.api.Call(ctx, token, data)
	if refusal := wire.Refusal(err); refusal != nil && fleet.ClassOf(err) == fleet.ServerError &&
		(refusal.Code == reverted || wire.Mentions(refusal.Message,
			"revert", "opcode", "out of gas", "gas uint64", "jump", "stack ", "out of bounds", "evm error", "vm execution", "write protection")) {
		return "", nil
	}
	return output, err
}

// firstWord returns the first value of a function's output, or "" if there is none.
func firstWord(output wire.Scalar) wire.Scalar {
	if len(output) < wordLength {
		return ""
	}
	return output[:wordLength]
}

func (n *Node) asset(ctx context.Context, token string) (wallet.Asset, error) {
	if token == wallet.SystemAddress {
		return n.network.Coin(), nil
	}
	n.mu.Lock()
	asset, known := n.assets[token]
	n.mu.Unlock()
	if known {
		return asset, nil
	}
	decimals, err := n.call(ctx, token, decimalsCall)
	if err != nil {
		return asset, err
	}
	symbol, err := n.call(ctx, token, symbolCall)
	if err != nil {
		return asset, err
	}
	c := wire.Check{Chain: n.network.Chain}
	asset = c.Asset(token, firstWord(decimals), decodeText(symbol))

	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.assets) >= maxAssets {
		clear(n.assets)
	}
	n.assets[token] = asset
	return asset, c.Err()
}

// decodeText reads an ABI string, or the bytes32 that early tokens return.
func decodeText(output wire.Scalar) string {
	raw, err := hex.DecodeString(strings.TrimPrefix(string(output), "0x"))
	if err != nil {
		return ""
	}
	if len(raw) < 64 {
		return string(bytes.TrimRight(raw, "\x00"))
	}
	length, rest := new(big.Int).SetBytes(raw[32:64]), raw[64:]
	if !length.IsInt64() || length.Int64() > int64(len(rest)) {
		return ""
	}
	return string(rest[:length.Int64()])
}

// Balances looks up the native coin, the wrapped coin and the given tokens, in one request each.
func (n *Node) Balances(ctx context.Context, address string, tokens []string) ([]wallet.Balance, error) {
	tokens = append(slices.Clone(tokens), wallet.Native)
	if n.network.Wrapped != "" {
		tokens = append(tokens, n.network.Wrapped)
	}
	return wire.Map(ctx, tokens, func(ctx context.Context, token string) (held wallet.Balance, err error) {
		var amount wire.Scalar
		if token == wallet.Native {
			held.Asset = n.network.Coin()
			amount, err = n.api.Balance(ctx, address)
		} else {
			held.Token = token
			amount, err = n.call(ctx, token, balanceOfCall+Word(address))
			if amount = firstWord(amount); amount == "" {
				amount = "0" // a token that cannot say holds nothing that can be spent
			}
		}
		if err != nil {
			return held, err
		}
		var c wire.Check
		held.Amount = c.Amount("a balance", amount)
		return held, c.Err()
	})
}
