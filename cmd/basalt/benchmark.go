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
	"github.com/basalt-indexer/basalt/internal/capacity"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/span"
)

const benchmarkUsage = "measure how much load each node can take, in place of indexing; see basalt -benchmark -h"

func init() {
	register(command{name: "benchmark", summary: "Measure how much load each node can take; needs no database", ownsSignals: true, run: runBenchmark})
}

// asksForBenchmark finds lava-indexer's spelling of the command, which is a flag.
func asksForBenchmark(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		return (name == "-benchmark" || name == "--benchmark") && !slices.Contains([]string{"0", "f", "false"}, strings.ToLower(value))
	})
}

func runBenchmark(ctx context.Context, args []string) error {
	flags, plan := newFlags("benchmark", ""), capacity.DefaultPlan
	settings, screen := addConfigFlags(flags).withRPC(flags), addScreenFlags(flags)
	flags.Bool("benchmark", true, "the same as the command's name")
	flags.IntVar(&plan.BatchSize, "batch", plan.BatchSize, "`heights` in each request")
	flags.Func("concurrency", "the `range` of requests at once, which doubles at each level (default 1-128)", func(value string) error {
		levels, err := span.Parse(value)
		if err != nil {
			return errors.New("want a number or a range, such as 4-64")
		}
		plan.Min, plan.Max = int(levels.From), int(levels.To)
		return nil
	})
	flags.Func("endpoint", "measure only the endpoint of this `name`; repeat it for several", func(name string) error {
		plan.Endpoints = append(plan.Endpoints, name)
		return nil
	})
	asJSON, asCSV := flags.Bool("json", false, "run headless and print JSON"), flags.Bool("csv", false, "run headless and print CSV")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	if *asJSON && *asCSV {
		return usagef("give -json or -csv, not both")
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
	bench, err := app.NewBench(cfg, m, capacity.Options{Plan: plan})
	if err != nil {
		return err
	}
	defer bench.Close()
	if _, err := bench.Check(bench.Plan()); err != nil {
		return usagef("%w", err)
	}

	*screen.headless = *screen.headless || *asJSON || *asCSV
	work := func(_ context.Context, drain <-chan struct{}) error {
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
