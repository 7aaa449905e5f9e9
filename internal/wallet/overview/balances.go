package overview

import (
	"cmp"
	"context"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/ledger"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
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
// the ledger, being in spam or flagged by the provider, are not expected to be in it.
func compare(ctx context.Context, source Balancer, key signals.Key, positions []signals.Position, spam []string) ([]Difference, error) {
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
			decimals := min(asset.Decimals, 255)
			differences = append(differences, Difference{
				Token: asset.Token, Symbol: text.Clip(text.Clean(asset.Symbol), 40),
				Ledger: ledger.Whole(ours, decimals), Provider: ledger.Whole(theirs, decimals),
				Difference: ledger.Whole(new(big.Int).Sub(theirs, ours), decimals),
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
		if unmatched[b.Token] != nil && !b.Spam && !slices.Contains(spam, b.Token) {
			note(b.Asset, new(big.Int), b.Amount)
		}
	}
	return differences, nil
}
