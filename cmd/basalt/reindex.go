package main

import (
	"context"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/pipeline/repair"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "reindex", summary: "Fetch a range again and replace it in one transaction", run: runReindex})
}

func runReindex(ctx context.Context, args []string) error {
	var heights span.Range
	flags := newFlags("reindex", "")
	settings := addConfigFlags(flags).withRPC(flags)
	heightFlag(flags, "from", "the first `height` to replace", &heights.From)
	heightFlag(flags, "to", "the last `height` to replace", &heights.To)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	if heights.From < 1 || heights.Empty() {
		return usagef("name the range with -from and -to, the lower height first")
	}
	return settings.withRepair(ctx, "fetching", func(runner repair.Runner) error {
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
		case !*asJSON:
			fmt.Printf("replaced heights %v with %s rows\n", heights, format.Int(done.Rows))
		}
		return nil
	})
}
