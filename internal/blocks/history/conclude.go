package history

import (
	"context"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// conclude acts on a hearing that has found no fork.
func (w *Watch) conclude(ctx context.Context, h *hearing, suspects []int64) error {
	ceiling, err := h.ceiling(ctx)
	if err != nil {
		return err
	}
	if h.waiting == "" {
		w.tieCeiling = ceiling
		w.setAside(h)
		if err := w.setAnchors(ctx, h); err != nil {
			return err
		}
		w.warnIfUnheld(h)
	}
	w.noteSilent(h.silent())
	w.publish(h, ceiling, suspects)
	if h.waiting != "" {
		return nil
	}
	return h.checkResults(ctx)
}

// setAside keeps the odd nodes from work, and lets back those that have proved sound before all the others.
func (w *Watch) setAside(h *hearing) {
	for e, odd := range h.odd {
		before, isAside := w.aside[e]
		if !isAside {
			w.Log.Warn("endpoint is set aside", "endpoint", e.Name(), "reason", odd.reason)
			w.Source.SetAside(e, "set aside: "+odd.reason)
		}
		odd.outvoted = odd.outvoted || before.outvoted
		w.aside[e] = odd
	}
	if h.awaited() > 0 {
		return
	}
	for _, sound := range h.sound(h.witnesses) {
		if _, isAside := w.aside[sound.Endpoint]; isAside {
			delete(w.aside, sound.Endpoint)
			w.Source.SetAside(sound.Endpoint, "")
		}
	}
}

// setAnchors has the source check its batches against the newest stored block, and against the
// tips that have just passed, which a node is more likely to hold. With neither, it takes the tips
// of the nodes that are away, or else keeps the earlier anchors: without any, no batch is checked.
func (w *Watch) setAnchors(ctx context.Context, h *hearing) (err error) {
	stored := h.top.Mark
	if stored.Height > 0 && !stored.Hash.Known() {
		stored, err = hashes.AtOrBelow(ctx, w.DB.Pool, stored.Height)
	}
	anchors := []cosmos.Mark{stored}
	for _, sound := range h.sound(h.witnesses) {
		if _, isAside := w.aside[sound.Endpoint]; !isAside && sound.Tip.Height <= w.tieCeiling {
			anchors = append(anchors, sound.Tip)
		}
	}
	lacksHash := func(m cosmos.Mark) bool { return !m.Hash.Known() }
	anchors = slices.DeleteFunc(anchors, lacksHash)
	if len(anchors) == 0 {
		anchors = slices.DeleteFunc(h.awayTips, lacksHash)
	}
	if err == nil && len(anchors) > 0 {
		w.Source.SetAnchors(anchors)
	}
	return err
}

// warnIfUnheld says once that every node is pruned past all that is stored.
func (w *Watch) warnIfUnheld(h *hearing) {
	holdsSome := func(node *witness) bool { return node.Holds.From <= h.top.Height+1 }
	if w.toldUnheld || h.top.Height == 0 || len(h.witnesses) == 0 || len(h.away) > 0 || slices.ContainsFunc(h.witnesses, holdsSome) {
		return
	}
	w.toldUnheld = true
	w.Log.Warn("no node holds a stored height, so only the chain id and the blocks' times show that this is the stored chain")
}

func (w *Watch) noteSilent(silent []*fleet.Endpoint) {
	before := w.silentSince
	w.silentSince = map[*fleet.Endpoint]time.Time{}
	for _, e := range silent {
		since, known := before[e]
		if !known {
			since = time.Now()
		}
		w.silentSince[e] = since
	}
}

func (w *Watch) publish(h *hearing, ceiling int64, suspects []int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	v := &w.verdict
	v.Ceiling = ceiling
	v.Tie = h.tie
	v.Waiting = h.waiting
	v.AboveTips = h.aboveEveryTip()
	if v.AboveTips.Empty() {
		v.AboveTipsSince = time.Time{}
	} else if v.AboveTipsSince.IsZero() {
		v.AboveTipsSince = time.Now()
	}
	for _, height := range suspects {
		if h.waiting != "" {
			w.suspects[height] = true
		} else if len(h.sound(h.witnesses)) > 0 {
			w.upheld[height]++
		}
	}
}
