// After a panic, Bubble Tea 1.3 closes its reader without waiting for it, which the race detector reports.
//go:build !race

package ui

import (
	"context"
	"errors"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

type panicking struct{ *fake }

func (panicking) Do(context.Context, monitor.Command) (monitor.Result, error) { panic("on purpose") }

func TestTheTerminalIsRestoredAfterAPanic(t *testing.T) {
	p := openPTY(t, panicking{newFake(t)})
	p.shows("backfilling")
	p.types("P")
	p.shows(leaveAltScreen)
	if err := p.result(); err == nil || errors.Is(err, ErrTerminalLost) {
		t.Errorf("got %v, want a failure of the console", err)
	}
	p.isRestored()
}
