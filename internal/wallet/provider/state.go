package provider

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// ErrCannotTell means that no provider keeps what was asked for, such as the
// state of an old block. It is an answer, not a failure.
var ErrCannotTell = errors.New("no provider can tell")

// Holdings are base units by token. They always have [wallet.Native], which
// includes the wrapped coin. A token that gave no balance is absent, which is not zero.
type Holdings map[string]*big.Int

// Balances returns a wallet's present holdings, with the wrapped coin folded.
// Providers that cannot list holdings look up just the given tokens.
func (r *Router) Balances(ctx context.Context, chain wallet.Chain, address string, tokens []string) ([]wallet.Balance, error) {
	route := r.route(chain)
	tokens, err := route.tokensToLookUp(address, tokens)
	if err != nil {
		return nil, err
	}
	shared := listingsOf(ctx)
	if balances, listed := shared.whole[address]; listed {
		return balances, nil
	}
	shared.head = 0
	return ask(ctx, route, func(m *member) bool { return m.Balancer != nil },
		func(ctx context.Context, m *member) ([]wallet.Balance, error) {
			balances, err := m.Balancer.Balances(ctx, address, tokens)
			if err != nil {
				return nil, err
			}
			balances = route.network.Fold(balances)
			if m.ListsAll {
				shared.whole[address] = balances
			}
			return balances, nil
		})
}

// BalancesAt returns what a wallet held of the coin and of some tokens at the end
// of a block. That takes a node which still has the block's state; without one
// the error is [ErrCannotTell].
func (r *Router) BalancesAt(ctx context.Context, chain wallet.Chain, address string, tokens []string, block int64) (Holdings, error) {
	route := r.route(chain)
	lookUp, err := route.tokensToLookUp(address, tokens)
	if err != nil {
		return nil, err
	}
	balances, err := askIfKept(ctx, route, func(m *member) bool { return m.Archive != nil },
		func(ctx context.Context, m *member) ([]wallet.Balance, error) {
			return m.Archive.BalancesAt(ctx, address, lookUp, block)
		})
	if err != nil {
		return nil, err
	}
	var answered []string
	for _, b := range balances {
		answered = append(answered, b.Token)
	}
	unanswered := func(token string) bool { return slices.Contains(lookUp, token) && !slices.Contains(answered, token) }
	return holdingsOf(route.network.Fold(balances), slices.DeleteFunc(slices.Clone(tokens), unanswered)), nil
}

// RecentBalances is [Router.BalancesAt] for a block near the head, with any provider.
// Where no state is kept, the present balances serve, if the wallet has been idle since.
// Accounts are as in a [Query].
func (r *Router) RecentBalances(ctx context.Context, chain wallet.Chain, address string, tokens, accounts []string, block int64) (Holdings, error) {
	held, err := r.BalancesAt(ctx, chain, address, tokens, block)
	if !errors.Is(err, ErrCannotTell) {
		return held, err
	}
	present, err := r.Balances(ctx, chain, address, tokens)
	if err != nil {
		return nil, cannotTell(ctx, err)
	}
	head, err := r.headAfterListings(ctx, chain)
	if err != nil {
		return nil, err
	}
	since := Query{Chain: chain, Wallet: address, Range: span.Range{From: block + 1, To: head}, Limit: 1, Accounts: accounts}
	for !since.Range.Empty() {
		page, err := r.History(ctx, since)
		if err != nil {
			return nil, cannotTell(ctx, err)
		}
		if len(page.Actions) > 0 {
			return nil, fmt.Errorf("%w: only present balances are kept, and the wallet was active after block %d", ErrCannotTell, block)
		}
		since.Range.From = page.Covered.To + 1
	}
	return holdingsOf(present, tokens), nil
}

// BlockHash returns the hash that a block has now, in lower case. Without a
// provider that gives hashes, as on Solana, the error is [ErrCannotTell].
func (r *Router) BlockHash(ctx context.Context, chain wallet.Chain, block int64) (string, error) {
	return askIfKept(ctx, r.route(chain), hasReader, func(ctx context.Context, m *member) (string, error) {
		return m.Reader.BlockHash(ctx, block)
	})
}

// Describe returns what a token says of itself. Without a provider that calls contracts, the error is [ErrCannotTell].
func (r *Router) Describe(ctx context.Context, chain wallet.Chain, token string) (wallet.Asset, error) {
	if err := checkAddresses(chain, token, nil); err != nil {
		return wallet.Asset{}, err
	}
	return askIfKept(ctx, r.route(chain), hasReader, func(ctx context.Context, m *member) (wallet.Asset, error) {
		return m.Reader.Describe(ctx, token)
	})
}

// tokensToLookUp checks the addresses, and leaves out what every lookup includes: the coin in all its forms.
func (r *route) tokensToLookUp(address string, tokens []string) ([]string, error) {
	tokens = slices.Compact(slices.Sorted(slices.Values(tokens)))
	tokens = slices.DeleteFunc(tokens, func(token string) bool {
		return token == wallet.Native || r.network.Folds(token)
	})
	return tokens, checkAddresses(r.network.Chain, address, tokens)
}

// holdingsOf picks the coin and the tokens from balances that leave zeros out.
func holdingsOf(balances []wallet.Balance, tokens []string) Holdings {
	held := Holdings{wallet.Native: new(big.Int)}
	for _, token := range tokens {
		held[token] = new(big.Int)
	}
	for _, b := range balances {
		if held[b.Token] != nil {
			held[b.Token] = b.Amount
		}
	}
	return held
}

// askIfKept is [ask] for what a provider need not keep. Nodes word that refusal in
// too many ways to list, so any refusal passes the question on and is not held against the node.
func askIfKept[T any](ctx context.Context, r *route, able func(*member) bool, attempt func(context.Context, *member) (T, error)) (T, error) {
	answer, err := ask(ctx, r, able, func(ctx context.Context, m *member) (T, error) {
		answer, err := attempt(ctx, m)
		if refusal := wire.Refusal(err); refusal != nil && fleet.ClassOf(err) == fleet.ServerError {
			err = fleet.Faultf(fleet.Pruned, "%v", refusal)
		}
		return answer, err
	})
	return answer, cannotTell(ctx, err)
}

// cannotTell turns an error that waiting will not mend into [ErrCannotTell].
func cannotTell(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.Is(err, ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: %s", ErrCannotTell, err.Error())
}
