package ui

import (
	"strings"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
)

const helpColumn = 72

func (m *model) helpView(w, h int) draw.Block {
	columns := 1
	if w >= 2*helpColumn+4 {
		columns = 2
	}
	inner := (w - 4) / columns
	lines := draw.Stack(m.warningList(inner), keyList(m.tabs[m.active].Scope(), inner))
	if general := draw.Stack(keyList(keys.Everywhere, inner), keyList(keys.Lists, inner)); columns == 1 {
		lines = draw.Stack(lines, general)
	} else {
		lines = draw.Beside(lines.Fit(inner, len(lines)), general.Fit(inner, len(general)))
	}

	p := m.env.Process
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

func (m *model) warningList(w int) draw.Block {
	var out draw.Block
	for _, warning := range m.env.Warnings {
		out = append(out, draw.Warn.S("▲ "+warning).Wrap(w-1)...)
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
			out, caps = append(out, draw.Cat(caps.Left(capsWidth), row)), nil
		}
	}
	return append(out, nil)
}
