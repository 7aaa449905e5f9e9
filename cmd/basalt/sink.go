package main

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "sink list", summary: "List the sinks, with how far each is behind", run: runSinkList})
}

func runSinkList(ctx context.Context, args []string) error {
	flags := newFlags("sink list", "")
	settings := addConfigFlags(flags)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	return settings.withDatabase(ctx, app.ConnectForReport, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
		runner := app.NewSinks(db, nil, nil, log)
		sinks := []monitor.Sink{}
		for _, configured := range cfg.AllSinks() {
			s, err := runner.Read(ctx, configured)
			if err != nil {
				return err
			}
			sinks = append(sinks, s)
		}
		if *asJSON {
			return printJSON(sinks)
		}
		printSinks(sinks)
		return nil
	})
}

func printSinks(sinks []monitor.Sink) {
	if len(sinks) == 0 {
		fmt.Println("The config has no sinks.")
		return
	}
	table := newColumns("NAME", "TYPE", "GETS", "STATE", "POSITION", "WAITING", "ERROR")
	for _, s := range sinks {
		position := "-"
		if len(s.Tables) > 0 {
			position = strconv.FormatInt(s.Position, 10)
		}
		table.row(s.Name, s.Type, format.SinkContents(s), s.State(), position, format.SinkBacklog(s), s.Error)
	}
	table.print()
}

// moveSink works on the database alone, where the process that delivers sees it within a second.
func moveSink(ctx context.Context, action ops.Action, args []string) error {
	cmd := monitor.Command{Op: action.Op}
	flags := newFlags(action.Name, "NAME")
	settings := addConfigFlags(flags)
	addArguments(flags, action.Flags, &cmd)
	asJSON := flags.Bool("json", false, "print JSON")
	operands, err := flags.parse(args)
	switch {
	case err != nil:
		return err
	case len(operands) == 0:
		return flags.missingOperand()
	case len(operands) > 1:
		return usagef("%s takes one name; see basalt %[1]s -h", action.Name)
	}
	cmd.Sink = strings.ToLower(operands[0])
	return settings.withDatabase(ctx, app.Connect, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
		client, err := app.NewJobs(cfg, db, log)
		if err != nil {
			return err
		}
		runner := app.NewSinks(db, feed.New(db.DB, app.Tables), client, log)
		defer runner.Set.Close()
		named := slices.DeleteFunc(cfg.AllSinks(), func(s config.Sink) bool { return s.Name != cmd.Sink })
		if err := runner.Configure(ctx, named); err != nil {
			return err
		}
		result, err := ops.Table{Sinks: runner}.Do(ctx, cmd)
		if err != nil {
			return err
		}
		return printResult(result, *asJSON, outcomeOf(result))
	})
}
