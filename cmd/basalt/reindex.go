package main

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "reindex", summary: "Fetch a range again and replace it in one transaction", run: runReindex})
}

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
	if heights.From < 1 || heights.Empty() {
		return usagef("name the range with -from and -to, the lower height first")
	}
	return settings.withRepair(ctx, "fetching", true, func(runner repair.Runner) error {
		done, err := runner.Reindex(ctx, heights)
		if err == nil && *asJSON {
			err = printJSON(done)
		}
		switch missed := done.Missed; {
		case err != nil:
			return err
		case len(missed.Heights) > 0:
			return exitError{fmt.Errorf("nothing was changed, since heights %v could not be fetched (%s); add a node that serves them, or leave them out",
				missed.Heights, missed.Reason), exitHoles}
		case done.Blocks == 0 && len(done.Expired) > 0:
			return exitError{fmt.Errorf("nothing was changed, since heights %v have expired, and the rollup already counts them; "+
				"to have their rows, restore a dump or index them again under another -instance", done.Expired), exitHoles}
		case !*asJSON && len(done.Expired) > 0:
			fmt.Printf("replaced heights %v with %s rows, but for %v, which have expired\n", heights, format.Int(done.Rows), done.Expired)
		case !*asJSON:
			fmt.Printf("replaced heights %v with %s rows\n", heights, format.Int(done.Rows))
		}
		return nil
	})
}
