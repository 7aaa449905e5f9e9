package pipeline

import (
	"context"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/blocks/history"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// Unlinked is the class of a dead letter whose block does not link to a stored one that the nodes confirm.
	Unlinked = "unlinked"

	// The history is checked at every change in the nodes, once a new block has had time to be
	// stored, and otherwise every so often.
	checkDelay = 100 * time.Millisecond
	checkEvery = 2 * time.Second

	unlinkedDelay = 300 * time.Millisecond
	unlinkedTries = 5

	rewindShownFor = 10 * time.Minute
	// aboveTipsGrace allows for another process whose nodes are a little ahead.
	aboveTipsGrace = 10 * time.Second
)

// settleHistory checks what is stored against the nodes, and returns once that is decided.
func (s Index) settleHistory(ctx context.Context, watch *history.Watch, phase func(string)) error {
	if err := hashes.ForgetIfNothingIsCovered(ctx, s.DB); err != nil {
		return err
	}
	phase("comparing the stored blocks with the chain")
	for told := false; ; told = true {
		err := watch.Check(ctx)
		waiting := watch.Verdict().Waiting
		if err != nil || waiting == "" {
			return err
		}
		phase(waiting)
		if !told {
			s.Log.Warn(waiting)
		}
		if err := sleep.For(ctx, unlinkedDelay); err != nil {
			return err
		}
	}
}

// watchHistory checks the history until ctx ends, or the nodes prove to serve another chain.
func (p *Pipeline) watchHistory(ctx context.Context) {
	changed := p.Source.Changed()
	for {
		select {
		case <-changed:
		case <-p.suspected:
		case <-time.After(checkEvery):
		case <-ctx.Done():
		}
		if err := sleep.For(ctx, checkDelay); err != nil {
			return
		}
		changed = p.Source.Changed()
		_ = p.retryDatabase(ctx, canBeMended, func() error { return p.checkHistory(ctx) }) // it has failed the run if need be
	}
}

// checkHistory makes one check, and tells the planner what follows from it.
func (p *Pipeline) checkHistory(ctx context.Context) error {
	removedBefore := p.history.Verdict().Removed
	err := p.history.Check(ctx)
	if err != nil && !canBeMended(err) {
		p.fail(err)
	}
	p.heedHistory()
	if p.history.Verdict().Removed > removedBefore {
		p.Refresh()
	}
	return err
}

func (p *Pipeline) heedHistory() {
	barred := span.Range{From: p.history.Verdict().Ceiling + 1, To: span.MaxHeight}
	moved := false
	p.plan.change(func() {
		moved = p.plan.horizon.barred != barred
		p.plan.horizon.barred = barred
	})
	if moved {
		p.plan.setNodes(p.Source.Nodes())
	}
}

// storeAllButUnlinked gives back the pieces with a block that does not link, and has the history
// checked there. Either the stored blocks then go, or the node that served this one is set aside.
func (p *Pipeline) storeAllButUnlinked(ctx context.Context, pieces []commit.Piece, unlinked *hashes.UnlinkedError) {
	upheld := p.history.Suspect(unlinked.Other)
	select {
	case p.suspected <- struct{}{}:
	default:
	}
	var refused, rest []commit.Piece
	for _, piece := range pieces {
		if piece.Heights.Contains(unlinked.Fetched) {
			refused = append(refused, piece)
		} else {
			rest = append(rest, piece)
		}
	}
	again := allHeights(refused)
	if upheld >= unlinkedTries {
		again = again.Remove(span.At(unlinked.Fetched))
		reason := unlinked.Error() + ", which the nodes confirm; an endpoint may front nodes of two forks"
		p.recordDeadLetter(ctx, coverage.Failure{Height: unlinked.Fetched, Class: Unlinked, Reason: reason}, p.heightsOf(refused))
	}
	p.plan.postpone(again, unlinkedDelay)
	if len(rest) > 0 {
		p.storePieces(ctx, rest)
	}
}

func (p *planner) newestWanted() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bounds().To
}

// describeHistory adds the counts of rewinds, and what the operator should know of them.
func (p *Pipeline) describeHistory(out *live.Progress) {
	v := p.history.Verdict()
	out.Chain.Rewinds = v.Rewinds
	out.Chain.Replaced = v.Removed
	add := func(kind monitor.ProblemKind, text, advice string) {
		out.Problems = append(out.Problems, monitor.Problem{Kind: kind, Text: text, Advice: advice})
	}
	switch {
	case time.Since(v.Last.At) > rewindShownFor:
	case v.Last.WrongResults:
		add(monitor.ResultsReplaced, v.Last.String(), "a node gave wrong results; basalt verify checks other heights")
	default:
		add(monitor.Rewound, v.Last.String(), "check what was derived from those rows outside Basalt")
	}
	switch {
	case v.Waiting != "":
		add(monitor.NodesDisagree, v.Waiting, "nothing is fetched or changed meanwhile")
	case v.Tie != "":
		add(monitor.NodesDisagree, v.Tie, "nothing stored is changed; add a node to break the tie, or remove the wrong one")
	case !v.AboveTipsSince.IsZero() && time.Since(v.AboveTipsSince) > aboveTipsGrace:
		add(monitor.StoredAboveTip, fmt.Sprintf("heights %v are stored, but above every node's tip", v.AboveTips),
			"the nodes are catching up or were rolled back; each height is checked when a node reaches it")
	}
}
