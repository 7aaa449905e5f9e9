package source

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const keptEnds = 4096

// anchors are blocks known to be of the right history. A batch that joins nothing stored cannot
// be checked by its parent, so its node must show that it still has one of these.
type anchors struct {
	mu    sync.Mutex
	marks []cosmos.Mark // highest first
	// ends has the last hash of recent batches that passed. What follows one needs no anchor.
	ends map[int64]cosmos.Hash
}

// SetAnchors implements Source.
func (p *Pool) SetAnchors(marks []cosmos.Mark) {
	marks = slices.SortedFunc(slices.Values(marks), func(a, b cosmos.Mark) int { return cmp.Compare(b.Height, a.Height) })
	p.anchors.mu.Lock()
	defer p.anchors.mu.Unlock()
	p.anchors.marks = slices.CompactFunc(marks, func(a, b cosmos.Mark) bool { return a.Height == b.Height })
}

// anchoring is what one batch is checked against.
type anchoring struct {
	all, held []cosmos.Mark // highest first
	parent    cosmos.Hash   // the end of the batch before it, if that has passed
	shown     cosmos.Mark   // what the reader got in passing
}

func (a *anchors) planFor(first int64, holds span.Range) anchoring {
	a.mu.Lock()
	defer a.mu.Unlock()
	held := slices.DeleteFunc(slices.Clone(a.marks), func(m cosmos.Mark) bool { return !holds.Contains(m.Height) })
	return anchoring{all: a.marks, held: held, parent: a.ends[first-1]}
}

func (a *anchors) notePassed(last *cosmos.Block) {
	if !last.Parent.Known() {
		return // a chain that is reset may begin with the same block
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.ends == nil || len(a.ends) >= keptEnds {
		a.ends = map[int64]cosmos.Hash{}
	}
	a.ends[last.Height] = last.Hash
}

// WantsAnchor returns a height outside the batch whose header is worth a reader's asking for in
// passing, after the batch's own, or 0. It otherwise costs a request of its own.
func (b *Batch) WantsAnchor() int64 {
	a := &b.anchoring
	if len(a.held) == 0 || a.parent.Known() || b.Heights.Contains(a.held[0].Height) || a.held[0].Height == b.Heights.From-1 {
		return 0
	}
	return a.held[0].Height
}

// SetAnchor stores the header that WantsAnchor named.
func (b *Batch) SetAnchor(h cosmos.Header) {
	b.anchoring.shown = cosmos.Mark{Height: h.Height, Links: h.Links}
}

// checkAnchors fails a whole batch that comes from another history than the anchors.
func (p *Pool) checkAnchors(ctx context.Context, batch *Batch) error {
	a := &batch.anchoring
	if len(a.all) == 0 {
		return nil
	}
	first, last := &batch.Blocks[0], &batch.Blocks[len(batch.Blocks)-1]
	if first.Parent.Known() && first.Parent == a.parent {
		p.anchors.notePassed(last)
		return nil
	}
	var failure error
	for _, anchor := range a.held {
		hash, err := p.hashAt(ctx, batch, anchor)
		switch class := fleet.ClassOf(err); {
		case class == fleet.Behind || class == fleet.Pruned:
		case class == fleet.RateLimited || ctx.Err() != nil:
			return cmp.Or(err, ctx.Err())
		case err != nil:
			failure = err
		case hash.Differs(anchor.Hash):
			return blameless("has another history: its block %d is not the known one", anchor.Height)
		default:
			p.anchors.notePassed(last)
			return nil
		}
	}
	if failure != nil {
		batch.From.Note(failure)
		return blameless("gave no block that shows its history: %s", detailOf(failure))
	}
	// It has none of them, as while it catches up. Then its blocks must at least be older.
	for _, anchor := range a.all {
		if last.Height < anchor.Height && last.Time.After(anchor.Time) {
			return blameless("has another history: its block %d is newer than the known block %d", last.Height, anchor.Height)
		}
	}
	return nil
}

// hashAt returns the hash that the batch's node has at an anchor's height.
func (p *Pool) hashAt(ctx context.Context, batch *Batch, anchor cosmos.Mark) (cosmos.Hash, error) {
	switch {
	case batch.Heights.Contains(anchor.Height):
		return batch.Block(anchor.Height).Hash, nil
	case batch.anchoring.shown.Height == anchor.Height:
		return batch.anchoring.shown.Hash, nil
	case batch.Heights.From-1 == anchor.Height && batch.Blocks[0].Parent == anchor.Hash:
		return anchor.Hash, nil
	}
	shown, err := p.readMark(ctx, batch.node, anchor.Height)
	return shown.Hash, err
}

// blameless returns a fault that is held against neither the node nor the heights: the chain
// itself may have changed.
func blameless(format string, args ...any) error {
	return fleet.Faultf(fleet.Behind, format, args...)
}
