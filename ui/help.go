package ui

import (
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
)

const helpColumn = 72

func (m *model) helpView(w, h int) draw.Block {
	columns := 1
	if w >= 2*helpColumn+4 {
		columns = 2
	}
	inner := (w - 4) / columns
	lines := draw.Stack(m.problemList(inner), keyList(m.scope(), inner))
	if general := draw.Stack(keyList(keys.Everywhere, inner), keyList(keys.Lists, inner)); columns == 1 {
		lines = draw.Stack(lines, general)
	} else {
		lines = draw.Beside(lines.Fit(inner, len(lines)), general.Fit(inner, len(general)))
	}

	p := m.env.Process
	if m.overview.shown {
		p = monitor.Process{}
	}
	panel := draw.Panel{Title: draw.Bold.S("Keys"), Focused: true, Note: draw.Dots(draw.Dim.S(p.Version), draw.Dim.S(p.Host))}
	if p.PID > 0 {
		panel.Note = draw.Dots(panel.Note, draw.Dim.F("pid %d", p.PID))
	}
	switch {
	case m.attached():
		panel.Foot = draw.Dim.S("Quitting leaves the indexer running.")
	case !m.opts.BenchmarkOnly:
		panel.Foot = draw.Warn.S("Quitting stops indexing.")
	}
	return m.help.Around(panel, w, h, lines[:len(lines)-1])
}

func (m *model) problemList(w int) draw.Block {
	if m.overview.shown {
		return nil
	}
	var out draw.Block
	for _, p := range m.env.AllProblems() {
		line := problemLine(p)
		if !p.Since.IsZero() {
			line = draw.Cat(line, draw.Dim.F(" (for %s)", format.Duration(m.env.At.Sub(p.Since))))
		}
		out = append(out, line.Wrap(w-1)...)
	}
	if out != nil {
		out = append(out, nil)
	}
	return out
}

func keyList(scope keys.Scope, w int) draw.Block {
	const capsWidth = 17
	out := draw.Block{draw.Bold.S(string(scope))}
	for _, b := range keys.In(scope) {
		caps := draw.Accent.S("  " + strings.Join(b.Caps(), " "))
		for _, row := range draw.Plain.S(b.Help).Wrap(w - capsWidth) {
			out = append(out, draw.Cat(caps.Left(capsWidth), row))
			caps = nil
		}
	}
	return append(out, nil)
}
