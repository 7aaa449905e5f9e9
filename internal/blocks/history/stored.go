package history

import (
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// stance is what a node's chain says of a trace.
type stance int

const (
	cannotTell stance = iota
	agrees
	differs
)

// testimony is one node's stance on one trace.
type testimony struct {
	*witness
	on     trace
	stance stance
}

// judge compares a trace with the node's block at its height. The first block of a chain proves
// nothing, since a chain that is reset from the same genesis file begins with the same one.
func (w *witness) judge(ctx context.Context, t trace) stance {
	if t.Height == 0 {
		return cannotTell
	}
	if t.Hash.Known() && t.Parent.Known() && w.namedByTip(t.Height) == t.Hash {
		return agrees
	}
	block := w.ask(ctx, question{height: t.Height, withTxs: t.tx.Known()})
	if t.tx.Known() && !t.isOf(block) && len(block.txs) > 0 && t.hasTimeOf(block) {
		block = w.ask(ctx, question{height: t.Height, withTxs: true, ofWrappers: true})
	}
	switch {
	case block.Height == 0:
		return cannotTell
	case !t.isOf(block):
		return differs
	case block.isFirst:
		return cannotTell
	}
	return agrees
}

// testify has each node judge the highest trace that it can, up to a height.
func (h *hearing) testify(ctx context.Context, upTo int64) ([]testimony, error) {
	all := make([]testimony, len(h.witnesses))
	for i, w := range h.witnesses {
		height := w.top()
		if upTo < anyHeight {
			height = min(upTo, max(height, w.Holds.To))
		}
		t, err := h.traceAtOrBelow(ctx, height)
		if err != nil {
			return nil, err
		}
		all[i] = testimony{witness: w, on: t}
	}
	err := askAll(ctx, h.witnesses, func(ctx context.Context, i int) bool {
		t := &all[i]
		t.stance = t.judge(ctx, t.on)
		// A chain's times only rise, so a young chain shows even where it is too short to compare.
		if t.stance == cannotTell && t.failed == nil && t.Tip.Height < h.top.Height && t.Tip.Time.After(h.top.Time) {
			t.on = trace{}
			t.stance = differs
		}
		return t.stance != cannotTell
	})
	return all, err
}

// compareWithStored settles what to do about the nodes whose blocks are not the stored ones.
func (h *hearing) compareWithStored(ctx context.Context, upTo int64) error {
	all, err := h.testify(ctx, upTo)
	if err != nil {
		return err
	}
	var (
		against    []testimony
		rivals     []*witness
		supporters []*witness
		disputed   = anyHeight
	)
	for _, t := range all {
		if _, isOdd := h.odd[t.Endpoint]; t.stance == differs && !isOdd {
			against = append(against, t)
			rivals = append(rivals, t.witness)
			disputed = min(disputed, t.on.Height)
		}
	}
	if len(against) == 0 {
		return nil
	}
	for _, t := range all {
		if t.stance == agrees && t.on.Height >= disputed {
			supporters = append(supporters, t.witness)
		}
	}
	// Nodes that have lost a vote do not win it through the absence of the others.
	wereOutvoted := !slices.ContainsFunc(rivals, func(w *witness) bool { return !h.aside[w.Endpoint].outvoted })
	switch {
	case h.tie != "" || len(rivals) <= len(supporters):
		h.overrule(against, supporters)
	case wereOutvoted && len(rivals) <= len(supporters)+len(h.silent()):
		h.overrule(against, supporters)
	case len(rivals) <= len(supporters)+h.awaited():
		h.waiting = fmt.Sprintf("the blocks of %s are not the stored ones; waiting for the other nodes to answer", names(rivals))
	default:
		return h.findFork(ctx, against)
	}
	return nil
}

// overrule keeps what is stored, and sets aside the nodes that have other blocks.
func (h *hearing) overrule(against []testimony, supporters []*witness) {
	var rivals []*witness
	for _, t := range against {
		rivals = append(rivals, t.witness)
		reason := fmt.Sprintf("its block %d is not the stored one", t.on.Height)
		if t.on.Height == 0 {
			reason = fmt.Sprintf("its block %d is newer than the stored block %d", t.Tip.Height, h.top.Height)
		}
		h.odd[t.Endpoint] = oddity{reason, h.aside[t.Endpoint].outvoted || len(against) < len(supporters)}
	}
	for _, w := range supporters {
		delete(h.odd, w.Endpoint)
	}
	if h.tie == "" && len(rivals) == len(supporters) {
		h.tie = fmt.Sprintf("%s and %s have different histories, and neither side is a majority", names(supporters), names(rivals))
	}
}

// ceiling returns the highest height that may be fetched.
func (h *hearing) ceiling(ctx context.Context) (int64, error) {
	switch {
	case h.waiting != "":
		return 0, nil
	case h.tie == "" && h.verdict.Tie != "" && h.awaited() > 0:
		h.tie = h.verdict.Tie // a side that has missed one answer has not lost
		return h.tieCeiling, nil
	}
	return h.lastAgreed(ctx)
}

// aboveEveryTip returns the stored heights that no node has reached, if there are live nodes.
func (h *hearing) aboveEveryTip() span.Range {
	above := span.Range{From: anyHeight, To: h.top.Height}
	for _, w := range h.witnesses {
		if !w.Kind.Local {
			above.From = 0
		}
	}
	for _, w := range h.witnesses {
		above.From = max(above.From, w.top()+1, w.Holds.To+1)
	}
	return above
}
