package main

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func runReindex(ctx context.Context, args []string) error {
	flags := newFlags("reindex", "")
	settings := addConfigFlags(flags).withRPC(flags).withTables(flags)
	asked := rangeFlags(flags, "to replace", "")
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	heights, err := settings.heightsOf(ctx, asked)
	if err != nil {
		return err
	}
	return settings.orderRepair(ctx, monitor.Command{Op: monitor.Reindex, Heights: heights}, "fetching", *asJSON)
}
