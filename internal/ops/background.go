package ops

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

// logProgressEvery is the time between a task's lines in the log.
const logProgressEvery = 30 * time.Second

// Background runs a process's tasks, one at a time, and logs how each went. It is safe for concurrent use.
type Background struct {
	log     *slog.Logger
	running sync.WaitGroup

	mu     sync.Mutex
	name   string // of the task under way, or empty
	stop   context.CancelFunc
	closed bool
}

// NewBackground returns one that is idle. The caller closes it.
func NewBackground(log *slog.Logger) *Background { return &Background{log: log} }

// Running returns the name of the task under way, or nothing.
func (b *Background) Running() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.name
}

// Close stops the task under way, waits for it, and takes no other.
func (b *Background) Close() {
	b.mu.Lock()
	b.closed = true
	if b.name != "" {
		b.stop()
	}
	b.mu.Unlock()
	b.running.Wait()
}

func (b *Background) start(task Task) (monitor.Result, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
		return monitor.Result{}, fmt.Errorf("%s is %w: it is stopping", task.Name, monitor.ErrUnavailable)
	case b.name != "":
		return monitor.Result{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf("a %s is under way; wait for it, or end it with task cancel", b.name))
	}
	ctx, stop := context.WithCancel(context.Background())
	b.name = task.Name
	b.stop = stop
	b.running.Go(func() {
		defer stop()
		b.run(ctx, task)
	})
	return done(0, "Started the %s; the log will tell how it goes.", task.Name)
}

func (b *Background) cancel() (monitor.Result, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.name == "" {
		return done(0, "No task is under way.")
	}
	b.stop()
	return done(1, "Ending the %s.", b.name)
}

func (b *Background) run(ctx context.Context, task Task) {
	log := b.log.With("task", task.Name)
	loggedAt := time.Now()
	progress := func(done, total int64) {
		if time.Since(loggedAt) >= logProgressEvery {
			loggedAt = time.Now()
			log.Info(fmt.Sprintf("%s is at %s of %s", task.Name, monitor.Grouped(done), monitor.Counted(total, task.Unit)))
		}
	}
	var outcome Outcome
	err := panics.Run(func() (err error) {
		outcome, err = task.Run(ctx, progress)
		return err
	})

	// Whoever reads the last line may order the next task at once.
	b.mu.Lock()
	defer b.mu.Unlock()
	b.name = ""
	for _, line := range outcome.Lines {
		log.Info(strings.TrimSpace(line))
	}
	switch {
	case err != nil && ctx.Err() != nil:
		log.Warn(task.Name + " was ended early; " + task.IfStopped)
	case err != nil:
		log.Error(task.Name+" failed", "error", err)
	case outcome.Shortfall != nil:
		log.Warn(task.Name + " fell short: " + outcome.Shortfall.Error())
	default:
		log.Info(task.Name + " is done")
	}
}
