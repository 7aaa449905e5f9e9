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
	flags := newFlags("status", targetOperand)
	asJSON := flags.Bool("json", false, "print JSON")
	check := flags.Bool("check", false, "print only whether it is healthy, and exit 3 with the reasons if not")
	all := flags.Bool("all", false, "print a line for each instance and saved remote")
	target, err := parseTarget(flags, args, 0)
	if err != nil {
		return err
	}
	if *all {
		return statusOfAll(ctx, target, *check, *asJSON)
	}
	client, status, err := target.connect(ctx)
	if err == nil {
		defer client.Close()
	}
	if *check {
		return checkHealth(status, err, *asJSON)
	}
	if err != nil {
		return err
	}
	if *asJSON {
		return printJSON(status)
	}
	_, err = fmt.Print(report.Status(status))
	return err
}
