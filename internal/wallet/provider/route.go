package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

// The outcomes that a caller treats apart. Any other error may pass, and is
// worth a limited number of retries.
var (
	// ErrUnavailable means that the providers are down, resting or behind. It
	// says nothing about the question.
	ErrUnavailable = errors.New("no provider is available")
	// ErrInvalid means that asking again cannot help.
	ErrInvalid = hopeless.Errorf("no provider can answer this")
	// ErrUnsupported means that no configured provider does this on this chain.
	ErrUnsupported = hopeless.Errorf("no provider is configured for this")
)

// route is the providers of one chain.
type route struct {
	fleet   *fleet.Fleet
	network *wallet.Network
	members []*member
}

// member is one provider on one chain.
type member struct {
	Source
	endpoint *fleet.Endpoint
	head     atomic.Int64 // the last that it reported
}

func anyMember(*member) bool { return true }

// ask runs attempt on the providers that able accepts, in turn, until one
// answers. Those of the best quality get all their retries before a poorer one
// is asked, unless they are known to be down. One that is only behind is waited for.
func ask[T any](ctx context.Context, r *route, able func(*member) bool, attempt func(context.Context, *member) (T, error)) (answer T, err error) {
	tiers := r.tiers(able)
	if len(tiers) == 0 {
		return answer, fmt.Errorf("%w on %s", ErrUnsupported, r.network.Name)
	}
	var faults fleet.Faults
	var others error
	for i, tier := range tiers {
		if i < len(tiers)-1 && !slices.ContainsFunc(tier, (*member).worthWaitingFor) {
			continue
		}
		err := r.fleet.Do(ctx, func(e *fleet.Endpoint) bool { return memberAt(tier, e) != nil },
			func(ctx context.Context, e *fleet.Endpoint) (err error) {
				answer, err = attempt(wire.Attempt(ctx), memberAt(tier, e))
				return err
			})
		if err == nil || ctx.Err() != nil {
			return answer, err
		}
		if failed, ok := errors.AsType[fleet.Faults](err); ok {
			faults = append(faults, failed...)
			if failed[len(failed)-1].Class == fleet.Behind {
				break
			}
		} else if !errors.Is(err, fleet.ErrNoEndpoint) {
			others = err
		}
	}
	if len(faults) == 0 {
		return answer, cmp.Or(others, fmt.Errorf("%w on %s: %s", ErrUnavailable, r.network.Name, resting(slices.Concat(tiers...))))
	}
	return answer, r.judge(ctx, faults)
}

func memberAt(members []*member, e *fleet.Endpoint) *member {
	if i := slices.IndexFunc(members, func(m *member) bool { return m.endpoint == e }); i >= 0 {
		return members[i]
	}
	return nil
}

// tiers groups the able members by quality, best first.
func (r *route) tiers(able func(*member) bool) (tiers [][]*member) {
	members := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool { return !able(m) })
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(b.Quality, a.Quality) })
	for i, m := range members {
		if i == 0 || m.Quality != members[i-1].Quality {
			tiers = append(tiers, nil)
		}
		tiers[len(tiers)-1] = append(tiers[len(tiers)-1], m)
	}
	return tiers
}

// worthWaitingFor is false for a provider that is down, as opposed to busy.
func (m *member) worthWaitingFor() bool {
	state, _, cause := m.endpoint.State()
	return state == fleet.Healthy || state == fleet.Cooling && cause.Class == fleet.RateLimited
}

// resting says why none of the members was asked.
func resting(members []*member) string {
	for _, m := range members {
		if _, _, cause := m.endpoint.State(); cause != nil {
			return cause.Error()
		}
	}
	return "all are turned off"
}

// judge decides whether the providers or the question are to blame. A provider
// that fails a question yet still knows its head has a fault with that question.
func (r *route) judge(ctx context.Context, all fleet.Faults) error {
	var faults fleet.Faults
	for _, fault := range slices.Backward(all) {
		if !slices.ContainsFunc(faults, func(f *fleet.Fault) bool { return f.Endpoint == fault.Endpoint }) {
			faults = slices.Insert(faults, 0, fault)
		}
	}
	noneCan := len(faults) == len(r.members)
	for _, fault := range faults {
		switch m := memberAt(r.members, fault.Endpoint); {
		case fault.Class == fleet.Invalid:
			return fmt.Errorf("%w: %w", ErrInvalid, fault)
		case fault.Class == fleet.Pruned || fault.Class == fleet.Unsupported || fault.Class == fleet.TooLarge:
		case fault.Class.CanBeItemsFault() && m.answers(ctx, fault):
			noneCan = false
		default:
			return fmt.Errorf("%w on %s: %w", ErrUnavailable, r.network.Name, faults)
		}
	}
	if noneCan {
		return fmt.Errorf("%w: %w", ErrInvalid, faults)
	}
	return faults
}

// answers reports whether the provider is up, despite a fault.
func (m *member) answers(ctx context.Context, fault *fleet.Fault) bool {
	if m.Finder != nil {
		// Its head is another provider's, which proves nothing.
		return fault.Class == fleet.BadReply
	}
	_, err := m.Historian.Head(fleet.Quiet(ctx))
	return err == nil
}
