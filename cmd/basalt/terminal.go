package main

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/ui"
	"github.com/basalt-indexer/basalt/ui/guard"
)

// inBackground reports whether a shell runs the process as a background job,
// which would be stopped for touching the terminal.
func inBackground() bool {
	foreground, err := unix.IoctlGetInt(syscall.Stdin, unix.TIOCGPGRP)
	return err == nil && int32(foreground) != int32(syscall.Getpgrp())
}

// runConsole shows the console, with a guard to restore the terminal should the process die.
func runConsole(ctx context.Context, console *ui.Console) error {
	dismiss, err := guard.Start()
	if err != nil {
		return err
	}
	defer dismiss()
	return console.Run(ctx)
}

// screen is a session's hold on its terminal, if it has one.
type screen struct {
	session
	// outputs are those of stdout and stderr that were the terminal at the start.
	outputs     []int
	logToStderr bool

	console *ui.Console // nil while headless
	// tty is the console's own descriptor, so that a stalled write does not hold os.Stdout's lock.
	tty   *os.File
	stop  context.CancelFunc
	ended chan error // gives the result of the console
	lost  bool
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

func (s *screen) stderrIsTerminal() bool { return slices.Contains(s.outputs, syscall.Stderr) }

func (s *screen) open(opts ui.Options) error {
	fd, err := unix.FcntlInt(os.Stdout.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	s.tty = os.NewFile(uintptr(fd), "terminal")
	if s.stderrIsTerminal() { // whatever is written to it would stay on the screen
		s.logAside()
		s.redirect(syscall.Stderr)
	}
	ctx, stop := context.WithCancel(context.Background())
	console := ui.New(os.Stdin, s.tty, opts)
	s.console = console
	s.stop = stop
	go func() { s.ended <- runConsole(ctx, console) }()
	return nil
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
	if s.stderrIsTerminal() {
		err = errors.Join(err, unix.Dup2(int(s.tty.Fd()), syscall.Stderr))
	}
	if s.logToStderr {
		s.logs.ToWriter(os.Stderr)
	}
	if err != nil {
		s.logs.Logger.Error("carrying on headless; basalt attach opens the console again", "error", err)
	}
}

// hangUp lets go of the terminal for good.
func (s *screen) hangUp() {
	if s.lost || len(s.outputs) == 0 {
		return
	}
	s.lost = true
	if s.console != nil {
		s.stop()
	}
	if s.stderrIsTerminal() {
		s.logAside()
	}
	s.logs.Logger.Warn("the terminal was lost: carrying on headless; basalt attach opens the console again", "pid", os.Getpid())
	s.redirect(s.outputs...)
}

// redirect sends what is written to the descriptors, a last error or a crash
// included, to the log file.
func (s *screen) redirect(descriptors ...int) {
	to, err := os.OpenFile(cmp.Or(s.logs.File(), os.DevNull), os.O_WRONLY|os.O_APPEND, 0)
	if err == nil {
		for _, fd := range descriptors {
			err = errors.Join(err, unix.Dup2(int(to.Fd()), fd))
		}
		to.Close()
	}
	if err != nil {
		s.logs.Logger.Warn("stray output still goes to the terminal", "error", err)
	}
}

// close waits until the terminal is restored.
func (s *screen) close() {
	if s.console != nil {
		s.stop()
		s.closed(<-s.ended)
	}
}
