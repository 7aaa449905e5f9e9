package syncer

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// upgradeChunk is the number of rebuilds that one transaction queues after an upgrade.
const upgradeChunk = 1000

type rebuildArgs struct{ store.Key }

func (rebuildArgs) Kind() string      { return "wallet_rebuild" }
func (a rebuildArgs) Subject() string { return a.String() }

type upgradeArgs struct{}

func (upgradeArgs) Kind() string    { return "wallet_upgrade" }
func (upgradeArgs) Subject() string { return "the ledgers of an earlier release" }

// ApplyRules stores the spam lists and the stablecoins, and queues a rebuild of every wallet that a
// change to them affects or that an earlier release derived.
func (a *Admin) ApplyRules(ctx context.Context, cfg *config.Wallets) error {
	stablecoins := map[wallet.Chain][]string{}
	for chain, network := range cfg.Networks() {
		stablecoins[chain] = network.Stablecoins
	}
	rules := store.Rules{Allowed: tokensOf(cfg.Spam.Allow), Denied: tokensOf(cfg.Spam.Deny), Stablecoins: tokensOf(stablecoins)}
	return a.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		affected, err := store.SetRules(ctx, tx, rules)
		if err != nil {
			return err
		}
		if err := a.jobs.Enqueue(ctx, tx, rebuildTasks(affected)...); err != nil {
			return err
		}
		return a.resumeUpgrade(ctx, tx)
	})
}

// resumeUpgrade has the wallets rebuilt that an earlier release derived, or whose owner has changed since.
func (a *Admin) resumeUpgrade(ctx context.Context, tx pgx.Tx) error {
	outdated, err := store.Rederiving(ctx, tx, store.Key{}, 1)
	if err != nil || len(outdated) == 0 {
		return err
	}
	return a.jobs.Enqueue(ctx, tx, jobs.Task{Args: upgradeArgs{}, Queue: rebuildQueue})
}

func tokensOf(lists map[wallet.Chain][]string) (tokens []store.Token) {
	for chain, list := range lists {
		for _, token := range list {
			tokens = append(tokens, store.Token{Chain: chain, Token: token})
		}
	}
	return tokens
}

func rebuildTasks(keys []store.Key) []jobs.Task {
	tasks := make([]jobs.Task, len(keys))
	for i, key := range keys {
		tasks[i] = jobs.Task{Args: rebuildArgs{key}, Queue: rebuildQueue}
	}
	return tasks
}

// upgrade queues the rebuilds that an upgrade calls for. Each clears its wallet's mark as it
// commits, so after any interruption just the rest are done.
func (s *Syncer) upgrade(ctx context.Context, _ *river.Job[upgradeArgs]) error {
	for after, more := (store.Key{}), true; more; {
		err := s.store.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
			keys, err := store.Rederiving(ctx, tx, after, upgradeChunk)
			more = len(keys) == upgradeChunk
			if err != nil || len(keys) == 0 {
				return err
			}
			after = keys[len(keys)-1]
			return s.jobs.Enqueue(ctx, tx, rebuildTasks(keys)...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rebuild ends its job in the same transaction, so a change to the rules either shows in it or queues another.
func (s *Syncer) rebuild(ctx context.Context, job *river.Job[rebuildArgs]) error {
	return s.store.CatchUp(ctx, job.Args.Key, func(tx pgx.Tx) error { return jobs.Complete(ctx, tx, job) })
}
