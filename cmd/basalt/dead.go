package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/pipeline/letters"
	"github.com/basalt-indexer/basalt/internal/text"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "dead list", summary: "List dead letters", run: func(ctx context.Context, args []string) error {
		return runDead(ctx, "list", "", args)
	}})
	register(command{name: "dead retry", summary: "Have dead letters tried again", run: func(ctx context.Context, args []string) error {
		return runDead(ctx, "retry", monitor.RetryDead, args)
	}})
	register(command{name: "dead dismiss", summary: "Set dead letters aside; their heights stay holes", run: func(ctx context.Context, args []string) error {
		return runDead(ctx, "dismiss", monitor.DismissDead, args)
	}})
}

// runDead works on the database alone, which running indexers read every second.
func runDead(ctx context.Context, verb string, op monitor.Op, args []string) error {
	flags := newFlags("dead "+verb, "[HEIGHT|FROM-TO|CLASS...]")
	settings, choice := addConfigFlags(flags), addLetterFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	operands, err := flags.parse(args)
	if err != nil {
		return err
	}
	if err := choice.complete(operands); err != nil {
		return err
	}
	if op != "" && !choice.given() {
		return usagef("say which to %s: heights, ranges, a class, -job or -all; basalt dead list shows them", verb)
	}
	// The list shows dismissed letters only to a filter that asks for them.
	filters := []string{""}
	if op != monitor.DismissDead && (choice.dismissed || len(choice.heights) > 0) {
		filters = append(filters, string(monitor.Dismissed))
	}
	return settings.withDatabase(ctx, func(_ *config.Config, db *app.Database, log *slog.Logger) error {
		queue, err := jobs.New(db.Pool, jobs.Options{Log: log})
		if err != nil {
			return err
		}
		list := live.NewDeadList(chosen{letters.New(db.DB, nil), choice}, chosen{jobs.Letters{Client: queue}, choice})
		defer list.Close()
		if op == "" {
			return listDead(ctx, list, filters, *asJSON)
		}
		return actOnDead(ctx, list, op, filters, *asJSON)
	})
}

func listDead(ctx context.Context, list *live.DeadList, filters []string, asJSON bool) error {
	rows := []monitor.DeadRow{}
	for _, filter := range filters {
		query := monitor.DeadQuery{DeadSelection: monitor.DeadSelection{Filter: filter}, Limit: monitor.MaxPage}
		for more := true; more; query.Offset += query.Limit {
			page, err := list.Page(ctx, query)
			if err != nil {
				return err
			}
			rows, more = append(rows, page.Rows...), len(page.Rows) == query.Limit
		}
	}
	if asJSON {
		return printJSON(rows)
	}
	if len(rows) == 0 {
		fmt.Println("No dead letters.")
		return nil
	}
	var advice []string
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WHAT\tOF\tCLASS\tSTATE\tTRIES\tLAST\tREASON")
	for _, row := range rows {
		what := row.Heights.String()
		if row.JobID != 0 {
			what = fmt.Sprintf("job %d", row.JobID)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n", what, text.Clean(cmp.Or(row.Handler, row.Subject)), text.Clean(row.Class),
			row.State, row.Attempts, format.Minute(row.LastAt), text.Clean(row.Reason))
		if line := text.Clean(row.Class + ": " + row.Advice); row.Advice != "" && !slices.Contains(advice, line) {
			advice = append(advice, line)
		}
	}
	if len(advice) > 0 {
		defer fmt.Fprintf(os.Stderr, "\n%s\n", strings.Join(advice, "\n"))
	}
	return table.Flush()
}

func actOnDead(ctx context.Context, list *live.DeadList, op monitor.Op, filters []string, asJSON bool) error {
	var total monitor.Result
	for _, filter := range filters {
		done, err := list.Do(ctx, monitor.Command{Op: op, Dead: monitor.DeadSelection{Filter: filter}})
		if err != nil {
			return err
		}
		total.Count += done.Count
	}
	switch letters := format.Count(total.Count, "dead letter"); {
	case total.Count == 0:
		total.Message = "No dead letter matches."
	case op == monitor.RetryDead:
		total.Message = "Queued " + letters + " for the indexer that is running, or for the next."
	default:
		total.Message = "Dismissed " + letters + "."
	}
	if asJSON {
		return printJSON(struct {
			Message string `json:"message"`
			Count   int64  `json:"count"`
		}(total))
	}
	fmt.Println(total.Message)
	return nil
}
