// Package logs sets up the process's logging. Every record has its secrets
// removed, is kept in a ring for the Log tab, and is queued for an output that
// can be switched while running. Logging never waits for that output.
package logs

import (
	"io"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/pure/redact"
)

// closeWait bounds how long Close waits for an output that has stalled.
const closeWait = 2 * time.Second

// Options say how records are written.
type Options struct {
	// Format is "text"; anything else means JSON.
	Format string
	Level  slog.Level
	// Output takes the lines until ToFile or ToWriter names another.
	Output io.Writer
	// Secrets are removed from every line. See redact.New.
	Secrets []string
}

// Log is a process's logging: its logger, recent lines and output.
type Log struct {
	Logger   *slog.Logger
	Ring     *Ring
	Redactor *redact.Redactor
	Level    *slog.LevelVar // the lowest that is logged

	out  *output
	file atomic.Pointer[string]
}

// New starts logging to opts.Output. The caller must Close it.
func New(opts Options) *Log {
	level := &slog.LevelVar{}
	level.Set(opts.Level)
	encoder := func(w io.Writer) slog.Handler {
		settings := &slog.HandlerOptions{Level: level}
		if opts.Format == "text" {
			return slog.NewTextHandler(w, settings)
		}
		return slog.NewJSONHandler(w, settings)
	}
	l := &Log{
		Ring:     NewRing(ringLines),
		Redactor: redact.New(opts.Secrets),
		Level:    level,
		out:      newOutput(opts.Output, encoder),
	}
	l.Logger = slog.New(&handler{next: encoder(l.out), ring: l.Ring, redactor: l.Redactor})
	return l
}

// ToFile sends later lines to the file at path, which only its owner can read.
// At MaxFileBytes the file becomes path + ".1", replacing the one before.
// It returns at once, even if the present output has stalled.
func (l *Log) ToFile(path string) error {
	f, err := openRotating(path, MaxFileBytes)
	if err != nil {
		return err
	}
	l.out.switchTo(f, f)
	l.file.Store(&path)
	return nil
}

// ToWriter sends later lines to w, which it never closes.
func (l *Log) ToWriter(w io.Writer) {
	l.out.switchTo(w, nil)
	l.file.Store(nil)
}

// File returns the path that lines now go to, or "" if they go to a writer.
func (l *Log) File() string {
	if path := l.file.Load(); path != nil {
		return *path
	}
	return ""
}

// Close writes out the queued lines, giving up on a stalled output after two
// seconds. Later records reach only the ring.
func (l *Log) Close() { l.out.close(closeWait) }
