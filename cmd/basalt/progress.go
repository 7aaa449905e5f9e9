package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/basalt-indexer/basalt/internal/pure/text"
	"github.com/basalt-indexer/basalt/ui/format"
)

// progress shows on stderr how far a command has come: in place on a terminal,
// and as a line every few seconds elsewhere.
type progress struct {
	terminal bool
	shownAt  time.Time
}

func newProgress() *progress { return &progress{terminal: term.IsTerminal(syscall.Stderr)} }

func (p *progress) show(line string, last bool) {
	line = text.Clean(line)
	if width, _, _ := term.GetSize(syscall.Stderr); width > 1 { // a line that wraps cannot be drawn over
		line = fmt.Sprintf("%.*s", width-1, line)
	}
	switch since := time.Since(p.shownAt); {
	case p.terminal && last:
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K\n", line)
	case p.terminal && since > 200*time.Millisecond:
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K", line)
	case !p.terminal && (last || since > progressEvery):
		fmt.Fprintln(os.Stderr, line)
	default:
		return
	}
	p.shownAt = time.Now()
}

func (p *progress) clear() {
	if p.terminal {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// heights returns a function that shows a count of heights, with its rate and the time left.
func (p *progress) heights(doing string) func(done, total int64) {
	began := time.Now()
	return func(done, total int64) {
		rate := float64(done) / time.Since(began).Seconds()
		line := fmt.Sprintf("%s: %s of %s heights, %s a second", doing, format.Int(done), format.Int(total), format.Int(int64(rate)))
		if done < total {
			line += ", " + format.Duration(time.Duration(float64(total-done)/rate*float64(time.Second))) + " left"
		}
		p.show(line, done == total)
	}
}

// end clears the line and returns err, with the way to go on if it was an interruption.
func (p *progress) end(err error, ifInterrupted string) error {
	p.clear()
	if errors.Is(err, context.Canceled) {
		return errors.New("interrupted; " + ifInterrupted)
	}
	return err
}
