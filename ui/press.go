package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// separate undoes what a slow link does to typing: "jjj" arrives as one key,
// and esc followed by j as alt+j.
func separate(msg tea.KeyMsg) []tea.KeyMsg {
	var out []tea.KeyMsg
	if msg.Alt {
		msg.Alt = false
		out = append(out, tea.KeyMsg{Type: tea.KeyEsc})
	}
	if msg.Type != tea.KeyRunes || msg.Paste {
		return append(out, msg)
	}
	for _, r := range msg.Runes {
		out = append(out, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return out
}

// scopes lists where a key is looked up, first to last.
func (m *model) scopes() []keys.Scope {
	switch {
	case m.prompt != nil:
		return []keys.Scope{keys.Typing}
	case m.question != nil:
		return []keys.Scope{keys.Question}
	case m.help != nil:
		return []keys.Scope{keys.Lists, keys.Everywhere}
	}
	return []keys.Scope{m.tabs[m.active].Scope(), keys.Lists, keys.Everywhere}
}

func (m *model) press(key tea.KeyMsg) {
	binding, bound := keys.Find(key.String(), m.scopes()...)
	switch {
	case m.prompt != nil:
		m.typeKey(key, binding.Action)
	case !bound:
	case m.question != nil:
		m.answer(binding.Action)
	case binding.Command && m.env.Process.ReadOnly:
		m.Refuse("This view is read-only. Attach on the indexer's host, or give a token.")
	case m.help != nil && key.String() == "q": // as in a pager; it must not stop indexing
		m.help = nil
	case m.stopping && binding.Action != keys.Quit: // the tab is behind the dialog
	case m.actOnFrame(binding.Action, key):
	case m.help != nil:
		if !m.help.Move(binding.Action) {
			m.help = nil
		}
	case m.snapshot.Loaded && !m.tooSmall(): // never act on what cannot be seen
		m.tabs[m.active].Act(binding.Action)
	}
}

// actOnFrame reports whether the action was the frame's own.
func (m *model) actOnFrame(action keys.Action, key tea.KeyMsg) bool {
	switch action {
	case keys.Quit:
		m.quit()
	case keys.Help:
		m.toggleHelp()
	case keys.GoToTab:
		m.show(int(key.Runes[0] - '1'))
	case keys.NextTab:
		m.show(m.active + 1)
	case keys.PrevTab:
		m.show(m.active + len(m.tabs) - 1)
	case keys.Freeze:
		m.frozen = !m.frozen
		m.poll()
	case keys.Pause:
		m.togglePause()
	case keys.Redraw:
		m.pending = append(m.pending, tea.ClearScreen)
	case keys.Suspend:
		m.suspend()
	default:
		return false
	}
	return true
}

func (m *model) attached() bool { return m.opts.Stop == nil }

func (m *model) quit() {
	if m.attached() {
		m.pending = append(m.pending, tea.Quit)
		return
	}
	m.opts.Stop()
	m.showStop()
}

func (m *model) suspend() {
	if !m.attached() {
		m.Refuse("That would stop indexing in mid-transaction. P pauses it safely.")
		return
	}
	m.pending = append(m.pending, tea.Suspend)
}

func (m *model) toggleHelp() {
	if m.help == nil {
		m.help = &widget.Scroll{}
	} else {
		m.help = nil
	}
}

func (m *model) togglePause() {
	switch {
	case m.opts.BenchmarkOnly:
		m.Refuse("Nothing is being indexed: only the benchmark runs here.")
	case m.env.State == monitor.Paused:
		m.Do(monitor.Command{Op: monitor.Resume})
	default:
		m.Do(monitor.Command{Op: monitor.Pause})
	}
}

func (m *model) show(i int) {
	if m.opts.BenchmarkOnly {
		m.Refuse("Only the benchmark runs here. Start without -benchmark for the other tabs.")
		return
	}
	m.active, m.chosen, m.help = i%len(m.tabs), true, nil
	m.tabs[m.active].Refresh()
}
