package syncer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// MaxLabel is the most characters in a wallet's label.
const MaxLabel = 200

// regroupAtOnce is the most wallets that a change of owners waits for.
const regroupAtOnce = 20

// ErrBlacklisted means that a wallet is not fetched until its blacklisting is lifted.
var ErrBlacklisted = errors.New("blacklisted")

// Admin changes what is tracked. Each change commits together with the job that it calls for.
type Admin struct {
	store *store.Store
	jobs  *jobs.Client
}

// NewAdmin needs no provider.
func NewAdmin(tables *store.Store, client *jobs.Client) *Admin { return &Admin{tables, client} }

// Addition is a wallet to be tracked.
type Addition = store.Addition

// MeansEveryChain reports whether a chain, as typed, stands for all the served ones.
func MeansEveryChain(chain string) bool {
	return strings.EqualFold(strings.TrimSpace(chain), monitor.EveryChain)
}

// ParseEntry is [ParseAddition] with an owner.
func ParseEntry(entry monitor.WalletEntry) (Addition, error) {
	a, err := ParseAddition(entry.Address, entry.Chain, entry.Label, entry.Since)
	if err == nil {
		a.Owner, err = store.ParseOwner(entry.Owner)
	}
	return a, err
}

// ParseAddition checks a wallet as people give it. All but the address may be empty.
func ParseAddition(address, chain, label, since string) (a Addition, err error) {
	a.EveryChain = MeansEveryChain(chain)
	if a.EveryChain {
		chain = ""
	}
	a.Key, err = store.ParseKey(address, chain)
	if err != nil {
		return a, err
	}
	if n := utf8.RuneCountInString(label); n > MaxLabel {
		return a, fmt.Errorf("the label has %d characters: want at most %d", n, MaxLabel)
	}
	a.Label = text.Clean(label)
	a.Since, err = ParseSince(since)
	return a, err
}

// Add tracks all the wallets or none, and returns those that are new. One that is already tracked
// takes a new label and owner, and a new Since in place of any that has not been begun.
func (a *Admin) Add(ctx context.Context, additions []Addition) ([]store.Key, error) {
	var added store.Added
	inLanes := len(additions) >= leastImport
	err := a.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) (err error) {
		added, err = store.Add(ctx, tx, additions, inLanes)
		if err == nil && inLanes {
			err = a.resumeIntake(ctx, tx, "")
		}
		if err != nil {
			return err
		}
		if err := a.jobs.Enqueue(ctx, tx, rebuildTasks(added.Regrouped)...); err != nil {
			return err
		}
		// One wallet is someone waiting to see it; many are an import, which must not hold up webhooks.
		return a.enqueue(ctx, tx, added.Due, len(added.Due) == 1)
	})
	if err != nil {
		return nil, err
	}
	return added.New, a.regroup(ctx, added.Regrouped)
}

// SetOwner gives a tracked wallet an owner or, with an empty name, takes it away.
func (a *Admin) SetOwner(ctx context.Context, key store.Key, owner string) error {
	keys := []store.Key{key}
	err := a.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := store.SetOwner(ctx, tx, key, owner); err != nil {
			return err
		}
		return a.jobs.Enqueue(ctx, tx, rebuildTasks(keys)...)
	})
	if err != nil {
		return err
	}
	return a.regroup(ctx, keys)
}

// regroup does at once the queued rebuilds of a few wallets whose owners have changed, so that whoever
// changed them sees the result. Those of an import are left to their jobs.
func (a *Admin) regroup(ctx context.Context, keys []store.Key) error {
	if len(keys) > regroupAtOnce {
		return nil
	}
	_, err := a.store.RebuildAll(ctx, keys, func(store.Rebuilt) {})
	return err
}

// Remove deletes a wallet and all its rows.
func (a *Admin) Remove(ctx context.Context, key store.Key) error {
	return a.store.Edit(ctx, key, func(e *store.Edit) error {
		if err := e.Remove(ctx); err != nil {
			return err
		}
		return a.jobs.Drop(ctx, e.Tx, syncArgs{key})
	})
}

// Prompt has those of the addresses that are tracked fetched to the head at once, and returns
// their number. Block, unless it is zero, is one that is known to exist and is worth waiting for.
func (a *Admin) Prompt(ctx context.Context, chain wallet.Chain, addresses []string, block int64) (n int, err error) {
	err = a.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		keys, err := store.Request(ctx, tx, chain, addresses, block)
		if err != nil {
			return err
		}
		n = len(keys)
		return a.enqueue(ctx, tx, keys, true)
	})
	return n, err
}

// Resync fetches one wallet to the head at once.
func (a *Admin) Resync(ctx context.Context, key store.Key) error {
	if n, err := a.Prompt(ctx, key.Chain, []string{key.Wallet}, 0); n > 0 || err != nil {
		return err
	}
	return a.CheckActive(ctx, key)
}

// CheckActive fails with [store.ErrUnknown] or [ErrBlacklisted] for a wallet that is not fetched.
func (a *Admin) CheckActive(ctx context.Context, key store.Key) error {
	w, err := a.store.Wallet(ctx, key)
	if err == nil && w.State == store.Blacklisted {
		return fmt.Errorf("%s is %w (%s): lift that first, with basalt wallet unblacklist", key, ErrBlacklisted, w.Reason)
	}
	return err
}

// Blacklist stops a wallet from being fetched. Its rows stay.
func (a *Admin) Blacklist(ctx context.Context, key store.Key, reason string) error {
	reason = text.Clip(text.Clean(cmp.Or(reason, "blacklisted by an operator")), reasonLimit)
	return a.store.Edit(ctx, key, func(e *store.Edit) error {
		if err := e.Blacklist(ctx, reason); err != nil {
			return err
		}
		return a.jobs.Drop(ctx, e.Tx, syncArgs{key})
	})
}

// Unblacklist resumes a wallet from its checkpoint, and frees it from the transaction limit.
func (a *Admin) Unblacklist(ctx context.Context, key store.Key) error {
	return a.store.Edit(ctx, key, func(e *store.Edit) error {
		if err := e.Unblacklist(ctx); err != nil {
			return err
		}
		return a.jobs.Enqueue(ctx, e.Tx, syncTask(key, true))
	})
}
