package dead

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// retry follows the letters of one retry command. One that has left the list
// was cured, and one that has failed since the command has failed again.
type retry struct {
	chosen monitor.DeadSelection
	since  time.Time

	total, cured, failed int64
}

func newRetry(chosen monitor.DeadSelection, total int64, since time.Time) *retry {
	// A retry changes a letter's state, so a filter by state would lose sight of it.
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(chosen.Filter)), func(word string) bool {
		return strings.Contains(string(monitor.Permanent), word) || word == string(monitor.Dismissed)
	})
	chosen.Filter = strings.Join(words, " ")
	return &retry{chosen: chosen, since: since, total: total}
}

func fetchOutcome(ctx context.Context, m monitor.Monitor, r *retry) (monitor.DeadPage, error) {
	return m.DeadLetters(ctx, monitor.DeadQuery{DeadSelection: r.chosen, Sort: monitor.ByRecent, Limit: monitor.MaxPage})
}

func (r *retry) observe(left monitor.DeadPage) {
	r.cured, r.failed = max(r.total-left.Letters, 0), 0
	for _, row := range left.Rows {
		if row.LastAt.After(r.since) {
			r.failed += row.Count
		}
	}
	r.failed = min(r.failed, r.total-r.cured)
}

func (r *retry) settled() bool { return r.cured == r.total }

func (r *retry) view(w int) draw.Line {
	parts := []draw.Line{draw.Good.F("✓ %s cured", format.Int(r.cured))}
	if r.failed > 0 {
		parts = append(parts, draw.Bad.F("✕ %s failed again", format.Int(r.failed)))
	}
	if waiting := r.total - r.cured - r.failed; waiting > 0 {
		parts = append(parts, draw.Accent.F("◐ %s waiting", format.Int(waiting)))
	}
	return draw.Cat(draw.Bold.F(" Retry of %s ", format.Int(r.total)),
		widget.Meter(float64(r.cured)/float64(r.total), w/6, draw.Good), draw.Space(2), draw.Join(draw.Space(2), parts...))
}
