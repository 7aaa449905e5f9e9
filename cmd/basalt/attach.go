package main

import (
	"cmp"
	"context"
	"os"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/ui"
)

func init() {
	register(command{name: "attach", summary: "Open the terminal UI on a running process, or an overview of several", run: runAttach})
}

func runAttach(ctx context.Context, args []string) error {
	flags := newFlags("attach", targetOperand)
	ascii := addASCIIFlag(flags)
	target, err := parseTarget(flags, args, 0)
	if err != nil {
		return err
	}
	if !onTerminal() {
		return usagef("attach needs a terminal: use ssh -t or docker exec -it, or basalt status for one report")
	}
	roster := target.roster()
	defer roster.Close()
	opts := ui.Options{ASCII: *ascii || target.config.UI.ASCII, Export: benchmarkExport, Instances: roster.List, Name: target.name}
	if target.remote.URL == "" {
		opts.Name = cmp.Or(target.config.Instance, config.DefaultInstance)
	}
	listed, _ := roster.List(ctx) // connecting explains a failure better
	switch {
	case target.named() || len(listed) == 0:
		client, _, err := target.connect(ctx)
		if err != nil {
			return err
		}
		defer client.Close()
		opts.Monitor = client
	case len(listed) == 1 && !listed[0].Remote: // without a monitor, the overview says why
		opts.Name, opts.Monitor = listed[0].Name, listed[0].Monitor
	}
	return runConsole(ctx, ui.New(os.Stdin, os.Stdout, opts))
}
