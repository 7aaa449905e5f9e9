package web

import (
	"slices"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

func TestLongListsOfRangesLeaveOutTheirMiddleAndSaySo(t *testing.T) {
	// Of each four heights, one is indexed, one is dead and two are missing.
	c := monitor.Coverage{Window: span.Range{From: 1, To: 200_000}}
	for height := int64(1); height < c.Window.To; height += 4 {
		c.Indexed = append(c.Indexed, span.At(height))
		c.Dead = append(c.Dead, span.At(height+1))
	}
	all := newHandlerStatus(monitor.Handler{}, c, c.Window, true)
	if !slices.Equal(all.Ranges, c.Indexed) || !slices.Equal(all.FailedRanges, c.Dead) || all.Gaps.Len() != 100_000 || all.Unlisted != (span.Range{}) {
		t.Fatalf("asked for all: %v, %v, %v, unlisted %v", all.Ranges, all.FailedRanges, all.Gaps, all.Unlisted)
	}
	short := newHandlerStatus(monitor.Handler{}, c, c.Window, false)
	if short.ChainPct != 25 || short.CoveredEnd != all.CoveredEnd || len(short.Ranges) != 2*listedRanges {
		t.Errorf("%v %% up to %d, in %d ranges", short.ChainPct, short.CoveredEnd, len(short.Ranges))
	}
	for _, lists := range [][2]span.Set{{short.Ranges, all.Ranges}, {short.Gaps, all.Gaps}, {short.FailedRanges, all.FailedRanges}} {
		if !slices.Equal(lists[0], lists[1].Remove(short.Unlisted)) {
			t.Errorf("outside %v the list is %v, want %v", short.Unlisted, lists[0], lists[1])
		}
	}
}
