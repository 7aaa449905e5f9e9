package main

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
)

func runVerify(ctx context.Context, args []string) (err error) {
	cmd := monitor.Command{Op: monitor.Verify}
	flags := newFlags("verify", "")
	settings := addConfigFlags(flags).withRPC(flags).withTables(flags)
	addArguments(flags, ops.CheckFlags, &cmd)
	asked := rangeFlags(flags, "to check", "")
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	cmd.Heights, err = settings.heightsOf(ctx, asked)
	if err != nil {
		return err
	}
	return settings.orderRepair(ctx, cmd, "verifying", *asJSON)
}
