package history

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// checkResults checks the results that were stored before the next block was there to vouch for
// them. A height that fails is removed, so that it is fetched again.
func (h *hearing) checkResults(ctx context.Context) error {
	var highest *witness
	for _, w := range h.sound(h.witnesses) {
		if highest == nil || w.top() > highest.top() {
			highest = w
		}
	}
	if highest == nil {
		return nil
	}
	unchecked, err := hashes.Unchecked(ctx, h.DB.Pool, span.Range{From: highest.Holds.From, To: highest.top() - 1})
	if err != nil {
		return err
	}
	for _, m := range unchecked {
		next := highest.ask(ctx, question{height: m.Height + 1})
		switch {
		case next.Height == 0 || next.Parent.Differs(m.Hash):
		case !next.ParentResults.Differs(m.UncheckedResults) || h.areExcused(ctx, m):
			err = hashes.Vouch(ctx, h.DB, m)
		default:
			err = h.remove(ctx, span.At(m.Height), m, Replacement{Heights: span.Set{span.At(m.Height)}, WrongResults: true})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// areExcused reports whether the source, which now knows the next header too, still gives the same
// results. It does on a chain that hashes them by another rule.
func (h *hearing) areExcused(ctx context.Context, m cosmos.Mark) bool {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	batch, err := h.Source.Fetch(ctx, source.Request{Heights: span.At(m.Height), Filter: cosmos.Filter{AllResults: true}})
	if err != nil {
		return false
	}
	defer batch.Release()
	again := &batch.Blocks[0]
	return again.ResultsHash == m.UncheckedResults && !again.UncheckedResults.Known()
}
