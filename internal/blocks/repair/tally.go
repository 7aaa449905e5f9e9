package repair

import (
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/blame"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// tally is what the nodes' readings come to.
type tally struct {
	agreed []span.Range
	left   map[string][]span.Range // by the reason
	asked  map[string]bool         // the nodes that gave an agreed height
}

// count takes the readings of some heights, and returns those that may be replaced.
func (t *tally) count(heights span.Range, readings []reading, losing span.Set) (agreed span.Set) {
	for height := heights.From; height <= heights.To; height++ {
		var (
			sides  [][]string
			places = map[[sha256.Size]byte]int{} // in sides
			silent []string
		)
		for _, read := range readings {
			if read.silent.Contains(height) {
				silent = append(silent, read.node)
			}
			digest, gave := read.digests[height]
			if !gave {
				continue
			}
			if _, known := places[digest]; !known {
				places[digest] = len(sides)
				sides = append(sides, nil)
			}
			sides[places[digest]] = append(sides[places[digest]], read.node)
		}
		if reason := objection(sides, silent, losing.Contains(height)); reason != "" {
			t.left[reason] = append(t.left[reason], span.At(height))
			continue
		}
		agreed = agreed.Add(span.At(height))
		for _, node := range sides[0] {
			t.asked[node] = true
		}
	}
	t.agreed = append(t.agreed, agreed...)
	return agreed
}

// objection returns why a height is left alone, or "". sides groups the nodes by the rows that they gave.
func objection(sides [][]string, silent []string, losesRows bool) string {
	switch {
	case len(sides) > 1:
		listed := make([]string, len(sides))
		for i, side := range sides {
			listed[i] = strings.Join(side, ", ")
		}
		return "the nodes disagree: " + strings.Join(listed, " against ")
	case len(silent) > 0 && (losesRows || len(sides) == 0):
		return "no answer from " + strings.Join(silent, ", ")
	case len(sides) == 0:
		return "no endpoint holds them any more"
	}
	return ""
}

func (t *tally) report(nodes []source.Node, into *Findings) {
	into.Replaced = span.NewSet(t.agreed...)
	into.Repaired = len(t.left) == 0
	for _, n := range nodes {
		if t.asked[n.Endpoint.Name()] {
			into.ConfirmedBy = append(into.ConfirmedBy, n.Endpoint.Name())
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(t.left)) {
		into.Disputed = append(into.Disputed, blame.Missed{Heights: span.NewSet(t.left[reason]...), Reason: reason})
	}
}
