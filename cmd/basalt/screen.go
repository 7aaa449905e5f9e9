package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/blocks/capacity"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
	"github.com/basalt-indexer/basalt/ui"
	"github.com/basalt-indexer/basalt/ui/report"
	"github.com/basalt-indexer/basalt/ui/tab"
)

// screenFlags choose between the console and running headless.
type screenFlags struct{ headless, ascii *bool }

func addScreenFlags(flags flagSet) screenFlags {
	return screenFlags{flags.Bool("headless", false, "run without the terminal UI"), addASCIIFlag(flags)}
}

func addASCIIFlag(flags flagSet) *bool {
	return flags.Bool("ascii", false, "draw the terminal UI with ASCII characters only")
}

// interactive reports whether the console will be shown.
func (f screenFlags) interactive() bool { return !*f.headless && onTerminal() }

func onTerminal() bool {
	return term.IsTerminal(syscall.Stdin) && term.IsTerminal(syscall.Stdout) && os.Getenv("TERM") != "dumb" && !inBackground()
}

var benchmarkExport = tab.Export{JSON: capacity.WriteJSON, CSV: capacity.WriteCSV}

// session runs work behind the console, or headless. While it runs it is the
// only owner of signals, so its command must set ownsSignals.
type session struct {
	monitor       monitor.Monitor
	logs          *logs.Log
	config        *config.Config
	flags         screenFlags
	benchmarkOnly bool
	// prepareDetach, if set, readies the move to the background that follows the stop.
	prepareDetach func() error
	// work should finish what it has begun once drain is closed, which the first
	// stop does, and give up when ctx ends, which the second does.
	work func(ctx context.Context, drain <-chan struct{}) error
}

const progressEvery = 5 * time.Second

// run returns the error of the work, with the terminal restored. Nothing that
// happens to the terminal or to the console ends the work.
func (s session) run(ctx context.Context) error {
	signals, release := ownSignals()
	defer release()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	drain := make(chan struct{})
	screen := newScreen(s)
	defer screen.close()
	switch {
	case s.flags.interactive():
		err := screen.open(ui.Options{
			Monitor: s.monitor, ASCII: *s.flags.ascii || s.config.UI.ASCII, BenchmarkOnly: s.benchmarkOnly, Export: benchmarkExport,
			Stop: func() { offer(signals, os.Interrupt) }, Stopping: drain, Detach: s.detacher(signals),
		})
		if err != nil {
			return err
		}
	case !*s.flags.headless:
		s.logs.Logger.Info("no terminal, so running headless; basalt attach opens the console")
	}

	done := make(chan error, 1)
	go func() { done <- panics.Run(func() error { return s.work(ctx, drain) }) }()
	progress := time.NewTicker(progressEvery)
	defer progress.Stop()
	for stops := 0; ; {
		select {
		case err := <-done:
			return err
		case err := <-screen.ended:
			screen.closed(err)
			if s.benchmarkOnly { // only its console could start or read a sweep
				offer(signals, os.Interrupt)
			}
		case <-progress.C:
			if !screen.watched() && !s.benchmarkOnly {
				s.logProgress(ctx)
			}
		case sig := <-signals:
			if sig == syscall.SIGHUP {
				screen.hangUp()
				continue
			}
			stops++
			switch stops {
			case 1:
				s.logs.Logger.Info("stopping: finishing the work under way; stop again to cancel it")
				close(drain)
			case 2:
				s.logs.Logger.Warn("stopping at once")
				cancel()
			default:
				return errors.New("stopped without waiting; what was stored is kept")
			}
		}
	}
}

func (s session) detacher(signals chan<- os.Signal) func() error {
	if s.prepareDetach == nil {
		return nil
	}
	return func() error {
		err := s.prepareDetach()
		if err == nil {
			offer(signals, os.Interrupt)
		}
		return err
	}
}

// ownSignals delivers the signals that stop or hang up on the process.
func ownSignals() (signals chan os.Signal, release func()) {
	signals = make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // subscribing would undo nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// Unheeded, a closed pipe on stdout or stderr kills the process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals, func() { signal.Stop(signals) }
}

func offer(signals chan<- os.Signal, sig os.Signal) {
	select {
	case signals <- sig:
	default:
	}
}

func (s session) logProgress(ctx context.Context) {
	if status, err := s.monitor.Snapshot(ctx); err == nil {
		s.logs.Logger.LogAttrs(ctx, slog.LevelInfo, "progress", report.Progress(status)...)
	}
}

// logAside takes the log off the terminal, unless it goes to a file already.
func (s session) logAside() {
	if s.logs.File() != "" {
		return
	}
	s.logs.ToWriter(io.Discard)
	if s.benchmarkOnly { // which keeps no data directory
		return
	}
	if err := s.logs.ToFile(cmp.Or(s.config.Log.File, filepath.Join(s.config.DataDir, "basalt.log"))); err != nil {
		s.logs.Logger.Warn("the log is kept in memory only; set log.file to a writable path", "error", err)
	}
}
