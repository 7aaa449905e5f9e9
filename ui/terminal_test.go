package ui

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// onPTY is a console on a real pseudo-terminal that answers no query.
type onPTY struct {
	*Console
	t        *testing.T
	far, tty *os.File
	before   *term.State
	cancel   func()
	ended    chan error

	read strings.Builder
}

func openPTY(t *testing.T, m monitor.Monitor) *onPTY {
	t.Parallel()
	far, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	// tty is left to the garbage collector, since a console that is ending may still use it.
	t.Cleanup(func() { far.Close() })
	before, err := term.GetState(int(tty.Fd()))
	err = errors.Join(err, pty.Setsize(tty, &pty.Winsize{Cols: 160, Rows: 48}))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	p := &onPTY{Console: New(tty, tty, Options{Monitor: m}), t: t, far: far, tty: tty, before: before, cancel: cancel, ended: make(chan error, 1)}
	go func() { p.ended <- p.Run(ctx) }()
	return p
}

func (p *onPTY) until(what string, condition func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// shows reads the terminal, without blocking on it, until text has been written.
func (p *onPTY) shows(text string) {
	p.t.Helper()
	buffer := make([]byte, 1<<16)
	p.until(text, func() bool {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(p.far.Fd()), Events: unix.POLLIN}}, 0); ready > 0 {
			n, _ := p.far.Read(buffer)
			p.read.Write(buffer[:n])
		}
		return strings.Contains(p.read.String(), text)
	})
}

func (p *onPTY) types(keys string) {
	if _, err := p.far.WriteString(keys); err != nil {
		p.t.Fatal(err)
	}
}

func (p *onPTY) result() error {
	p.t.Helper()
	p.until("the console to end", func() bool { return len(p.ended) > 0 })
	return <-p.ended
}

func (p *onPTY) isRestored() {
	p.t.Helper()
	if after, err := term.GetState(int(p.tty.Fd())); err != nil || !reflect.DeepEqual(after, p.before) {
		p.t.Errorf("the terminal's modes were not restored (%v)", err)
	}
}

const leaveAltScreen = "\x1b[?1049l"

func TestTheTerminalIsRestoredAfterQuitting(t *testing.T) {
	p := openPTY(t, newFake(t))
	p.shows("backfilling")
	p.types("q")
	p.shows(leaveAltScreen)
	if err := p.result(); err != nil {
		t.Error(err)
	}
	p.isRestored()
}

func TestAClosedTerminalIsReportedLost(t *testing.T) {
	p := openPTY(t, newFake(t))
	p.shows("backfilling")
	p.far.Close()
	if err := p.result(); !errors.Is(err, ErrTerminalLost) {
		t.Errorf("got %v", err)
	}
}

func (p *onPTY) stall() {
	p.shows("backfilling")
	p.until("a stall", func() bool {
		p.types("\t")
		time.Sleep(20 * time.Millisecond) // a frame's time, so that each key is drawn
		return p.Stalled()
	})
}

func TestAStalledReaderCannotPreventTheExit(t *testing.T) {
	p := openPTY(t, newFake(t))
	p.stall()
	p.cancel()
	if err := p.result(); !errors.Is(err, ErrTerminalLost) {
		t.Errorf("got %v", err)
	}
	p.isRestored()
}

func TestAStalledReaderMayResume(t *testing.T) {
	p := openPTY(t, newFake(t))
	p.stall()
	p.types("?")
	p.shows("Quitting leaves the indexer running")
}
