package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// leastImport is the fewest wallets that are added through lanes, and not by a job each.
	leastImport = 100
	// A batch takes no further wallet once it has this many, or this many actions, or has been
	// fetching this long. The time keeps slow providers from holding up a webhook.
	batchWallets = 50
	batchActions = 3000
	batchTime    = time.Second
	// batchCheckTime is how long a batch goes on listing holdings, and then on starting balance checks.
	batchCheckTime = 5 * time.Second
)

// intakeArgs ask for the next batch of a lane.
type intakeArgs struct{ store.Lane }

func (intakeArgs) Kind() string { return "wallet_intake" }
func (a intakeArgs) Subject() string {
	return fmt.Sprintf("new wallets on %s, lane %d", a.Chain, a.Number)
}

func intakeTask(lane store.Lane) jobs.Task {
	return jobs.Task{Args: intakeArgs{lane}, Queue: queueOf(lane.Chain)}
}

// resumeIntake queues a job for each lane of a chain, or of all chains, in which wallets wait.
func (a *Admin) resumeIntake(ctx context.Context, tx pgx.Tx, chain wallet.Chain) error {
	lanes, err := store.BusyLanes(ctx, tx, chain)
	if err != nil {
		return err
	}
	tasks := make([]jobs.Task, len(lanes))
	for i, lane := range lanes {
		tasks[i] = intakeTask(lane)
	}
	return a.jobs.Enqueue(ctx, tx, tasks...)
}

// batch is the first runs of some new wallets. They share one job, one request for prices and one
// commit. A wallet that fails, or has more to read, goes on in a job of its own.
type batch struct {
	*Syncer
	lane store.Lane
	runs []*run
	// apart are the wallets that are handed to their own jobs unread.
	apart []store.Key
	// pause is the wait before the lane's next batch.
	pause time.Duration
}

// intake stores a batch, and queues itself again unless that leaves its lane empty.
func (s *Syncer) intake(ctx context.Context, job *river.Job[intakeArgs]) error {
	b := &batch{Syncer: s, lane: job.Args.Lane}
	waiting, err := s.store.NextInLane(ctx, b.lane, batchWallets)
	if err != nil {
		return err
	}
	actions := b.fetch(ctx, waiting)
	if err := b.examine(ctx, actions); err != nil {
		return err
	}
	if err := s.committing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.committing.Release(1)
	err = b.commit(ctx, job)
	if pg.IsDataFault(err) { // One wallet's own job will meet the fault, and name it.
		b.setApart(0)
		return b.commit(ctx, job)
	}
	return err
}

// fetch reads the first page of wallets until the batch is full, and returns their actions in turn.
func (b *batch) fetch(ctx context.Context, waiting []store.Waiting) (actions [][]wallet.Action) {
	began, count := time.Now(), 0
	for _, w := range waiting {
		r := &run{Syncer: b.Syncer, key: w.Key, Cursor: w.Cursor}
		if !w.Blank || w.Started || w.State == store.Blacklisted || w.Reindex != store.NotReindexing {
			b.apart = append(b.apart, w.Key)
			continue
		}
		page, err := r.beginDraft(ctx)
		if err != nil {
			b.apart = append(b.apart, w.Key)
		} else {
			b.runs = append(b.runs, r)
			actions = append(actions, page)
			count += len(page)
		}
		if errors.Is(err, provider.ErrUnavailable) {
			b.pause = b.sitOut(ctx)
		}
		// A long history gains nothing by company, and the jobs that several leave would queue for their owner's lock.
		long := err == nil && !r.forward.Empty()
		if long || b.pause > 0 || count >= batchActions || time.Since(began) > batchTime || ctx.Err() != nil {
			break
		}
	}
	return actions
}

var errOverLimit = errors.New("the wallet is over the limit")

// beginDraft plans a new wallet's run, and fetches its first page into a draft that has no prices yet.
func (r *run) beginDraft(ctx context.Context) ([]wallet.Action, error) {
	if err := r.begin(ctx); err != nil {
		return nil, err
	}
	if r.State == store.Blacklisted {
		return nil, errOverLimit
	}
	page, err := r.fetch(ctx, &r.forward)
	if err != nil {
		return nil, err
	}
	r.advance(&r.forward, page)
	r.draft = &store.Draft{Key: r.key, Cursor: &r.Cursor, Reading: store.Reading{Blocks: page.Covered, Quality: page.Quality}}
	return page.Actions, nil
}

// examine prices the drafts together, and checks the balances of those that reach the head.
func (b *batch) examine(ctx context.Context, actions [][]wallet.Action) error {
	entries, err := b.prices.Value(ctx, slices.Concat(actions...))
	if err != nil {
		return err
	}
	for i, r := range b.runs {
		n := len(actions[i])
		r.draft.Reading.Entries, entries = entries[:n:n], entries[n:]
	}
	if err := b.store.Tally(ctx, b.lane.Chain, b.drafts()); err != nil {
		return err
	}
	// With all holdings listed first, one look at the head shows which wallets have been idle since.
	ctx = provider.SharingListings(ctx)
	if err := b.inTurn(ctx, (*run).listDraft); err != nil {
		return err
	}
	return b.inTurn(ctx, (*run).checkDraft)
}

// inTurn takes a step with each run, and sets apart those for which no time is left.
func (b *batch) inTurn(ctx context.Context, take func(*run, context.Context) error) error {
	began := time.Now()
	for i, r := range b.runs {
		if time.Since(began) > batchCheckTime {
			b.setApart(i)
			break
		}
		if err := take(r, ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// listDraft settles the first page, and begins the balance check if that is next.
func (r *run) listDraft(ctx context.Context) error {
	r.settle(r.draft.Change(), step{moved: true})
	if !r.ended && r.next() == nil {
		asking, cancel := context.WithTimeout(ctx, roundPatience)
		defer cancel()
		r.discover(asking, r.draft.Tallies)
	}
	return ctx.Err()
}

// checkDraft does as many rounds of the balance check as need no further page.
func (r *run) checkDraft(ctx context.Context) error {
	for !r.ended && r.next() == nil {
		found, err := r.check(ctx)
		if err != nil {
			return err
		}
		r.draft.Record(found)
		r.settle(store.Replaced{}, step{moved: true})
	}
	return nil
}

// setApart drops the drafts from an index on, and leaves their wallets to their own jobs.
func (b *batch) setApart(from int) {
	for _, r := range b.runs[from:] {
		b.apart = append(b.apart, r.key)
	}
	b.runs = b.runs[:from]
}

func (b *batch) drafts() []*store.Draft {
	drafts := make([]*store.Draft, len(b.runs))
	for i, r := range b.runs {
		drafts[i] = r.draft
	}
	return drafts
}

// commit stores the drafts, ends the job, and queues those that follow from it.
func (b *batch) commit(ctx context.Context, job *river.Job[intakeArgs]) error {
	var admitted []*run
	err := b.store.Admit(ctx, b.lane.Chain, b.drafts(), b.apart, func(tx pgx.Tx, requests map[store.Key]int64) error {
		var tasks []jobs.Task
		for _, r := range b.runs {
			if count, stored := requests[r.key]; stored {
				admitted = append(admitted, r)
				tasks = append(tasks, r.followUp(count)...)
			}
		}
		for _, key := range b.apart {
			tasks = append(tasks, syncTask(key, false))
		}
		if err := jobs.Complete(ctx, tx, job); err != nil {
			return err
		}
		// From here on, an import's wallets are either seen below or get a job of their own.
		left, err := store.AnyInLane(ctx, tx, b.lane)
		if err != nil {
			return err
		}
		if left {
			again := intakeTask(b.lane)
			again.Delay = b.pause
			tasks = append(tasks, again)
		}
		return b.jobs.Enqueue(ctx, tx, tasks...)
	})
	if err != nil {
		return err
	}
	for _, r := range admitted {
		r.report(r.draft.Change(), r.draft.Reading)
	}
	return nil
}
