package app

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/chainblocks"
	"github.com/basalt-indexer/basalt/internal/blocks/chaintxs"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	typesEvery    = 10 * time.Second
	monikersEvery = time.Hour
	// lastLook bounds each look at the nodes or the database that a start or a stop waits for.
	lastLook = 5 * time.Second
)

// chainHandlers returns the handlers of the groups that are on.
func chainHandlers(groups config.ChainTables, messages config.ChainMessages) (handlers []events.Handler) {
	if groups.Has(config.ChainBlocks) {
		handlers = append(handlers, chainblocks.New())
	}
	if groups.Has(config.ChainTransactions) {
		handlers = append(handlers, chaintxs.New(messages)...)
	}
	return handlers
}

// storedChainHandlers returns the handlers of the groups that have ever been on. Until then, a
// table with one of their names is somebody else's.
func storedChainHandlers(ctx context.Context, q pg.Querier) ([]events.Handler, error) {
	var groups config.ChainTables
	for group, versions := range map[string]string{config.ChainBlocks: "basalt_chainblocks_versions", config.ChainTransactions: "basalt_chaintxs_versions"} {
		migrated, err := pg.HasTable(ctx, q, versions)
		if err != nil {
			return nil, err
		}
		if migrated {
			groups = append(groups, group)
		}
	}
	return chainHandlers(groups, config.ChainMessages{}), nil
}

// keepChainTables starts the work beside the chain tables' handlers. The pipeline must not run
// yet. What a run that ends by itself could not finish in the background, it does before it fetches.
func (g *generation) keepChainTables(ends bool) {
	for _, h := range g.Handlers {
		switch h := h.(type) {
		case *chainblocks.Handler:
			g.keepMonikers(ends)
		case *chaintxs.Messages:
			g.keepTypes(h, ends)
		}
	}
}

func (g *generation) keepMonikers(ends bool) {
	refresh := func(ctx context.Context) {
		validators, err := g.Client.Validators(ctx)
		if err == nil {
			err = chainblocks.SaveMonikers(ctx, g.DB.DB, validators)
		}
		if err != nil && ctx.Err() == nil {
			g.Log.Logger.Info("the validators' monikers are not known", "reason", err)
		}
	}
	if !ends {
		g.repeatOnceReady(monikersEvery, refresh)
		return
	}
	g.Pipeline.BeforeFetch = append(g.Pipeline.BeforeFetch, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, lastLook)
		defer cancel()
		refresh(ctx)
		return nil
	})
}

func (g *generation) keepTypes(messages *chaintxs.Messages, ends bool) {
	keeper := &chaintxs.Keeper{DB: g.DB.DB, Messages: messages, Nodes: g.Client, Log: g.Log.Logger}
	g.Monitor.AddProblems(keeper.Problems)
	if ends || !messages.HasTypes() { // or the first rows would all be written twice
		g.Pipeline.BeforeFetch = append(g.Pipeline.BeforeFetch, keeper.Learn)
	}
	if ends {
		g.Pipeline.BeforeFetch = append(g.Pipeline.BeforeFetch, keeper.Mend)
		g.afterBlocks = append(g.afterBlocks, func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, lastLook)
			defer cancel()
			_ = keeper.Count(ctx) // for the run's last warnings, which otherwise have an older count
		})
	}
	g.repeatOnceReady(typesEvery, func(ctx context.Context) {
		err := keeper.Learn(ctx)
		if err == nil {
			err = keeper.Mend(ctx)
		}
		if err != nil && ctx.Err() == nil {
			g.Log.Logger.Warn("stored messages were not decoded; trying again", "error", err)
		}
	})
}

// repeatOnceReady runs work as soon as the chain is known, and again after each pause.
func (g *generation) repeatOnceReady(pause time.Duration, work func(context.Context)) {
	g.Go(func(ctx context.Context) error {
		for g.AwaitBlocks(ctx) && ctx.Err() == nil {
			work(ctx)
			_ = sleep.For(ctx, pause) // the next round sees a stop
		}
		return nil
	})
}
