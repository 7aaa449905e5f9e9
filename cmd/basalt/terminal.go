package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/ui"
)

// inBackground reports whether a shell runs the process as a background job,
// which would be stopped for touching the terminal.
func inBackground() bool {
	foreground, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP)
	return err == nil && int32(foreground) != int32(syscall.Getpgrp())
}

// screen is a session's hold on its terminal, if it has one.
type screen struct {
	session
	// outputs are those of stdout and stderr that were the terminal at the start.
	outputs     []int
	logToStderr bool

	console *ui.Console // nil while headless
	stop    context.CancelFunc
	ended   chan error // gives the result of the console's Run
	lost    bool
}

func newScreen(s session) *screen {
	sc := &screen{session: s, logToStderr: s.logs.File() == "", ended: make(chan error, 1)}
	for _, fd := range []int{syscall.Stdout, syscall.Stderr} {
		if term.IsTerminal(fd) {
			sc.outputs = append(sc.outputs, fd)
		}
	}
	return sc
}

func (s *screen) open(opts ui.Options) {
	// A descriptor of its own keeps a stalled write from holding os.Stdout's lock.
	fd, err := unix.FcntlInt(os.Stdout.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		s.closed(err)
		return
	}
	s.logAside()
	ctx, stop := context.WithCancel(context.Background())
	console := ui.New(os.Stdin, os.NewFile(uintptr(fd), "terminal"), opts)
	s.console, s.stop = console, stop
	go func() { s.ended <- console.Run(ctx) }()
}

// watched reports whether someone can see the console.
func (s *screen) watched() bool { return s.console != nil && !s.console.Stalled() }

// closed takes the result of a console that has ended.
func (s *screen) closed(err error) {
	s.console = nil
	if s.lost || errors.Is(err, ui.ErrTerminalLost) {
		s.hangUp()
		return
	}
	if s.logToStderr {
		s.logs.ToWriter(os.Stderr)
	}
	if err != nil {
		s.logs.Logger.Error("carrying on headless; basalt attach opens the console again", "error", err)
	}
}

// hangUp lets go of the terminal for good. What would have been written to it,
// a last error or a crash included, goes to the log file.
func (s *screen) hangUp() {
	if s.lost || len(s.outputs) == 0 {
		return
	}
	if s.lost = true; s.console != nil {
		s.stop()
	}
	if s.outputs[len(s.outputs)-1] == syscall.Stderr {
		s.logAside()
	}
	s.logs.Logger.Warn("the terminal was lost: carrying on headless; basalt attach opens the console again", "pid", os.Getpid())
	if err := redirect(s.outputs, cmp.Or(s.logs.File(), os.DevNull)); err != nil {
		s.logs.Logger.Warn("output still goes to the lost terminal", "error", err)
	}
}

func redirect(outputs []int, path string) error {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer to.Close()
	for _, fd := range outputs {
		err = errors.Join(err, unix.Dup2(int(to.Fd()), fd))
	}
	return err
}

// close waits until the terminal is restored.
func (s *screen) close() {
	if s.console != nil {
		s.stop()
		s.closed(<-s.ended)
	}
}
