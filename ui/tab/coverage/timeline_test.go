package coverage

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

func TestCellsCoverEveryHeight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.Int64Range(1, span.MaxHeight).Draw(t, "from")
		r := ruler{span.Range{From: from, To: rapid.Int64Range(from, span.MaxHeight).Draw(t, "to")}, rapid.IntRange(1, 2000).Draw(t, "cells")}
		var all span.Set
		for cell := range r.cells {
			all = all.Add(r.heights(cell))
		}
		height := rapid.Int64Range(r.From, r.To).Draw(t, "height")
		if len(all) != 1 || all[0] != r.Range || !r.heights(r.cellOf(height)).Contains(height) {
			t.Fatalf("the cells hold %v, and %d is placed in %v", all, height, r.heights(r.cellOf(height)))
		}
	})
}

func anyRange(t *rapid.T) span.Range {
	from := rapid.Int64Range(1, 60).Draw(t, "from")
	return span.Range{From: from, To: from + rapid.Int64Range(0, 20).Draw(t, "more")}
}

func TestCountsAgreeWithAskingOfEachHeight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set := func() span.Set { return span.NewSet(rapid.SliceOfN(rapid.Custom(anyRange), 0, 3).Draw(t, "set")...) }
		c := monitor.Coverage{Window: span.Range{From: 10, To: 60}, Indexed: set(), Expired: set(), InFlight: set(), Dead: set(), Dismissed: set(), Unreachable: set()}
		asked := anyRange(t)
		var want tally
		for h := max(asked.From, 10); h <= min(asked.To, 60); h++ {
			switch {
			case c.Indexed.Contains(h):
				want[indexed]++
			case c.Expired.Contains(h):
				want[expired]++
			case c.InFlight.Contains(h):
				want[inFlight]++
			case c.Dead.Contains(h):
				want[dead]++
			case c.Dismissed.Contains(h):
				want[dismissed]++
			case c.Unreachable.Contains(h):
				want[unreachable]++
			default:
				want[missing]++
			}
		}
		got := newTimeline(c).count(asked)
		if got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		if solid := got.cell() == looks[indexed].Cell; solid != (want[indexed] > 0 && want == tally{indexed: want[indexed], expired: want[expired]}) {
			t.Fatalf("%v is drawn as %c", want, got.cell().Glyph)
		}
	})
}
