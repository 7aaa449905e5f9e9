package sync

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// MaxLabel is the most characters in a wallet's label.
const MaxLabel = 200

// ErrBlacklisted means that a wallet is not fetched until its blacklisting is lifted.
var ErrBlacklisted = errors.New("blacklisted")

// Admin changes what is tracked. Each change commits together with the job that it calls for.
type Admin struct {
	store *signals.Store
	jobs  *jobs.Client
}

// NewAdmin needs no provider.
func NewAdmin(store *signals.Store, client *jobs.Client) *Admin { return &Admin{store, client} }

// Addition is a wallet to be tracked.
type Addition struct {
	signals.Key
	Label string `json:"label"`
	// Since is how far back its history is wanted; zero means the first window.
	Since time.Time `json:"since,omitzero"`
}

// ParseAddition checks a wallet as people give it. All but the address may be empty.
func ParseAddition(address, chain, label, since string) (a Addition, err error) {
	if a.Key, err = signals.ParseKey(address, chain); err != nil {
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
// takes a new label, and a new Since in place of any that has not been begun.
func (a *Admin) Add(ctx context.Context, additions []Addition) (added []signals.Key, err error) {
	var keys []signals.Key
	var labels []string
	var sinces []*time.Time
	for _, w := range additions {
		keys, labels, sinces = append(keys, w.Key), append(labels, w.Label), append(sinces, nullable(w.Since))
	}
	wallets, chains := signals.Columns(keys)
	err = pgx.BeginFunc(ctx, a.store.Pool, func(tx pgx.Tx) error {
		rows, _ := tx.Query(ctx, `
			INSERT INTO signals.wallets AS w (wallet, chain, label, since)
			SELECT wallet, chain, coalesce((array_agg(label ORDER BY n) FILTER (WHERE label <> ''))[1], ''), min(since)
			FROM unnest($1::text[], $2::text[], $3::text[], $4::timestamptz[]) WITH ORDINALITY given(wallet, chain, label, since, n)
			GROUP BY 1, 2 ORDER BY wallet COLLATE "C", chain COLLATE "C"
			ON CONFLICT (wallet, chain) DO UPDATE SET label = coalesce(nullif(excluded.label, ''), w.label),
				since = coalesce(excluded.since, w.since), version = w.version + (excluded.since IS NOT NULL)::int
			RETURNING wallet, chain, xmax = 0, since IS NOT NULL`, wallets, chains, labels, sinces)
		var due []signals.Key
		var key signals.Key
		var isNew, wantsHistory bool
		if _, err := pgx.ForEachRow(rows, []any{&key.Wallet, &key.Chain, &isNew, &wantsHistory}, func() error {
			if isNew {
				added = append(added, key)
			}
			if isNew || wantsHistory {
				due = append(due, key)
			}
			return nil
		}); err != nil {
			return err
		}
		// One wallet is someone waiting to see it; many are an import, which must not hold up webhooks.
		return a.enqueue(ctx, tx, due, len(due) == 1)
	})
	return added, err
}

// Remove deletes a wallet and all its rows.
func (a *Admin) Remove(ctx context.Context, key signals.Key) error {
	return a.store.Edit(ctx, key, func(e *signals.Edit) error {
		if err := e.Remove(ctx); err != nil {
			return err
		}
		return a.jobs.Drop(ctx, e.Tx, syncArgs{key})
	})
}

// Prompt has those of the addresses that are tracked fetched to the head at once, and returns
// their number. Block, unless it is zero, is one that is known to exist and is worth waiting for.
func (a *Admin) Prompt(ctx context.Context, chain wallet.Chain, addresses []string, block int64) (n int, err error) {
	err = pgx.BeginFunc(ctx, a.store.Pool, func(tx pgx.Tx) error {
		keys, err := signals.CollectKeys(tx.Query(ctx, `
			UPDATE signals.wallets SET requests = requests + 1, announced_at = now(),
				announced_block = greatest($3, CASE WHEN requests > served THEN announced_block END)
			WHERE chain = $1 AND wallet IN (
				SELECT wallet FROM signals.wallets WHERE chain = $1 AND wallet = ANY($2) AND state <> 'blacklisted'
				ORDER BY wallet FOR UPDATE)
			RETURNING wallet, chain`, pgx.QueryExecModeCacheDescribe, chain, addresses, block))
		if n = len(keys); err != nil {
			return err
		}
		return a.enqueue(ctx, tx, keys, true)
	})
	return n, err
}

// Resync fetches one wallet to the head at once.
func (a *Admin) Resync(ctx context.Context, key signals.Key) error {
	if n, err := a.Prompt(ctx, key.Chain, []string{key.Wallet}, 0); n > 0 || err != nil {
		return err
	}
	return a.CheckActive(ctx, key)
}

// CheckActive fails with [signals.ErrUnknown] or [ErrBlacklisted] for a wallet that is not fetched.
func (a *Admin) CheckActive(ctx context.Context, key signals.Key) error {
	w, err := a.store.Wallet(ctx, key)
	if err == nil && w.State == signals.Blacklisted {
		return fmt.Errorf("%s is %w (%s): lift that first, with basalt wallet unblacklist", key, ErrBlacklisted, w.Reason)
	}
	return err
}

// Blacklist stops a wallet from being fetched. Its rows stay.
func (a *Admin) Blacklist(ctx context.Context, key signals.Key, reason string) error {
	if reason == "" {
		reason = "blacklisted by an operator"
	}
	return a.store.Edit(ctx, key, func(e *signals.Edit) error {
		if err := e.Check(ctx); err != nil {
			return err
		}
		if _, err := e.Tx.Exec(ctx, `
			UPDATE signals.wallets SET state = 'blacklisted', reason = $3, reindex = '', version = version + 1
			WHERE wallet = $1 AND chain = $2`, key.Wallet, key.Chain, text.Clip(text.Clean(reason), reasonLimit)); err != nil {
			return err
		}
		if err := a.jobs.Drop(ctx, e.Tx, syncArgs{key}); err != nil {
			return err
		}
		return e.PublishStatus(ctx)
	})
}

// Unblacklist resumes a wallet from its checkpoint, and frees it from the transaction limit.
func (a *Admin) Unblacklist(ctx context.Context, key signals.Key) error {
	return a.store.Edit(ctx, key, func(e *signals.Edit) error {
		if err := e.Check(ctx); err != nil {
			return err
		}
		if _, err := e.Tx.Exec(ctx, `
			UPDATE signals.wallets SET unlimited = true, version = version + 1, reason = '',
				state = CASE state WHEN 'blacklisted' THEN 'queued' ELSE state END
			WHERE wallet = $1 AND chain = $2`, key.Wallet, key.Chain); err != nil {
			return err
		}
		if err := e.PublishStatus(ctx); err != nil {
			return err
		}
		return a.jobs.Enqueue(ctx, e.Tx, syncTask(key, true))
	})
}

// ApplyLists stores the spam lists, and queues a rebuild of every wallet that a change to them affects.
func (a *Admin) ApplyLists(ctx context.Context, lists config.SpamLists) error {
	var rules []signals.Rule
	for spam, list := range map[bool]map[wallet.Chain][]string{false: lists.Allow, true: lists.Deny} {
		for chain, tokens := range list {
			for _, token := range tokens {
				rules = append(rules, signals.Rule{Chain: chain, Token: token, Spam: spam})
			}
		}
	}
	return pgx.BeginFunc(ctx, a.store.Pool, func(tx pgx.Tx) error {
		keys, err := signals.SetRules(ctx, tx, rules)
		if err != nil {
			return err
		}
		tasks := make([]jobs.Task, len(keys))
		for i, key := range keys {
			tasks[i] = jobs.Task{Args: rebuildArgs{key}, Queue: rebuildQueue}
		}
		return a.jobs.Enqueue(ctx, tx, tasks...)
	})
}
