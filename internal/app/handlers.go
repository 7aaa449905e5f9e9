package app

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/readable"
)

// builtIn returns the handlers written in Go. A new one is a package and a line here.
func builtIn() []events.Handler {
	return []events.Handler{
		relaypayment.New(),
	}
}

// SelectHandlers returns the handlers that the config selects, and a warning for each name in
// indexer.handlers that selects none and each declared event that it leaves out.
func SelectHandlers(cfg *config.Config) (selected []events.Handler, warnings []string) {
	chain := chainHandlers(cfg.ChainTables, cfg.ChainMessages)
	all := append(builtIn(), chain...)
	for _, event := range cfg.Events {
		all = append(all, declared.New(event))
	}
	// One order in every process, since it is the order in which tables are locked.
	slices.SortFunc(all, func(a, b events.Handler) int { return strings.Compare(a.Name(), b.Name()) })
	known := events.Names(all)
	for _, name := range cfg.Indexer.Handlers.Unknown(known...) {
		warnings = append(warnings, fmt.Sprintf("indexer.handlers: %q selects nothing; the names are %s", name, strings.Join(known, ", ")))
	}
	for _, event := range cfg.Events {
		if !cfg.Indexer.Handlers.Selects(event.Name) {
			warnings = append(warnings, fmt.Sprintf("events: %s is declared but not indexed; add it to indexer.handlers", event.Name))
		}
	}
	if len(chain) > 0 && !slices.ContainsFunc(events.Names(chain), cfg.Indexer.Handlers.Selects) {
		warnings = append(warnings, "chain_tables: they are on but not indexed; add to indexer.handlers "+strings.Join(events.Names(chain), ", "))
	}
	return slices.DeleteFunc(all, func(h events.Handler) bool { return !cfg.Indexer.Handlers.Selects(h.Name()) }), warnings
}

// SetUpHandlers returns the selected handlers, with their tables ready.
func SetUpHandlers(ctx context.Context, cfg *config.Config, db *pg.DB, log *slog.Logger) ([]events.Handler, error) {
	handlers, _ := SelectHandlers(cfg)
	if err := readable.GiveWay(ctx, db, specsOf(handlers)); err != nil {
		return nil, err
	}
	if err := commit.SetUp(ctx, db, handlers...); err != nil {
		return nil, err
	}
	return handlers, publishTables(ctx, db, log)
}

// watchDeclarations warns of declared types and keys that never turn up.
func (g *generation) watchDeclarations() {
	watch := declared.NewWatch(g.DB.DB, g.Log.Logger, g.Handlers)
	g.Monitor.AddProblems(watch.Problems)
	g.Go(func(ctx context.Context) error {
		watch.Run(ctx, func() (monitor.State, []monitor.Coverage) { return g.Pipeline.Progress().State, g.Pipeline.Coverage() })
		return nil
	})
}
