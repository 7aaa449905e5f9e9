package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/cosmos"
	"github.com/basalt-indexer/basalt/internal/pipeline"
	"github.com/basalt-indexer/basalt/internal/pipeline/repair"
	"github.com/basalt-indexer/basalt/ui/format"
)

// withChain runs a short command on the configured nodes. Unlike the indexer,
// it does not wait for nodes that are all away.
func withChain(ctx context.Context, cfg *config.Config, log *slog.Logger, run func(*cosmos.Client) error) error {
	if err := cfg.RequireEndpoints(); err != nil {
		return err
	}
	client, err := cosmos.NewClient(app.ClientOptions(cfg, log))
	if err != nil {
		return err
	}
	watching, stop := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	watcher.Go(func() { client.Run(watching) })
	if err := client.AwaitEveryNode(ctx); err != nil {
		return err
	}
	if !slices.ContainsFunc(client.Nodes(), cosmos.NodeInfo.Usable) {
		return errors.New("no node of the chain answers, as the warnings above say; check the endpoints")
	}
	return run(client)
}

// withRepair runs a command that compares or replaces stored heights.
func (c *configFlags) withRepair(ctx context.Context, doing string, run func(repair.Runner) error) error {
	return c.withDatabase(ctx, func(cfg *config.Config, db *app.Database, log *slog.Logger) error {
		return withChain(ctx, cfg, log, func(client *cosmos.Client) error {
			handlers, err := app.SetUpHandlers(ctx, cfg, db.DB)
			if err != nil {
				return err
			}
			bar := newProgress()
			defer bar.clear()
			source := pipeline.Source{DB: db.DB, Client: client, Handlers: handlers, Log: log}
			if err := source.Prepare(ctx, func(phase string) { bar.show(phase, false) }); err != nil {
				return err
			}
			return run(repair.Runner{Source: source, Workers: cfg.Indexer.Workers(), Batch: batchSize(cfg), Progress: bar.heights(doing)})
		})
	})
}

func batchSize(cfg *config.Config) int64 { return int64(cmp.Or(cfg.Indexer.FetchBatchSize, 20)) }

// progress shows on stderr how far a command has come: in place on a terminal,
// and as a line every few seconds elsewhere.
type progress struct {
	terminal bool
	shownAt  time.Time
}

func newProgress() *progress { return &progress{terminal: term.IsTerminal(syscall.Stderr)} }

func (p *progress) show(line string, last bool) {
	switch since := time.Since(p.shownAt); {
	case p.terminal && last:
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K\n", line)
	case p.terminal && since > 200*time.Millisecond:
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K", line)
	case !p.terminal && (last || since > progressEvery):
		fmt.Fprintln(os.Stderr, line)
	default:
		return
	}
	p.shownAt = time.Now()
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// heights returns a function that shows a count of heights, with its rate and the time left.
func (p *progress) heights(doing string) func(done, total int64) {
	began := time.Now()
	return func(done, total int64) {
		rate := float64(done) / time.Since(began).Seconds()
		line := fmt.Sprintf("%s: %s of %s heights, %s a second", doing, format.Int(done), format.Int(total), format.Int(int64(rate)))
		if done < total {
			line += ", " + format.Duration(time.Duration(float64(total-done)/rate*float64(time.Second))) + " left"
		}
		p.show(line, done == total)
	}
}
