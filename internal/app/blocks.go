package app

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pipeline"
	"github.com/basalt-indexer/basalt/internal/pipeline/letters"
)

// ClientOptions returns the options of a client for the configured nodes, without a websocket.
func ClientOptions(cfg *config.Config, log *slog.Logger) cosmos.Options {
	opts := cosmos.Options{
		ChainID: cfg.Network.ChainID, PollInterval: cfg.Indexer.TipPollInterval,
		Fleet: fleet.Options{Timeout: cfg.Indexer.RequestTimeout, KneeBackoff: cfg.Indexer.KneeBackoff, Log: log},
	}
	for _, e := range cfg.Network.Endpoints {
		opts.Endpoints = append(opts.Endpoints, cosmos.Endpoint{
			Spec:     fleet.Spec{Name: e.Name, Kind: e.Kind, URL: e.URL, Headers: e.Headers, MaxInFlight: e.MaxInFlight, RateLimit: e.RateLimit},
			Encoding: cosmos.Encoding(e.AttributeEncoding),
		})
	}
	return opts
}

func (a *App) setUpBlocks(ctx context.Context) (err error) {
	if len(a.Config.Network.Endpoints) == 0 {
		a.Monitor.AddDead(letters.New(a.DB.DB, nil))
		return nil
	}
	if a.Handlers, err = SetUpHandlers(ctx, a.Config, a.DB.DB); err != nil {
		return err
	}
	opts := ClientOptions(a.Config, a.Log.Logger)
	opts.Websocket = a.Config.Indexer.Websocket
	if a.Client, err = cosmos.NewClient(opts); err != nil {
		return err
	}
	a.Serve(func(ctx context.Context) error { a.Client.Run(ctx); return nil })
	a.Pipeline = pipeline.New(pipeline.Options{
		Source:   pipeline.Source{DB: a.DB.DB, Client: a.Client, Handlers: a.Handlers, Log: a.Log.Logger},
		Settings: a.Config.Indexer, Stay: a.Stay,
	})
	a.Monitor.SetBlocks(a.Pipeline)
	a.Monitor.AddDead(letters.New(a.DB.DB, a.Pipeline.Refresh))
	a.Monitor.AddFleet(a.Client.Fleet(), func(e *fleet.Endpoint, into *monitor.Endpoint) {
		if n := a.Client.Nodes()[e.Index()]; !n.Holds.Empty() {
			into.Earliest, into.EarliestTime, into.Latest, into.LatestTime = n.Holds.From, n.EarliestTime, n.Holds.To, n.LatestTime
			into.BatchCap = n.BatchCap
		}
	})
	a.handleBlockCommands()
	return nil
}

func (a *App) handleBlockCommands() {
	p := a.Pipeline
	a.Monitor.Handle(monitor.Pause, func(context.Context, monitor.Command) (monitor.Result, error) {
		p.SetPaused(true)
		return monitor.Result{Message: "Indexing is paused."}, nil
	})
	a.Monitor.Handle(monitor.Resume, func(context.Context, monitor.Command) (monitor.Result, error) {
		p.SetPaused(false)
		return monitor.Result{Message: "Indexing has resumed."}, nil
	})
	a.Monitor.Handle(monitor.QueueFirst, func(_ context.Context, cmd monitor.Command) (monitor.Result, error) {
		missing := p.QueueFirst(cmd.Heights)
		if missing == 0 {
			return monitor.Result{Message: "Nothing there is waiting to be fetched."}, nil
		}
		return monitor.Result{Message: "Fetching " + monitor.Grouped(missing) + " missing heights first.", Count: missing}, nil
	})
	a.Monitor.Handle(monitor.SetWorkers, func(_ context.Context, cmd monitor.Command) (monitor.Result, error) {
		if cmd.Workers < 0 || cmd.Workers > p.MaxWorkers() {
			return monitor.Result{}, fmt.Errorf("%w: workers go from 1 to %d (indexer.hard_max), or 0 to fit the host", monitor.ErrInvalid, p.MaxWorkers())
		}
		p.SetWorkers(cmd.Workers)
		return monitor.Result{Message: fmt.Sprintf("Fetching with %d workers.", p.Progress().Workers.Count)}, nil
	})
}
