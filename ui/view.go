package ui

import (
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// The smallest screen. It is below 80x24 so that a status bar or a split fits beside it.
const minWidth, minHeight = 60, 20

func (m *model) tooSmall() bool { return m.width < minWidth || m.height < minHeight }

// View implements tea.Model.
func (m *model) View() string { return m.painter.Paint(m.screen()) }

func (m *model) screen() draw.Block {
	w, h := m.width, m.height
	if m.tooSmall() {
		return draw.Block{
			draw.Warn.F("The terminal is %dx%d.", w, h),
			draw.Plain.F("Basalt needs %dx%d.", minWidth, minHeight),
			draw.Dim.S("Work goes on."),
		}.Centre(w, h)
	}
	top := margins(w, draw.Stack(draw.Block{m.header(w - 2), m.tabBar(w - 2)}, m.banners()))
	bottom := margins(w, draw.Stack(m.status(w-2), draw.Block{m.footer(w - 2)}))
	return draw.Stack(top, m.body(w, h-len(top)-len(bottom)), bottom)
}

func margins(w int, b draw.Block) draw.Block {
	return draw.Beside(draw.Gap(1), b.Fit(w-2, len(b)), draw.Gap(1))
}

func (m *model) body(w, h int) draw.Block {
	var body draw.Block
	switch {
	case m.help != nil:
		body = m.helpView(w, h)
	case !m.snapshot.Loaded:
		body = m.snapshot.Pending(w, h)
	default:
		body = m.tabs[m.active].View(w, h)
	}
	body = body.Fit(w, h)
	switch {
	case m.stopping:
		return m.stopDialog(w, h).Over(dimmed(body))
	case m.question != nil:
		return m.question.view(w, h).Over(dimmed(body))
	}
	return body
}

func dimmed(b draw.Block) draw.Block {
	for y := range b {
		b[y] = b[y].In(draw.Rule)
	}
	return b
}

// staleAfter is how many ticks may pass without a snapshot before the frame says so.
const staleAfter = 3

func (m *model) stale() bool {
	return m.snapshot.Loaded && (m.snapshot.Err != nil || m.age > staleAfter)
}

// banners are the faults that stay on screen for as long as they last.
func (m *model) banners() draw.Block {
	if m.stale() {
		cause := "no answer"
		if m.snapshot.Err != nil {
			cause = m.snapshot.Err.Error()
		}
		return draw.Block{draw.Cat(
			(draw.Bad|draw.Bold).F("✕ This picture is %s old. Reconnecting: ", format.Duration(time.Duration(m.age)*time.Second)),
			draw.Bad.S(cause))}
	}
	warnings := m.env.Warnings
	var out draw.Block
	for _, warning := range warnings[:min(len(warnings), max(m.height/16, 1))] {
		out = append(out, draw.Warn.S("▲ "+warning))
	}
	if more := len(warnings) - len(out); more > 0 {
		out[len(out)-1] = draw.Spread(out[len(out)-1], draw.Dim.F("+%d in the help", more), m.width-2)
	}
	return out
}

// status is one line, but takes up to three for a message that must be read whole.
func (m *model) status(w int) draw.Block {
	var lines draw.Block
	switch {
	case m.prompt != nil && m.prompt.err != nil:
		lines = draw.Bad.F("✕ %v", m.prompt.err).Wrap(w)
		return append(lines[:min(len(lines), 2)], m.prompt.view(w))
	case m.prompt != nil:
		return draw.Block{m.prompt.view(w)}
	case len(m.orders) > 0:
		return draw.Block{draw.Accent.S("◐ Working on it…")}
	case m.flash.ticks > 0:
		lines = m.flash.line.Wrap(w)
		return lines[:min(len(lines), 3)]
	case m.opts.BenchmarkOnly:
		return draw.Block{draw.Dim.S("Only the benchmark runs: nothing is indexed or stored.")}
	case m.env.State == monitor.Paused && !m.env.Process.ReadOnly:
		return draw.Block{draw.Cat(draw.Warn.S(m.env.Limit()+" "), widget.Key("P", "resumes"))}
	case m.snapshot.Loaded:
		return draw.Block{draw.Plain.S(m.env.Limit())}
	}
	return draw.Block{nil}
}

func hints(scope keys.Scope, readOnly bool) []draw.Line {
	var out []draw.Line
	for _, h := range keys.Hints(scope, readOnly) {
		out = append(out, widget.Key(h.Keys, h.Text))
	}
	return out
}

// footer keeps help and quit in view, and fits as many other hints as it can.
func (m *model) footer(w int) draw.Line {
	gap, readOnly := draw.Space(2), m.env.Process.ReadOnly
	if m.prompt != nil || m.question != nil {
		return draw.Join(gap, hints(m.scopes()[0], readOnly)...)
	}
	if m.help != nil {
		return draw.Join(gap, widget.Key("esc/q", "close"), widget.Key("↑/↓", "scroll"))
	}
	always := keys.Hints(keys.Everywhere, readOnly)
	help, quit := always[0], always[1]
	switch {
	case m.attached():
		quit.Text = "detach"
	case m.opts.BenchmarkOnly:
	case w >= 110:
		quit.Text += " and stop indexing"
	default:
		quit.Text = "stop"
	}
	fixed := draw.Join(gap, widget.Key(help.Keys, help.Text), widget.Key(quit.Keys, quit.Text))
	return draw.Spread(draw.Leading(w-fixed.Width()-2, gap, hints(m.scopes()[0], readOnly)...), fixed, w)
}
