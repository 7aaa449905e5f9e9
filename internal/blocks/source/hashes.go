package source

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// unlinkedToGiveUp is how many blocks of a batch, with none to the contrary, must name another
// parent before that is taken for the chain's own way.
const unlinkedToGiveUp = 3

// hashChecks are the checks of one node that an unusual chain or gateway can turn off.
type hashChecks struct {
	links, results check
	matched        atomic.Bool // some block's results have matched their hash
	inquiry        sync.Mutex  // held while a wrong results hash is looked into
}

type check struct{ off atomic.Bool }

func (c *check) isOn() bool { return !c.off.Load() }

func (p *Pool) turnOff(n *node, c *check, what, why string) {
	wasOff := c.off.Swap(true)
	if !wasOff {
		p.log.Warn(what+" is not checked on this endpoint", "endpoint", n.Name(), "reason", why)
	}
}

// checkHashes checks that each block of a whole batch follows the one before, and that the next
// block's header vouches for its results. It returns the last height up to which all is sound,
// and the fault of the one after.
func (p *Pool) checkHashes(ctx context.Context, batch *Batch) (lastSound int64, err error) {
	if err := p.checkLinks(batch); err != nil {
		return batch.Heights.From - 1, err
	}
	for i, has := range batch.filled {
		block := &batch.Blocks[i]
		if !has.results || len(block.Txs) == 0 || !batch.node.checks.results.isOn() {
			continue
		}
		next, known := p.linksAfter(ctx, batch, block.Height)
		switch {
		case !known && !has.abridged:
			block.UncheckedResults = has.resultsHash
		case !known:
		case next.ParentResults == has.resultsHash:
			batch.node.checks.matched.Store(true)
		case !next.ParentResults.Known():
			p.turnOff(batch.node, &batch.node.checks.results, "last_results_hash", "its headers leave it out")
		default:
			if err := p.inquire(ctx, batch, block.Height, next.ParentResults); err != nil {
				return block.Height - 1, err
			}
		}
	}
	return batch.Heights.To, nil
}

// checkLinks fails a batch whose blocks are of two forks. Its heights are then fetched apart.
func (p *Pool) checkLinks(batch *Batch) error {
	var (
		n                = batch.node
		linked, unlinked int
		broken           int64
	)
	for i := 1; i < len(batch.Blocks); i++ {
		block, before := &batch.Blocks[i], &batch.Blocks[i-1]
		if block.Parent.Differs(before.Hash) {
			unlinked++
			broken = block.Height
		} else {
			linked++
		}
	}
	if unlinked >= unlinkedToGiveUp && linked == 0 {
		p.turnOff(n, &n.checks.links, "the link to a block's parent", "no block names the hash that the node gives for the one before")
	}
	if !n.checks.links.isOn() {
		for i := range batch.Blocks {
			batch.Blocks[i].Parent = cosmos.Hash{}
		}
		return nil
	}
	if unlinked > 0 {
		return BadReplyf("block %d does not follow the block %d that came with it", broken, broken-1)
	}
	return nil
}

// linksAfter returns the links of the block after a height of the batch, if a node gives it.
// A block that follows another of that height, as on a fork, says nothing of this one.
func (p *Pool) linksAfter(ctx context.Context, batch *Batch, height int64) (next cosmos.Links, known bool) {
	switch {
	case height < batch.Heights.To:
		return batch.Block(height + 1).Links, true
	case batch.next != cosmos.Links{}:
		next = batch.next
	default:
		holder := p.holderOf(height+1, batch.node)
		if holder == nil {
			return next, false
		}
		after, err := p.readAside(ctx, holder, span.At(height+1), cosmos.Filter{})
		if err != nil {
			return next, false
		}
		next = after.Blocks[0].Links
	}
	return next, !batch.node.checks.links.isOn() || !next.Parent.Differs(batch.Block(height).Hash)
}

// holderOf returns the preferred node if it has come as far as a height, else a healthy one that has, else nil.
func (p *Pool) holderOf(height int64, preferred *node) *node {
	if height <= preferred.lastStatus().Latest {
		return preferred
	}
	for _, n := range p.nodes {
		if known := n.describe(); known.Healthy() && known.Holds.Contains(height) {
			return n
		}
	}
	return nil
}

// readAside reads blocks without events, and without checkHashes, while another batch is held.
// The batch needs no Release.
func (p *Pool) readAside(ctx context.Context, n *node, heights span.Range, filter cosmos.Filter) (*Batch, error) {
	batch := p.newBatch(ctx, n, Request{Heights: heights, Filter: filter})
	batch.memory.pass = make(chan struct{}, 1) // the batch that is held may have the pool's
	batch.aside = true
	err := n.reader.Read(ctx, batch)
	n.waste(batch)
	if err == nil && batch.firstIncomplete() <= heights.To {
		err = BadReplyf("the node left out some of heights %v", heights)
	}
	return batch, err
}
