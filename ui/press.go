package ui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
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
	case m.leaving:
		return []keys.Scope{keys.Leaving}
	case m.prompt != nil && m.prompt.suggest != nil:
		return []keys.Scope{keys.Commands}
	case m.prompt != nil:
		return []keys.Scope{keys.Typing}
	case m.question != nil:
		return []keys.Scope{keys.Question}
	case m.sheet != nil:
		return []keys.Scope{keys.Review, keys.Lists}
	case m.help != nil:
		return []keys.Scope{keys.Lists, keys.Everywhere}
	}
	return []keys.Scope{m.scope(), keys.Lists, keys.Everywhere}
}

// scope returns the key scope of what fills the middle of the screen.
func (m *model) scope() keys.Scope {
	if m.overview.shown {
		return keys.Overview
	}
	return m.tabs[m.active].Scope()
}

// needInstance are the frame's actions that mean nothing in the overview.
var needInstance = []keys.Action{keys.GoToTab, keys.NextTab, keys.PrevTab, keys.Freeze, keys.Pause, keys.Reload, keys.Save}

const readOnlyRefusal = "This view is read-only. Attach on the indexer's host, or give a token."

func (m *model) press(key tea.KeyMsg) {
	binding, bound := keys.Find(key.String(), m.scopes()...)
	switch {
	case m.prompt != nil:
		m.typeKey(key, binding.Action)
	case !bound:
	case m.leaving:
		m.answerLeaving(binding.Action)
	case m.question != nil:
		m.answer(binding.Action)
	case m.sheet != nil:
		m.review(binding.Action)
	case m.overview.shown && slices.Contains(needInstance, binding.Action):
		m.Refuse("Open an instance first, with enter.")
	case binding.Command && m.env.Process.ReadOnly:
		m.Refuse(readOnlyRefusal)
	case m.help != nil && key.String() == "q": // as in a pager; it must not stop indexing
		m.help = nil
	case key.String() == "q" && m.inDetail():
		m.act(keys.Back, key)
	case key.String() == "q":
		m.askToLeave()
	case m.stopping && binding.Action != keys.Quit: // the tab is behind the dialog
	default:
		m.act(binding.Action, key)
	}
}

// act carries out the frame's own actions, and passes the rest to the help or the tab in view.
func (m *model) act(action keys.Action, key tea.KeyMsg) {
	switch action {
	case keys.Quit:
		m.quit()
	case keys.CommandLine:
		if !m.tooSmall() {
			m.openCommandLine()
		}
	case keys.Instances:
		m.showOverview()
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
	case keys.Reload:
		m.Do(monitor.Command{Op: monitor.Reload})
	case keys.Save:
		m.Do(monitor.Command{Op: monitor.SaveConfig})
	case keys.Redraw:
		m.pending = append(m.pending, tea.ClearScreen)
	case keys.Suspend:
		m.suspend()
	default:
		if m.help != nil {
			scrolled := m.help.Move(action)
			if !scrolled {
				m.help = nil
			}
		} else if m.overview.shown && !m.tooSmall() {
			m.actInOverview(action)
		} else if m.status.Loaded && !m.tooSmall() { // never act on what cannot be seen
			m.tabs[m.active].Act(action)
		}
	}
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
	m.active = i % len(m.tabs)
	m.chosen = true
	m.help = nil
	m.tabs[m.active].Refresh()
}

func (m *model) follow(link tab.Link) {
	from, to := m.active, exploreTab
	if link.Table == "" {
		to = deadTab
	}
	m.tabs[to].Tab.(tab.Host).Receive(link, func() { m.show(from) })
	m.show(to)
}
