package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/capacity"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
)

const benchmarkUsage = "measure how much load each node can take, in place of indexing; see basalt -benchmark -h"

func init() {
	register(command{name: "benchmark", summary: "Measure how much load each node can take; needs no database", ownsSignals: true, run: runBenchmark})
}

// asksForBenchmark finds the command's other spelling, the flag -benchmark.
func asksForBenchmark(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		return (name == "-benchmark" || name == "--benchmark") && !slices.Contains([]string{"0", "f", "false"}, strings.ToLower(value))
	})
}

func runBenchmark(ctx context.Context, args []string) error {
	flags := newFlags("benchmark", "")
	asked := monitor.Command{Plan: capacity.DefaultPlan}
	settings := addConfigFlags(flags).withRPC(flags)
	screen := addScreenFlags(flags)
	flags.Bool("benchmark", true, "the same as the command's name")
	addArguments(flags, ops.PlanFlags, &asked)
	asJSON := flags.Bool("json", false, "run headless and print JSON")
	asCSV := flags.Bool("csv", false, "run headless and print CSV")
	saves := flags.Bool("save", false, "run headless, and write the advice to the config file")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	if *asJSON && *asCSV {
		return usagef("give -json or -csv, not both")
	} else if *saves && (*asJSON || *asCSV) {
		return usagef("-save prints the table and the difference, so it cannot go with -json or -csv")
	}
	cfg, err := settings.load()
	if err != nil {
		return err
	}
	if err := cfg.RequireEndpoints(); err != nil {
		return err
	}
	log := newCommandLog(cfg)
	defer log.Close()
	m := live.New(live.Options{Version: version, Log: log})
	m.SetState("", "")
	bench, err := app.NewBench(cfg, m, capacity.Options{Plan: asked.Plan})
	if err != nil {
		return err
	}
	defer bench.Close()
	m.SetCommands(ops.Table{Benchmark: bench, Save: app.SaveAdvice(cfg, settings.Options, bench)}.Do)
	if _, err := bench.Check(bench.Plan()); err != nil {
		return usagef("%w", err)
	}

	*screen.headless = *screen.headless || *asJSON || *asCSV || *saves
	work := func(ctx context.Context, drain <-chan struct{}) error {
		if screen.interactive() {
			<-drain
			return nil
		}
		run, err := sweepHeadless(bench, drain, !*asJSON && !*asCSV)
		switch {
		case *asJSON:
			return errors.Join(err, capacity.WriteJSON(os.Stdout, run))
		case *asCSV:
			return errors.Join(err, capacity.WriteCSV(os.Stdout, run))
		case *saves && run.State == monitor.BenchDone:
			fmt.Println()
			return save(ctx, m, true, false)
		}
		return err
	}
	return session{monitor: m, logs: log, config: cfg, flags: screen, benchmarkOnly: true, work: work}.run(ctx)
}

// sweepHeadless runs one sweep, printing the table a level at a time if asked to.
// A stop keeps what was measured.
func sweepHeadless(bench *capacity.Bench, stop <-chan struct{}, table bool) (monitor.BenchRun, error) {
	if err := bench.Start(bench.Plan()); err != nil {
		return monitor.BenchRun{}, err
	}
	for printed := 0; ; {
		select {
		case <-stop:
			bench.Close()
		case <-bench.Done():
		case <-time.After(250 * time.Millisecond):
		}
		run := *bench.Benchmark().Current
		if table {
			n, _ := fmt.Print(capacity.Table(run)[printed:])
			printed += n
		}
		switch run.State {
		case monitor.BenchRunning:
		case monitor.BenchFailed:
			return run, errors.New(run.Error)
		default:
			return run, nil
		}
	}
}
