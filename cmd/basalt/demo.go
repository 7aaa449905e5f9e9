package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/sim/demo"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "demo", summary: "Run on simulated nodes and a throwaway database, offline", ownsSignals: true, run: runDemo})
}

func runDemo(ctx context.Context, args []string) (err error) {
	var opts demo.Options
	flags := newFlags("demo", "")
	screen := addScreenFlags(flags)
	flags.Int64Var(&opts.Blocks, "blocks", 0, "the chain's length; headless, index that many `blocks` at full speed, check them and exit")
	flags.StringVar(&opts.DataDir, "data-dir", "", "the `folder` of the log and the control socket; a temporary one by default")
	flags.String("config", "", "not read: the demo writes its own config `file`, and logs where")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	if opts.Blocks < 0 || opts.Blocks > demo.MaxBlocks {
		return usagef("-blocks goes from 1 to %s", format.Int(demo.MaxBlocks))
	}
	opts.Sprint = opts.Blocks > 0 && !screen.interactive()

	config.LimitMemory()
	fmt.Fprintln(os.Stderr, "Starting a throwaway PostgreSQL and simulated nodes.")
	stage, err := demo.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Close()) }()
	stage.Config.PaceCollector()

	began := time.Now()
	stopped, err := performDemo(ctx, stage, screen)
	if err != nil {
		return err
	}
	took := time.Since(began)
	ctx, release := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer release()
	fmt.Fprintln(os.Stderr, "Comparing the stored rows with the simulator's; ctrl+c skips this.")
	stored, err := stage.Check(ctx, !stopped)
	if ctx.Err() != nil && stopped {
		return nil
	} else if err != nil {
		return err
	}
	fmt.Printf("Indexed %s blocks and %s payments in %v (%s blocks/s), through %s spoiled replies.\n",
		format.Int(stored.Heights), format.Int(stored.Rows), took.Round(10*time.Millisecond),
		format.Rate(float64(stored.Heights)/took.Seconds()), format.Int(int64(stage.Faults())))
	fmt.Println("The rows, the coverage and the daily rollup equal the simulator's truth.")
	return nil
}

// performDemo runs Basalt on the stage, and reports whether it was stopped rather than done.
func performDemo(ctx context.Context, stage *demo.Stage, screen screenFlags) (stopped bool, err error) {
	log, err := newLog(stage.Config)
	if err != nil {
		return false, err
	}
	defer log.Close()
	basalt := app.New(app.Options{Config: stage.Config, Source: stage.Source, Log: log, Version: version})
	var stop <-chan struct{}
	err = session{monitor: basalt.Monitor, logs: log, config: stage.Config, flags: screen, work: func(ctx context.Context, drain <-chan struct{}) error {
		log.Logger.Info("other commands reach this demo with -config " + stage.Config.File)
		stop = drain
		go stage.Play(ctx, basalt.Monitor)
		return basalt.Run(ctx, drain)
	}}.run(ctx)
	select {
	case <-stop:
		return true, err
	default:
		return false, err
	}
}
