package live

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Limits say when a wait or a lag becomes a problem. A zero field takes its default.
type Limits struct {
	// Stall is how long the tip, the indexing, a start or a pause may stand still.
	Stall time.Duration
	// TipPoll is the time between readings of a node's heights.
	TipPoll time.Duration
	// Lag is how many blocks the highest stored height may be below the tip.
	Lag int64
	// Disks are the folders whose disks must not fill.
	Disks []string
}

// SetLimits changes the limits, at any time.
func (m *Monitor) SetLimits(limits Limits) {
	limits.Stall = cmp.Or(limits.Stall, 5*time.Minute)
	limits.Lag = cmp.Or(limits.Lag, 100)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.limits = limits
}

// AddProblems plugs in a function that lists, from memory, what is wrong now.
func (m *Monitor) AddProblems(list func() []monitor.Problem) {
	m.plug(func(s *sources) { s.problems = append(s.problems, list) })
}

// judge completes the problems of a status that is otherwise whole, and puts the worst first.
func (m *Monitor) judge(s *monitor.Status) {
	m.mu.Lock()
	j := judgement{Status: s, limits: m.limits, marks: m.samples.marks, known: m.known}
	nodeProblems := m.samples.judgeNodes(s, m.limits)
	diskProblems := m.diskProblems
	m.mu.Unlock()

	found := slices.Concat(j.problems(), s.Problems, nodeProblems, diskProblems)
	if s.Reloading { // it hides what was wrong, and has mended nothing yet
		found = append(found, j.standing()...)
	}
	s.Problems = []monitor.Problem{}
	listed := map[monitor.ProblemID]bool{}
	for _, p := range found {
		p.Subject = m.safe(p.Subject)
		if listed[p.ID()] {
			continue
		}
		listed[p.ID()] = true
		p.Severity = p.Kind.Severity()
		p.Since = cmp.Or(p.Since, j.known[p.ID()].Since, s.At)
		p.Text = m.safe(p.Text)
		p.Advice = m.safe(p.Advice)
		s.Problems = append(s.Problems, p)
	}
	slices.SortStableFunc(s.Problems, func(a, b monitor.Problem) int { return b.Severity.Rank() - a.Severity.Rank() })
	for _, p := range s.Problems {
		s.Warnings = append(s.Warnings, p.String())
	}
}

// maxProblemText bounds a sentence, which may quote many nodes or ranges.
const maxProblemText = 1000

func (m *Monitor) safe(sentence string) string {
	return text.Clip(text.Clean(m.log.Redactor.Redact(sentence)), maxProblemText)
}

// noteProblems remembers when each problem began, and logs those that have begun or ended.
func (m *Monitor) noteProblems(ctx context.Context) {
	s := m.status()
	if s.State == monitor.Draining {
		return // what goes away now has not been mended
	}
	now := map[monitor.ProblemID]monitor.Problem{}
	for _, p := range s.Problems {
		now[p.ID()] = p
	}
	m.mu.Lock()
	before := m.known
	m.known = now
	if !s.Reloading { // a pause or a lag is timed across it
		m.samples.marks.update(s, m.limits)
	}
	m.mu.Unlock()

	for id, p := range before {
		if _, lasts := now[id]; !lasts {
			lasted := s.At.Sub(p.Since).Round(time.Second)
			m.log.Logger.LogAttrs(ctx, slog.LevelInfo, "problem over", append(identify(p), slog.String("lasted", lasted.String()))...)
		}
	}
	for _, p := range s.Problems {
		if _, logged := before[p.ID()]; !logged {
			m.logProblem(ctx, p)
		}
	}
}

// logLastWarnings ends the log of a finished run with the warnings that stand, since the run may
// have been too short for any to be noted, or so long that they have scrolled away.
func (m *Monitor) logLastWarnings(ctx context.Context) {
	blocks := m.plugged().blocks
	if blocks == nil || blocks.Progress().State != monitor.Done {
		return
	}
	for _, p := range m.status().Problems {
		if p.Severity == monitor.Warning {
			m.logProblem(ctx, p)
		}
	}
}

func (m *Monitor) logProblem(ctx context.Context, p monitor.Problem) {
	level := slog.LevelWarn
	if p.Severity == monitor.Outage {
		level = slog.LevelError
	}
	m.log.Logger.LogAttrs(ctx, level, p.String(), identify(p)...)
}

func identify(p monitor.Problem) []slog.Attr {
	attrs := []slog.Attr{slog.String("problem", string(p.Kind))}
	if p.Subject != "" {
		attrs = append(attrs, slog.String("subject", p.Subject))
	}
	return attrs
}
