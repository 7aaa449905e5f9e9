package main

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/app"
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
	settings, screen := addConfigFlags(flags).withRPC(flags), addScreenFlags(flags)
	heightFlag(flags, "from", "the first `height` to index", &settings.From)
	heightFlag(flags, "to", "the last `height` to index; without it, follow the tip", &settings.To)
	stay := flags.Bool("stay", false, "keep a headless run going after its last height")
	if _, err := flags.parse(args); err != nil {
		return err
	}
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
	basalt := app.New(app.Options{Config: cfg, Log: log, Version: version, Stay: *stay || screen.interactive()})
	return session{monitor: basalt.Monitor, logs: log, config: cfg, flags: screen, work: basalt.Run}.run(ctx)
}
