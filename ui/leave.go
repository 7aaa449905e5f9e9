package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

func (m *model) attached() bool { return m.opts.Stop == nil }

// inDetail reports whether q leads back, and not out.
func (m *model) inDetail() bool {
	if m.stopping || m.tooSmall() || m.overview.shown {
		return false
	}
	active := m.tabs[m.active].Tab
	nested, ok := active.(tab.Nested)
	return ok && nested.InDetail() || active.Scope() == keys.Endpoint || active.Scope() == keys.Wallet
}

// askToLeave quits at once where no work would stop.
func (m *model) askToLeave() {
	finished := m.env.State == monitor.Done && !m.env.Process.Wallets
	if m.attached() || m.opts.BenchmarkOnly || m.stopping || finished {
		m.quit()
		return
	}
	m.leaving = true
}

func (m *model) quit() {
	if m.attached() {
		m.pending = append(m.pending, tea.Quit)
		return
	}
	m.opts.Stop()
	m.showStop()
}

func (m *model) answerLeaving(action keys.Action) {
	m.leaving = false
	switch action {
	case keys.Open, keys.Quit:
		m.quit()
	case keys.Detach:
		m.detach()
	}
}

func (m *model) detach() {
	if m.opts.Detach == nil {
		m.Refuse("This process cannot move to the background.")
		return
	}
	if err := m.opts.Detach(); err != nil {
		m.notify(draw.Bad.F("✕ Not detached: %v", err), 10)
		return
	}
	m.detaching = true
	m.showStop()
}

func (m *model) leavingHints() (hints []draw.Line) {
	for _, h := range keys.Hints(keys.Leaving, false) {
		if h.Text != "detach" || m.opts.Detach != nil {
			hints = append(hints, widget.Key(h.Keys, h.Text))
		}
	}
	return hints
}

func (m *model) leavingDialog(w, h int) draw.Block {
	detail := "What is stored is kept; the next start goes on from there."
	if m.opts.Detach != nil {
		detail = "Or detach: Basalt starts again in the background and goes on, and basalt attach opens this console."
	}
	lines := []draw.Line{draw.Bold.S("Stop indexing?"), draw.Dim.S(detail)}
	if m.env.Process.Unsaved {
		lines = append(lines, draw.Warn.S("Some settings are not saved; n and then W saves them."))
	}
	return dialog("Quit", w, h, append(lines, nil, draw.Join(draw.Space(4), m.leavingHints()...))...)
}
