package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/retention"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/readable"
)

func init() {
	register(command{name: "retention", summary: "Show what indexer.keep would remove, and remove nothing", run: runRetention})
}

// retentionReport is what the command prints as JSON.
type retentionReport struct {
	Keep   config.Age          `json:"keep"`
	Before time.Time           `json:"before"`
	Tables []retention.Removal `json:"tables"`
}

func runRetention(ctx context.Context, args []string) error {
	flags := newFlags("retention", "")
	settings := addConfigFlags(flags).withTables(flags)
	var report retentionReport
	flags.TextVar(&report.Keep, "keep", config.Age(0), "the `age` to try, such as 90d, in place of indexer.keep")
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	return settings.withDatabase(ctx, app.ConnectForReport, func(cfg *config.Config, db *app.Database, _ *slog.Logger) error {
		report.Keep = cmp.Or(report.Keep, cfg.Indexer.Keep)
		if report.Keep == 0 {
			return usagef("indexer.keep is not set, so everything is kept; try an age with -keep 90d")
		}
		report.Before = time.Now().Add(-time.Duration(report.Keep)).UTC().Truncate(time.Second)
		stored, err := app.Tables(ctx, db.Pool)
		if err != nil {
			return err
		}
		selected, _ := app.SelectHandlers(cfg)
		var tables []readable.Spec
		for _, table := range stored {
			if slices.Contains(events.Names(selected), table.Handler) {
				tables = append(tables, table.Spec)
			}
		}
		removals, err := retention.Preview(ctx, db.DB, tables, report.Before)
		if err != nil {
			return err
		}
		report.Tables = append([]retention.Removal{}, removals...)
		if *asJSON {
			return printJSON(report)
		}
		printRetention(report)
		return nil
	})
}

func printRetention(report retentionReport) {
	if len(report.Tables) == 0 {
		fmt.Printf("No row is older than %v.\n", report.Keep)
		return
	}
	fmt.Printf("With indexer.keep: %v, the indexer removes rows from before %s, at most:\n", report.Keep, report.Before.Format(time.RFC3339))
	for _, removal := range report.Tables {
		fmt.Printf("  %v\n", removal)
	}
	fmt.Println("The daily rollup keeps their totals. basalt export can save them first.")
}
