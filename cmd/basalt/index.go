package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
)

func init() {
	register(command{summary: "Index blockchains into PostgreSQL, behind a terminal UI or headless", ownsSignals: true, run: runIndex})
}

func runIndex(ctx context.Context, args []string) error {
	if asksForBenchmark(args) {
		return runBenchmark(ctx, args)
	}
	flags := newFlags("", "")
	flags.Bool("benchmark", false, benchmarkUsage)
	settings := addConfigFlags(flags).withRPC(flags).withTables(flags)
	screen := addScreenFlags(flags)
	asked := rangeFlags(flags, "to index", "; without it, follow the tip")
	stay := flags.Bool("stay", false, "keep a headless run going after its last height")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	heights, err := settings.heightsOf(ctx, asked)
	if err != nil {
		return err
	}
	settings.From, settings.To = heights.From, heights.To
	cfg, warnings, err := settings.read()
	if err == nil && !cfg.Wallets.Enabled() {
		err = cfg.RequireEndpoints()
	}
	if err != nil {
		printWarnings(warnings)
		return err
	}
	log, err := newLog(cfg)
	if err != nil {
		return err
	}
	defer log.Close()
	for _, warning := range warnings {
		log.Logger.Warn(warning)
	}
	basalt := app.New(app.Options{Config: cfg, Source: settings.Options, Log: log, Version: version, Stay: *stay || screen.interactive()})
	next := &handover{args: args, settings: settings, config: cfg, monitor: basalt.Monitor, tuning: basalt.Tuning}
	err = session{monitor: basalt.Monitor, logs: log, config: cfg, flags: screen, work: basalt.Run, prepareDetach: next.prepare}.run(ctx)
	if errors.Is(err, coverage.ErrOtherChain) {
		return fmt.Errorf("%w. To index the nodes' chain beside it, %s", err, cfg.SchemaAdvice())
	} else if err != nil {
		return err
	}
	return next.finish(ctx)
}
