package syncer

import (
	"context"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// commit stores a step with its derived rows, its messages and the checkpoint, and after the last
// step also ends the job. Two workers may fetch the same page, but only one's commit succeeds.
func (r *run) commit(ctx context.Context, done step) error {
	var change store.Replaced
	err := r.store.Edit(ctx, r.key, func(e *store.Edit) (err error) {
		change, err = r.write(ctx, e, done)
		if err != nil {
			return err
		}
		r.settle(change, done)
		requests, err := e.Save(ctx, &r.Cursor, change)
		if err != nil || !r.ended {
			return err
		}
		if r.news && r.State != store.Syncing {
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
	r.report(change, done.reading)
	return nil
}

// report counts and logs what a commit did.
func (r *run) report(change store.Replaced, reading store.Reading) {
	r.stored.Add(int64(change.Written))
	if change.Kept > 0 {
		r.log.Warn("a provider left out or contradicted stored actions of unchanged blocks, which are kept",
			"wallet", r.key.Wallet, "chain", r.key.Chain, "blocks", reading.Blocks, "actions", change.Kept)
	}
	if change.Removed > 0 && reading.Correcting {
		r.log.Warn("stored actions that the provider does not have were removed; a change made with basalt wallet correct would have lasted",
			"wallet", r.key.Wallet, "chain", r.key.Chain, "blocks", reading.Blocks, "actions", change.Removed)
	}
	if r.State == store.Blacklisted {
		r.log.Warn("wallet blacklisted", "wallet", r.key.Wallet, "chain", r.key.Chain, "reason", r.Reason)
	}
}

func (r *run) write(ctx context.Context, e *store.Edit, done step) (change store.Replaced, err error) {
	if r.reindexBegins {
		r.reindexBegins = false
		if err := e.Unconfirm(ctx, -1); err != nil {
			return change, err
		}
	}
	if r.reorg != nil {
		change, err = r.reorg.store(ctx, e)
		r.reorg = nil
		if err != nil {
			return change, err
		}
	}
	if done.reading.Quality != 0 {
		replaced, err := e.Replace(ctx, done.reading)
		if err != nil {
			return change, err
		}
		change = change.Plus(replaced)
	}
	return change, e.Record(ctx, done.found)
}

// settle works out where the wallet stands after a step.
func (r *run) settle(change store.Replaced, done step) {
	r.Txs += change.Transactions
	if change.Transactions > 0 {
		r.checkLimit(r.Txs)
	}
	changed := change.Written+change.Removed > 0
	if changed {
		clear(r.compared)
	}
	r.news = r.news || changed || r.reindexing
	r.CheckDue = r.CheckDue || changed || change.Kept > 0 || done.reading.Correcting

	overdue := done.moved && time.Now().After(r.deadline)
	if r.next() != nil {
		r.ended = overdue || done.moved && r.budget <= 0
	} else {
		r.ended = overdue || !r.wantsCheck()
	}
	if r.forward.Empty() && r.Read.To >= r.Announced {
		r.Served = r.Requests
	}
	if r.State == store.Blacklisted {
		return
	}
	r.State = store.Syncing
	if r.allRead() && !r.wantsCheck() {
		r.State = store.Synced
	}
	if r.State == store.Synced && r.Reindex == store.ReindexRunning {
		r.Reindex = store.NotReindexing
		r.news = true
	}
	r.Reason = ""
	if !r.Recheck.Empty() {
		r.Reason = fmt.Sprintf("a stand-in read blocks %s, which will be read again when a better provider answers", r.Recheck)
	}
}
