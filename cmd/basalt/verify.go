package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/ui/format"
)

func init() {
	register(command{name: "verify", summary: "Fetch covered heights again and compare them with what is stored", run: runVerify})
}

func runVerify(ctx context.Context, args []string) (err error) {
	var check repair.Check
	flags := newFlags("verify", "")
	settings := addConfigFlags(flags).withRPC(flags).withTables(flags)
	flags.Int64Var(&check.Sample, "sample", 0, "check `N` random heights in place of all")
	flags.BoolVar(&check.Repair, "repair", false, "replace the heights that differ, where all nodes that hold them agree")
	asked := rangeFlags(flags, "to check", "")
	asJSON := flags.Bool("json", false, "print JSON")
	if _, err := flags.parse(args); err != nil {
		return err
	}
	heights, err := settings.heightsOf(ctx, asked)
	if err == nil {
		check.Within, err = openEnded(heights)
	}
	if err != nil {
		return err
	}
	if check.Sample < 0 || check.Sample > repair.MaxSample {
		return usagef("-sample goes from 1 to %d; leave it out to check every height", repair.MaxSample)
	}
	return settings.withRepair(ctx, "verifying", check.Repair, func(runner repair.Runner) error {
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
		case check.Repair:
			return exitError{errors.New("some heights were left alone; to go by one node that you trust, name it alone with -rpc"), exitHoles}
		}
		return exitError{errors.New("stored rows differ from the chain; basalt verify -repair replaces them"), exitHoles}
	})
}

func printVerified(report repair.Report) {
	if len(report.Handlers) == 0 {
		fmt.Println("Nothing is stored yet.")
	}
	for _, f := range report.Handlers {
		fmt.Printf("%s: checked %s heights with %s rows", f.Handler, format.Int(f.Checked), format.Int(f.Rows))
		if len(f.Mismatched) == 0 {
			fmt.Println("; no difference")
			continue
		}
		fmt.Printf("; %s rows missing and %s extra\n  mismatched heights: %v\n", format.Int(f.MissingRows), format.Int(f.ExtraRows), f.Mismatched)
		if f.Repaired {
			fmt.Printf("  repaired all %s\n", format.Int(f.Mismatched.Len()))
		} else if len(f.Replaced) > 0 {
			fmt.Printf("  repaired: %v\n", f.Replaced)
		}
		if len(f.ConfirmedBy) > 0 {
			fmt.Printf("  on the word of: %s\n", strings.Join(f.ConfirmedBy, ", "))
		}
		for _, left := range f.Disputed {
			fmt.Printf("  left alone: %v (%s)\n", left.Heights, left.Reason)
		}
	}
	if len(report.Expired) > 0 {
		fmt.Printf("expired, so not checked: %v\n", report.Expired)
	}
	if len(report.Unsampled) > 0 {
		fmt.Printf("not sampled: %v (no endpoint holds them)\n", report.Unsampled)
	}
	if missed := report.Unchecked; len(missed.Heights) > 0 {
		fmt.Printf("not checked: %v (%s)\n", missed.Heights, missed.Reason)
	}
}
