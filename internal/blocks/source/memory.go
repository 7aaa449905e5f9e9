package source

import (
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/fleet"
)

// Limits on what a fetch keeps in memory. Replies are streamed, so only wanted events count.
// A "pass" is the right to keep more than BatchBytes.
const (
	// BatchBytes is the most that a fetch keeps without a pass. There is one pass for history and
	// one for the tip. Batches are sized to stay below it.
	BatchBytes = 4 << 20
	// overrunBytes is how far a batch that was misjudged goes on, with the pass, rather than
	// throw away a reply that the node has already rendered.
	overrunBytes = 24 << 20
	// BlockBytes is the most that a fetch of one height keeps.
	BlockBytes = 256 << 20

	// What an event and a transaction take, besides the event's attributes.
	EventBytes = 48
	TxBytes    = 72
	// What a transaction's detail takes, besides its bytes, and what a vote does.
	DetailBytes = 200
	VoteBytes   = 42
)

// ErrFull ends the reading of a batch that keeps too much. Its blocks that are whole are used.
var ErrFull = errors.New("the heights are too large to fetch together")

// memory is a batch's account of what it keeps.
type memory struct {
	kept    int
	pass    chan struct{} // holds one token while some batch is past BatchBytes
	hasPass bool
	overran bool
}

func (m *memory) release() {
	if m.hasPass {
		<-m.pass
		m.hasPass = false
	}
}

// Charge accounts for bytes that the batch is about to keep. It may wait for the pass.
func (b *Batch) Charge(ctx context.Context, bytes int) error {
	b.memory.kept += bytes
	if b.memory.kept <= BatchBytes {
		return nil
	}
	return b.goOver(ctx)
}

func (b *Batch) goOver(ctx context.Context) error {
	m := &b.memory
	switch {
	case len(b.Blocks) > 1 && m.kept > overrunBytes && !m.overran:
		m.overran = true // once, so that the blocks before this one can still be made whole
		return fleet.Abort(ErrFull)
	case m.kept > BlockBytes:
		return fleet.Faultf(fleet.TooLarge, "the wanted events of height %d are larger than the limit of %d MiB", b.Heights.From, BlockBytes>>20)
	case m.hasPass:
		return nil
	}
	select {
	case m.pass <- struct{}{}:
		m.hasPass = true
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Refund accounts for charged bytes that the batch has let go.
func (b *Batch) Refund(bytes int) { b.memory.kept -= bytes }

// Full reports whether a reader that goes a height at a time should end the batch here.
func (b *Batch) Full() bool { return b.memory.kept >= keptTarget }
