package ui

import (
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// shownSuggestions is how many lines the command line's list takes.
const shownSuggestions = 6

// completion steps through what one typed text may become.
type completion struct {
	widget.Cursor
	offered []suggestion
}

// complete puts the next or the previous suggestion on the line.
func (p *prompt) complete(step int) {
	if p.completing == nil {
		offered := p.suggest(p.input.Value())
		if len(offered) == 0 || offered[0].text == "" {
			return
		}
		p.completing = &completion{offered: offered}
		step = min(step, 0)
	}
	c := p.completing
	c.Index = (c.Index + step + len(c.offered)) % len(c.offered)
	chosen := c.offered[c.Index]
	if chosen.usage != "" {
		chosen.text += " "
	}
	p.input.SetValue(chosen.text)
	p.input.CursorEnd()
	p.err = nil
	if len(c.offered) == 1 { // so that the next tab goes on to its argument
		p.completing = nil
	}
}

// suggestions is a box to lay over the foot of the tab, or nothing.
func (p *prompt) suggestions(w int) draw.Block {
	c := p.completing
	if c == nil {
		c = &completion{offered: p.suggest(p.input.Value())}
	}
	if len(c.offered) == 0 {
		return nil
	}
	from, to := c.Window(len(c.offered), shownSuggestions)
	var lines draw.Block
	for i := from; i < to; i++ {
		s := c.offered[i]
		form := draw.Join(draw.Space(1), draw.Bold.S(s.text), draw.Dim.S(s.usage))
		line := draw.Cat(form, draw.Space(max(30-form.Width(), 2)), draw.Dim.S(s.summary))
		lines = append(lines, widget.Row(line, w-4, p.completing != nil && i == c.Index))
	}
	panel := draw.Panel{Title: draw.Bold.S("Commands"), Focused: true}
	if len(c.offered) > len(lines) {
		panel.Status = draw.Dim.F("%d of %d", len(lines), len(c.offered))
	}
	return panel.Around(w, len(lines)+2, lines)
}
