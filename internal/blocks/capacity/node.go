package capacity

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Nodes returns a target for each endpoint of a pool. A request is what an
// indexing worker does for one batch: fetch, check and decode the events that
// filter wants. Each sweep uses connections and statistics of its own.
func Nodes(opts source.Options, filter cosmos.Filter) ([]Target, error) {
	named, err := source.NewPool(opts)
	if err != nil {
		return nil, err
	}
	var targets []Target
	for i, e := range named.Fleet().Endpoints() {
		endpoint := opts.Endpoints[i]
		endpoint.Spec.Name = e.Name()
		endpoint.Spec.Disabled = false
		alone := source.Options{Endpoints: []source.Endpoint{endpoint}, ChainID: opts.ChainID, Fleet: fleet.Options{Timeout: opts.Fleet.Timeout}}
		targets = append(targets, Target{
			Name: e.Name(), MaxInFlight: endpoint.Spec.MaxInFlight, Disabled: e.Disabled,
			Open: func(ctx context.Context, batchSize int) (Request, error) {
				return open(ctx, alone, filter, int64(batchSize))
			},
		})
	}
	return targets, nil
}

func open(ctx context.Context, opts source.Options, filter cosmos.Filter, batchSize int64) (Request, error) {
	pool, err := source.NewPool(opts)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, pool.Close)
	if err := pool.Fleet().Endpoints()[0].Probe(ctx); err != nil {
		return nil, err
	}
	return randomFetch(pool, filter, batchSize)
}

// randomFetch returns a request for batchSize heights from anywhere in a source's one node.
func randomFetch(from source.Source, filter cosmos.Filter, batchSize int64) (Request, error) {
	node := from.Nodes()[0]
	from.SetChainID(node.ChainID)
	filter.BlockEvents = filter.BlockEvents && node.Serves(filter)

	// A node prunes its oldest blocks meanwhile, and may not have executed its newest.
	held := span.Range{From: node.Holds.From + node.Holds.Len()/100, To: node.Holds.To - 1}
	if held.Len() < batchSize {
		return nil, fmt.Errorf("it holds too few blocks for batches of %d", batchSize)
	}
	return func(ctx context.Context) error {
		first := held.From + rand.Int64N(held.Len()-batchSize+1)
		for rest := (span.Range{From: first, To: first + batchSize - 1}); !rest.Empty(); {
			batch, err := from.Fetch(ctx, source.Request{Heights: rest, Filter: filter, From: node.Endpoint})
			if err != nil {
				return err
			}
			rest.From = batch.Heights.To + 1
			batch.Release()
		}
		return nil
	}, nil
}
