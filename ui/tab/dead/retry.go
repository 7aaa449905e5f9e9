package dead

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// choice is the letters that a command is about.
type choice struct {
	monitor.DeadSelection
	letters int64
	// others counts the open letters outside a choice that is too large to list.
	others int64
}

func theRows(rows []monitor.DeadRow) (c choice) {
	for _, row := range rows {
		c.Rows, c.letters = append(c.Rows, row.DeadRef), c.letters+row.Count
	}
	return c
}

// matching lists the rows where it can, so that the command touches exactly the
// letters that were counted for the operator.
func matching(ctx context.Context, m monitor.Monitor, filter string) (choice, error) {
	selection := monitor.DeadSelection{Filter: filter}
	page, err := m.DeadLetters(ctx, monitor.DeadQuery{DeadSelection: selection, Limit: monitor.MaxPage})
	if err != nil || page.Total <= len(page.Rows) {
		return theRows(page.Rows), err
	}
	open, err := m.DeadLetters(ctx, monitor.DeadQuery{})
	if page.Rows[0].State != monitor.Dismissed {
		open.Letters -= page.Letters
	}
	return choice{selection, page.Letters, open.Letters}, err
}

// retry follows the letters of one retry command. One that has left the list
// was cured, and one that has failed since the command has failed again.
type retry struct {
	choice
	since         time.Time
	cured, failed int64
}

// fetchOutcome leaves the filter out: a letter that fails again may no longer match it.
func fetchOutcome(ctx context.Context, m monitor.Monitor, r *retry) (monitor.DeadPage, error) {
	return m.DeadLetters(ctx, monitor.DeadQuery{DeadSelection: monitor.DeadSelection{Rows: r.Rows}, Sort: monitor.ByRecent, Limit: monitor.MaxPage})
}

func (r *retry) observe(left monitor.DeadPage) {
	r.cured, r.failed = min(max(r.letters+r.others-left.Letters, 0), r.letters), 0
	for _, row := range left.Rows {
		if row.LastAt.After(r.since) {
			r.failed += row.Count
		}
	}
	r.failed = min(r.failed, r.letters-r.cured)
}

func (r *retry) settled() bool { return r.cured == r.letters }

func (r *retry) view(w int) draw.Line {
	parts := []draw.Line{draw.Good.F("✓ %s cured", format.Int(r.cured))}
	if r.failed > 0 {
		parts = append(parts, draw.Bad.F("✕ %s failed again", format.Int(r.failed)))
	}
	if waiting := r.letters - r.cured - r.failed; waiting > 0 {
		parts = append(parts, draw.Accent.F("◐ %s waiting", format.Int(waiting)))
	}
	return draw.Cat(draw.Bold.F(" Retry of %s ", format.Int(r.letters)),
		widget.Meter(float64(r.cured)/float64(r.letters), w/6, draw.Good), draw.Space(2), draw.Join(draw.Space(2), parts...))
}
