package main

import (
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/blocks/census"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// declare adds the named types to the config file: all that it lacks or, after an error, none.
func declare(cfg *config.Config, source config.Options, named []string, heights span.Range, seen []*census.Type, asJSON bool) error {
	var result monitor.Result
	var wanted []*census.Type
	for _, name := range named {
		declared := slices.IndexFunc(cfg.Events, func(e config.Event) bool { return slices.Contains(e.Types, name) })
		found := slices.IndexFunc(seen, func(t *census.Type) bool { return t.Type == name })
		switch {
		case declared >= 0:
			result.Notes = append(result.Notes, fmt.Sprintf("%s is declared already, as %s", name, cfg.Events[declared].Name))
		case found < 0 || name == "":
			return fmt.Errorf("nothing was added: heights %v have no event of type %.80q; basalt events lists the types, and -from and -to choose other heights", heights, name)
		case !slices.Contains(wanted, seen[found]):
			wanted = append(wanted, seen[found])
		}
	}
	if len(wanted) == 0 {
		result.Message = "There is nothing to add."
		return printResult(result, asJSON, outcomeOf(result))
	}
	revision, err := config.Declare(source, census.Declarations(wanted, cfg.Events))
	if err != nil {
		return err
	}
	if err := revision.Write(); err != nil {
		return err
	}
	if !cfg.Indexer.Handlers.Selects("all") {
		result.Notes = append(result.Notes, "indexer.handlers lists what is indexed; add the new names there")
	}
	result.Count = int64(len(wanted))
	result.Message = fmt.Sprintf("Added %s to %s. To apply it to a running Basalt, run basalt reload.", monitor.Counted(result.Count, "declaration"), revision.Path)
	result.Diff = revision.Diff
	return printResult(result, asJSON, outcomeOf(result))
}
