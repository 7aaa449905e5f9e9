package source

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	headerTries = 3
	// proofTimeout keeps a node that tells its status and hangs on blocks from holding up its poll.
	proofTimeout = 4 * time.Second
	// honestLead is how far a status may be ahead of the blocks, as behind a balancer, without a warning.
	honestLead = 10
)

// proveTip has a node show the newest block that its status claims. If it denies having that
// block or the one before, the status is corrected to the newest that it does show. If it merely
// fails, the claim stands without a Tip, since the fault may be that one height's.
func (p *Pool) proveTip(ctx context.Context, n *node, status *Status) error {
	last := n.lastStatus()
	if status.Tip.Height == status.Latest {
		return nil
	}
	if last.Tip.Height == status.Latest && last.LatestHash == status.LatestHash {
		status.setTip(last.Tip)
		return nil
	}
	tip, err := p.readClaimed(ctx, n, status.Latest)
	switch fleet.ClassOf(err) {
	case fleet.RateLimited:
		return err
	case fleet.Behind:
		searching, cancel := context.WithTimeout(ctx, statusTimeout)
		defer cancel()
		tip, err = p.findTip(searching, n, span.Range{From: max(1, status.Earliest), To: status.Latest - 1}, hintOf(err).number, last.Tip.Height)
		if err != nil {
			return err
		}
		if status.Latest-tip.Height > honestLead {
			n.warnOfFalseTip.Do(func() {
				p.log.Warn("the endpoint claims blocks that it does not have; going by those that it shows",
					"endpoint", n.Name(), "claims", status.Latest, "shows", tip.Height)
			})
		}
	}
	if err == nil {
		status.setTip(tip)
	}
	return nil
}

// readClaimed reads the header at a claimed tip. Where that fails without a denial, the node is
// asked for the one before, and a denial of that is returned in place of the failure.
func (p *Pool) readClaimed(ctx context.Context, n *node, height int64) (cosmos.Mark, error) {
	read := func(height int64) (cosmos.Mark, error) {
		proving, cancel := context.WithTimeout(ctx, proofTimeout)
		defer cancel()
		return p.readMark(proving, n, height)
	}
	tip, err := read(height)
	class := fleet.ClassOf(err)
	if err == nil || class == fleet.Behind || class == fleet.RateLimited || height <= 1 {
		return tip, err
	}
	_, errBefore := read(height - 1)
	if fleet.ClassOf(errBefore) == fleet.Behind {
		return tip, errBefore
	}
	return tip, err
}

func (s *Status) setTip(tip cosmos.Mark) {
	s.Tip = tip
	s.Latest = tip.Height
	s.LatestTime = tip.Time
}

// findTip returns the newest block that a node shows within a range. named is the height that
// its refusal gave, and before is its tip of the last poll. Either may be 0.
func (p *Pool) findTip(ctx context.Context, n *node, within span.Range, named, before int64) (tip cosmos.Mark, err error) {
	for !within.Empty() {
		height := within.From + within.Len()/2
		for _, likely := range []int64{before + 1, before, named} {
			if within.Contains(likely) {
				height = likely
			}
		}
		shown, err := p.readMark(ctx, n, height)
		switch {
		case err == nil && height == named:
			return shown, nil
		case err == nil:
			tip = shown
			within.From = height + 1
		case fleet.ClassOf(err) == fleet.Behind:
			within.To = height - 1
		case fleet.ClassOf(err) == fleet.Pruned:
			within.From = height + 1
		default:
			return tip, err
		}
	}
	return tip, nil
}

// readMark reads one header, and tries again after what may be chance.
func (p *Pool) readMark(ctx context.Context, n *node, height int64) (cosmos.Mark, error) {
	for try := 1; ; try++ {
		batch, err := p.readAside(ctx, n, span.At(height), cosmos.Filter{})
		if err == nil {
			return batch.Blocks[0].Mark(), nil
		}
		class := fleet.ClassOf(err)
		if try == headerTries || !class.CanBeItemsFault() || class == fleet.Timeout {
			return cosmos.Mark{}, err
		}
	}
}
