package ui

import (
	"strings"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// sheet shows, in place of the tab, what a reload did or a save would do.
type sheet struct {
	title  string
	lines  []draw.Line
	scroll widget.Scroll
	onYes  *monitor.Command // nil if nothing is asked
}

// openSheet reports whether the outcome of a command is too much for the status line, and so is shown here.
func (m *model) openSheet(cmd monitor.Command, result monitor.Result, err error) bool {
	title := map[monitor.Op]string{monitor.Reload: "Reload", monitor.SaveConfig: "Save"}[cmd.Op]
	if title == "" || m.stopping || err == nil && (cmd.Confirm != "" || len(result.Changes)+len(result.Notes) == 0) {
		return false
	}
	s := &sheet{title: title}
	m.sheet = s
	if err != nil {
		for line := range strings.SplitSeq("✕ "+err.Error(), "\n") {
			s.lines = append(s.lines, draw.Bad.S(line))
		}
		return true
	}
	s.lines = []draw.Line{draw.Bold.S(result.Message)}
	for _, line := range result.Details() {
		s.lines = append(s.lines, inkOfDetail(line).S(line))
	}
	for _, note := range result.Notes {
		s.lines = append(s.lines, draw.Warn.S("▲ "+note))
	}
	cmd.Confirm = result.Confirm
	if cmd.Confirm != "" {
		s.onYes = &cmd
	}
	return true
}

func inkOfDetail(line string) draw.Ink {
	switch line[:min(len(line), 1)] {
	case "+":
		return draw.Good
	case "-":
		return draw.Bad
	case "@":
		return draw.Dim
	case " ":
		return draw.Plain
	}
	return draw.Warn
}

func (m *model) review(action keys.Action) {
	s := m.sheet
	if m.tooSmall() && action != keys.Back {
		return // never act on what cannot be seen
	}
	scrolled := s.scroll.Move(action)
	if !scrolled {
		m.sheet = nil
	}
	if action == keys.Open && s.onYes != nil {
		m.Do(*s.onYes)
	}
}

func (s *sheet) view(w, h int) draw.Block {
	var lines draw.Block
	for _, line := range s.lines {
		if line.Width() <= w-4 {
			lines = append(lines, line)
		} else {
			lines = append(lines, line.Wrap(w-4)...)
		}
	}
	return s.scroll.Around(draw.Panel{Title: draw.Bold.S(s.title), Focused: true}, w, h, lines)
}

func (s *sheet) hints() []draw.Line {
	all := append(hints(keys.Review, false), widget.Key("↑/↓", "scroll"))
	if s.onYes == nil {
		return all[1:]
	}
	return all
}
