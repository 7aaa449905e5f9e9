package ui

import (
	"cmp"
	"fmt"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
)

func (m *model) header(w int) draw.Line {
	s := m.env.Snapshot
	name := draw.Join(draw.Space(2), (draw.Accent | draw.Bold).S("◆ basalt"), m.instanceName(), draw.Bold.S(s.Chain.ID), m.mode())
	if !m.status.Loaded {
		return name
	}
	facts := []draw.Line{m.state()}
	if s.Chain.Tip > 0 {
		facts = append(facts, fact("tip", format.Int(s.Chain.Tip)))
	}
	if s.Process.Blocks {
		facts = append(facts, fact("lag", format.Int(s.Chain.Lag)))
	}
	if len(s.Endpoints) > 0 {
		facts = append(facts, endpointsUp(s.Endpoints))
	}
	if s.Process.MemoryBytes > 0 {
		facts = append(facts, fact("mem", format.Bytes(s.Process.MemoryBytes)))
	}
	facts = append(facts, draw.Dim.S(format.Clock(s.At)+" UTC"))
	return draw.Spread(name, draw.Leading(max(w-name.Width()-2, facts[0].Width()), draw.Space(3), facts...), w)
}

// instanceName is shown wherever a key could otherwise be meant for another Basalt.
func (m *model) instanceName() draw.Line {
	name := m.env.Process.Instance
	if i := m.overview.indexOf(m.opts.Name); m.amongSeveral() || i >= 0 && m.overview.list.Answer[i].Remote {
		name = cmp.Or(m.opts.Name, name)
	}
	return (draw.Violet | draw.Bold).S(name).Clip(m.width / 4)
}

func fact(label, value string) draw.Line { return draw.Cat(draw.Dim.S(label+" "), draw.Plain.S(value)) }

func endpointsUp(endpoints []monitor.Endpoint) draw.Line {
	up := 0
	for _, e := range endpoints {
		if e.InUse() {
			up++
		}
	}
	ink := draw.Plain
	if up < len(endpoints) {
		ink = draw.Warn
	}
	return draw.Cat(draw.Dim.S("up "), ink.F("%d/%d", up, len(endpoints)))
}

func (m *model) mode() draw.Line {
	switch {
	case m.env.Process.ReadOnly:
		return draw.Violet.S("read-only")
	case m.attached():
		return draw.Violet.S("attached")
	}
	return nil
}

func (m *model) state() draw.Line {
	state := m.env.Shown()
	switch {
	case m.frozen:
		return (draw.Violet | draw.Bold).S("‖ frozen (p thaws)")
	case m.stale():
		return (draw.Bad | draw.Bold).S("✕ stale")
	case m.stopping || state == monitor.Draining:
		return (draw.Warn | draw.Bold).F("◐ %s", monitor.Draining)
	case m.opts.BenchmarkOnly && state != monitor.Benchmarking:
		return draw.Dim.S("○ idle")
	}
	return stateBadge(m.env.Snapshot)
}

func stateBadge(s monitor.Status) draw.Line {
	state := s.Shown()
	switch {
	case state == monitor.Draining:
		return (draw.Warn | draw.Bold).F("◐ %s", state)
	case state == monitor.Paused:
		return (draw.Warn | draw.Bold).F("‖ %s", state)
	case state == monitor.Waiting || state == monitor.Stalled:
		return (draw.Bad | draw.Bold).F("▲ %s", state)
	case state == monitor.Starting || state == monitor.Benchmarking:
		return (draw.Accent | draw.Bold).F("◐ %s", state)
	case len(s.ProblemsFrom(monitor.Failure)) > 0:
		return (draw.Warn | draw.Bold).F("● %s", state) // the banner below says why
	}
	return (draw.Good | draw.Bold).F("● %s", state)
}

// shortNames let every tab keep a name at 80 columns.
var shortNames = map[int]string{deadTab: "Dead", benchmarkTab: "Bench"}

// tabBar tightens its spacing, shortens the names, and then leaves only digits, until it fits.
func (m *model) tabBar(w int) draw.Line {
	if m.opts.BenchmarkOnly {
		return m.activeLabel(m.tabs[m.active].name)
	}
	var bar draw.Line
	// With a pad, a label is as wide as when it is active, so nothing shifts.
	for _, style := range []struct {
		gap, pad     int
		short, named bool
	}{{1, 1, false, true}, {0, 1, false, true}, {0, 1, true, true}, {1, 0, true, true}, {1, 1, false, false}} {
		labels := make([]draw.Line, len(m.tabs))
		for i := range m.tabs {
			name := m.tabs[i].name
			if style.short {
				name = cmp.Or(shortNames[i], name)
			}
			labels[i] = m.tabLabel(i, name, style.named)
			if i != m.active {
				labels[i] = draw.Cat(draw.Space(style.pad), labels[i], draw.Space(style.pad))
			}
		}
		bar = draw.Join(draw.Space(style.gap), labels...)
		if bar.Width() <= w {
			break
		}
	}
	return bar
}

func (m *model) tabLabel(i int, name string, named bool) draw.Line {
	var badge draw.Line
	if open := m.env.Dead.Open(); i == deadTab && open > 0 {
		badge = (draw.Bad | draw.Bold).S("·" + badgeCount(open))
	}
	switch {
	case i == m.active:
		return m.activeLabel(fmt.Sprintf("%d %s%s", i+1, name, badge))
	case named:
		return draw.Cat(draw.Accent.F("%d ", i+1), draw.Plain.S(name), badge)
	}
	return draw.Cat(draw.Accent.F("%d", i+1), badge)
}

// badgeCount stays short, since 80 columns leave little room.
func badgeCount(n int64) string {
	if n > 99 {
		return "99+"
	}
	return format.Int(n)
}

func (m *model) activeLabel(label string) draw.Line {
	if m.painter.Mono {
		return draw.Plain.S("[" + label + "]")
	}
	return (draw.Accent | draw.Reverse | draw.Bold).S(" " + label + " ")
}
