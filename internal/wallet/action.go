package wallet

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"math/big"
	"time"
)

// Native stands for a chain's own coin wherever a token address is expected.
const Native = "native"

// NoIndex is the TxIndex of an action whose source gives no position in the block.
const NoIndex = -1

// Kind tells a movement of an asset from the fee paid for a transaction.
type Kind string

// The kinds of action.
const (
	Move Kind = "move"
	Fee  Kind = "fee"
)

// Action is the normal form of wallet activity: what one transaction did, net,
// to one wallet's holding of one asset, or the fee that the wallet paid for it.
type Action struct {
	ID      string
	Chain   Chain
	Wallet  string
	TxHash  string
	Block   int64 // the slot, on Solana
	TxIndex int   // or NoIndex
	Time    time.Time
	Token   string // a canonical address, or Native
	Kind    Kind
	Amount  *big.Int // signed base units, never zero; a fee is negative
	// Counterparty is where a move came from or went, if the source shows that and it is one address.
	Counterparty string

	Decimals int    // 0 for a token whose decimals are unknown
	Symbol   string // empty too, for such a token
	Spam     bool   // in the provider's opinion, or by LooksLikeSpam
}

// Unscaled reports whether the token's decimals are unknown, so that no price can value the amount.
// Solana always gives decimals, and never a symbol.
func (a *Action) Unscaled() bool {
	return a.Decimals == 0 && a.Symbol == "" && a.Token != Native && a.Chain.IsEVM()
}

// ActionID derives an action's id from the only facts that every provider
// agrees on. The arguments must be in canonical form.
func ActionID(chain Chain, txHash, wallet, token string, kind Kind) string {
	text := append(make([]byte, 0, 256), "v1"...)
	for _, part := range [...]string{string(chain), txHash, wallet, token, string(kind)} {
		text = append(append(text, '|'), part...)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])[:15]
}

// Compare orders one wallet's actions totally: by block, position, hash, kind
// and token.
func Compare(a, b Action) int {
	if a.Block != b.Block {
		return cmp.Compare(a.Block, b.Block)
	}
	return cmp.Or(cmp.Compare(a.TxIndex, b.TxIndex), cmp.Compare(a.TxHash, b.TxHash),
		cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Token, b.Token))
}
