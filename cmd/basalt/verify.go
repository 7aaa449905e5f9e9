package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/pipeline/repair"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "verify", summary: "Fetch covered heights again and compare them with what is stored", run: runVerify})
}

func runVerify(ctx context.Context, args []string) error {
	var check repair.Check
	flags := newFlags("verify", "")
	settings := addConfigFlags(flags).withRPC(flags)
	flags.Int64Var(&check.Sample, "sample", 0, "check `N` random heights in place of all")
	flags.BoolVar(&check.Repair, "repair", false, "replace the heights that differ")
	heightFlag(flags, "from", "the first `height` to check", &check.Within.From)
	heightFlag(flags, "to", "the last `height` to check", &check.Within.To)
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	check.Within = span.Range{From: max(1, check.Within.From), To: cmp.Or(check.Within.To, span.MaxHeight)}
	if check.Within.Empty() {
		return usagef("-to is below -from")
	}
	if check.Sample < 0 || check.Sample > repair.MaxSample {
		return usagef("-sample goes from 1 to %d; leave it out to check every height", repair.MaxSample)
	}
	return settings.withRepair(ctx, "verifying", func(runner repair.Runner) error {
		report, err := runner.Verify(ctx, check)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(report)
		} else {
			printVerified(report)
		}
		switch {
		case err != nil || report.Clean():
			return err
		case len(report.Unchecked.Heights) > 0:
			return exitError{errors.New("some heights could not be checked; add a node that serves them, or leave them out with -from and -to"), exitHoles}
		}
		return exitError{errors.New("stored rows differ from the chain; basalt verify -repair replaces them"), exitHoles}
	})
}

func printVerified(report repair.Report) {
	for _, f := range report.Handlers {
		fmt.Printf("%s: checked %s heights with %s rows", f.Handler, format.Int(f.Checked), format.Int(f.Rows))
		if len(f.Mismatched) == 0 {
			fmt.Println("; no difference")
			continue
		}
		fmt.Printf("; %s rows missing and %s extra\n  mismatched heights: %v\n", format.Int(f.MissingRows), format.Int(f.ExtraRows), f.Mismatched)
		if f.Repaired {
			fmt.Printf("  repaired all %s\n", format.Int(f.Mismatched.Len()))
		}
	}
	if len(report.Unsampled) > 0 {
		fmt.Printf("not sampled: %v (no endpoint holds them)\n", report.Unsampled)
	}
	if missed := report.Unchecked; len(missed.Heights) > 0 {
		fmt.Printf("not checked: %v (%s)\n", missed.Heights, missed.Reason)
	}
}
