package logs

import (
	"io"
	"log/slog"
	"sync"
	"time"
)

// maxQueuedBytes is how far an output may fall behind before lines are dropped.
const maxQueuedBytes = 1 << 20

// output queues encoded lines for whichever destination is current. Each
// destination has its own goroutine, so a write stuck on a dead terminal holds
// up neither the loggers nor the next destination.
type output struct {
	encoder func(io.Writer) slog.Handler

	mu      sync.Mutex
	current *destination   // nil once closed
	earlier []*destination // which may still be writing
}

type destination struct {
	wake chan struct{}
	done chan struct{}

	// Guarded by the output's mutex.
	queued  []byte
	dropped int
}

func newOutput(w io.Writer, encoder func(io.Writer) slog.Handler) *output {
	o := &output{encoder: encoder}
	o.switchTo(w, nil)
	return o
}

// Write takes one whole line and never blocks.
func (o *output) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	d := o.current
	if d == nil {
		return len(line), nil
	}
	if len(d.queued) >= maxQueuedBytes {
		d.dropped++
	} else {
		d.queued = append(d.queued, line...)
	}
	select {
	case d.wake <- struct{}{}:
	default:
	}
	return len(line), nil
}

// switchTo makes w current. The closer, if any, is closed once w has been replaced and has written its lines.
func (o *output) switchTo(w io.Writer, closer io.Closer) {
	d := &destination{wake: make(chan struct{}, 1), done: make(chan struct{})}
	o.replace(d)
	go func() {
		defer close(d.done)
		for range d.wake {
			o.flush(d, w)
		}
		if closer != nil {
			_ = closer.Close() // there is nowhere left to report it
		}
	}()
}

// replace makes next current, and returns all the earlier destinations.
func (o *output) replace(next *destination) []*destination {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.current != nil {
		close(o.current.wake)
		o.earlier = append(o.earlier, o.current)
	}
	o.current = next
	return o.earlier
}

func (o *output) flush(d *destination, w io.Writer) {
	o.mu.Lock()
	lines := d.queued
	dropped := d.dropped
	d.queued = nil
	d.dropped = 0
	o.mu.Unlock()
	if len(lines) > 0 {
		_, _ = w.Write(lines) // a lost terminal or a full disk must not stop the work
	}
	if dropped > 0 {
		slog.New(o.encoder(w)).Error("log lines were dropped because the output stalled", "lines", dropped)
	}
}

func (o *output) close(wait time.Duration) {
	deadline := time.NewTimer(wait)
	defer deadline.Stop()
	for _, d := range o.replace(nil) {
		select {
		case <-d.done:
		case <-deadline.C:
			return
		}
	}
}
