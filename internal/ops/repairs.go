package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/when"
)

// RepairFunc lends use a runner on the stored heights. replaces says that it may change them.
type RepairFunc func(ctx context.Context, replaces bool, use func(repair.Runner) error) error

var (
	fromHeight = height("from", func(c *monitor.Command) *int64 { return &c.Heights.From })
	toHeight   = height("to", func(c *monitor.Command) *int64 { return &c.Heights.To })

	// CheckFlags say how the heights are verified.
	CheckFlags = []Argument{
		number("sample", "check `N` random heights in place of all", func(c *monitor.Command) *int { return &c.Sample }),
		toggle("repair", "replace the heights that differ, where all nodes that hold them agree", func(c *monitor.Command) *bool { return &c.Repair }),
	}
)

func height(name string, field func(*monitor.Command) *int64) Argument {
	return Argument{Name: name, Read: func(typed string, into *monitor.Command) error {
		bound, err := when.Parse(typed)
		if err != nil || bound.IsDate() {
			return fmt.Errorf("want a height from 1 to %d", span.MaxHeight)
		}
		*field(into) = bound.Height
		return nil
	}}
}

func invalidf(format string, args ...any) (monitor.Result, error) {
	return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf(format, args...))
}

// onStored makes a task of work on the stored heights.
func (t Table) onStored(name string, replaces bool, work func(context.Context, repair.Runner) (Outcome, error)) Task {
	task := Task{Name: name, Unit: "height", IfStopped: "nothing was changed"}
	if replaces {
		task.IfStopped = "every height is whole, either as it was or replaced"
	}
	task.Run = func(ctx context.Context, progress func(done, total int64)) (outcome Outcome, err error) {
		err = t.Repair(ctx, replaces, func(runner repair.Runner) (err error) {
			runner.Progress = progress
			outcome, err = work(ctx, runner)
			return err
		})
		return outcome, err
	}
	return task
}

func reindex(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	if cmd.Heights.From < 1 || cmd.Heights.Empty() || cmd.Heights.To > span.MaxHeight {
		return invalidf("name the range with -from and -to, the lower height first")
	}
	return t.perform(ctx, t.onStored("reindex", true, func(ctx context.Context, runner repair.Runner) (Outcome, error) {
		did, err := runner.Reindex(ctx, cmd.Heights)
		if err != nil {
			return Outcome{}, err
		}
		return reindexOutcome(did)
	}))
}

func reindexOutcome(did repair.Reindexed) (Outcome, error) {
	replaced := fmt.Sprintf("replaced heights %v with %s rows", did.Heights, monitor.Grouped(did.Rows))
	switch {
	case len(did.Missed.Heights) > 0:
		return newOutcome(did, fmt.Errorf("nothing was changed, since heights %v could not be fetched (%s); add a node that serves them, or leave them out",
			did.Missed.Heights, did.Missed.Reason))
	case did.Blocks == 0 && len(did.Expired) > 0:
		return newOutcome(did, fmt.Errorf("nothing was changed, since heights %v have expired, and the rollup already counts them; "+
			"to have their rows, restore a dump or index them again under another -instance", did.Expired))
	case len(did.Expired) > 0:
		replaced += fmt.Sprintf(", but for %v, which have expired", did.Expired)
	}
	return newOutcome(did, nil, replaced)
}

func verify(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	within := span.Range{From: max(1, cmd.Heights.From), To: min(cmp.Or(cmd.Heights.To, span.MaxHeight), span.MaxHeight)}
	switch {
	case within.Empty():
		return invalidf("-to is below -from")
	case cmd.Sample < 0 || cmd.Sample > repair.MaxSample:
		return invalidf("-sample goes from 1 to %d; leave it out to check every height", repair.MaxSample)
	}
	return t.perform(ctx, t.onStored("verify", cmd.Repair, func(ctx context.Context, runner repair.Runner) (Outcome, error) {
		report, err := runner.Verify(ctx, repair.Check{Within: within, Sample: int64(cmd.Sample), Repair: cmd.Repair})
		if err != nil {
			return Outcome{}, err
		}
		return newOutcome(report, verifyShortfall(report, cmd.Repair), verifyLines(report)...)
	}))
}

func verifyShortfall(report repair.Report, repaired bool) error {
	switch {
	case report.Clean():
		return nil
	case len(report.Unchecked.Heights) > 0:
		return errors.New("some heights could not be checked; add a node that serves them, or leave them out with -from and -to")
	case repaired:
		return errors.New("some heights were left alone; to go by one node that you trust, name it alone with -rpc")
	}
	return errors.New("stored rows differ from the chain; basalt verify -repair replaces them")
}

func verifyLines(report repair.Report) (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if len(report.Handlers) == 0 {
		say("Nothing is stored yet.")
	}
	for _, f := range report.Handlers {
		checked := fmt.Sprintf("%s: checked %s heights with %s rows", f.Handler, monitor.Grouped(f.Checked), monitor.Grouped(f.Rows))
		if len(f.Mismatched) == 0 {
			say("%s; no difference", checked)
			continue
		}
		say("%s; %s rows missing and %s extra", checked, monitor.Grouped(f.MissingRows), monitor.Grouped(f.ExtraRows))
		say("  mismatched heights: %v", f.Mismatched)
		if f.Repaired {
			say("  repaired all %s", monitor.Grouped(f.Mismatched.Len()))
		} else if len(f.Replaced) > 0 {
			say("  repaired: %v", f.Replaced)
		}
		if len(f.ConfirmedBy) > 0 {
			say("  on the word of: %s", strings.Join(f.ConfirmedBy, ", "))
		}
		for _, left := range f.Disputed {
			say("  left alone: %v (%s)", left.Heights, left.Reason)
		}
	}
	if len(report.Expired) > 0 {
		say("expired, so not checked: %v", report.Expired)
	}
	if len(report.Unsampled) > 0 {
		say("not sampled: %v (no endpoint holds them)", report.Unsampled)
	}
	if missed := report.Unchecked; len(missed.Heights) > 0 {
		say("not checked: %v (%s)", missed.Heights, missed.Reason)
	}
	return lines
}
