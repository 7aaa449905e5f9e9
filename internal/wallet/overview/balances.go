package overview

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// Balancer reads a wallet's present holdings, of at least the given tokens.
type Balancer interface {
	Balances(ctx context.Context, chain wallet.Chain, address string, tokens []string) ([]wallet.Balance, error)
}

// Difference is a token of which the ledger and a provider hold different quantities, in whole tokens.
type Difference struct {
	Token    string `json:"token"`
	Symbol   string `json:"symbol"`
	Ledger   string `json:"ledger"`
	Provider string `json:"provider"`
	// Difference is the provider's quantity less the ledger's.
	Difference string `json:"difference"`
}

// compare checks the ledger's positions against a provider's balances. Tokens that are kept out of
// the ledger, being excluded or spam, are not expected to be in it.
func compare(ctx context.Context, source Balancer, key store.Key, positions []store.Position, excluded []string) ([]Difference, error) {
	tokens := make([]string, len(positions))
	for i, p := range positions {
		tokens[i] = p.Token
	}
	balances, err := source.Balances(ctx, key.Chain, key.Wallet, tokens)
	if err != nil {
		return nil, err
	}
	differences := []Difference{}
	note := func(asset wallet.Asset, ours, theirs *big.Int) {
		if ours.Cmp(theirs) != 0 {
			differences = append(differences, Difference{
				Token: asset.Token, Symbol: asset.Symbol,
				Ledger: ledger.Whole(ours, asset.Decimals), Provider: ledger.Whole(theirs, asset.Decimals),
				Difference: ledger.Whole(new(big.Int).Sub(theirs, ours), asset.Decimals),
			})
		}
	}
	unmatched := map[string]*big.Int{}
	for _, b := range balances {
		unmatched[b.Token] = b.Amount
	}
	for _, p := range positions {
		held, _ := new(big.Int).SetString(p.Amount, 10)
		note(wallet.Asset{Token: p.Token, Symbol: p.Symbol, Decimals: p.Decimals}, held, cmp.Or(unmatched[p.Token], new(big.Int)))
		delete(unmatched, p.Token)
	}
	for _, b := range balances {
		if unmatched[b.Token] != nil && !b.Spam && !slices.Contains(excluded, b.Token) {
			note(b.Asset, new(big.Int), b.Amount)
		}
	}
	return differences, nil
}
