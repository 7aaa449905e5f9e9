package syncer

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// runTime is how long a run goes on starting pages before it gives other wallets a turn.
const runTime = 2 * time.Minute

// run is one turn at one wallet: up to run_actions actions, a transaction for each page.
type run struct {
	*Syncer
	store.Cursor
	key store.Key
	// reindexing is set for the turns of the reindex job.
	reindexing bool
	// draft is set for a run in a batch, which stores nothing until the batch does.
	draft *store.Draft
	// finish, if set, is called in the last transaction, with the final count of requests.
	finish func(ctx context.Context, e *store.Edit, requests int64) error

	// forward is what is left of the blocks from the reorg buffer to the head.
	forward  span.Range
	budget   int
	deadline time.Time
	// advanced is set once a commit has gained ground in the range that is being read. Ground gained
	// at the head, which never stops moving, does not excuse a failure in older history.
	advanced bool
	// ended is set by the last commit.
	ended bool
	// standIn is set once the best provider is known to be away.
	standIn bool
	// news is set when consumers are owed a status.
	news bool

	// unchanged are the stored blocks whose hashes still hold.
	unchanged span.Set
	// reorg and reindexBegins are set by the plan, until the first commit has acted on them.
	reorg         *reorg
	reindexBegins bool

	// The balance check so far: its rounds, the tokens that they compared, and those that it found held.
	rounds     int
	compared   map[string]bool
	discovered []wallet.Asset
	// searched is set once the tokens that are held have been asked for.
	searched bool
	// refusal is why no provider can give the balances at the checkpoint, once that is known.
	refusal error
	// checkFailed is set if providers did not answer it, which leaves it to a later run.
	checkFailed bool
}

// step is what one commit stores: a page, the findings of a check, or both.
type step struct {
	reading store.Reading
	found   store.Findings
	// moved is set if the step gained ground.
	moved bool
}

// begin plans the run.
func (r *run) begin(ctx context.Context) error {
	r.budget = r.cfg.RunActions
	r.deadline = time.Now().Add(runTime)
	r.news = r.State != store.Synced
	r.compared = map[string]bool{}
	return r.plan(ctx)
}

// do plans the run, fetches and commits page by page, and then checks the balances.
func (r *run) do(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	for !r.ended {
		blocks := r.next()
		done, err := r.take(ctx, blocks)
		if err != nil {
			return err
		}
		if err := r.commit(ctx, done); err != nil {
			return err
		}
		r.advanced = done.moved && blocks != nil && r.next() == blocks
	}
	return nil
}

// take reads the next page of blocks or, if there are none, does what is left of the check.
func (r *run) take(ctx context.Context, blocks *span.Range) (step, error) {
	switch {
	case blocks != nil:
		return r.readPage(ctx, blocks)
	case r.wantsCheck():
		found, err := r.check(ctx)
		return step{found: found, moved: true}, err
	}
	return step{}, nil
}

// readPage fetches and prices the first page of blocks, and moves the cursor past it.
func (r *run) readPage(ctx context.Context, blocks *span.Range) (step, error) {
	page, err := r.fetch(ctx, blocks)
	if err != nil {
		return step{}, r.excuse(ctx, blocks, err)
	}
	reading := store.Reading{
		Blocks: page.Covered, Quality: page.Quality, Network: r.networks.Of(r.key.Chain),
		Unchanged: r.guarded(blocks), Correcting: blocks == &r.Refill,
	}
	reading.Entries, err = r.prices.Value(ctx, page.Actions)
	if err != nil {
		return step{}, err
	}
	known := r.Read.To
	moved := r.advance(blocks, page)
	found, err := r.screen(ctx, reading, known)
	return step{reading: reading, found: found, moved: moved}, err
}

// guarded returns the blocks in which a page of the given range may not take stored actions back on its word alone.
func (r *run) guarded(blocks *span.Range) span.Set {
	switch {
	case blocks == &r.Recheck: // The stand-in could not take back what a reorg has undone there.
		return nil
	case blocks != &r.forward && (len(r.Hashes) > 0 || r.CheckedBlock != nil):
		// The run has dealt with any reorg on its way to the head, or else the balances will show it.
		return span.NewSet(r.Read)
	}
	return r.unchanged
}

// excuse lets the run go on without blocks that are stored already, and returns any other failure.
func (r *run) excuse(ctx context.Context, blocks *span.Range, err error) error {
	switch {
	case ctx.Err() != nil:
		return err
	case blocks == &r.Recheck:
		r.standIn = true // The better reading waits for the next sweep.
	case blocks == &r.Refetch && !errors.Is(err, provider.ErrUnavailable):
		r.Refetch = span.Range{To: -1} // The difference stays.
	default:
		return err
	}
	return nil
}

// next returns the range to read from, or nil if there is none. The head comes before history.
func (r *run) next() *span.Range {
	// The history of a wallet whose reindex is running is left to that job.
	mayReadHistory := r.reindexing || r.Reindex != store.ReindexRunning
	switch {
	case r.State == store.Blacklisted:
		return nil
	case !r.forward.Empty():
		return &r.forward
	case !r.Refill.Empty() && mayReadHistory:
		return &r.Refill
	case !r.Refetch.Empty() && mayReadHistory:
		return &r.Refetch
	case !r.Recheck.Empty() && !r.standIn && !r.reindexing:
		return &r.Recheck
	}
	return nil
}

// allRead reports whether every wanted block has been read, if only by a stand-in.
func (r *run) allRead() bool { return r.forward.Empty() && r.Refill.Empty() && r.Refetch.Empty() }

// urgent reports whether a webhook or a resync is waiting for the head to be reached.
func (r *run) urgent() bool { return r.Requests > r.Served }

func (r *run) fetch(ctx context.Context, blocks *span.Range) (provider.Page, error) {
	query := provider.Query{Chain: r.key.Chain, Wallet: r.key.Wallet, Range: *blocks, Limit: max(r.budget, 1), Accounts: r.TokenAccounts}
	query.Thorough = blocks == &r.Refetch || r.reindexing
	if blocks == &r.Recheck {
		query.MinQuality = r.Better
	}
	page, err := r.source.History(ctx, query)
	if err != nil {
		return page, err
	}
	if page.Covered.Empty() || page.Covered.From != blocks.From || page.Covered.To > blocks.To {
		return page, fmt.Errorf("%s was asked for blocks %s and answered for %s", page.Source, blocks, page.Covered)
	}
	for i := range page.Actions {
		a := &page.Actions[i]
		if !page.Covered.Contains(a.Block) || a.Wallet != r.key.Wallet {
			return page, fmt.Errorf("%s answered for blocks %s with another action: %s in block %d", page.Source, page.Covered, a.ID, a.Block)
		}
	}
	return page, nil
}

// advance moves the cursor past a page, and reports whether that gained ground. Actions in the reorg
// buffer spend no budget, or a crowded buffer would be all that any run ever read.
func (r *run) advance(blocks *span.Range, page provider.Page) (moved bool) {
	refilling := blocks != &r.forward
	for i := range page.Actions {
		if refilling || page.Actions[i].Block > r.Read.To {
			r.budget--
		}
	}
	moved = refilling || page.Covered.To > r.Read.To
	if moved && len(page.Actions) > 0 && page.Covered.To < blocks.To && r.budget < r.cfg.RunActions/20 {
		r.budget = 0 // The page stopped at its limit; the remainder is not worth another request.
	}
	blocks.From = page.Covered.To + 1
	if page.Better != 0 {
		r.Recheck = span.NewSet(r.Recheck, page.Covered).Hull()
		r.Better = page.Better
		r.standIn = true
	} else {
		r.Recheck = span.NewSet(r.Recheck).Remove(page.Covered).Hull()
	}
	r.Started = true
	r.Read.To = max(r.Read.To, page.Covered.To)
	r.TokenAccounts = page.Accounts
	return moved
}
