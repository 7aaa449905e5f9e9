package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// fork is where the stored blocks leave the chain.
type fork struct {
	heights span.Range // from just above the last common height; open-ended unless the chain is stored again higher up
	stored  span.Set   // those of them that are covered
	wrong   trace
	nodes   string // the names of the nodes that have other blocks
	// refusal is set in place of all else if there is no common height in reach.
	refusal error
}

// findFork takes the word of the nodes that are against a stored block.
func (h *hearing) findFork(ctx context.Context, against []testimony) error {
	var rivals []*witness
	for _, t := range against {
		rivals = append(rivals, t.witness)
	}
	// The one that reaches furthest back is the most likely to hold a common height.
	t := slices.MinFunc(against, func(a, b testimony) int { return cmp.Compare(a.Holds.From, b.Holds.From) })
	common, err := h.lastCommon(ctx, t)
	if err != nil {
		return err
	}
	found := &fork{heights: span.Range{From: common + 1}, wrong: t.on, nodes: names(rivals)}
	if common > 0 {
		found.heights.To, err = h.lastWrong(ctx, t)
	}
	if err == nil && common > 0 {
		found.stored, err = coverage.CoveredByAny(ctx, h.DB.Pool, found.heights)
	}
	switch {
	case err != nil:
		return err
	case t.failed != nil:
		h.waiting = fmt.Sprintf("the blocks of %s are not the stored ones, and the last common one cannot be found yet: %s",
			found.nodes, t.Endpoint.Redact(t.failed.Error()))
		return nil
	case t.on.Height == 0:
		found.refusal = h.otherChain("block %d of %s is newer than the stored block %d", t.Tip.Height, found.nodes, h.top.Height)
	case common == 0:
		found.refusal = h.otherChain("block %d of %s is not the stored one, and no earlier block is the same", t.on.Height, found.nodes)
	case found.stored.Len() > hashes.Depth:
		found.refusal = h.otherChain("the last block that it has in common with %s is %d, which is more than %d stored heights back",
			found.nodes, common, hashes.Depth)
	}
	if found.refusal != nil && h.awaited() > 0 {
		h.waiting = fmt.Sprintf("the blocks of %s are not the stored ones; waiting for the other nodes to answer", found.nodes)
		return nil
	}
	h.fork = found
	return nil
}

func (h *hearing) otherChain(format string, args ...any) error {
	return hopeless.Errorf("%w of the id %q, as after a reset: %s. Nothing was deleted or stored. "+
		"Use nodes of the stored chain",
		coverage.ErrOtherChain, h.Source.ChainID(), fmt.Sprintf(format, args...))
}

// lastCommon returns the highest height below a wrong trace that is known to be on the node's chain, or 0.
func (h *hearing) lastCommon(ctx context.Context, t testimony) (common int64, err error) {
	lowestWrong := t.on
	_, err = descend(max(0, t.Holds.From-2), t.on.Height, func(height int64) (int64, error) {
		below, err := h.traceAtOrBelow(ctx, height)
		switch t.judge(ctx, below) {
		case differs:
			lowestWrong = below
			return below.Height, err
		case agrees:
			common = below.Height
		}
		return 0, err
	})
	// The lowest stored block may be the very first of the fork.
	parent := trace{Mark: cosmos.Mark{Height: lowestWrong.Height - 1, Links: cosmos.Links{Hash: lowestWrong.Parent}}}
	if err == nil && parent.Height > common && parent.Hash.Known() && t.judge(ctx, parent) == agrees {
		common = parent.Height
	}
	return common, err
}

// lastWrong returns the height before the first trace above a wrong one that is on the node's
// chain again, or anyHeight if there is none.
func (h *hearing) lastWrong(ctx context.Context, t testimony) (int64, error) {
	highest, err := h.traceAtOrBelow(ctx, t.top())
	if err != nil || highest.Height <= t.on.Height || t.judge(ctx, highest) != agrees {
		return anyHeight, err
	}
	wrong, right := t.on.Height, highest.Height
	for right-wrong > 1 {
		middle := wrong + (right-wrong)/2
		below, err := h.traceAtOrBelow(ctx, middle)
		if err != nil {
			return 0, err
		}
		if below.Height > wrong && t.judge(ctx, below) == agrees {
			right = below.Height
		} else {
			wrong = middle
		}
	}
	return wrong, nil
}

// descend returns the height just below a run of wrong ones that ends at wrong, or floor. It takes
// ever longer steps down, and then halves. test returns a wrong height up to the one it is given, or 0.
func descend(floor, wrong int64, test func(height int64) (int64, error)) (int64, error) {
	for step := int64(1); wrong-floor > 1; step = min(2*step, anyHeight) {
		height := max(wrong-step, floor+(wrong-floor)/2)
		lower, err := test(height)
		switch {
		case err != nil:
			return 0, err
		case lower > 0:
			wrong = lower
		default:
			floor = height
		}
	}
	return wrong - 1, nil
}
