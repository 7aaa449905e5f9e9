package source

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	statusTimeout = 10 * time.Second
	// openTimeout is for a Local kind, which opens its databases to tell its status.
	openTimeout = 10 * time.Minute
)

// refresh reads the node's chain and heights.
func (p *Pool) refresh(ctx context.Context, n *node) error {
	limit := statusTimeout
	if n.kind.Local {
		limit = openTimeout
	}
	timed, cancel := context.WithTimeout(fleet.Quiet(fleet.Urgent(ctx)), limit)
	defer cancel()
	began := time.Now()
	scratch := p.newBatch(ctx, n, Request{Heights: span.At(1)})
	defer scratch.Release()
	got, err := n.reader.Status(timed, scratch, n.lastStatus())
	switch {
	case err != nil && ctx.Err() == nil && timed.Err() != nil:
		return fleet.Faultf(fleet.Timeout, "no status within %s", limit)
	case err != nil:
		return err
	case got.ChainID == "" || got.Latest < 0 || got.Latest > span.MaxHeight:
		return BadReplyf("the status names no chain or no sane height: is this a %s endpoint?", n.Kind())
	}
	p.testEarliest(ctx, n, got.Earliest)
	if want := p.ChainID(); want == "" || got.ChainID == want {
		err = p.proveTip(fleet.Quiet(fleet.Urgent(ctx)), n, &got)
	}
	if err != nil {
		return err
	}
	n.update(func() {
		if n.advancedAt.After(began) && n.status.Latest > got.Latest {
			// An announcement overtook this reply.
			got.Latest = n.status.Latest
			got.LatestTime = n.status.LatestTime
		}
		n.status = got
	})
	if want := p.ChainID(); want != "" && got.ChainID != want {
		return wrongChain(got.ChainID, want)
	}
	return nil
}

// AwaitNodes returns once every node has answered or failed its first probe, or a second after
// the first has answered, so that one that hangs holds nothing up. It always waits for a Local
// one, and fails if that cannot be opened: it would be no better later.
func AwaitNodes(ctx context.Context, s Source) error { return awaitNodes(ctx, s, time.Second) }

// AwaitEveryNode is AwaitNodes for work that is planned once, and so must know every node.
func AwaitEveryNode(ctx context.Context, s Source) error { return awaitNodes(ctx, s, 2*statusTimeout) }

func awaitNodes(ctx context.Context, s Source, stragglerWait time.Duration) error {
	var (
		enough       <-chan time.Time
		waitedEnough bool
	)
	for {
		changed := s.Changed()
		nodes := s.Nodes()
		waiting := false
		for _, n := range nodes {
			state, _, cause := n.Endpoint.State()
			switch want := s.ChainID(); {
			case !n.Kind.Local:
			case n.ChainID == "" && cause != nil:
				return hopeless.Errorf("cannot read the store: %s", cause.Detail)
			case n.ChainID != "" && want != "" && n.ChainID != want:
				return hopeless.Errorf("the store %s is of chain %.60q, not %q; give a store of that chain, or index this one into another database",
					n.Endpoint.Path(), n.ChainID, want)
			}
			waiting = waiting || state == fleet.Unprobed && (n.Kind.Local || !waitedEnough)
		}
		if !waiting {
			return nil
		}
		if enough == nil && slices.ContainsFunc(nodes, Node.Healthy) {
			enough = time.After(stragglerWait)
		}
		select {
		case <-changed:
		case <-enough:
			waitedEnough = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// hopelessAfter is how long every node must be of no use before AwaitHopeless says so.
const hopelessAfter = 10 * time.Second

// AwaitHopeless returns an error once no node can serve any block, as when none keeps results or
// has a transaction index, and nil if ctx ends first. Only the operator can mend that, so a run
// that is meant to end should not wait for it. Nodes that are merely away are not hopeless, and
// those that have been disabled from the start do not count.
func AwaitHopeless(ctx context.Context, s Source) error {
	for ctx.Err() == nil {
		changed, nodes := s.Changed(), s.Nodes()
		nodes = slices.DeleteFunc(nodes, func(n Node) bool { return n.ChainID == "" && n.Endpoint.Disabled() })
		var causes fleet.Faults
		for _, n := range nodes {
			state, since, cause := n.Endpoint.State()
			if state == fleet.Cooling && cause.Class == fleet.Unusable && time.Since(since) >= hopelessAfter {
				causes = append(causes, cause)
			}
		}
		if len(causes) > 0 && len(causes) == len(nodes) {
			return fmt.Errorf("no endpoint can serve blocks; add one that can, such as an RPC node that keeps its results. %w", causes)
		}
		select {
		case <-changed: // each failed probe is a change
		case <-ctx.Done():
		}
	}
	return nil
}
