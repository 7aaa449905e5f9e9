package cosmos

import (
	"context"
	"errors"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

// Limits on what a fetch keeps in memory. Replies are streamed, so only wanted events count.
const (
	// BatchBytes is the most that a fetch of several heights keeps.
	BatchBytes = 4 << 20
	// BlockBytes is the most that a fetch of one height keeps. Only one fetch at a time goes
	// past BatchBytes.
	BlockBytes = 256 << 20

	eventBytes, txBytes = 48, 36
	maxTxs              = 1 << 20 // in one block
)

// ErrBatchTooBig means that the heights hold more than BatchBytes: ask for fewer.
var ErrBatchTooBig = errors.New("the heights are too large to fetch together")

// Batch is the blocks of a range, in order. Its events point into memory that Release recycles.
type Batch struct {
	Blocks []Block
	From   *fleet.Endpoint
	// Decoding is the time spent on the replies, less the waits for their bytes.
	Decoding time.Duration

	heights span.Range
	arena   arena
	size    int
	// oversize is the client's one pass for going over BatchBytes.
	oversize chan struct{}
	hasPass  bool
}

func newBatch(heights span.Range, from *fleet.Endpoint, oversize chan struct{}) *Batch {
	return &Batch{Blocks: make([]Block, heights.Len()), From: from, heights: heights, oversize: oversize}
}

// Size returns about how many bytes the batch keeps.
func (b *Batch) Size() int { return b.size }

// Release gives the batch's memory back. Nothing of it may be used afterwards.
func (b *Batch) Release() {
	if b.hasPass {
		<-b.oversize
	}
	b.arena.release()
	b.Blocks, b.hasPass = nil, false
}

// block returns the block at a height, or nil if the batch has none there.
func (b *Batch) block(height int64) *Block {
	if !b.heights.Contains(height) {
		return nil
	}
	return &b.Blocks[height-b.heights.From]
}

// charge accounts for bytes that the batch is about to keep.
func (b *Batch) charge(ctx context.Context, bytes int) error {
	switch b.size += bytes; {
	case b.size <= BatchBytes:
		return nil
	case len(b.Blocks) > 1:
		return fleet.Abort(ErrBatchTooBig)
	case b.size > BlockBytes:
		return fleet.Faultf(fleet.TooLarge, "the wanted events of height %d are larger than the limit of %d MiB", b.heights.From, BlockBytes>>20)
	case b.hasPass:
		return nil
	}
	select {
	case b.oversize <- struct{}{}:
		b.hasPass = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
