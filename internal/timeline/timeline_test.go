package timeline_test

import (
	"context"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/timeline"
)

func TestSearchFindsTheFirstBlockAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		first := rapid.Int64Range(0, 5000).Draw(t, "first")
		head := first + rapid.Int64Range(0, 500_000_000).Draw(t, "length")
		perSecond := rapid.Int64Range(1, 4).Draw(t, "blocks a second")
		second := rapid.Int64Range(0, head/perSecond+3).Draw(t, "second")
		want, probes := min(max(second*perSecond, first), head), 0
		blocks := timeline.Timeline{TimeOf: func(_ context.Context, block int64) (time.Time, error) {
			probes++
			if block < first || block > head || head-block > 8*(head-want+1) {
				t.Fatalf("block %d was probed", block)
			}
			return time.Unix(block/perSecond, 0), nil
		}}
		for range 2 {
			if got, err := blocks.Search(t.Context(), first, head, time.Unix(second, 0)); got != want || err != nil || probes > 50 {
				t.Fatalf("found %d in %d probes, want %d: %v", got, probes, want, err)
			}
		}
	})
}

func TestSearchNeedsOnlyTheBlocksThatItIsAskedAbout(t *testing.T) {
	const head, oldest = 20_000_000, 19_500_000
	blocks := timeline.Timeline{TimeOf: func(_ context.Context, block int64) (time.Time, error) {
		if block < oldest {
			return time.Time{}, fleet.Faultf(fleet.NoResults, "no such block")
		}
		return time.Unix(block, 0), nil
	}}
	if got, err := blocks.Search(t.Context(), 0, head, time.Unix(oldest+1, 0)); got != oldest+1 || err != nil {
		t.Errorf("found %d: %v", got, err)
	}
	if got, err := blocks.Search(t.Context(), 0, head, time.Unix(oldest-1, 0)); fleet.ClassOf(err) != fleet.NoResults {
		t.Errorf("before the oldest block, found %d: %v", got, err)
	}
}
