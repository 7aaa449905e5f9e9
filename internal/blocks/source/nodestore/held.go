package nodestore

import (
	"sort"

	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// samples is how many steps the search for results takes across a store.
const samples = 256

// heightsWithResults narrows the blocks of a store to those from the first with results to the
// last. A node may prune results sooner than blocks, or discard them for a part of its life.
// Gaps within the range are reported by height when they are read.
func heightsWithResults(blocks span.Range, has func(height int64) bool) span.Range {
	// A node of CometBFT 1.x that discards results still keeps the newest, which alone proves nothing.
	if blocks.Len() > 2 && !has(blocks.To-1) && !has(blocks.To-2) {
		blocks.To--
	}
	below := firstWhere(blocks.Len(), func(i int64) bool { return has(blocks.From + i) })
	if below == blocks.Len() {
		return span.Range{From: 1}
	}
	blocks.From += below
	blocks.To -= firstWhere(blocks.Len(), func(i int64) bool { return has(blocks.To - i) })
	return blocks
}

// firstWhere returns where the first run of numbers below count that pass a test begins, or count.
// It may overlook a run that is shorter than a step, unless that is at either end.
func firstWhere(count int64, passes func(int64) bool) int64 {
	step := count/samples + 1
	for failed := int64(-1); failed < count-1; {
		next := min(failed+step, count-1)
		if failed < 0 {
			next = 0
		}
		if passes(next) {
			first := failed + 1
			return first + int64(sort.Search(int(next-first), func(i int) bool { return passes(first + int64(i)) }))
		}
		failed = next
	}
	return count
}
