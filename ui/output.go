package ui

import (
	"bytes"
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

// output is a terminal whose writes can be walked away from. Bubble Tea holds a
// lock while it writes, so a reader that stalls would otherwise prevent the exit.
type output struct {
	*os.File
	turn    sync.Mutex
	since   atomic.Pointer[time.Time] // when the write in progress began
	gone    chan struct{}
	abandon func()
}

func newOutput(f *os.File) *output {
	gone := make(chan struct{})
	return &output{File: f, gone: gone, abandon: sync.OnceFunc(func() { close(gone) })}
}

// Write waits until the terminal has taken p or has been abandoned. The first
// failure abandons it.
func (o *output) Write(p []byte) (int, error) {
	o.turn.Lock()
	defer o.turn.Unlock()
	if o.lost() {
		return 0, ErrTerminalLost
	}
	now := time.Now()
	o.since.Store(&now)
	defer o.since.Store(nil)

	written := make(chan struct{})
	own := bytes.Clone(p)
	go func() {
		if _, err := o.File.Write(own); err != nil {
			o.abandon()
			return
		}
		close(written)
	}()
	select {
	case <-written:
		return len(p), nil
	case <-o.gone:
		return 0, ErrTerminalLost
	}
}

// watch returns when ctx ends or the terminal is lost. It asks after the terminal, since
// Bubble Tea swallows the end of input, and a picture that stands still is never written.
func (o *output) watch(ctx context.Context) {
	for ctx.Err() == nil && !o.lost() {
		select {
		case <-ctx.Done():
		case <-o.gone:
		case <-time.After(time.Second):
			if _, _, err := term.GetSize(int(o.Fd())); err != nil {
				o.abandon()
			}
		}
	}
}

// WriteString keeps io.WriteString from going round Write.
func (o *output) WriteString(s string) (int, error) { return o.Write([]byte(s)) }

func (o *output) lost() bool {
	select {
	case <-o.gone:
		return true
	default:
		return false
	}
}

func (o *output) stalled() bool {
	since := o.since.Load()
	return since != nil && time.Since(*since) > time.Second
}
