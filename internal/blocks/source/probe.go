package source

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	keptSuspects = 256
	// hopelessProbes is how many blocks in a row a node must be unable to read before it is of no use.
	hopelessProbes = 3
)

// probing is what a node's probes go by. It is guarded by the node's lock.
type probing struct {
	// control is a height that the node has served, or 0. If it serves it again, a failure at
	// another height is that height's.
	control  int64
	failures int     // probes in a row that failed
	suspects []int64 // heights that it has lately failed to serve alone
}

// everyPart makes a node serve all that a fetch can ask of it, and keeps no event.
var everyPart = cosmos.Filter{TxHashes: true, AllResults: true}

// probe is the fleet's test of a node. One that tells its status may still serve no results,
// so a node that has failed must serve a block too.
func (p *Pool) probe(ctx context.Context, e *fleet.Endpoint) error {
	n := p.nodes[e.Index()]
	state, _, cause := e.State()
	if state != fleet.Healthy {
		if err := p.refresh(ctx, n); err != nil || state == fleet.Unprobed {
			return err
		}
	}
	if reason := n.setAside.Load(); reason != nil {
		return fleet.Faultf(fleet.WrongChain, "%s", *reason)
	}
	n.mu.Lock()
	before := n.probing
	n.mu.Unlock()
	if cause != nil && cause.Class == fleet.Unusable {
		before.suspects = nil // it must not pass for want of a height that it has not failed
	}

	err := p.serveABlock(ctx, n, before)
	if err == nil || ctx.Err() != nil {
		return err
	}
	n.mu.Lock()
	n.probing.control = 0
	n.probing.failures++
	n.mu.Unlock()
	switch class := fleet.ClassOf(err); {
	case class == fleet.Pruned, class == fleet.Behind, class == fleet.TooLarge, class == fleet.Damaged:
		return nil // a reasoned answer about one height
	case before.failures+1 < hopelessProbes:
	case class == fleet.Unsupported:
		return fleet.Faultf(fleet.Unusable, "it can serve no block, so use the node's RPC port: %s", detailOf(err))
	case hintOf(err).kind == unknownShape:
		return fleet.Faultf(fleet.Unusable, "%s", detailOf(err))
	}
	return err
}

func detailOf(err error) string {
	if fault, ok := errors.AsType[*fleet.Fault](err); ok {
		return fault.Detail
	}
	return err.Error()
}

func (p *Pool) serveABlock(ctx context.Context, n *node, known probing) (err error) {
	holds, height := n.describe().Holds, known.control
	if !holds.Contains(height) {
		height, err = p.pickHeight(ctx, n, holds, known)
		if height == 0 {
			return err
		}
	}
	_, err = p.readResults(ctx, n, height)
	return err
}

// pickHeight picks a height by turns near the tip and anywhere, so that one bad stretch cannot
// fail every probe. It prefers one with transactions, and avoids those that have failed.
// It returns 0 if it finds none.
func (p *Pool) pickHeight(ctx context.Context, n *node, holds span.Range, known probing) (int64, error) {
	if holds.Empty() {
		return 0, nil
	}
	const nearTip = 20
	within := span.Range{From: holds.From, To: max(holds.From, holds.To-2)}
	if known.failures%2 == 0 {
		within = within.Tail(nearTip)
	}
	top := within.From + rand.Int64N(within.Len())
	headers, err := p.readAside(ctx, n, span.Range{From: holds.From, To: top}.Tail(n.kind.HeadersAtOnce), cosmos.Filter{})
	if err != nil {
		return 0, err
	}
	choices := slices.DeleteFunc(headers.Blocks, func(b cosmos.Block) bool { return slices.Contains(known.suspects, b.Height) })
	if slices.ContainsFunc(choices, func(b cosmos.Block) bool { return len(b.Txs) > 0 }) {
		choices = slices.DeleteFunc(choices, func(b cosmos.Block) bool { return len(b.Txs) == 0 })
	}
	if len(choices) == 0 {
		return 0, nil
	}
	return choices[rand.IntN(len(choices))].Height, nil
}

// suspect notes a height that the node has failed to serve alone.
func (n *node) suspect(height int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	recent := n.probing.suspects[max(0, len(n.probing.suspects)-keptSuspects+1):]
	n.probing.suspects = append(recent, height)
}

// chooseControl takes the smallest block with transactions and results of a good batch as the control.
func (n *node) chooseControl(batch *Batch) {
	var control int64
	smallest := 0
	for i, has := range batch.filled {
		if has.results && len(batch.Blocks[i].Txs) > 0 && (control == 0 || has.size < smallest) {
			control = batch.Blocks[i].Height
			smallest = has.size
		}
	}
	if control > 0 {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.probing.control = control
		n.probing.failures = 0
	}
}
