package live

import (
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

const (
	// A node's tip is frozen once it has stood for frozenAfter while another node's rose by frozenBlocks.
	frozenAfter  = 15 * time.Second
	frozenBlocks = 3
)

// standingTip is a node's latest height, and how things stood when it was first seen.
type standingTip struct {
	height int64
	since  time.Time
	others map[string]int64 // the latest height of each node then
}

func (t *standingTip) update(now time.Time, e monitor.Endpoint, all []monitor.Endpoint) {
	if e.Latest != t.height || !e.InUse() || t.others == nil {
		*t = standingTip{height: e.Latest, since: now, others: map[string]int64{}}
	}
	for _, other := range all {
		if t.others[other.Name] == 0 {
			t.others[other.Name] = other.Latest
		}
	}
}

// followsChain is false for a node's files, which nobody expects to grow.
func followsChain(e monitor.Endpoint) bool { return e.InUse() && e.Latest > 0 && e.Kind != "store" }

// judgeNodes finds the nodes that answer but do not keep up with the others, and marks them degraded.
func (s *samples) judgeNodes(status *monitor.Status, limits Limits) (found []monitor.Problem) {
	const advice = "check that it has peers and is not stuck"
	for i := range status.Endpoints {
		e := &status.Endpoints[i]
		sampled := s.endpoints[e.Name]
		if sampled == nil || !followsChain(*e) {
			continue
		}
		ahead := slices.DeleteFunc(slices.Clone(status.Endpoints), func(other monitor.Endpoint) bool {
			return !followsChain(other) || other.Latest <= e.Latest
		})
		tip := sampled.tip
		stood := status.At.Sub(tip.since)
		stands := tip.height == e.Latest && stood >= max(frozenAfter, 3*limits.TipPoll)
		moving := slices.IndexFunc(ahead, func(other monitor.Endpoint) bool {
			then := tip.others[other.Name]
			return then > 0 && other.Latest >= then+frozenBlocks
		})
		farAhead := slices.IndexFunc(ahead, func(other monitor.Endpoint) bool {
			return !e.LatestTime.IsZero() && other.Latest >= e.Latest+frozenBlocks &&
				other.LatestTime.Sub(e.LatestTime) > max(limits.Stall, 3*limits.TipPoll)
		})
		p := monitor.Problem{Subject: e.Name, Advice: advice}
		switch {
		case stands && moving >= 0:
			p.Kind = monitor.NodeFrozen
			e.Reason = fmt.Sprintf("its tip is frozen at %d for %s, %s", e.Latest, stood.Round(time.Second), below(*e, ahead[moving]))
		case farAhead >= 0:
			p.Kind = monitor.NodeBehind
			e.Reason = fmt.Sprintf("its tip is %s", below(*e, ahead[farAhead]))
		default:
			continue
		}
		e.Health = monitor.Degraded
		p.Text = e.Name + ": " + e.Reason
		found = append(found, p)
	}
	return found
}

func below(e, other monitor.Endpoint) string {
	return fmt.Sprintf("%s below %s", monitor.Counted(other.Latest-e.Latest, "block"), other.Name)
}
