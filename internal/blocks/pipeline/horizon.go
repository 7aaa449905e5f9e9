package pipeline

import (
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// horizon is the heights that the nodes hold between them, and which of those can be fetched now.
type horizon struct {
	earliest, tip int64
	tipTime       time.Time
	tipSeenAt     time.Time // when the tip last rose
	anyHealthy    bool
	anyUnheard    bool // a node has yet to say what it holds
	final         bool // every node is a store, so the tip will never rise
	// barred is the heights up to span.MaxHeight whose chain is in dispute. They are out of reach.
	barred span.Range

	// For each handler:
	held  []span.Set // by a node that can serve it, if only once it is back
	reach []span.Set // by one that is healthy now
	// cuts are the heights at which some node's range begins or has just ended, ascending.
	// A job that crosses none is held whole by any node that holds part of it.
	cuts []int64
}

// survey returns the horizon of nodes. Where they tell nothing, it keeps what h knew.
func (h horizon) survey(nodes []source.Node, handlers []events.Handler) horizon {
	next := horizon{held: make([]span.Set, len(handlers)), reach: make([]span.Set, len(handlers))}
	next.barred = h.barred
	// A tip that a node has only claimed counts only if no node has shown one.
	anyShown := slices.ContainsFunc(nodes, func(n source.Node) bool { return n.Healthy() && n.Usable() && n.Tip.Height > 0 })
	next.final = !slices.ContainsFunc(nodes, func(n source.Node) bool { return !n.Kind.Local })
	for _, n := range nodes {
		next.anyUnheard = next.anyUnheard || n.ChainID == ""
		if !n.Usable() || n.Holds.Empty() {
			continue
		}
		if next.earliest == 0 || n.Holds.From < next.earliest {
			next.earliest = n.Holds.From
		}
		healthy := n.Healthy()
		for i, handler := range handlers {
			if !n.Serves(handler.Filter()) {
				continue
			}
			next.held[i] = next.held[i].Add(n.Holds)
			if healthy {
				next.reach[i] = next.reach[i].Add(n.Holds).Remove(h.barred)
			}
		}
		if healthy {
			next.anyHealthy = true
			next.cuts = append(next.cuts, n.Holds.From, n.Holds.To+1)
			if n.Holds.To > next.tip && (n.Tip.Height > 0 || !anyShown) {
				next.tip, next.tipTime = n.Holds.To, n.LatestTime
			}
		}
	}
	slices.Sort(next.cuts)
	if next.earliest == 0 {
		// No node is of use: wait for one, and give nothing up.
		next.earliest = h.earliest
		next.held = h.held
	}
	if !next.anyHealthy {
		next.tip, next.tipTime = h.tip, h.tipTime
	}
	next.tipSeenAt = h.tipSeenAt
	if next.tip > h.tip {
		next.tipSeenAt = time.Now()
	}
	return next
}

// belowFirstCut and fromLastCut return the lowest and the highest part of r that crosses no cut.
func (h horizon) belowFirstCut(r span.Range) span.Range {
	if i, _ := slices.BinarySearch(h.cuts, r.From+1); i < len(h.cuts) {
		r.To = min(r.To, h.cuts[i]-1)
	}
	return r
}

func (h horizon) fromLastCut(r span.Range) span.Range {
	if i, _ := slices.BinarySearch(h.cuts, r.To+1); i > 0 {
		r.From = max(r.From, h.cuts[i-1])
	}
	return r
}
