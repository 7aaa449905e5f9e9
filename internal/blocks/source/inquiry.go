package source

import (
	"context"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// So many blocks with transactions on each side of a height, sought within so many heights,
	// show whether a node's results match their hashes there as a rule.
	neighboursAsked = 3
	neighbourReach  = 60
)

// inquire looks into results that the next header does not vouch for. It returns the fault of
// wrong results or, where the chain hashes by another rule or a gateway leaves fields out, turns
// the node's check off and returns nil.
func (p *Pool) inquire(ctx context.Context, batch *Batch, height int64, vouched cosmos.Hash) error {
	n := batch.node
	n.checks.inquiry.Lock()
	defer n.checks.inquiry.Unlock()
	if !n.checks.results.isOn() {
		return nil
	}
	why := p.excuse(ctx, batch, height, vouched)
	if why == "" || ctx.Err() != nil {
		return BadReplyf("the results of height %d do not match the last_results_hash of the next block", height)
	}
	p.turnOff(n, &n.checks.results, "last_results_hash", why)
	return nil
}

// excuse returns why results that miss their hash may yet be right, or "" if nothing says so.
func (p *Pool) excuse(ctx context.Context, batch *Batch, height int64, vouched cosmos.Hash) string {
	n, got := batch.node, batch.filled[height-batch.Heights.From]
	again, err := p.readResults(ctx, n, height)
	if err != nil || again.filled[0].resultsHash != got.resultsHash {
		return ""
	}
	for _, other := range p.nodes {
		if known := other.describe(); other == n || !known.Healthy() || !known.Holds.Contains(height) {
			continue
		}
		theirs, err := p.readResults(ctx, other, height)
		if err == nil && theirs.filled[0].resultsHash == vouched && !slices.Equal(theirs.Blocks[0].Txs, again.Blocks[0].Txs) {
			return "" // the true results have other codes
		}
	}
	switch {
	case got.abridged:
		return "it leaves out the data or the gas of results"
	case p.failsAround(ctx, n, height):
		return "no block here matches it, so the chain hashes by another rule or a gateway changes results"
	}
	return ""
}

func (p *Pool) readResults(ctx context.Context, n *node, height int64) (*Batch, error) {
	return p.readAside(ctx, n, span.At(height), everyPart)
}

// failsAround reports whether the blocks near a height miss their hashes too: all that were
// found, or all of one side, as at an upgrade that changed the rule. With none found, it goes
// by whether any block of this node has matched.
func (p *Pool) failsAround(ctx context.Context, n *node, height int64) bool {
	near := span.Range{From: height - neighbourReach, To: height + neighbourReach}.Intersect(n.describe().Holds)
	headers, err := p.readAside(ctx, n, near, cosmos.Filter{})
	if err != nil {
		return false
	}
	anyMatched, anyMissed := false, false
	for _, step := range []int64{-1, 1} {
		missed := 0
		for at := height + step; near.Contains(at) && at < near.To && missed < neighboursAsked; at += step {
			if len(headers.Block(at).Txs) == 0 {
				continue
			}
			if !p.missesTwice(ctx, n, at, headers.Block(at+1).ParentResults) {
				anyMatched = true
				break
			}
			missed++
			anyMissed = true
		}
		if missed == neighboursAsked {
			return true
		}
	}
	return !anyMatched && (anyMissed || !n.checks.matched.Load())
}

// missesTwice reports whether a node gives results that miss their hash, and then does so again.
func (p *Pool) missesTwice(ctx context.Context, n *node, height int64, vouched cosmos.Hash) bool {
	for range 2 {
		got, err := p.readResults(ctx, n, height)
		if err != nil || got.filled[0].resultsHash == vouched {
			return false
		}
	}
	return true
}
