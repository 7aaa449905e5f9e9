package ui

import (
	"context"
	"errors"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// driveOverview opens on a healthy instance, a paused one, a stopped one and a remote that cannot be used.
func driveOverview(t *testing.T) (d *driver, other *fake) {
	other = newFake(t)
	other.Now.State = monitor.Paused
	other.Now.Chain.ID = "other-\x1b[2J1"
	return drive(t, func(first *fake, opts *Options) {
		opts.Monitor, opts.Stop = nil, nil
		opts.Instances = func(context.Context) ([]monitor.Instance, error) {
			return []monitor.Instance{
				{Name: "first", Monitor: first}, {Name: "other", Monitor: other}, {Name: "spare", Err: monitor.ErrStopped},
				{Name: "far", Remote: true, Err: errors.New("ca.pem holds no PEM certificate")},
			}, nil
		}
	}), other
}

func TestCommandsReachOnlyTheInstanceInView(t *testing.T) {
	d, other := driveOverview(t)
	d.press("P").sees("Open an instance first").press(": pause enter").sees("there is no command").press("esc esc").sees("overview")
	d.press("G enter").sees("no PEM certificate").press("k enter").sees("spare is not running")
	d.press("k enter").sees("basalt  other", "paused").press("3 P")
	if len(d.commands) != 0 || len(other.commands) != 1 {
		t.Errorf("the first got %v, and the one in view %v", d.commands, other.commands)
	}
	d.press(": ctx space f enter").sees("there is no instance").press("tab enter").sees("basalt  first", "[3 Dead")
	d.press("O").sees("▸ first*").press("esc").sees("[3 Dead")
}

func TestALateReplyStaysWithItsInstance(t *testing.T) {
	d, _ := driveOverview(t)
	d.press("j enter")
	_, late := d.m.Update(resumed(d.m.tick))
	d.press(": ctx space first enter").run(late)
	if d.m.env.State == monitor.Paused {
		t.Error("the first instance shows the other's status")
	}
}

func TestAProcessesOwnConsoleDoesNotSwitch(t *testing.T) {
	drive(t).press("O").sees("basalt attach has the overview").press(": ctx space x enter").sees("basalt attach has the overview")
}

func TestTheOverviewFitsEverySize(t *testing.T) {
	d, _ := driveOverview(t)
	for w := range 170 {
		d.resize(w, w*7%50)
		d.press("j").fits()
	}
	d.resize(80, 24)
	d.sees("other-", "4,912,340", "○ stopped", "✕ no answer").lacks("\x1b")
}
