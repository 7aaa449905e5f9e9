package wallet

import (
	"math/big"
	"math/bits"
	"slices"
)

// Asset is a token, or the native coin, as a provider describes it.
type Asset struct {
	Token    string // a canonical address, or Native
	Decimals int
	Symbol   string
	Spam     bool
}

// Balance is an amount of an asset in base units: a holding, or a change to one.
type Balance struct {
	Asset
	Amount *big.Int
}

// NewAmount is new(big.Int) with room for 256 bits in the same allocation, which halves the cost of a sum.
func NewAmount() *big.Int {
	n := new(struct {
		big.Int
		room [256 / bits.UintSize]big.Word
	})
	return n.SetBits(n.room[:0])
}

// Fold sums balances by asset, and leaves out those that come to zero. The wrapped
// coin counts as the native one. An alias counts as its asset, unless that is listed too.
func (n Network) Fold(balances []Balance) []Balance {
	folded := make([]Balance, 0, len(balances))
	for _, b := range balances {
		if asset := n.AliasOf(b.Token); asset != "" && indexOf(balances, asset) >= 0 {
			continue
		}
		folded = add(folded, n.resolve(b.Asset), b.Amount)
	}
	return slices.DeleteFunc(folded, isZero)
}

// resolve returns the asset under which a token is booked.
func (n *Network) resolve(asset Asset) Asset {
	if token := n.AliasOf(asset.Token); token != "" {
		asset.Token = token
	}
	if asset.Token == Native || asset.Token == n.Wrapped {
		return n.Coin()
	}
	return asset
}

func indexOf(balances []Balance, token string) int {
	for i := range balances {
		if balances[i].Token == token {
			return i
		}
	}
	return -1
}

// add never changes an amount in place, so amounts may be shared.
func add(sums []Balance, asset Asset, amount *big.Int) []Balance {
	if amount.Sign() == 0 {
		return sums
	}
	i := indexOf(sums, asset.Token)
	if i < 0 {
		return append(sums, Balance{asset, amount})
	}
	sums[i].Amount = NewAmount().Add(sums[i].Amount, amount)
	sums[i].Spam = sums[i].Spam || asset.Spam
	return sums
}

func isZero(b Balance) bool { return b.Amount.Sign() == 0 }
