package app

import (
	"context"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/blocks/letters"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/nodestore"
	"github.com/basalt-indexer/basalt/internal/blocks/source/rpc"
	"github.com/basalt-indexer/basalt/internal/blocks/source/sdk"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// sourceKinds are the ways of reading a node. A new one is a package, a line here, and its name in config.
var sourceKinds = map[string]source.Kind{
	config.KindRPC:   rpc.Kind,
	config.KindREST:  sdk.REST,
	config.KindGRPC:  sdk.GRPC,
	config.KindStore: nodestore.Kind,
}

// ClientOptions returns the options of a pool for the configured nodes, without a websocket.
func ClientOptions(cfg *config.Config, log *slog.Logger) source.Options {
	opts := source.Options{
		ChainID: cfg.Network.ChainID, PollInterval: cfg.Indexer.TipPollInterval,
		Fleet: fleet.Options{Timeout: cfg.Indexer.RequestTimeout, KneeBackoff: cfg.Indexer.KneeBackoff, Log: log},
	}
	for _, e := range cfg.Network.Endpoints {
		opts.Endpoints = append(opts.Endpoints, source.Endpoint{
			Kind:     sourceKinds[e.Kind],
			Spec:     fleet.Spec{Name: e.Name, URL: e.URL, Path: e.Path, Headers: e.Headers, MaxInFlight: e.MaxInFlight, RateLimit: e.RateLimit, Disabled: e.Disabled},
			Encoding: source.Encoding(e.AttributeEncoding),
		})
	}
	return opts
}

func (g *generation) setUpBlocks(ctx context.Context) (err error) {
	if len(g.Config.Network.Endpoints) == 0 {
		g.dead = append(g.dead, letters.New(g.DB.DB, nil))
		return nil
	}
	g.Handlers, err = SetUpHandlers(ctx, g.Config, g.DB.DB, g.Log.Logger)
	if err != nil {
		return err
	}
	opts := ClientOptions(g.Config, g.Log.Logger)
	opts.Listen = g.Config.Indexer.Websocket
	g.Client, err = source.NewPool(opts)
	if err != nil {
		return err
	}
	g.Serve(neverFails(g.Client.Run))
	ends := g.endsByItself()
	if ends {
		g.Go(func(ctx context.Context) error { return source.AwaitHopeless(ctx, g.Client) })
	}
	g.Pipeline = pipeline.New(pipeline.Options{
		Index:    pipeline.Index{DB: g.DB.DB, Source: g.Client, Handlers: g.Handlers, Log: g.Log.Logger},
		Settings: g.Config.Indexer, Stay: g.Stay,
	})
	g.Monitor.SetBlocks(g.Pipeline)
	g.watchDeclarations()
	g.keepChainTables(ends)
	g.dead = append(g.dead, letters.New(g.DB.DB, g.Pipeline.Refresh))
	g.Monitor.AddFleet(g.Client.Fleet(), func(e *fleet.Endpoint, into *monitor.Endpoint) {
		if n := g.Client.Nodes()[e.Index()]; !n.Holds.Empty() {
			into.Earliest, into.Latest = n.Holds.From, n.Holds.To
			into.EarliestTime, into.LatestTime = n.EarliestTime, n.LatestTime
			into.BatchCap = n.BatchCap
			into.Rendered, into.Wasted = n.Rendered, n.Wasted
		}
	})
	g.commands.Pipeline = g.Pipeline
	return nil
}
