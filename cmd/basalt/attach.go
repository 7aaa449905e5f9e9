package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/ui"
)

func init() {
	register(command{name: "attach", summary: "Open the terminal UI on a running process", run: runAttach})
}

func runAttach(ctx context.Context, args []string) error {
	flags := newFlags("attach", "[URL]")
	ascii := addASCIIFlag(flags)
	target, err := parseTarget(flags, args)
	if err != nil {
		return err
	}
	if !onTerminal() {
		return usagef("attach needs a terminal: use ssh -t or docker exec -it, or basalt status for one report")
	}
	client, _, err := target.connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	return runConsole(ctx, ui.New(os.Stdin, os.Stdout, ui.Options{Monitor: client, ASCII: *ascii || target.config.UI.ASCII, Export: benchmarkExport}))
}

// target is a running process: the one at a URL, or else one on the data directory.
type target struct {
	config *config.Config
	url    string
	pid    int
}

// parseTarget adds the flags that choose a process, and parses args.
func parseTarget(flags flagSet, args []string) (t target, err error) {
	settings := addConfigFlags(flags)
	flags.IntVar(&t.pid, "pid", 0, "the process `id`, where several run on the data directory")
	operands, err := flags.parse(args)
	switch {
	case err != nil:
		return t, err
	case len(operands) > 1 || len(operands) == 1 && t.pid != 0:
		return t, usagef("name one process, by its URL or with -pid; see basalt %s -h", flags.Name())
	case len(operands) == 1:
		// The token goes to that URL, so it is not taken from a file that merely lies about.
		named := ""
		flags.Visit(func(f *flag.Flag) {
			if f.Name == "config" {
				named = settings.Path
			}
		})
		t.url, settings.Path = operands[0], named
	}
	t.config, err = settings.load()
	return t, err
}

const connectTimeout = 10 * time.Second

// connect returns once the process has answered.
func (t target) connect(ctx context.Context) (client *remote.Client, first monitor.Snapshot, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	if t.url == "" {
		client, err = remote.DialDir(ctx, t.config.DataDir, t.pid)
	} else {
		client, err = remote.DialURL(t.url, t.config.Web.Token)
	}
	if err != nil && (t.url != "" || errors.Is(err, remote.ErrSeveral)) {
		return nil, first, exitError{err, exitUsage}
	} else if err != nil {
		return nil, first, err
	}
	if first, err = client.Snapshot(ctx); err != nil {
		client.Close()
		return nil, first, err
	}
	return client, first, nil
}
