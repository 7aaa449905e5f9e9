package ui

import (
	"fmt"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
)

func (m *model) header(w int) draw.Line {
	s := m.env.Snapshot
	name := draw.Join(draw.Space(2), (draw.Accent | draw.Bold).S("◆ basalt"), draw.Bold.S(s.Chain.ID), m.mode())
	if !m.snapshot.Loaded {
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

func fact(label, value string) draw.Line { return draw.Cat(draw.Dim.S(label+" "), draw.Plain.S(value)) }

func endpointsUp(endpoints []monitor.Endpoint) draw.Line {
	up := 0
	for _, e := range endpoints {
		if e.Health == monitor.Healthy || e.Health == monitor.Degraded {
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
	state := m.env.State
	switch {
	case m.frozen:
		return (draw.Violet | draw.Bold).S("‖ frozen (p thaws)")
	case m.stale():
		return (draw.Bad | draw.Bold).S("✕ stale")
	case m.stopping || state == monitor.Draining:
		return (draw.Warn | draw.Bold).F("◐ %s", monitor.Draining)
	case m.opts.BenchmarkOnly && state != monitor.Benchmarking:
		return draw.Dim.S("○ idle")
	case state == monitor.Paused:
		return (draw.Warn | draw.Bold).F("‖ %s", state)
	case state == monitor.Waiting:
		return (draw.Bad | draw.Bold).F("▲ %s", state)
	case state == monitor.Starting || state == monitor.Benchmarking:
		return (draw.Accent | draw.Bold).F("◐ %s", state)
	}
	return (draw.Good | draw.Bold).F("● %s", state)
}

// tabBar tightens its spacing, and then leaves only digits, until it fits.
func (m *model) tabBar(w int) draw.Line {
	if m.opts.BenchmarkOnly {
		return m.activeLabel(m.tabs[m.active].name)
	}
	var bar draw.Line
	// With a pad, a label is as wide as when it is active, so nothing shifts.
	for _, style := range []struct {
		gap, pad int
		named    bool
	}{{1, 1, true}, {0, 1, true}, {1, 0, true}, {1, 1, false}} {
		labels := make([]draw.Line, len(m.tabs))
		for i := range m.tabs {
			if labels[i] = m.tabLabel(i, style.named); i != m.active {
				labels[i] = draw.Cat(draw.Space(style.pad), labels[i], draw.Space(style.pad))
			}
		}
		if bar = draw.Join(draw.Space(style.gap), labels...); bar.Width() <= w {
			break
		}
	}
	return bar
}

func (m *model) tabLabel(i int, named bool) draw.Line {
	var badge draw.Line
	if open := m.env.Dead.Open(); i == deadTab && open > 0 {
		badge = (draw.Bad | draw.Bold).S("·" + badgeCount(open))
	}
	switch {
	case i == m.active:
		return m.activeLabel(fmt.Sprintf("%d %s%s", i+1, m.tabs[i].name, badge))
	case named:
		return draw.Cat(draw.Accent.F("%d ", i+1), draw.Plain.S(m.tabs[i].name), badge)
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
