package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	probeWait = 8 * time.Second

	maxNodeName = 100
	maxNodeText = 8 << 10
)

// probed is how a node did that is not in use yet.
type probed struct {
	name   string
	holds  span.Range
	silent bool // it gave no answer in time
	err    error
}

// probe has each endpoint tell its chain and serve a block, all at once.
func (g *generation) probe(ctx context.Context, cfg *config.Config, endpoints []config.Endpoint) []probed {
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	results := make([]probed, len(endpoints))
	var probes sync.WaitGroup
	for i, e := range endpoints {
		alone := cfg.Clone()
		alone.Network.Endpoints = []config.Endpoint{e}
		if g.Client != nil {
			alone.Network.ChainID = g.Client.ChainID()
		}
		probes.Go(func() { results[i] = probeAlone(ctx, alone) })
	}
	probes.Wait()
	return results
}

func probeAlone(ctx context.Context, cfg *config.Config) probed {
	pool, err := source.NewPool(ClientOptions(cfg, slog.New(slog.DiscardHandler)))
	if err != nil {
		return probed{err: err}
	}
	defer pool.Close()
	e := pool.Fleet().Endpoints()[0]
	err = e.Probe(ctx) // the first asks only for its status
	if err == nil {
		err = e.Probe(ctx)
	}
	result := probed{name: e.Name(), holds: pool.Nodes()[0].Holds}
	if fault, ok := errors.AsType[*fleet.Fault](err); ok {
		result.err = fmt.Errorf("%s failed its probe as %s: %s", e.Name(), e.Kind(), fault.Detail)
	} else if err != nil {
		result.silent = true
		result.err = fmt.Errorf("%s gave no answer to its probe within %v", e.Name(), probeWait)
	}
	return result
}

// AddEndpoint implements ops.Configurer.
func (g *generation) AddEndpoint(ctx context.Context, node monitor.Node) (monitor.Result, error) {
	if g.Pipeline == nil {
		return monitor.Result{}, fmt.Errorf("indexing of blocks is %w; to start it, list network.endpoints in the config file and reload", monitor.ErrUnavailable)
	}
	kinds := []string{config.KindRPC, config.KindREST, config.KindGRPC}
	if node.Kind != "" {
		if !slices.Contains(kinds, node.Kind) {
			return monitor.Result{}, fmt.Errorf("%w: the kind is %.40q; want rpc, rest or grpc", monitor.ErrInvalid, node.Kind)
		}
		kinds = []string{node.Kind}
	}
	if len(node.URL) > maxNodeText || len(node.Name) > maxNodeName || len(fmt.Sprint(node.Headers)) > maxNodeText {
		return monitor.Result{}, fmt.Errorf("%w: a name has at most %d bytes, and the URL and the headers %d each", monitor.ErrInvalid, maxNodeName, maxNodeText)
	}
	next := g.tuning()
	var failure error
	for _, kind := range kinds {
		with, err := next.Running.WithEndpoint(config.Endpoint{Name: node.Name, Kind: kind, URL: node.URL, Headers: node.Headers})
		if err != nil {
			return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf("not added: %w", err))
		}
		result := g.probe(ctx, with, with.Network.Endpoints[len(next.Running.Network.Endpoints):])[0]
		if result.err == nil {
			next.Running = with
			return g.addProbed(ctx, next, kind, result)
		}
		failure = cmp.Or(failure, result.err)
		if !result.holds.Empty() || result.silent {
			failure = result.err // it is of this kind, or of none
			break
		}
	}
	return monitor.Result{}, fmt.Errorf("not added: %w", failure)
}

func (g *generation) addProbed(ctx context.Context, next config.Tuning, kind string, node probed) (monitor.Result, error) {
	g.Log.Redactor.Add(next.Running.Secrets())
	if err := g.checkDatabase(ctx, next.Running); err != nil {
		return monitor.Result{}, err
	}
	notes := g.taskNotes()
	if err := g.restartWith(next); err != nil {
		return monitor.Result{}, err
	}
	message := fmt.Sprintf("Added %s (%s, heights %v). It stays until a restart, unless it is saved.", node.name, kind, node.holds)
	return monitor.Result{Message: message, Notes: notes}, nil
}
