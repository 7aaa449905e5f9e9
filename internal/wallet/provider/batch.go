package provider

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	// pageTime is when a fetch settles for the blocks that it has completed.
	pageTime = 30 * time.Second
	// maxStalls bounds the requests spent on one block, so that a cursor that
	// goes round in circles is a fault.
	maxStalls = 500
	// actionsPerTx is room enough for most transactions.
	actionsPerTx = 2
	// maxFeeBits is far more than any coin's supply.
	maxFeeBits = 128
)

// Step reads the next part of one of a provider's lists into a [Batch]. It
// returns the block through which that list is now complete.
type Step func(ctx context.Context) (through int64, err error)

// Batch turns a provider's rows into a [Page] of whole transactions in whole
// blocks. A provider may narrow Range's end, lower Quality and add to Accounts.
type Batch struct {
	Query
	wire.Check
	Network *wallet.Network
	Quality wallet.Quality

	txs     map[string]*wallet.Tx
	open    []*wallet.Tx // those above through
	actions []wallet.Action
	through int64
	due     time.Time
}

// NewBatch returns an empty batch for a query.
func NewBatch(q Query, network *wallet.Network, quality wallet.Quality) *Batch {
	if q.Limit == 0 {
		q.Limit = math.MaxInt32
	}
	q.Accounts = slices.Clone(q.Accounts)
	return &Batch{
		Query: q, Check: wire.Check{Chain: q.Chain}, Network: network, Quality: quality,
		txs: map[string]*wallet.Tx{}, through: q.Range.From - 1, due: time.Now().Add(pageTime),
	}
}

// Has reports whether a transaction has been seen.
func (b *Batch) Has(hash string) bool { return b.txs[hash] != nil }

// Tx returns the transaction that a row belongs to, which is new at its first row.
func (b *Batch) Tx(hash string, block int64, index int, at time.Time) *wallet.Tx {
	tx := b.txs[hash]
	if tx == nil {
		tx = &wallet.Tx{Network: b.Network, Wallet: b.Wallet, Hash: hash, Block: block, Index: index, Time: at}
		b.Add(tx)
	}
	if tx.Block != block {
		b.Failf("transaction %s is in block %d and in block %d", hash, tx.Block, block)
	}
	tx.Index = max(tx.Index, index)
	return tx
}

// Add takes a transaction, unless it is known or outside the range.
func (b *Batch) Add(tx *wallet.Tx) {
	if !b.Range.Contains(tx.Block) || b.Has(tx.Hash) {
		return
	}
	if tx.Block <= b.through {
		b.Failf("transaction %s of block %d came after block %d was complete", tx.Hash, tx.Block, b.through)
	}
	if tx.Time.Unix() <= 0 {
		b.Failf("transaction %s has no time", tx.Hash)
	}
	b.txs[tx.Hash] = tx
	b.open = append(b.open, tx)
}

// Ascending reads the block number of a list's next row into *last. A list in
// any other order would pass for complete when it is not.
func (b *Batch) Ascending(last *int64, number wire.Scalar) int64 {
	block := b.Int("the block number", number)
	if block < *last {
		b.Failf("block %d is listed after block %d", block, *last)
	}
	*last = block
	return block
}

// Gather runs whichever step is furthest behind until the range, the limit or
// the time is used up. After a failure, the page holds the blocks completed
// before it, which may be none.
func (b *Batch) Gather(ctx context.Context, steps []Step) (Page, error) {
	err := b.run(ctx, steps)
	if b.Err() != nil {
		// A row that was wrong may have been about any block.
		return Page{Covered: span.Range{From: 1}}, b.Err()
	}
	return b.page(), err
}

func (b *Batch) run(ctx context.Context, steps []Step) error {
	reached := slices.Repeat([]int64{b.through}, len(steps))
	for stalls := 0; b.Err() == nil && !b.done(); {
		i := slices.Index(reached, slices.Min(reached))
		through, err := steps[i](ctx)
		switch {
		case err != nil:
			return err
		case through > reached[i]:
			reached[i], stalls = min(through, b.Range.To), 0
			b.settle(slices.Min(reached))
		case stalls == maxStalls:
			return fleet.Faultf(fleet.BadReply, "%d pages did not get past block %d", maxStalls, reached[i]+1)
		default:
			stalls++
		}
	}
	return nil
}

func (b *Batch) done() bool {
	return b.through >= b.Range.To || len(b.actions) >= b.Limit || b.through >= b.Range.From && b.Overdue()
}

// Overdue reports whether it is time to settle for the blocks that are complete.
func (b *Batch) Overdue() bool { return time.Now().After(b.due) }

// settle nets the transactions that every list has passed.
func (b *Batch) settle(through int64) {
	if through == b.through {
		return
	}
	b.through = through
	b.actions = slices.Grow(b.actions, min(actionsPerTx*len(b.open), b.Limit))
	b.open = slices.DeleteFunc(b.open, func(tx *wallet.Tx) bool {
		if tx.Block > through {
			return false
		}
		if tx.Fee != nil && tx.Fee.BitLen() > maxFeeBits {
			b.Failf("transaction %s has an impossible fee", tx.Hash)
		}
		b.actions = tx.AppendActions(b.actions)
		return true
	})
}

// page cuts the settled actions to the limit, between two blocks.
func (b *Batch) page() Page {
	actions, through := b.actions, b.through
	slices.SortFunc(actions, wallet.Compare)
	if len(actions) > b.Limit {
		cut := max(actions[b.Limit].Block, actions[0].Block+1)
		if n := slices.IndexFunc(actions, func(a wallet.Action) bool { return a.Block >= cut }); n >= 0 {
			actions, through = actions[:n], actions[n].Block-1
		}
	}
	slices.Sort(b.Accounts)
	return Page{
		Actions: actions, Covered: span.Range{From: b.Range.From, To: through},
		Quality: b.Quality, Accounts: slices.Compact(b.Accounts),
	}
}
