package sync

import (
	"context"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// runTime is how long a run goes on starting pages before it gives other wallets a turn.
const runTime = 2 * time.Minute

// run is one turn at one wallet: up to run_actions actions, a transaction for each page.
type run struct {
	*Syncer
	cursor
	key signals.Key
	// reindexing is set for the turns of the reindex job.
	reindexing bool
	// finish, if set, is called in the last transaction, with the final count of requests.
	finish func(ctx context.Context, e *signals.Edit, requests int64) error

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
}

// do reads top to bottom: plan, then fetch and commit page by page.
func (r *run) do(ctx context.Context) error {
	r.budget, r.deadline, r.news = r.cfg.RunActions, time.Now().Add(runTime), r.state != signals.Synced
	if err := r.plan(ctx); err != nil {
		return err
	}
	for !r.ended {
		blocks := r.next()
		reading, moved, err := r.readPage(ctx, blocks)
		if err != nil {
			return err
		}
		if err := r.commit(ctx, reading, moved); err != nil {
			return err
		}
		r.advanced = moved && r.next() == blocks
	}
	return nil
}

// readPage fetches and prices the first page of blocks, which may be nil, and moves the cursor past it.
func (r *run) readPage(ctx context.Context, blocks *span.Range) (reading signals.Reading, moved bool, err error) {
	if blocks == nil {
		return reading, false, nil
	}
	page, err := r.fetch(ctx, blocks)
	if err != nil && blocks == &r.recheck && ctx.Err() == nil {
		r.standIn = true // The blocks are stored, so the better reading can wait for the next sweep.
		return reading, false, nil
	} else if err != nil {
		return reading, false, err
	}
	reading = signals.Reading{Blocks: page.Covered, Quality: page.Quality}
	reading.Entries, err = r.prices.Value(ctx, page.Actions)
	return reading, r.advance(blocks, page), err
}

// next returns the range to read from, or nil if there is none. The head comes before history.
func (r *run) next() *span.Range {
	switch {
	case r.state == signals.Blacklisted:
		return nil
	case !r.forward.Empty():
		return &r.forward
	case !r.refill.Empty() && (r.reindexing || r.reindex != reindexRunning):
		return &r.refill
	case !r.recheck.Empty() && !r.standIn && !r.reindexing:
		return &r.recheck
	}
	return nil
}

// urgent reports whether a webhook or a resync is waiting for the head to be reached.
func (r *run) urgent() bool { return r.requests > r.served }

func (r *run) fetch(ctx context.Context, blocks *span.Range) (provider.Page, error) {
	query := provider.Query{Chain: r.key.Chain, Wallet: r.key.Wallet, Range: *blocks, Limit: max(r.budget, 1), Accounts: r.accounts}
	if blocks == &r.recheck {
		query.MinQuality = r.better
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
		if refilling || page.Actions[i].Block > r.read.To {
			r.budget--
		}
	}
	moved = refilling || page.Covered.To > r.read.To
	if moved && len(page.Actions) > 0 && page.Covered.To < blocks.To && r.budget < r.cfg.RunActions/20 {
		r.budget = 0 // The page stopped at its limit; the remainder is not worth another request.
	}
	blocks.From = page.Covered.To + 1
	if page.Better != 0 {
		r.recheck, r.better, r.standIn = span.NewSet(r.recheck, page.Covered).Hull(), page.Better, true
	} else {
		r.recheck = span.NewSet(r.recheck).Remove(page.Covered).Hull()
	}
	r.started, r.read.To, r.accounts = true, max(r.read.To, page.Covered.To), page.Accounts
	return moved
}

// commit stores a page with its derived rows, its messages and the checkpoint, and after the last
// page also ends the job. Two workers may fetch the same page, but only one's commit succeeds.
func (r *run) commit(ctx context.Context, reading signals.Reading, moved bool) error {
	var change signals.Replaced
	err := r.store.Edit(ctx, r.key, func(e *signals.Edit) (err error) {
		if reading.Quality != 0 {
			if change, err = e.Replace(ctx, reading); err != nil {
				return err
			}
		}
		r.settle(change, moved)
		requests, err := r.save(ctx, e, change)
		if err != nil || !r.ended {
			return err
		}
		if r.news && r.state != signals.Syncing {
			if err := e.PublishStatus(ctx); err != nil {
				return err
			}
		}
		if r.finish == nil {
			return nil
		}
		return r.finish(ctx, e, requests)
	})
	if err != nil {
		return err
	}
	r.stored.Add(int64(change.Written))
	if r.state == signals.Blacklisted {
		r.log.Warn("wallet blacklisted", "wallet", r.key.Wallet, "chain", r.key.Chain, "reason", r.reason)
	}
	return nil
}

// settle works out where the wallet stands after a page.
func (r *run) settle(change signals.Replaced, moved bool) {
	r.txs += change.Transactions
	if change.Transactions > 0 {
		r.checkLimit(r.txs)
	}
	r.news = r.news || change.Written+change.Removed > 0 || r.reindexing
	r.ended = r.next() == nil || moved && (r.budget <= 0 || time.Now().After(r.deadline))
	if r.forward.Empty() && r.read.To >= r.announced {
		r.served = r.requests
	}
	if r.refill.Empty() && r.forward.Empty() && r.reindex == reindexRunning {
		r.reindex, r.news = notReindexing, true
	}
	if r.state == signals.Blacklisted {
		return
	}
	r.state, r.reason = signals.Syncing, ""
	if r.forward.Empty() && r.refill.Empty() {
		r.state = signals.Synced
	}
	if !r.recheck.Empty() {
		r.reason = fmt.Sprintf("a stand-in read blocks %s, which will be read again when a better provider answers", r.recheck)
	}
}
