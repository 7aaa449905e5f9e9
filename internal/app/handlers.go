package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/events"
	"github.com/basalt-indexer/basalt/internal/events/declared"
	"github.com/basalt-indexer/basalt/internal/events/relaypayment"
	"github.com/basalt-indexer/basalt/internal/store"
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
	all := builtIn()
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
	return slices.DeleteFunc(all, func(h events.Handler) bool { return !cfg.Indexer.Handlers.Selects(h.Name()) }), warnings
}

// SetUpHandlers returns the selected handlers, with their tables ready.
func SetUpHandlers(ctx context.Context, cfg *config.Config, db *store.DB) ([]events.Handler, error) {
	handlers, _ := SelectHandlers(cfg)
	for _, h := range handlers {
		if err := h.Setup(ctx, db); err != nil {
			return nil, fmt.Errorf("set up %s: %w", h.Name(), err)
		}
	}
	return handlers, nil
}
