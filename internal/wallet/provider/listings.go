package provider

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/wallet"
)

// listings are the present holdings that one check, or one batch of them, has been told.
type listings struct {
	// whole has, by address, those that leave no token out.
	whole map[string][]wallet.Balance
	// head, unless it is zero, was asked for after all holdings so far.
	head int64
}

type listingsKey struct{}

// SharingListings returns a context, for one goroutine and one chain, in which [Router.Balances] and
// [Router.RecentBalances] ask only once for all of a wallet's holdings. Wallets whose holdings have been
// listed also share a request for the head.
func SharingListings(ctx context.Context) context.Context {
	return context.WithValue(ctx, listingsKey{}, listingsOf(ctx))
}

func listingsOf(ctx context.Context) *listings {
	if shared, ok := ctx.Value(listingsKey{}).(*listings); ok {
		return shared
	}
	return &listings{whole: map[string][]wallet.Balance{}}
}

// headAfterListings returns a block that is no older than any present holdings that have been given.
func (r *Router) headAfterListings(ctx context.Context, chain wallet.Chain) (int64, error) {
	shared := listingsOf(ctx)
	if shared.head != 0 {
		return shared.head, nil
	}
	head, err := r.Head(ctx, chain)
	if err == nil {
		shared.head = head
	}
	return head, err
}
