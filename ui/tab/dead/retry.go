package dead

import (
	"context"
	"errors"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// tally counts letters by kind.
type tally struct{ heights, jobs int64 }

func tallyOf(page monitor.DeadPage) tally { return tally{page.Letters - page.Jobs, page.Jobs} }

func (t tally) letters() int64 { return t.heights + t.jobs }

// choice is the letters that a command is about.
type choice struct {
	monitor.DeadSelection
	tally
	// others counts the open heights outside a choice that is too large to list.
	others int64
}

func theRows(rows []monitor.DeadRow) (c choice) {
	for _, row := range rows {
		c.Rows = append(c.Rows, row.DeadRef)
		if row.JobID != 0 {
			c.jobs++
		} else {
			c.heights += row.Count
		}
	}
	return c
}

// matching lists the rows where it can, so that the command touches exactly the
// letters that were counted for the operator.
func matching(ctx context.Context, m monitor.Monitor, filter string) (choice, error) {
	selection := monitor.ParseDeadFilter(filter)
	page, err := m.DeadLetters(ctx, monitor.DeadQuery{DeadSelection: selection, Limit: monitor.MaxPage})
	if err != nil || page.Total <= len(page.Rows) {
		return theRows(page.Rows), err
	}
	open, err := m.DeadLetters(ctx, monitor.DeadQuery{})
	selection.All = !selection.Chosen()
	all := choice{selection, tallyOf(page), tallyOf(open).heights}
	if page.Rows[0].State != monitor.Dismissed {
		all.others -= all.heights
	}
	return all, err
}

// retry follows the letters of one retry command. A height that has left the list
// was cured, but a job leaves it as soon as it is queued, and may yet come back.
type retry struct {
	choice
	since time.Time
	outcome
}

type outcome struct {
	cured  int64
	failed tally // again, since the command
}

// fetchOutcome leaves the filter out: a letter that fails again may no longer match it.
func fetchOutcome(ctx context.Context, m monitor.Monitor, r *retry) (outcome, error) {
	chosen := monitor.DeadSelection{Rows: r.Rows}
	left, errLeft := m.DeadLetters(ctx, monitor.DeadQuery{DeadSelection: chosen})
	again, errAgain := m.DeadLetters(ctx, monitor.DeadQuery{DeadSelection: chosen, FailedAfter: r.since})
	cured := min(max(r.heights+r.others-tallyOf(left).heights, 0), r.heights)
	return outcome{cured, tally{min(tallyOf(again).heights, r.heights-cured), min(again.Jobs, r.jobs)}}, errors.Join(errLeft, errAgain)
}

func (r *retry) settled() bool { return r.cured == r.letters() }

func (r *retry) view(w int) draw.Line {
	var meter draw.Line
	var parts []draw.Line
	if r.heights > 0 {
		meter = widget.Meter(float64(r.cured)/float64(r.heights), w/8, draw.Good)
		parts = append(parts, draw.Good.F("✓ %s cured", format.Int(r.cured)))
	}
	if failed := r.failed.letters(); failed > 0 {
		parts = append(parts, draw.Bad.F("✕ %s failed again", format.Int(failed)))
	}
	if waiting := r.heights - r.cured - r.failed.heights; waiting > 0 {
		parts = append(parts, draw.Accent.F("◐ %s waiting", format.Int(waiting)))
	}
	if queued := r.jobs - r.failed.jobs; queued > 0 {
		parts = append(parts, draw.Accent.F("→ %s queued again", format.Count(queued, "job")))
	}
	title, counts := draw.Bold.F(" Retry of %s", format.Int(r.letters())), draw.Join(draw.Space(2), parts...)
	if title.Width()+meter.Width()+counts.Width()+4 > w {
		meter = nil
	}
	return draw.Join(draw.Space(2), title, meter, counts)
}
