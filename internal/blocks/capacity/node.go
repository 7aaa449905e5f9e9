package capacity

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

// Nodes returns a target for each endpoint of a client. A request is what an
// indexing worker does for one batch: fetch, check and decode the events that
// filter wants. Each sweep uses connections and statistics of its own.
func Nodes(opts cosmos.Options, filter cosmos.Filter) ([]Target, error) {
	named, err := cosmos.NewClient(opts)
	if err != nil {
		return nil, err
	}
	var targets []Target
	for i, e := range named.Fleet().Endpoints() {
		endpoint := opts.Endpoints[i]
		endpoint.Name = e.Name()
		alone := cosmos.Options{Endpoints: []cosmos.Endpoint{endpoint}, ChainID: opts.ChainID, Fleet: fleet.Options{Timeout: opts.Fleet.Timeout}}
		targets = append(targets, Target{
			Name: e.Name(), MaxInFlight: endpoint.MaxInFlight,
			Open: func(ctx context.Context, batchSize int) (Request, error) {
				return open(ctx, alone, filter, int64(batchSize))
			},
		})
	}
	return targets, nil
}

func open(ctx context.Context, opts cosmos.Options, filter cosmos.Filter, batchSize int64) (Request, error) {
	client, err := cosmos.NewClient(opts)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, client.Fleet().Close)
	endpoint := client.Fleet().Endpoints()[0]
	if err := endpoint.Probe(ctx); err != nil {
		return nil, err
	}
	node := client.Nodes()[0]
	client.SetChainID(node.ChainID)
	filter.BlockEvents = filter.BlockEvents && node.Serves(filter)

	// A node prunes its oldest blocks meanwhile, and may not have executed its newest.
	heights := span.Range{From: node.Holds.From + node.Holds.Len()/100, To: node.Holds.To - 1}
	if heights.Len() < batchSize {
		return nil, fmt.Errorf("it holds too few blocks for batches of %d", batchSize)
	}
	return func(ctx context.Context) error {
		from := heights.From + rand.Int64N(heights.Len()-batchSize+1)
		batch, err := client.FetchFrom(ctx, endpoint, span.Range{From: from, To: from + batchSize - 1}, filter)
		if err == nil {
			batch.Release()
		}
		return err
	}, nil
}
