package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/pure/when"
)

// RepairFunc lends use a runner on the stored heights. replaces says that it may change them.
type RepairFunc func(ctx context.Context, replaces bool, use func(repair.Runner) error) error

var (
	rangeFrom = bound("from", func(c *monitor.Command) (*int64, *string) { return &c.Heights.From, &c.FromDate })
	rangeTo   = bound("to", func(c *monitor.Command) (*int64, *string) { return &c.Heights.To, &c.ToDate })

	// CheckFlags say how the heights are verified.
	CheckFlags = []Argument{
		number("sample", "check `N` random heights in place of all", func(c *monitor.Command) *int { return &c.Sample }),
		toggle("repair", "replace the heights that differ, where all nodes that hold them agree", func(c *monitor.Command) *bool { return &c.Repair }),
	}
)

// bound is one end of a range: a height or a date.
func bound(name string, fields func(*monitor.Command) (height *int64, date *string)) Argument {
	return Argument{Name: name, Read: func(typed string, into *monitor.Command) error {
		end, err := when.Parse(typed)
		height, date := fields(into)
		*height = end.Height
		*date = ""
		if end.IsDate() {
			*date = typed
		}
		return err
	}}
}

// askedRange returns the range of a command on the stored heights.
func askedRange(cmd monitor.Command) (when.Range, error) {
	from, badFrom := askedBound(cmd.Heights.From, cmd.FromDate)
	to, badTo := askedBound(cmd.Heights.To, cmd.ToDate)
	asked := when.Range{From: from, To: to}
	return asked, cmp.Or(badFrom, badTo, asked.Check())
}

func askedBound(height int64, date string) (when.Bound, error) {
	switch {
	case height < 0 || height > span.MaxHeight:
		return when.Bound{}, fmt.Errorf("heights go from 1 to %d", span.MaxHeight)
	case date == "":
		return when.Bound{Height: height}, nil
	case height != 0:
		return when.Bound{}, errors.New("give each end of the range as a height or as a date, not both")
	}
	end, err := when.Parse(date)
	if err != nil || !end.IsDate() {
		return when.Bound{}, fmt.Errorf("the date is %.40q; want one in UTC, such as 2025-01-31 or 2025-01-31T14:30", date)
	}
	return end, nil
}

func invalidf(format string, args ...any) (monitor.Result, error) {
	return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf(format, args...))
}

// storedWork is a task's work on heights, an end of which is 0 if it was left out.
type storedWork func(ctx context.Context, runner repair.Runner, heights span.Range) (Outcome, error)

// onStored makes a task of work on the stored heights. The task asks the nodes for the heights of dates.
func (t Table) onStored(name string, replaces bool, asked when.Range, work storedWork) Task {
	task := Task{Name: name, Unit: "height", IfStopped: "nothing was changed"}
	if replaces {
		task.IfStopped = "every height is whole, either as it was or replaced"
	}
	task.Run = func(ctx context.Context, progress func(done, total int64)) (outcome Outcome, err error) {
		err = t.Repair(ctx, replaces, func(runner repair.Runner) error {
			heights, warnings, err := source.NewCalendar(runner.Source).Heights(ctx, asked)
			if err != nil {
				return err
			}
			runner.Progress = progress
			outcome, err = work(ctx, runner, heights)
			outcome.Lines = append(warnings, outcome.Lines...)
			return err
		})
		return outcome, err
	}
	return task
}

func reindex(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	hasFrom := cmd.Heights.From != 0 || cmd.FromDate != ""
	hasTo := cmd.Heights.To != 0 || cmd.ToDate != ""
	if !hasFrom || !hasTo || cmd.Heights.To > 0 && cmd.Heights.Empty() {
		return invalidf("name the range with -from and -to, the lower height first")
	}
	asked, err := askedRange(cmd)
	if err != nil {
		return invalidf("%w", err)
	}
	return t.perform(ctx, t.onStored("reindex", true, asked, func(ctx context.Context, runner repair.Runner, heights span.Range) (Outcome, error) {
		did, err := runner.Reindex(ctx, heights)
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
	asked, err := askedRange(cmd)
	switch {
	case err != nil:
		return invalidf("%w", err)
	case cmd.Sample < 0 || cmd.Sample > repair.MaxSample:
		return invalidf("-sample goes from 1 to %d; leave it out to check every height", repair.MaxSample)
	}
	return t.perform(ctx, t.onStored("verify", cmd.Repair, asked, func(ctx context.Context, runner repair.Runner, heights span.Range) (Outcome, error) {
		within := span.Range{From: max(1, heights.From), To: cmp.Or(heights.To, span.MaxHeight)}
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
