package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/basalt-indexer/basalt/internal/blocks/blame"
	"github.com/basalt-indexer/basalt/internal/blocks/census"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// defaultCensus is how many heights a census reads when it is given no range.
const defaultCensus = 100

// WithChain runs a short command on the configured nodes. Unlike the indexer,
// it does not wait for nodes that are all away.
func WithChain(ctx context.Context, cfg *config.Config, log *slog.Logger, run func(source.Source) error) error {
	if err := cfg.RequireEndpoints(); err != nil {
		return err
	}
	client, err := source.NewPool(ClientOptions(cfg, log))
	if err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() { client.Run(watching) })
	if err := source.AwaitEveryNode(ctx, client); err != nil {
		return err
	}
	if !slices.ContainsFunc(client.Nodes(), source.Node.Usable) {
		return errors.New("no node of the chain answers, as the warnings above say; check the endpoints")
	}
	return run(client)
}

// PrepareRepair returns what compares stored heights with the chain. Only if it is to replace them
// does it set up tables and rollups. phase hears what it is at.
func PrepareRepair(ctx context.Context, cfg *config.Config, index pipeline.Index, replaces bool, phase func(string)) (repair.Runner, error) {
	var err error
	if replaces {
		index.Handlers, err = SetUpHandlers(ctx, cfg, index.DB, index.Log)
	} else {
		index.Handlers, err = storedHandlers(ctx, cfg, index)
	}
	switch {
	case err != nil:
		return repair.Runner{}, err
	case replaces:
		err = index.Prepare(ctx, phase)
	default:
		err = index.Identify(ctx, phase)
	}
	return repair.Runner{Index: index, Workers: cfg.Indexer.Workers(), Batch: cfg.Indexer.BatchCeiling()}, err
}

// storedHandlers returns those of the selected handlers whose tables are there, with every column.
func storedHandlers(ctx context.Context, cfg *config.Config, index pipeline.Index) (stored []events.Handler, err error) {
	selected, _ := SelectHandlers(cfg)
	for _, h := range selected {
		_, err := index.DB.Pool.Exec(ctx, "SELECT "+h.Table().ColumnList()+" FROM "+h.Table().Ident()+" LIMIT 0")
		if loader, ok := h.(events.Loader); ok && err == nil {
			err = loader.Load(ctx, index.DB)
		}
		switch {
		case err == nil:
			stored = append(stored, h)
		case pg.IsNoTableOrColumn(err):
			index.Log.Warn(h.Name() + " is not checked: its table is missing or lacks a column until Basalt next indexes")
		default:
			return nil, err
		}
	}
	return stored, nil
}

// Census counts the events in the heights asked for, an end of which may be left out, and returns the range that it read.
func Census(ctx context.Context, cfg *config.Config, chain source.Source, asked span.Range, filter cosmos.Filter,
	progress func(done, total int64),
) (counted *census.Census, heights span.Range, missed blame.Missed, err error) {
	var mu sync.Mutex
	var done int64
	fetcher := blame.New(chain)
	heights = censusRange(asked, fetcher.Held(filter).Hull())
	counted = &census.Census{}
	missed, err = fetcher.Walk(ctx, blame.Walk{
		Heights: span.Set{heights}, Workers: cfg.Indexer.Workers(), Batch: cfg.Indexer.BatchCeiling(),
		Filter: func(span.Range) cosmos.Filter { return filter },
		Visit: func(part span.Range, batch *source.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			counted.Add(batch.Blocks)
			done += part.Len()
			progress(done, heights.Len())
			return nil
		},
	})
	return counted, heights, missed, err
}

// censusRange fills in the ends that the flags left out.
func censusRange(asked, held span.Range) span.Range {
	switch {
	case asked.From == 0:
		to := cmp.Or(asked.To, held.To)
		return span.Range{From: min(held.From, to), To: to}.Tail(defaultCensus)
	case asked.To == 0:
		return span.Range{From: asked.From, To: max(held.To, asked.From)}.Head(defaultCensus)
	}
	return asked
}
