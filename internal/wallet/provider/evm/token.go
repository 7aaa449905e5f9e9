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
	maxAssets       = 20_000
	maxEmptyAnswers = 3
	noOutput        = "0x"
)

// call runs a token's function. It returns "" if the token itself fails, which
// is no reason to hold up a wallet that was merely sent some.
func (n *Node) call(ctx context.Context, token, data string, at Tag) (wire.Scalar, error) {
	output, err := n.api.Call(ctx, token, data, at)
	if refusal := wire.Refusal(err); refusal != nil && fleet.ClassOf(err) == fleet.ServerError &&
		(refusal.Code == wire.Reverted || wire.Mentions(refusal.Message,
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

// Describe asks a token for its decimals and symbol. They are remembered unless one was "0x", which
// is the answer of a contract without that function, but also of a node that is behind or at fault.
func (n *Node) Describe(ctx context.Context, token string) (wallet.Asset, error) {
	if n.network.AliasOf(token) == wallet.Native {
		return wallet.Asset{Token: token}, nil
	}
	n.mu.Lock()
	asset, known := n.assets[token]
	n.mu.Unlock()
	if known {
		return asset, nil
	}
	decimals, err := n.insist(ctx, token, decimalsCall)
	if err != nil {
		return asset, err
	}
	symbol, err := n.insist(ctx, token, symbolCall)
	if err != nil {
		return asset, err
	}
	c := wire.Check{Chain: n.network.Chain}
	asset = c.Asset(token, firstWord(decimals), decodeText(symbol))
	if decimals == noOutput || symbol == noOutput {
		return asset, c.Err()
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	if len(n.assets) >= maxAssets {
		clear(n.assets)
	}
	n.assets[token] = asset
	return asset, c.Err()
}

// insist is [Node.call] for a function that describes the token, which is asked again if it gives no output.
func (n *Node) insist(ctx context.Context, token, data string) (output wire.Scalar, err error) {
	for range maxEmptyAnswers {
		output, err = n.call(ctx, token, data, Latest)
		if output != noOutput {
			break
		}
	}
	return output, err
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

// Balances looks up the native coin, the wrapped coin and the given tokens, and describes those that are held.
func (n *Node) Balances(ctx context.Context, address string, tokens []string) ([]wallet.Balance, error) {
	balances, err := n.balances(ctx, address, tokens, Latest)
	if err != nil {
		return nil, err
	}
	return wire.Map(ctx, balances, func(ctx context.Context, b wallet.Balance) (_ wallet.Balance, err error) {
		if b.Amount.Sign() != 0 && b.Token != wallet.Native && b.Token != n.network.Wrapped {
			b.Asset, err = n.Describe(ctx, b.Token)
		}
		return b, err
	})
}

// BalancesAt is [Node.Balances] at the end of a block, without the descriptions.
func (n *Node) BalancesAt(ctx context.Context, address string, tokens []string, block int64) ([]wallet.Balance, error) {
	return n.balances(ctx, address, tokens, At(block))
}

// balances asks for the coin first, so that a node without the state costs one request.
// It leaves out the tokens that give no balance.
func (n *Node) balances(ctx context.Context, address string, tokens []string, at Tag) ([]wallet.Balance, error) {
	coin, err := n.api.Balance(ctx, address, at)
	if err != nil {
		return nil, err
	}
	if n.network.Wrapped != "" {
		tokens = append(slices.Clone(tokens), n.network.Wrapped)
	}
	outputs, err := wire.Map(ctx, tokens, func(ctx context.Context, token string) (wire.Scalar, error) {
		return n.call(ctx, token, balanceOfCall+Word(address), at)
	})
	if err != nil {
		return nil, err
	}
	var c wire.Check
	held := []wallet.Balance{{Asset: n.network.Coin(), Amount: c.Amount("a balance", coin)}}
	for i, token := range tokens {
		if amount := firstWord(outputs[i]); amount != "" {
			held = append(held, wallet.Balance{Asset: wallet.Asset{Token: token}, Amount: c.Amount("a balance", amount)})
		}
	}
	return held, c.Err()
}
