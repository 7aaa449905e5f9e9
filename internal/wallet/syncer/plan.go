package syncer

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

func (s *Syncer) pace(chain wallet.Chain) config.WalletPace {
	if chain.IsEVM() {
		return s.cfg.EVM
	}
	return s.cfg.Solana.WalletPace
}

// plan turns the wishes stored with the wallet into ranges of blocks. It writes nothing: the plan
// is saved with the run's first page.
func (r *run) plan(ctx context.Context) error {
	life := headLife
	if r.urgent() || r.reindexing {
		life = 0
	}
	head, err := r.head(ctx, r.key.Chain, life)
	if err != nil {
		return err
	}
	switch {
	case !r.Started && r.overLimit(ctx):
		return nil
	case !r.Started:
		err = r.planFirstWindow(ctx, head)
	case head <= r.Read.To && head < r.Announced: // Still waiting for that block: there is nothing new to read.
		r.forward = span.Range{To: -1}
		r.unchanged = span.NewSet(r.Read)
	default:
		err = r.planForward(ctx, head, life)
	}
	if err != nil {
		return err
	}
	if r.Since != nil {
		from, err := r.blockAt(ctx, r.key.Chain, *r.Since)
		if err != nil {
			return err
		}
		r.Forgo(from)
		r.Want(span.Range{From: from, To: r.Read.From - 1})
		r.Since = nil
	}
	return r.planReindex(ctx)
}

func (r *run) planFirstWindow(ctx context.Context, head int64) error {
	// The hour's wallets share a start, and so one look-up.
	start := time.Now().Truncate(time.Hour).AddDate(0, 0, -r.pace(r.key.Chain).WindowDays)
	if r.Since != nil {
		start = *r.Since
		r.Since = nil
	}
	from, err := r.blockAt(ctx, r.key.Chain, start)
	if err != nil {
		return err
	}
	from = min(from, head)
	r.Read = span.Range{From: from, To: from - 1}
	return r.planForward(ctx, head, headLife)
}

// planForward plans the blocks from the reorg buffer, or from a deeper reorg, to the head.
func (r *run) planForward(ctx context.Context, head int64, life time.Duration) error {
	buffer := max(r.Read.To-r.cfg.ReorgBlocks+1, r.Read.From)
	if err := r.checkHashes(ctx, head, life); err != nil {
		return err
	}
	r.forward = span.Range{From: min(buffer, r.Read.To+1), To: head}
	checkedLately := r.CheckedAt != nil && time.Since(*r.CheckedAt) < checkInterval
	r.CheckDue = r.CheckDue || !checkedLately || r.urgent() || r.reorg != nil
	return nil
}

// overLimit blacklists a new wallet that a provider knows to have too many transactions. The count
// only saves fetching a history that would be blacklisted anyway, so it may fail.
func (r *run) overLimit(ctx context.Context) bool {
	if r.Unlimited {
		return false
	}
	if n, err := r.source.Count(ctx, r.key.Chain, r.key.Wallet, r.cfg.MaxTransactions+1); err == nil {
		r.checkLimit(n)
	}
	return r.State == store.Blacklisted
}

func (r *run) planReindex(ctx context.Context) (err error) {
	next := store.ReindexRunning
	switch {
	case r.Reindex == store.ReindexRetrying:
		next = store.NotReindexing
	case r.Reindex != store.ReindexWaiting || !r.reindexing:
		return nil
	}
	again := r.Read
	if r.ReindexSince != nil {
		again.From, err = r.blockAt(ctx, r.key.Chain, *r.ReindexSince)
		if err != nil {
			return err
		}
		r.Forgo(again.From)
	}
	r.Want(again)
	r.reindexBegins = true
	r.Reindex = next
	return nil
}

// checkLimit blacklists a wallet with too many transactions.
func (r *run) checkLimit(transactions int64) {
	if transactions > r.cfg.MaxTransactions && !r.Unlimited {
		r.State = store.Blacklisted
		r.Reindex = store.NotReindexing
		r.Reason = fmt.Sprintf("more than %d transactions", r.cfg.MaxTransactions)
	}
}

// headLife is how long routine runs share one answer about a chain's head.
const headLife = 2 * time.Second

// answerCache saves a sweep or an import from asking the same of a provider for every wallet.
type answerCache[T any] struct {
	mu    sync.Mutex
	known map[question]answer[T]
}

// question is about a block or a Unix time of a chain. For the head, that is zero.
type question struct {
	chain wallet.Chain
	about int64
}

type answer[T any] struct {
	value T
	asked time.Time
}

func (c *answerCache[T]) get(q question, life time.Duration, ask func() (T, error)) (T, error) {
	c.mu.Lock()
	known, ok := c.known[q]
	c.mu.Unlock()
	if ok && time.Since(known.asked) < life {
		return known.value, nil
	}
	value, err := ask()
	if err != nil {
		return value, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil || len(c.known) > 1000 {
		c.known = map[question]answer[T]{}
	}
	c.known[q] = answer[T]{value, time.Now()}
	return value, nil
}

func (s *Syncer) head(ctx context.Context, chain wallet.Chain, life time.Duration) (int64, error) {
	return s.blocks.get(question{chain: chain}, life, func() (int64, error) { return s.source.Head(ctx, chain) })
}

func (s *Syncer) blockAt(ctx context.Context, chain wallet.Chain, t time.Time) (int64, error) {
	if !t.After(Always) {
		return 0, nil
	}
	return s.blocks.get(question{chain, t.Unix()}, time.Hour, func() (int64, error) { return s.source.BlockAt(ctx, chain, t) })
}
