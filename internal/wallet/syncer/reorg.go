package syncer

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// deepHashLife is how long wallets share the hash of a block below the reorg buffer.
const deepHashLife = time.Minute

// checkHashes finds which of the stored blocks are unchanged, and keeps the head's hash for the next
// run. After a reorg it moves the checkpoint back to the newest hash that still holds.
//
// The head's hash is taken first. A reorg at any later moment then changes it, and so shows.
func (r *run) checkHashes(ctx context.Context, head int64, life time.Duration) error {
	if !r.key.Chain.IsEVM() { // Only finalized slots are read.
		r.unchanged = span.NewSet(r.Read)
		return nil
	}
	err := r.renewHashes(ctx, head, life)
	if errors.Is(err, provider.ErrUnavailable) {
		// Another provider may still serve the history. The stored hashes wait for a later run.
		r.unchanged = span.NewSet(r.Read)
		return nil
	}
	return err
}

func (r *run) renewHashes(ctx context.Context, head int64, life time.Duration) error {
	fresh, err := r.hashes(ctx, head, life)
	if err != nil {
		return err
	}
	// With a hash below the buffer, an ordinary reorg does not have all the history read again.
	depth := max(r.cfg.ReorgBlocks, 1)
	if deep := (head - depth) / depth * depth; deep > 0 && (len(r.Hashes) == 0 || r.Hashes[0].Block > head-depth) {
		below, err := r.hashes(ctx, deep, deepHashLife)
		if err != nil {
			return err
		}
		fresh = append(fresh, below...)
	}
	holds, forked, err := r.walkBack(ctx, head)
	if err != nil {
		return err
	}
	if forked {
		r.log.Info("a reorg has changed blocks that were stored", "wallet", r.key.Wallet, "chain", r.key.Chain, "after", holds)
		r.Hashes = slices.DeleteFunc(r.Hashes, func(h store.BlockHash) bool { return h.Block > holds })
		r.Read.To = min(r.Read.To, max(holds, r.Read.From-1))
		r.reorg = &reorg{holds: holds, head: head}
	}
	r.unchanged = span.NewSet(span.Range{From: 0, To: min(holds, r.Read.To)})
	r.Hashes = thin(append(r.Hashes, fresh...), head)
	return nil
}

// reorg is a change of blocks that a run has found and not yet stored.
type reorg struct {
	// holds is the newest block that is known to be unchanged, or -1.
	holds, head int64
}

// store drops what the old blocks confirmed, and the actions of those that the chain has not made again.
func (o *reorg) store(ctx context.Context, e *store.Edit) (store.Replaced, error) {
	if err := e.Unconfirm(ctx, o.holds); err != nil {
		return store.Replaced{}, err
	}
	return e.Retract(ctx, o.head)
}

// walkBack asks for the stored hashes, newest first, and returns the first block whose hash is the
// same, or -1. Forked is set if another came before it.
func (r *run) walkBack(ctx context.Context, head int64) (holds int64, forked bool, err error) {
	for _, stored := range slices.Backward(r.Hashes) {
		if stored.Block > head { // The provider may only be behind.
			continue
		}
		now, err := r.hashes(ctx, stored.Block, 0)
		if err != nil {
			return 0, false, err
		}
		if slices.Contains(now, stored) {
			return stored.Block, forked, nil
		}
		forked = forked || len(now) > 0
	}
	return -1, forked, nil
}

// hashes returns a block's hash, or none if no provider can tell it.
func (r *run) hashes(ctx context.Context, block int64, life time.Duration) ([]store.BlockHash, error) {
	hash, err := r.blockHashes.get(question{r.key.Chain, block}, life, func() (string, error) {
		return r.source.BlockHash(ctx, r.key.Chain, block)
	})
	if errors.Is(err, provider.ErrCannotTell) {
		return nil, nil
	}
	return []store.BlockHash{{Block: block, Hash: hash}}, err
}

// thin sorts hashes and keeps the oldest of each fourfold step in depth: about a dozen, which bound
// the blocks read again to a small multiple of a reorg's depth.
func thin(hashes []store.BlockHash, head int64) []store.BlockHash {
	slices.SortStableFunc(hashes, func(a, b store.BlockHash) int { return int(a.Block - b.Block) })
	step := func(h store.BlockHash) int {
		if h.Block > head {
			return -1
		}
		return (bits.Len64(uint64(head-h.Block)) + 1) / 2
	}
	return slices.CompactFunc(hashes, func(a, b store.BlockHash) bool { return step(a) == step(b) })
}
