package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/service"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

// WalletSearch turns the addresses of a shell command into wallets.
type WalletSearch struct {
	// Wallets is nil for a database that has no wallet tables.
	Wallets *service.Service
	// Chain, in canonical form, narrows the search unless it is empty.
	Chain string
}

// Named returns the wallets that addresses stand for, on every chain that has them.
func (s WalletSearch) Named(ctx context.Context, addresses []string) (keys []store.Key, err error) {
	for _, address := range addresses {
		// A row that was inserted by hand may hold any text, and must still be removable.
		key, malformed := store.ParseKey(address, s.Chain)
		if malformed == nil {
			address = key.Wallet
		}
		var found []store.Key
		if s.Wallets != nil {
			found, err = s.Wallets.Store.Find(ctx, address)
			if err != nil {
				return nil, err
			}
		}
		found = s.onChain(found)
		switch {
		case len(found) > 0:
			keys = append(keys, found...)
		case malformed != nil:
			return nil, monitor.Classed(monitor.ErrInvalid, malformed)
		case s.Chain != "":
			return nil, fmt.Errorf("%s is %w; see basalt wallet list", key, store.ErrUnknown)
		default:
			return nil, fmt.Errorf("%s is %w; see basalt wallet list", address, store.ErrUnknown)
		}
	}
	slices.SortFunc(keys, store.Key.Compare)
	return slices.Compact(keys), nil
}

// NamedOrAll is Named, but no addresses mean every wallet that has rows.
func (s WalletSearch) NamedOrAll(ctx context.Context, addresses []string) ([]store.Key, error) {
	if len(addresses) > 0 || s.Wallets == nil {
		return s.Named(ctx, addresses)
	}
	keys, err := s.Wallets.Store.Holders(ctx)
	return s.onChain(keys), err
}

// Chosen is NamedOrAll for names that are addresses or else owners, and for an owner, if one is given.
func (s WalletSearch) Chosen(ctx context.Context, names []string, owner string) (keys []store.Key, err error) {
	if owner == "" && len(names) == 0 {
		return s.NamedOrAll(ctx, nil)
	}
	if owner != "" {
		keys, err = s.owned(ctx, owner)
		if err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		found, err := s.Named(ctx, []string{name})
		if errors.Is(err, monitor.ErrInvalid) || errors.Is(err, store.ErrUnknown) {
			found, _ = s.owned(ctx, name)
		}
		switch {
		case len(found) > 0:
			keys = append(keys, found...)
		case errors.Is(err, monitor.ErrInvalid):
			return nil, fmt.Errorf("no owner is named %.60q, in that letter case, and %w", name, err)
		default:
			return nil, err
		}
	}
	slices.SortFunc(keys, store.Key.Compare)
	return slices.Compact(keys), nil
}

// owned returns an owner's wallets, and fails if there are none.
func (s WalletSearch) owned(ctx context.Context, name string) (keys []store.Key, err error) {
	owner, err := store.ParseOwner(name)
	if err == nil && s.Wallets != nil {
		keys, err = s.Wallets.Store.Owned(ctx, owner)
	}
	keys = s.onChain(keys)
	if err == nil && len(keys) == 0 {
		err = monitor.Classed(monitor.ErrNotFound, fmt.Errorf("the owner %q has no wallet, or none on that chain; see basalt wallet list", owner))
	}
	return keys, err
}

// Corrections lists those of the wallets and owners named, or else all, oldest first.
func (s WalletSearch) Corrections(ctx context.Context, names []string) (all []store.Correction, err error) {
	var keys []store.Key
	if len(names) > 0 || s.Wallets == nil {
		keys, err = s.Chosen(ctx, names, "")
	} else {
		keys, err = s.Wallets.Store.Corrected(ctx)
	}
	if err != nil {
		return nil, err
	}
	all = []store.Correction{}
	for _, key := range s.onChain(keys) {
		own, err := store.All(func(p store.Paging) (store.Page[store.Correction], error) {
			return s.Wallets.Store.Corrections(ctx, key, p)
		})
		if err != nil {
			return nil, err
		}
		all = append(all, own...)
	}
	slices.SortFunc(all, func(a, b store.Correction) int { return cmp.Compare(a.ID, b.ID) })
	return all, nil
}

// OneEach is Named for commands that must not guess which chain is meant.
func (s WalletSearch) OneEach(ctx context.Context, addresses []string) ([]store.Key, error) {
	keys, err := s.Named(ctx, addresses)
	for i := 1; i < len(keys); i++ {
		if keys[i].Wallet == keys[i-1].Wallet {
			err := fmt.Errorf("%s is tracked on %s and on %s: say which with -chain", keys[i].Wallet, keys[i-1].Chain, keys[i].Chain)
			return nil, monitor.Classed(monitor.ErrInvalid, err)
		}
	}
	return keys, err
}

func (s WalletSearch) onChain(keys []store.Key) []store.Key {
	return slices.DeleteFunc(keys, func(k store.Key) bool { return s.Chain != "" && string(k.Chain) != s.Chain })
}

// ReindexChains returns the chains of the keys, else the only one asked for, else all that this
// process fetches. It fails with monitor.ErrUnavailable if the process cannot fetch them.
func ReindexChains(w *service.Service, keys []store.Key, only string) (chains []wallet.Chain, err error) {
	for _, key := range keys {
		chains = append(chains, key.Chain)
	}
	if only != "" {
		chain, err := wallet.ParseChain(only)
		if err != nil {
			return nil, monitor.Classed(monitor.ErrInvalid, err)
		}
		chains = []wallet.Chain{chain}
	}
	for _, chain := range chains {
		if !slices.Contains(w.Chains(), chain) {
			err := fmt.Errorf("this configuration does not fetch %s: check wallets.providers and wallets.accepted_chains", chain)
			return nil, monitor.Classed(monitor.ErrUnavailable, err)
		}
	}
	switch {
	case chains != nil:
		return chains, nil
	case len(w.Chains()) == 0:
		err := errors.New("a reindex needs wallets.providers; to derive again from the stored actions, use basalt wallet rebuild")
		return nil, monitor.Classed(monitor.ErrUnavailable, err)
	}
	return w.Chains(), nil
}

// FollowReindex works on the wallets in line, unless a running Basalt gets there first, until none
// is left on the chains. It shows each state of the line, the last one included.
func FollowReindex(ctx context.Context, w *service.Service, chains []wallet.Chain, show func(syncer.ReindexProgress)) error {
	now, err := w.ReindexProgress(ctx, chains)
	if err != nil {
		return err
	}
	show(now)
	w.RegisterReindex()
	group, working := errgroup.WithContext(ctx)
	working, stop := context.WithCancel(working)
	group.Go(func() error { return w.Jobs.Run(working) })
	group.Go(func() (err error) {
		defer stop()
		for now.Left > 0 {
			time.Sleep(200 * time.Millisecond)
			now, err = w.ReindexProgress(working, chains)
			if err != nil {
				return err
			}
			show(now)
		}
		return nil
	})
	return group.Wait()
}
