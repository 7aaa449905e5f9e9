package pipeline

import (
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

// horizon is what the nodes hold.
type horizon struct {
	earliest, tip int64
	tipTime       time.Time
	tipSeenAt     time.Time // when the tip last rose
	anyHealthy    bool
	anyUnheard    bool // a node has yet to say what it holds

	// For each handler:
	held  []span.Set // by a node that can serve it, if only once it is back
	reach []span.Set // by one that is healthy now
	// cuts are the heights at which some node's range begins or has just ended, ascending.
	// A job that crosses none is held whole by any node that holds part of it.
	cuts []int64
}

// survey returns the horizon that follows h.
func (h horizon) survey(nodes []cosmos.NodeInfo, handlers []events.Handler) horizon {
	next := horizon{held: make([]span.Set, len(handlers)), reach: make([]span.Set, len(handlers))}
	for _, n := range nodes {
		next.anyUnheard = next.anyUnheard || n.ChainID == ""
		if !n.Usable() || n.Holds.Empty() {
			continue
		}
		if next.earliest == 0 || n.Holds.From < next.earliest {
			next.earliest = n.Holds.From
		}
		state, _, _ := n.Endpoint.State()
		for i, handler := range handlers {
			if !n.Serves(handler.Filter()) {
				continue
			}
			if next.held[i] = next.held[i].Add(n.Holds); state == fleet.Healthy {
				next.reach[i] = next.reach[i].Add(n.Holds)
			}
		}
		if state == fleet.Healthy {
			next.anyHealthy, next.cuts = true, append(next.cuts, n.Holds.From, n.Holds.To+1)
			if n.Holds.To > next.tip {
				next.tip, next.tipTime = n.Holds.To, n.LatestTime
			}
		}
	}
	slices.Sort(next.cuts)
	if next.earliest == 0 {
		next.earliest, next.held = h.earliest, h.held // no node is of use: wait for one, and give nothing up
	}
	if !next.anyHealthy {
		next.tip, next.tipTime = h.tip, h.tipTime
	}
	if next.tipSeenAt = h.tipSeenAt; next.tip > h.tip {
		next.tipSeenAt = time.Now()
	}
	return next
}

// lowestTier returns the part of r below its first cut, and highestTier the part from its last.
func (h horizon) lowestTier(r span.Range) span.Range {
	if i, _ := slices.BinarySearch(h.cuts, r.From+1); i < len(h.cuts) {
		r.To = min(r.To, h.cuts[i]-1)
	}
	return r
}

func (h horizon) highestTier(r span.Range) span.Range {
	if i, _ := slices.BinarySearch(h.cuts, r.To+1); i > 0 {
		r.From = max(r.From, h.cuts[i-1])
	}
	return r
}
