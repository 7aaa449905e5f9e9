package sync

import (
	"context"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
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
	case !r.started && r.overLimit(ctx):
		return nil
	case !r.started:
		if err := r.planFirstWindow(ctx, head); err != nil {
			return err
		}
	case head <= r.read.To && head < r.announced: // Still waiting for that block: there is nothing new to read.
		r.forward = span.Range{To: -1}
	default:
		r.forward = span.Range{From: max(r.read.To-r.cfg.ReorgBlocks+1, 0), To: head}
	}
	if r.since != nil {
		from, err := r.blockAt(ctx, r.key.Chain, *r.since)
		if err != nil {
			return err
		}
		r.forgo(from)
		r.want(span.Range{From: from, To: r.read.From - 1})
		r.since = nil
	}
	return r.planReindex(ctx)
}

func (r *run) planFirstWindow(ctx context.Context, head int64) error {
	// The hour's wallets share a start, and so one look-up.
	start := time.Now().Truncate(time.Hour).AddDate(0, 0, -r.pace(r.key.Chain).WindowDays)
	if r.since != nil {
		start, r.since = *r.since, nil
	}
	from, err := r.blockAt(ctx, r.key.Chain, start)
	if err != nil {
		return err
	}
	from = min(from, head)
	r.read, r.forward = span.Range{From: from, To: from - 1}, span.Range{From: from, To: head}
	return nil
}

// overLimit blacklists a new wallet that a provider knows to have too many transactions. The count
// only saves fetching a history that would be blacklisted anyway, so it may fail.
func (r *run) overLimit(ctx context.Context) bool {
	if r.unlimited {
		return false
	}
	if n, err := r.source.Count(ctx, r.key.Chain, r.key.Wallet, r.cfg.MaxTransactions+1); err == nil {
		r.checkLimit(n)
	}
	return r.state == signals.Blacklisted
}

func (r *run) planReindex(ctx context.Context) (err error) {
	next := reindexRunning
	switch {
	case r.reindex == reindexRetrying:
		next = notReindexing
	case r.reindex != reindexWaiting || !r.reindexing:
		return nil
	}
	again := r.read
	if r.reindexSince != nil {
		if again.From, err = r.blockAt(ctx, r.key.Chain, *r.reindexSince); err != nil {
			return err
		}
		r.forgo(again.From)
	}
	r.want(again)
	r.reindex = next
	return nil
}

// checkLimit blacklists a wallet with too many transactions.
func (r *run) checkLimit(transactions int64) {
	if transactions > r.cfg.MaxTransactions && !r.unlimited {
		r.state, r.reindex = signals.Blacklisted, notReindexing
		r.reason = fmt.Sprintf("more than %d transactions", r.cfg.MaxTransactions)
	}
}
