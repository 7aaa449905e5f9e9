package history

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const anyHeight = span.MaxHeight

// hearing is one comparison of the nodes with each other and with the database. It changes nothing.
type hearing struct {
	*Watch
	witnesses []*witness
	away      []*fleet.Endpoint // may be of the chain, and cannot be asked
	awayTips  []cosmos.Mark     // last shown by the nodes of the chain that take no work now
	traces    map[int64]trace   // by the height up to which they were sought
	top       trace

	// What it finds:
	odd     map[*fleet.Endpoint]oddity
	camps   [][]*witness // of a tie between nodes
	tie     string
	waiting string // why a difference from the database is not settled yet
	fork    *fork
}

// oddity is why a node is set aside.
type oddity struct {
	reason   string
	outvoted bool // it lost a vote, as opposed to being on the wrong side of a tie
}

// convene begins a hearing. One that is afresh asks the nodes anew for all that it goes by.
func (w *Watch) convene(afresh bool) *hearing {
	h := &hearing{Watch: w, traces: map[int64]trace{}, odd: map[*fleet.Endpoint]oddity{}}
	chain := w.Source.ChainID()
	for _, n := range w.Source.Nodes() {
		state, _, cause := n.Endpoint.State()
		_, isAside := w.aside[n.Endpoint]
		switch {
		case state == fleet.Disabled || n.ChainID != "" && (n.ChainID != chain || n.Holds.Empty()):
		case state == fleet.Healthy || isAside && cause != nil && cause.Class == fleet.WrongChain:
			said := w.answers[n.Endpoint]
			if afresh || said == nil || said.tip != n.Tip.Hash || !n.Tip.Hash.Known() {
				said = &answers{tip: n.Tip.Hash, said: map[question]answer{}}
				w.answers[n.Endpoint] = said
			}
			h.witnesses = append(h.witnesses, &witness{Node: n, source: w.Source, answers: said, trustsTip: !afresh})
		case n.ChainID == "" || n.Usable() || isAside:
			h.away = append(h.away, n.Endpoint)
		}
		if state != fleet.Healthy && state != fleet.Disabled && n.ChainID == chain && !isAside {
			h.awayTips = append(h.awayTips, n.Tip)
		}
	}
	return h
}

// hear compares the nodes' tips, and then the stored blocks at the tips and at the suspects' heights.
func (h *hearing) hear(ctx context.Context, suspects []int64) (err error) {
	h.top, err = h.traceAtOrBelow(ctx, anyHeight)
	if err != nil {
		return err
	}
	if err := h.compareNodes(ctx); err != nil {
		return err
	}
	for _, upTo := range append([]int64{anyHeight}, suspects...) {
		err := h.compareWithStored(ctx, upTo)
		if err != nil || h.fork != nil || h.waiting != "" {
			return err
		}
	}
	// Without a stored hash there is no anchor either, so nothing would check the fetches.
	if h.top.Height > 0 && !h.top.Hash.Known() && len(h.sound(h.witnesses)) == 0 && len(h.odd) == 0 && h.awaited() > 0 {
		h.waiting = fmt.Sprintf("no node has yet given block %d to compare with its stored rows", h.top.Height)
	}
	return nil
}

// sound returns the witnesses against which nothing has been found.
func (h *hearing) sound(among []*witness) []*witness {
	return slices.DeleteFunc(slices.Clone(among), func(w *witness) bool {
		_, isOdd := h.odd[w.Endpoint]
		return isOdd || w.failed != nil
	})
}

// silent returns the nodes that have had no say.
func (h *hearing) silent() []*fleet.Endpoint {
	silent := slices.Clone(h.away)
	for _, w := range h.witnesses {
		if w.failed != nil {
			silent = append(silent, w.Endpoint)
		}
	}
	return silent
}

// awaited counts the silent nodes that are still waited for.
func (h *hearing) awaited() (count int) {
	for _, e := range h.silent() {
		if since, known := h.silentSince[e]; !known || time.Since(since) < h.Grace {
			count++
		}
	}
	return count
}

// compareNodes has the nodes vote on the block at each one's tip. It goes upwards, so that those
// which are behind have their say.
func (h *hearing) compareNodes(ctx context.Context) error {
	var tops []int64
	for _, w := range h.witnesses {
		tops = append(tops, w.top())
	}
	slices.Sort(tops)
	for _, height := range slices.Compact(tops) {
		camps, err := vote(ctx, h.sound(h.witnesses), height)
		if err != nil {
			return err
		}
		if len(camps) < 2 {
			continue
		}
		if len(camps[0]) == len(camps[1]) {
			h.camps = camps
			h.tie = fmt.Sprintf("%s and %s have different blocks at height %d, and neither side is a majority", names(camps[0]), names(camps[1]), height)
			return nil
		}
		for _, w := range slices.Concat(camps[1:]...) {
			h.odd[w.Endpoint] = oddity{fmt.Sprintf("its block %d is not that of the majority (%s)", height, names(camps[0])), true}
		}
	}
	return nil
}

// vote groups the witnesses that have a height by its hash, the largest group first.
func vote(ctx context.Context, all []*witness, height int64) ([][]*witness, error) {
	voters := slices.DeleteFunc(slices.Clone(all), func(w *witness) bool { return !w.holds(height) })
	if len(voters) < 2 || allNameOneBlock(voters, height) {
		return nil, nil
	}
	said := make([]cosmos.Hash, len(voters))
	err := askAll(ctx, voters, func(ctx context.Context, i int) bool {
		said[i] = voters[i].ask(ctx, question{height: height}).Hash
		return said[i].Known()
	})
	byHash := map[cosmos.Hash][]*witness{}
	for i, hash := range said {
		if hash.Known() {
			byHash[hash] = append(byHash[hash], voters[i])
		}
	}
	return slices.SortedFunc(maps.Values(byHash), func(a, b []*witness) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return a[0].Endpoint.Index() - b[0].Endpoint.Index()
	}), err
}

// allNameOneBlock spares all requests where the nodes are in step, or one block apart.
func allNameOneBlock(voters []*witness, height int64) bool {
	first := voters[0].namedByTip(height)
	return first.Known() && !slices.ContainsFunc(voters, func(w *witness) bool { return w.namedByTip(height) != first })
}

// namedByTip returns the hash that the node's tip gives for a height, if it does. It can show
// that blocks are the same, but not that they differ: some chains name parents in another way.
func (w *witness) namedByTip(height int64) cosmos.Hash {
	switch {
	case w.trustsTip && height == w.Tip.Height:
		return w.Tip.Hash
	case w.trustsTip && height == w.Tip.Height-1:
		return w.Tip.Parent
	}
	return cosmos.Hash{}
}

// lastAgreed returns the highest height at which the sound nodes of a tie have the same block, or
// anyHeight if only one side is left.
func (h *hearing) lastAgreed(ctx context.Context) (int64, error) {
	var sides []*witness
	shared := span.Range{From: 1, To: anyHeight}
	for _, camp := range h.camps {
		if sound := h.sound(camp); len(sound) > 0 {
			sides = append(sides, sound[0])
			shared = shared.Intersect(span.Range{From: sound[0].Holds.From, To: sound[0].top()})
		}
	}
	if len(sides) < 2 {
		return anyHeight, nil
	}
	if h.verdict.Tie != "" && h.tieCeiling < anyHeight {
		return h.tieCeiling, nil
	}
	return descend(shared.From-1, shared.To+1, func(height int64) (int64, error) {
		camps, err := vote(ctx, sides, height)
		if len(camps) > 1 {
			return height, err
		}
		return 0, err
	})
}
