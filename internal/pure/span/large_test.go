package span

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestALargeSetAgreesWithASet(t *testing.T) {
	var comb Set
	for n := range int64(5 * chunkRanges) {
		comb = append(comb, Range{4*n + 1, 4*n + 2})
	}
	// Mostly near the ends of chunks, where a change can reach into two of them.
	height := rapid.Custom(func(t *rapid.T) int64 {
		return max(1, 4*chunkRanges*rapid.Int64Range(0, 6).Draw(t, "chunk")+rapid.Int64Range(-6, 6).Draw(t, "offset"))
	})
	small := rapid.Custom(func(t *rapid.T) Set {
		return NewSet(Range{height.Draw(t, "from"), height.Draw(t, "to")}, At(height.Draw(t, "one")))
	})
	rapid.Check(t, func(t *rapid.T) {
		want := comb[:rapid.SampledFrom([]int{0, 3, len(comb)}).Draw(t, "ranges")]
		got := NewLarge(want)
		for range 8 {
			before, wantBefore := got, want
			other := small.Draw(t, "change")
			if rapid.Bool().Draw(t, "add") {
				got, want = got.Union(other), want.Union(other)
			} else {
				got, want = got.Subtract(other), want.Subtract(other)
			}
			if !slices.Equal(got.Set(), want) || got.Hull() != want.Hull() || !slices.Equal(before.Set(), wantBefore) {
				t.Fatalf("got %v, want %v", got.Set(), want)
			}
			within := small.Draw(t, "within")
			common := want.Intersect(within)
			down := slices.Collect(got.Down(within))
			slices.Reverse(down)
			if !slices.Equal(got.Intersect(within), common) || !slices.Equal(down, common) ||
				got.HullWithin(within) != common.Hull() || got.Overlaps(within) != (len(common) > 0) || want.Count(within.Hull()) != want.Within(within.Hull()).Len() {
				t.Fatalf("within %v: got %v, want %v", within, got.Intersect(within), common)
			}
		}
	})
}
