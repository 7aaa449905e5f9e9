package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet"
)

// Router answers questions about wallets from whichever provider can. It is
// safe for concurrent use, and its errors hold no secret.
type Router struct {
	fleet  *fleet.Fleet
	routes map[wallet.Chain]*route
}

// Fleet returns the providers as endpoints, in the order configured.
func (r *Router) Fleet() *fleet.Fleet { return r.fleet }

// Chains returns the chains that have a provider, sorted.
func (r *Router) Chains() []wallet.Chain { return slices.Sorted(maps.Keys(r.routes)) }

// route returns a chain's providers, which may be none.
func (r *Router) route(chain wallet.Chain) *route {
	if found := r.routes[chain]; found != nil {
		return found
	}
	return &route{network: new(chain.Network())}
}

// Head returns the newest block that history can be had for.
func (r *Router) Head(ctx context.Context, chain wallet.Chain) (int64, error) {
	return ask(ctx, r.route(chain), anyMember, func(ctx context.Context, m *member) (int64, error) {
		return m.refreshHead(ctx)
	})
}

func (m *member) refreshHead(ctx context.Context) (int64, error) {
	head, err := m.Historian.Head(ctx)
	if err == nil {
		m.head.Store(head)
	}
	return head, err
}

// BlockAt returns the first block at or after t, or the head if there is none.
func (r *Router) BlockAt(ctx context.Context, chain wallet.Chain, t time.Time) (int64, error) {
	return ask(ctx, r.route(chain), anyMember, func(ctx context.Context, m *member) (int64, error) {
		return m.Historian.BlockAt(ctx, t)
	})
}

// History returns the actions of the first part of the query's range. Each page
// comes from one provider, so a failover happens between blocks.
func (r *Router) History(ctx context.Context, q Query) (Page, error) {
	if err := checkAddresses(q.Chain, q.Wallet, q.Accounts); err != nil {
		return Page{}, err
	}
	if q.Range.Empty() || q.Range.From < 0 || q.Limit < 0 {
		return Page{}, fmt.Errorf("%w: blocks %s with a limit of %d", ErrInvalid, q.Range, q.Limit)
	}
	route := r.route(q.Chain)
	able := func(m *member) bool { return m.Quality >= q.MinQuality }
	if !slices.ContainsFunc(route.members, able) {
		able = anyMember
	}
	return ask(ctx, route, able, func(ctx context.Context, m *member) (Page, error) {
		page, err := m.history(ctx, NewBatch(q, route.network, m.Quality))
		if best := route.tiers(anyMember)[0][0].Quality; best > max(m.Quality, page.Quality) {
			page.Better = best
		}
		return page, err
	})
}

func (m *member) history(ctx context.Context, b *Batch) (Page, error) {
	// A provider says "nothing" about blocks that it has not seen.
	if m.head.Load() < b.Range.To {
		head, err := m.refreshHead(ctx)
		if err != nil {
			return Page{}, err
		}
		if head < b.Range.From {
			return Page{}, fleet.Faultf(fleet.Behind, "its head is block %d, below block %d", head, b.Range.From)
		}
		b.Range.To = min(b.Range.To, head)
	}
	steps, err := m.Historian.History(ctx, b)
	if err != nil {
		return Page{}, err
	}
	page, err := b.Gather(ctx, steps)
	page.Source = m.endpoint.Name()
	if err != nil {
		m.head.Store(0) // a reorg may have shortened the chain
		if page.Covered.Empty() || ctx.Err() != nil {
			return Page{}, err
		}
		if !errors.Is(err, errReading) {
			m.endpoint.Report(err)
		}
	}
	return page, nil
}

// Count returns a cheap lower bound on a wallet's transactions, which may stop at atMost.
// It only saves work, so a failure other than a rate limit is neither retried nor held against the provider.
func (r *Router) Count(ctx context.Context, chain wallet.Chain, address string, atMost int64) (int64, error) {
	if err := checkAddresses(chain, address, nil); err != nil {
		return 0, err
	}
	return ask(ctx, r.route(chain), func(m *member) bool { return m.Counter != nil },
		func(ctx context.Context, m *member) (int64, error) {
			n, err := m.Counter.Count(ctx, address, atMost)
			if err != nil && fleet.ClassOf(err) != fleet.RateLimited {
				err = fleet.Abort(err)
			}
			return n, err
		})
}

// checkAddresses keeps anything but canonical addresses out of ids and requests.
func checkAddresses(chain wallet.Chain, first string, more []string) error {
	for _, address := range append([]string{first}, more...) {
		canonical, err := chain.Address(address)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		if canonical != address {
			return fmt.Errorf("%w: write the address %q as %s", ErrInvalid, address, canonical)
		}
	}
	return nil
}
