package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "dead list", summary: "List dead letters", run: func(ctx context.Context, args []string) error {
		return runDead(ctx, ops.Action{Name: "dead list"}, args)
	}})
}

// runDead works on the database alone, which running indexers read every second. An action without an Op lists.
func runDead(ctx context.Context, action ops.Action, args []string) error {
	flags := newFlags(action.Name, "[HEIGHT|FROM-TO|CLASS...]")
	settings := addConfigFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	chosen, err := parseSelection(flags, args)
	if err != nil {
		return err
	}
	open := app.OpenDatabase
	if action.Op == "" {
		open = app.OpenForReport
	} else if !chosen.Chosen() {
		return usagef("say which dead letters: heights, ranges, a class, -job or -all; basalt dead list shows them")
	}
	return settings.withDatabase(ctx, open, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
		list, err := app.OpenDeadLetters(cfg, db, log)
		if err != nil {
			return err
		}
		defer list.Close()
		if action.Op == "" {
			return listDead(ctx, list, chosen, *asJSON)
		}
		result, err := ops.Table{DeadLetters: list}.Do(ctx, monitor.Command{Op: action.Op, Dead: chosen})
		if err != nil {
			return err
		}
		if action.Op == monitor.RetryDead && result.Count > 0 {
			result.Message = "Queued " + format.Count(result.Count, "dead letter") + " for the indexer that is running, or for the next."
		}
		return printResult(result, *asJSON, outcomeOf(result))
	})
}

// parseSelection adds the flags that choose dead letters, and parses args.
func parseSelection(flags flagSet, args []string) (chosen monitor.DeadSelection, err error) {
	var between span.Range
	addHeights := func(typed string) error {
		heights, err := span.Parse(typed)
		chosen.Heights = chosen.Heights.Add(heights)
		return err
	}
	addClass := func(typed string) error {
		chosen.Classes = append(chosen.Classes, strings.ToLower(typed))
		return nil
	}
	flags.Func("height", "a `height`, or a range such as 100-200", addHeights)
	heightFlag(flags, "from", "the lowest `height`", &between.From)
	heightFlag(flags, "to", "the highest `height`", &between.To)
	flags.Func("class", "a `class`, as basalt dead list shows it", addClass)
	flags.Func("job", "a job's `id`", func(typed string) error {
		id, err := strconv.ParseInt(typed, 10, 64)
		chosen.Jobs = append(chosen.Jobs, id)
		return err
	})
	flags.StringVar(&chosen.Handler, "handler", "", "only this handler's `name`")
	flags.BoolVar(&chosen.All, "all", false, "every dead letter")
	flags.BoolVar(&chosen.Dismissed, "dismissed", false, "include dismissed ones, as naming their heights does")
	operands, err := flags.parse(args)
	if err != nil {
		return chosen, err
	}
	for _, operand := range operands {
		add := addHeights
		if operand == "" || operand[0] > '9' {
			add = addClass
		}
		if err := add(operand); err != nil {
			return chosen, usagef("%w", err)
		}
	}
	if between != (span.Range{}) {
		between, err = openEnded(between)
		if err != nil {
			return chosen, err
		}
		chosen.Heights = chosen.Heights.Add(between)
	}
	chosen.Dismissed = chosen.Dismissed || len(chosen.Heights) > 0
	return chosen, nil
}

func listDead(ctx context.Context, list *live.DeadList, chosen monitor.DeadSelection, asJSON bool) error {
	rows := []monitor.DeadRow{}
	for query := (monitor.DeadQuery{DeadSelection: chosen, Limit: monitor.MaxPage}); len(rows) == query.Offset; query.Offset += query.Limit {
		page, err := list.Page(ctx, query)
		if err != nil {
			return err
		}
		rows = append(rows, page.Rows...)
	}
	if asJSON {
		return printJSON(rows)
	}
	if len(rows) == 0 {
		fmt.Println("No dead letters.")
		return nil
	}
	var advice []string
	table := newColumns("WHAT", "OF", "CLASS", "STATE", "TRIES", "LAST", "REASON")
	for _, row := range rows {
		what := row.Heights.String()
		if row.JobID != 0 {
			what = fmt.Sprintf("job %d", row.JobID)
		}
		table.row(what, cmp.Or(row.Handler, row.Subject), row.Class, string(row.State), strconv.Itoa(row.Attempts), format.Minute(row.LastAt), row.Reason)
		if line := text.Clean(row.Class + ": " + row.Advice); row.Advice != "" && !slices.Contains(advice, line) {
			advice = append(advice, line)
		}
	}
	table.print()
	if len(advice) > 0 {
		fmt.Fprintf(os.Stderr, "\n%s\n", strings.Join(advice, "\n"))
	}
	return nil
}
