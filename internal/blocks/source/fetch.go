package source

import (
	"cmp"
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Fetch implements Source. It asks the best node that holds all the heights, and fails over.
func (p *Pool) Fetch(ctx context.Context, req Request) (*Batch, error) {
	leftOut := req.LeftOut
	req.LeftOut = func(dropped span.Range) {
		req.Heights.To = dropped.From - 1 // so that a failover does not ask for them either
		if leftOut != nil {
			leftOut(dropped)
		}
	}
	if req.From != nil {
		batch, err := p.read(ctx, p.nodes[req.From.Index()], &req)
		if err != nil && batch != nil {
			batch.Release()
			return nil, err
		}
		return batch, err
	}
	holds := func(e *fleet.Endpoint) bool {
		n := p.nodes[e.Index()].describe()
		return n.Serves(req.Filter) && n.Holds.Covers(req.Heights)
	}
	var batch *Batch
	err := p.fleet.Do(ctx, holds, func(ctx context.Context, e *fleet.Endpoint) (err error) {
		batch, err = p.read(ctx, p.nodes[e.Index()], &req)
		if err != nil && batch != nil {
			// If the fault lasts, the fetch of the heights that were left out meets it again.
			e.Note(err)
			return nil
		}
		return err
	})
	return batch, err
}

// read asks one node. With an error there may still be a batch, of the blocks that came before it.
func (p *Pool) read(ctx context.Context, n *node, req *Request) (*Batch, error) {
	for {
		batch := p.newBatch(ctx, n, *req)
		batch.trimByKnownWeights()
		if req.From == nil && !n.kind.Local {
			batch.anchoring = p.anchors.planFor(req.Heights.From, n.describe().Holds)
		}
		err := n.reader.Read(ctx, batch)
		lastWhole := batch.firstIncomplete() - 1
		if err == nil && lastWhole < batch.Heights.To {
			err = BadReplyf("the node left out height %d", lastWhole+1)
		}
		if req.Filter.Consensus && !discredits(err) {
			var unnamed error
			lastWhole, unnamed = batch.nameAbsent(ctx, lastWhole)
			err = cmp.Or(unnamed, err)
		}
		full := errors.Is(err, ErrFull)
		switch {
		case full:
			err = nil
		case err != nil:
			err = n.learn(span.Range{From: min(lastWhole+1, batch.Heights.To), To: batch.Heights.To}, err)
		}
		if lastWhole >= batch.Heights.From && ctx.Err() == nil && !discredits(err) {
			batch.EndAt(lastWhole)
			if foreign := p.checkAnchors(ctx, batch); foreign != nil {
				n.waste(batch)
				batch.Release()
				return nil, foreign
			}
			lastSound, unsound := p.checkHashes(ctx, batch)
			if unsound != nil {
				full = false
				err = n.learn(span.At(lastSound+1), unsound)
			}
			if lastSound >= batch.Heights.From {
				batch.EndAt(lastSound)
				n.served(batch)
				return batch, err
			}
		}
		n.waste(batch)
		if full {
			batch.EndAt(batch.Heights.From) // a batch of one height has a higher limit
		}
		batch.Release()
		if !full {
			return nil, cmp.Or(err, ctx.Err())
		}
	}
}

// CanAskAgain reports whether a reader that has met err, or nil, may go on at once to make the
// blocks before it whole.
func CanAskAgain(err error) bool {
	var fault *fleet.Fault
	if !errors.As(err, &fault) {
		return err == nil || errors.Is(err, ErrFull)
	}
	switch fault.Class {
	case fleet.Cut, fleet.NoResults, fleet.Behind, fleet.TooLarge, fleet.ServerError:
		return fault.RetryAfter == 0
	default:
		return false
	}
}

// discredits reports whether a fault casts doubt on what the node sent before it.
func discredits(err error) bool {
	class := fleet.ClassOf(err)
	return class == fleet.BadReply || class == fleet.WrongChain
}

func (p *Pool) newBatch(ctx context.Context, n *node, req Request) *Batch {
	b := &Batch{
		Blocks:   make([]cosmos.Block, req.Heights.Len()),
		Heights:  req.Heights,
		From:     n.Endpoint,
		Filter:   &req.Filter,
		ChainID:  p.ChainID(),
		Encoding: n.encoding,
		Version:  n.lastStatus().Version,
		node:     n,
		leftOut:  req.LeftOut,
		filled:   make([]filled, req.Heights.Len()),
		memory:   memory{pass: p.historyPass},
		turn:     p.giveWay,
	}
	if isAhead(ctx) {
		b.memory.pass = p.tipPass
		b.turn = nil
	}
	return b
}

// Genesis implements Source. It asks the healthy nodes in turn. Genesis files are large and
// often withheld, so a refusal is not held against a node.
func (p *Pool) Genesis(ctx context.Context) (cosmos.Genesis, error) {
	err := fleet.ErrNoEndpoint
	for _, n := range p.nodes {
		known := n.describe()
		if !known.Healthy() {
			continue
		}
		// A chain's first block carries the genesis time.
		if known.Holds.From == 1 && known.EarliestTime.Unix() > 0 {
			return cosmos.Genesis{Height: 1, Time: known.EarliestTime}, nil
		}
		if reader, ok := n.reader.(GenesisReader); ok {
			var genesis cosmos.Genesis
			genesis, err = reader.Genesis(fleet.Quiet(ctx))
			if err == nil {
				return genesis, nil
			}
		}
	}
	return cosmos.Genesis{}, err
}
