package provider

import (
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Watcher shows who took part in a block, at a cost that does not depend on the number of wallets.
type Watcher interface {
	Watch(ctx context.Context, block int64) (Sighting, error)
}

// Sighting is a block and the addresses that it may have changed.
type Sighting struct {
	Block        int64
	Hash, Parent string
	// Parties are canonical, sorted and without repeats.
	Parties []string
}

func watches(m *member) bool { return m.Watcher != nil }

// Watches reports whether a chain has a provider that [Router.Watch] can ask.
func (r *Router) Watches(chain wallet.Chain) bool {
	return slices.ContainsFunc(r.route(chain).members, watches)
}

// WatchedHead is the head of the providers that watch.
func (r *Router) WatchedHead(ctx context.Context, chain wallet.Chain) (int64, error) {
	return ask(ctx, r.route(chain), watches, func(ctx context.Context, m *member) (int64, error) { return m.refreshHead(ctx) })
}

// Watch reads a block near the head. A node that does not have it yet, or refuses, is not blamed: the sweep needs that node.
func (r *Router) Watch(ctx context.Context, chain wallet.Chain, block int64) (Sighting, error) {
	return ask(ctx, r.route(chain), watches, func(ctx context.Context, m *member) (Sighting, error) {
		seen, err := m.Watcher.Watch(ctx, block)
		if class := fleet.ClassOf(err); err != nil && class != fleet.RateLimited && class != fleet.Network {
			err = fleet.Abort(err)
		}
		return seen, err
	})
}
