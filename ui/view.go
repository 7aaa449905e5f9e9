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
		last := draw.Dim.S("Work goes on.")
		if m.leaving {
			last = draw.Bold.S("Stop indexing? y or n")
		}
		return draw.Block{
			draw.Warn.F("The terminal is %dx%d.", w, h),
			draw.Plain.F("Basalt needs %dx%d.", minWidth, minHeight),
			last,
		}.Centre(w, h)
	}
	top := margins(w, m.top(w-2))
	bottom := margins(w, draw.Stack(m.statusLine(w-2), draw.Block{m.footer(w - 2)}))
	return draw.Stack(top, m.body(w, h-len(top)-len(bottom)), bottom)
}

func (m *model) top(w int) draw.Block {
	if m.overview.shown {
		return draw.Block{m.overviewHeader(w)}
	}
	return draw.Stack(draw.Block{m.header(w), m.tabBar(w)}, m.banners())
}

func margins(w int, b draw.Block) draw.Block {
	return draw.Beside(draw.Gap(1), b.Fit(w-2, len(b)), draw.Gap(1))
}

func (m *model) body(w, h int) draw.Block {
	var body draw.Block
	switch {
	case m.sheet != nil:
		body = m.sheet.view(w, h)
	case m.help != nil:
		body = m.helpView(w, h)
	case m.overview.shown:
		body = m.overviewBody(w, h)
	case !m.status.Loaded:
		body = m.status.Pending(w, h)
	default:
		body = m.tabs[m.active].View(w, h)
	}
	body = body.Fit(w, h)
	switch {
	case m.stopping:
		return m.stopDialog(w, h).Over(dimmed(body))
	case m.leaving:
		return m.leavingDialog(w, h).Over(dimmed(body))
	case m.question != nil:
		return m.question.view(w, h).Over(dimmed(body))
	case m.prompt != nil && m.prompt.suggest != nil:
		box := m.prompt.suggestions(w)
		return draw.Stack(dimmed(body[:max(h-len(box), 0)]), box).Fit(w, h)
	}
	return body
}

func dimmed(b draw.Block) draw.Block {
	for y := range b {
		b[y] = b[y].In(draw.Rule)
	}
	return b
}

// staleAfter is how many ticks may pass without a status before the frame says so.
const staleAfter = 3

func (m *model) stale() bool {
	return m.status.Loaded && (m.status.Err != nil || m.age > staleAfter)
}

// banners are the faults that stay on screen for as long as they last.
func (m *model) banners() draw.Block {
	if m.stale() {
		cause := "no answer"
		if m.status.Err != nil {
			cause = m.status.Err.Error()
		}
		return draw.Block{draw.Cat(
			(draw.Bad|draw.Bold).F("✕ This picture is %s old. Reconnecting: ", format.Duration(time.Duration(m.age)*time.Second)),
			draw.Bad.S(cause))}
	}
	problems := m.env.AllProblems()
	var out draw.Block
	for _, p := range problems[:min(len(problems), max(m.height/16, 1))] {
		out = append(out, problemLine(p))
	}
	if more := len(problems) - len(out); more > 0 {
		out[len(out)-1] = draw.Spread(out[len(out)-1], draw.Dim.F("+%d in the help", more), m.width-2)
	}
	return out
}

func problemLine(p monitor.Problem) draw.Line {
	line := draw.Bad.S("✕ " + p.Text)
	if p.Severity == monitor.Warning {
		line = draw.Warn.S("▲ " + p.Text)
	}
	if p.Advice == "" {
		return line
	}
	return draw.Cat(line, draw.Dim.S("; "+p.Advice))
}

// statusLine is one line, but takes up to three for a message that must be read whole.
func (m *model) statusLine(w int) draw.Block {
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
	case m.overview.shown:
	case m.opts.BenchmarkOnly:
		return draw.Block{draw.Dim.S("Only the benchmark runs: nothing is indexed or stored.")}
	case m.env.State == monitor.Paused && !m.env.Process.ReadOnly:
		return draw.Block{draw.Cat(draw.Warn.S(m.env.Limit()+" "), widget.Key("P", "resumes"))}
	case m.env.Process.Unsaved && !m.env.Process.ReadOnly && m.sheet == nil:
		return draw.Block{draw.Spread(draw.Plain.S(m.env.Limit()), widget.Key("W", "saves changes"), w)}
	case m.status.Loaded:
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
	gap := draw.Space(2)
	readOnly := m.env.Process.ReadOnly
	if m.leaving {
		return draw.Join(gap, m.leavingHints()...)
	}
	if m.prompt != nil || m.question != nil {
		return draw.Join(gap, hints(m.scopes()[0], readOnly)...)
	}
	if m.sheet != nil {
		return draw.Join(gap, m.sheet.hints()...)
	}
	if m.help != nil {
		return draw.Join(gap, widget.Key("esc/q", "close"), widget.Key("↑/↓", "scroll"))
	}
	always := keys.Hints(keys.Everywhere, readOnly)
	help, quit := always[0], always[1]
	switch {
	case m.inDetail():
		quit.Text = "back"
	case m.attached():
		quit.Text = "detach"
	case m.opts.BenchmarkOnly:
	case w >= 110:
		quit.Text += " and stop indexing"
	default:
		quit.Text = "stop"
	}
	fixed := draw.Join(gap, widget.Key(help.Keys, help.Text), widget.Key(quit.Keys, quit.Text))
	if w >= 110 && !m.opts.BenchmarkOnly {
		fixed = draw.Join(gap, widget.Key(":", "command"), fixed)
	}
	own := hints(m.scopes()[0], readOnly)
	switch {
	case m.opts.Monitor == nil: // there is nothing to go back to
		own = own[:1]
	case !m.overview.shown && m.amongSeveral():
		fixed = draw.Join(gap, widget.Key("O", "overview"), fixed)
	}
	return draw.Spread(draw.Leading(w-fixed.Width()-2, gap, own...), fixed, w)
}
