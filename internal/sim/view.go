package sim

import (
	"fmt"
	"slices"
	"time"
)

// view is a node as one request finds it, with the faults that hit that request.
type view struct {
	Ledger
	opts             *NodeOptions
	hits             []injected
	earliest, latest int64
	executed         int64 // the newest height that has results
}

func (n *Node) viewFor(request Request) view {
	ledger := n.ledger()
	tip := ledger.tip()
	v := view{
		Ledger: ledger, opts: &n.opts, hits: n.faults.strike(request),
		earliest: n.earliest.Load(), latest: tip.height, executed: tip.height,
	}
	if time.Since(tip.since) < n.opts.ResultsDelay {
		v.executed--
	}
	if len(v.hits) > 0 {
		n.meter.faulted.Add(1)
	}
	for _, hit := range v.hits {
		if hit.Fault == StalledTip {
			v.latest = min(v.latest, hit.tip)
		}
		if hit.Fault == OtherChain {
			v.Ledger = ledger.foreign()
		}
	}
	return v
}

// has reports whether a fault applies to a height.
func (v view) has(fault Fault, height int64) bool {
	return slices.ContainsFunc(v.hits, func(r injected) bool {
		return r.Fault == fault && (r.To == 0 || r.From <= height && height <= r.To)
	})
}

// swapped is the height served in place of the one asked for.
func (v view) swapped(fault Fault, height int64) int64 {
	switch {
	case !v.has(fault, height):
		return height
	case height > v.First():
		return height - 1
	default:
		return height + 1
	}
}

// shownTxs is how many of a height's transactions the node owns up to.
func (v view) shownTxs(asked, served int64) int {
	switch count := v.TxCount(served); {
	case v.has(NullResults, asked):
		return 0
	case v.has(ShortResults, asked):
		return max(count-1, 0)
	default:
		return count
	}
}

// refusal is CometBFT's reason not to serve a height, or "".
func (v view) refusal(height int64) string {
	switch {
	case height <= 0:
		return fmt.Sprintf("height must be greater than 0, but got %d", height)
	case height > v.latest:
		return fmt.Sprintf("height %d must be less than or equal to the current blockchain height %d", height, v.latest)
	case height < v.earliest:
		return fmt.Sprintf("height %d is not available, lowest height is %d", height, v.earliest)
	}
	return ""
}
