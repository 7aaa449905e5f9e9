package main

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/ui/report"
)

func init() {
	register(command{name: "status", summary: "Print one report on a running process", run: runStatus})
}

func runStatus(ctx context.Context, args []string) error {
	flags := newFlags("status", "[URL]")
	asJSON := flags.Bool("json", false, "print JSON")
	target, err := parseTarget(flags, args)
	if err != nil {
		return err
	}
	client, snapshot, err := target.connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	if *asJSON {
		return printJSON(snapshot)
	}
	_, err = fmt.Print(report.Status(snapshot))
	return err
}
