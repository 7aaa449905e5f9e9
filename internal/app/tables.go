package app

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// Tables returns the handlers' tables that the database has, whatever the config selects. It only reads.
func Tables(ctx context.Context, q pg.Querier) ([]readable.Table, error) {
	stored, err := declared.StoredSpecs(ctx, q)
	if err != nil {
		return nil, err
	}
	// A declared table keeps its name, even if a built-in one has since come to want it.
	chain, err := storedChainHandlers(ctx, q)
	if err != nil {
		return nil, err
	}
	specs := slices.DeleteFunc(specsOf(append(builtIn(), chain...)), func(own readable.Spec) bool {
		return slices.ContainsFunc(stored, func(s readable.Spec) bool { return s.Name == own.Name })
	})
	return readable.Describe(ctx, q, append(specs, stored...))
}

func specsOf(handlers []events.Handler) (specs []readable.Spec) {
	for _, h := range handlers {
		specs = append(specs, events.Specs(h)...)
	}
	return specs
}

// publishTables gives each table its view, and its place in the feed.
func publishTables(ctx context.Context, db *pg.DB, log *slog.Logger) error {
	tables, err := Tables(ctx, db.Pool)
	if err != nil {
		return err
	}
	warnings, err := readable.InstallViews(ctx, db, tables)
	if err != nil {
		return fmt.Errorf("make the readable views: %w", err)
	}
	for _, warning := range warnings {
		log.Warn(warning)
	}
	return adoptRows(ctx, db, tables)
}

// adoptRows puts in the feed what was stored by a program that keeps none.
func adoptRows(ctx context.Context, db *pg.DB, tables []readable.Table) error {
	handlers := make([]string, len(tables))
	for i, t := range tables {
		handlers[i] = t.Handler
	}
	standings, err := coverage.Standings(ctx, db.Pool, handlers, coverage.Everywhere)
	if err != nil {
		return err
	}
	stored := make([]changelog.Stored, len(tables))
	for i, t := range tables {
		stored[i] = changelog.Stored{Table: t.Name, Covered: standings[t.Handler].Covered}
	}
	if err := changelog.Adopt(ctx, db, stored); err != nil {
		return fmt.Errorf("add the stored rows to the feed: %w", err)
	}
	return nil
}
