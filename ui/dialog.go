package ui

import (
	"strings"

	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
	"github.com/basalt-indexer/basalt/ui/widget"
)

type question struct {
	text, detail string
	yes          func()
}

// Confirm implements tab.Frame.
func (m *model) Confirm(text, detail string, yes func()) { m.question = &question{text, detail, yes} }

func (m *model) answer(action keys.Action) {
	q := m.question
	m.question = nil
	if action == keys.Open {
		q.yes()
	}
}

// dialog is a box of text to lay over a screen of w by h cells.
func dialog(title string, w, h int, lines ...draw.Line) draw.Block {
	w = min(w-4, 62)
	body := draw.Block{nil}
	for _, l := range lines {
		body = append(body, l.Wrap(w-6)...)
	}
	return draw.Panel{Title: draw.Bold.S(title), Focused: true}.Draw(w, min(len(body)+3, h), body[1:].Centre)
}

func (q *question) view(w, h int) draw.Block {
	return dialog("Confirm", w, h, draw.Bold.S(q.text), draw.Dim.S(q.detail), nil, draw.Join(draw.Space(4), hints(keys.Question, false)...))
}

func (m *model) stopDialog(w, h int) draw.Block {
	progress := "Waiting for the work under way."
	if busy := m.env.Workers.Busy; busy > 0 {
		progress = "Waiting for " + format.Count(busy, "request") + " in flight."
	}
	if m.detaching {
		return dialog("Detaching", w, h, draw.Bold.S("Basalt is moving to the background."), draw.Plain.S(progress))
	}
	return dialog("Stopping", w, h, draw.Bold.S("Basalt is stopping."), draw.Plain.S(progress),
		draw.Dim.S("What is stored is kept; the next start goes on from there."), nil, widget.Key("q", "stop at once"))
}

// maxTyped is the longest text that a prompt takes.
const maxTyped = 500

type prompt struct {
	tab.Prompt
	input textinput.Model
	err   error
	// Only the command line has these.
	suggest    func(typed string) []suggestion
	completing *completion
}

// Ask implements tab.Frame.
func (m *model) Ask(p tab.Prompt) {
	input := textinput.New()
	input.CharLimit = maxTyped
	input.KeyMap.Paste.SetEnabled(false) // it would read the host's clipboard
	input.SetValue(p.Initial)
	input.Focus()
	m.prompt = &prompt{Prompt: p, input: input}
}

func (m *model) typeKey(key tea.KeyMsg, action keys.Action) {
	p := m.prompt
	switch action {
	case keys.Back:
		m.prompt = nil
		if p.Live {
			p.err = p.Accept(p.Initial)
		}
	case keys.Open:
		p.submit()
		if p.err == nil {
			m.prompt = nil
		}
	case keys.Next:
		p.complete(1)
	case keys.Prev:
		p.complete(-1)
	default:
		p.completing = nil
		p.input, _ = p.input.Update(key) // its command only blinks the cursor
		p.err = nil
		if p.Live {
			p.submit()
		}
	}
}

func (p *prompt) submit() { p.err = p.Accept(strings.TrimSpace(p.input.Value())) }

func (p *prompt) view(w int) draw.Line {
	label := (draw.Accent | draw.Bold).S(p.Label + ": ")
	if p.Label == "" {
		label = (draw.Accent | draw.Bold).S(":")
	}
	typed := []rune(p.input.Value())
	before := draw.Plain.S(string(typed[:p.input.Position()]))
	after := draw.Plain.S(string(typed[p.input.Position():]))
	if len(typed) == 0 {
		after = draw.Dim.S(p.Placeholder)
	}
	hidden := max(before.Width()-(w-label.Width()-2), 0)
	return draw.Cat(label, before.Slice(hidden, before.Width()), draw.Accent.S("▏"), after)
}
