package ui

import (
	"context"
	"errors"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

type panicking struct{ *fake }

func (panicking) Do(context.Context, monitor.Command) (monitor.Result, error) { panic("on purpose") }

func TestAPanicRestoresTheTerminalAndIsReported(t *testing.T) {
	p := openPTY(t, panicking{newFake(t)})
	p.shows("backfilling")
	p.types("P")
	p.shows(leaveAltScreen)
	err := p.result()
	if err == nil || errors.Is(err, ErrTerminalLost) || !strings.Contains(err.Error(), "on purpose") || !strings.Contains(err.Error(), "panicking.Do") {
		t.Errorf("got %v, want a failure of the console with its cause and its place", err)
	}
	p.isRestored()
}

func TestAPanicInAnyMethodOfTheModelQuits(t *testing.T) {
	for name, call := range map[string]func(tea.Model){
		"Init":   func(m tea.Model) { m.Init() },
		"Update": func(m tea.Model) { m.Update(tick{}) },
		"View":   func(m tea.Model) { m.View() },
	} {
		quit := false
		catcher := &panicCatcher{model: (*model)(nil), quit: func() { quit = true }}
		call(catcher)
		if !quit || catcher.err == nil || !strings.Contains(catcher.err.Error(), "(*model)."+name) {
			t.Errorf("after %s, quit is %t and the error %v", name, quit, catcher.err)
		}
	}
}
