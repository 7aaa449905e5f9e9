package sync

import (
	"strings"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

const (
	reindexQueue = "wallet_reindex"
	rebuildQueue = "wallet_rebuild"
)

// queueOf names the queue of a chain's jobs.
func queueOf(chain wallet.Chain) string {
	return "wallet_" + strings.ReplaceAll(string(chain), ":", "_")
}

// syncArgs ask for one run over a wallet. A job is never queued beside its twin, which makes it
// the wallet's lock.
type syncArgs struct{ signals.Key }

func (syncArgs) Kind() string      { return "wallet_sync" }
func (a syncArgs) Subject() string { return a.String() }

func syncTask(key signals.Key, urgent bool) jobs.Task {
	return jobs.Task{Args: syncArgs{key}, Queue: queueOf(key.Chain), Urgent: urgent}
}

type rebuildArgs struct{ signals.Key }

func (rebuildArgs) Kind() string      { return "wallet_rebuild" }
func (a rebuildArgs) Subject() string { return a.String() }

// reindexArgs are all alike, so one wallet is reindexed at a time across all processes.
type reindexArgs struct{}

func (reindexArgs) Kind() string    { return "wallet_reindex" }
func (reindexArgs) Subject() string { return "the wallets waiting for a reindex" }

var reindexTask = jobs.Task{Args: reindexArgs{}, Queue: reindexQueue, Urgent: true}

type chainArgs struct {
	Chain wallet.Chain `json:"chain"`
}

func (a chainArgs) Subject() string { return string(a.Chain) }

type (
	sweepArgs  struct{ chainArgs }
	pollArgs   struct{ chainArgs }
	pricesArgs struct{ chainArgs }
)

func (sweepArgs) Kind() string  { return "wallet_sweep" }
func (pollArgs) Kind() string   { return "wallet_poll" }
func (pricesArgs) Kind() string { return "wallet_prices" }
