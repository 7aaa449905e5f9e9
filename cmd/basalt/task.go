package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
)

// foreground waits for a task, and prints its progress and its outcome.
type foreground struct {
	bar    *progress
	count  func(done, total int64)
	asJSON bool
}

func (f *foreground) perform(ctx context.Context, task ops.Task) error {
	outcome, err := task.Run(ctx, func(done, total int64) { f.count(done, total) })
	if err := f.bar.end(err, task.IfStopped); err != nil {
		return err
	}
	if f.asJSON {
		err = printJSON(outcome.JSON)
	} else {
		for _, line := range outcome.Lines {
			fmt.Println(line)
		}
	}
	if err == nil && outcome.Shortfall != nil {
		return exitError{outcome.Shortfall, exitHoles}
	}
	return err
}

// orderRepair carries out a command on the stored heights, with no need of a running process.
func (c *configFlags) orderRepair(ctx context.Context, cmd monitor.Command, doing string, asJSON bool) error {
	shell := &foreground{bar: newProgress(), asJSON: asJSON}
	lend := func(ctx context.Context, replaces bool, use func(repair.Runner) error) error {
		open := app.OpenForReport
		if replaces {
			open = app.OpenDatabase
		}
		return c.withDatabase(ctx, open, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
			return app.WithChain(ctx, cfg, log, func(chain source.Source) error {
				index := pipeline.Index{DB: db.DB, Source: chain, Log: log}
				runner, err := app.PrepareRepair(ctx, cfg, index, replaces, func(phase string) { shell.bar.show(phase, false) })
				if err != nil {
					return err
				}
				shell.count = shell.bar.heights(doing) // so that the rate leaves out the preparing
				return use(runner)
			})
		})
	}
	_, err := ops.Table{Repair: lend, Foreground: shell.perform}.Do(ctx, cmd)
	return err
}
