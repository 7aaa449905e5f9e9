package ui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

// panicked is the message of background work that has panicked.
type panicked struct{ err error }

// panicCatcher ends the program in order when the model or its work panics. Bubble Tea's own
// recovery prints the cause onto a screen that is then cleared, and closes the input while it is read.
type panicCatcher struct {
	model tea.Model
	quit  func()
	err   error // the first panic, with its stack
}

// run calls a method of the model, unless that has panicked before.
func (c *panicCatcher) run(method func()) {
	if c.err == nil {
		c.err = panics.Run(func() error {
			method()
			return nil
		})
	}
	if c.err != nil {
		c.quit()
	}
}

// Init implements tea.Model.
func (c *panicCatcher) Init() (cmd tea.Cmd) {
	c.run(func() { cmd = c.model.Init() })
	return cmd
}

// Update implements tea.Model.
func (c *panicCatcher) Update(msg tea.Msg) (_ tea.Model, cmd tea.Cmd) {
	if work, ok := msg.(panicked); ok && c.err == nil {
		c.err = work.err
	}
	c.run(func() { c.model, cmd = c.model.Update(msg) })
	return c, cmd
}

// View implements tea.Model.
func (c *panicCatcher) View() (frame string) {
	c.run(func() { frame = c.model.View() })
	return frame
}
