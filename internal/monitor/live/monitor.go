// Package live is the monitor of this process. Features plug their sources in,
// at any time; it samples them once a second, reads the database in the
// background, and hands the operator's commands to package ops.
package live

import (
	"context"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

const (
	sampleEvery = time.Second
	pollEvery   = 2 * time.Second
	readTimeout = 10 * time.Second
	dataFresh   = 3 * time.Second
)

// Options describe the process.
type Options struct {
	Version  string
	Instance string
	// Log feeds the Log tab, and its redactor is applied to every error shown.
	Log *logs.Log
}

// Monitor implements monitor.Monitor from the sources plugged into it.
type Monitor struct {
	Dead *DeadList

	log     *logs.Log
	process monitor.Process
	data    *cache[monitor.Data]
	started chan struct{}
	costly  atomic.Pointer[blocksReading]

	mu           sync.Mutex
	sources      sources
	lasting      sources       // the sources that outlast Swap
	staged       *sources      // nil unless Stage has been called, and Swap not yet
	state        monitor.State // overrides the pipeline's, if set
	reason       string
	reloadDue    time.Time // until then, monitor.Starting is a reload in good time
	stopping     bool
	polled       polled
	samples      samples
	limits       Limits
	diskProblems []monitor.Problem
	known        map[monitor.ProblemID]monitor.Problem // as of the last sample; replaced, never changed
}

var _ monitor.Monitor = (*Monitor)(nil)

// New makes a monitor whose state is monitor.Starting until SetState changes it.
func New(opts Options) *Monitor {
	host, _ := os.Hostname() // only a label
	m := &Monitor{
		log:     opts.Log,
		process: monitor.Process{Version: opts.Version, Host: host, Instance: opts.Instance, PID: os.Getpid(), StartedAt: time.Now()},
		Dead:    NewDeadList(),
		state:   monitor.Starting,
		started: make(chan struct{}, 1),
	}
	m.SetLimits(Limits{})
	m.data = newCache(dataFresh, m.readData)
	return m
}

// SetState overrides what the pipeline reports, while starting or draining.
// An empty state ends the override.
func (m *Monitor) SetState(state monitor.State, reason string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state, m.reason = state, reason
	if state == "" { // the sources are all plugged in, so their figures need not wait for a tick
		select {
		case m.started <- struct{}{}:
		default:
		}
	}
}

// Run samples and polls the sources until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var wg sync.WaitGroup
	wg.Go(func() {
		m.every(ctx, sampleEvery, nil, func() {
			m.sample(time.Now())
			m.noteProblems(ctx)
		})
	})
	wg.Go(func() { m.every(ctx, pollEvery, m.started, func() { m.poll(ctx) }) })
	disks := map[string]*disk{}
	wg.Go(func() { m.every(ctx, diskEvery, nil, func() { m.watchDisks(disks) }) })
	wg.Wait()
	m.read(func() { m.logLastWarnings(ctx) })
	m.data.close()
	m.Dead.Close()
}

// every calls do at once, and then at each tick or early signal.
func (m *Monitor) every(ctx context.Context, period time.Duration, early <-chan struct{}, do func()) {
	tick := time.NewTicker(period)
	defer tick.Stop()
	for ctx.Err() == nil {
		m.read(do)
		select {
		case <-ctx.Done():
		case <-tick.C:
		case <-early:
		}
	}
}

// read takes one reading. A fault in watching must not stop the work that is watched.
func (m *Monitor) read(do func()) {
	err := panics.Run(func() error {
		do()
		return nil
	})
	if err != nil {
		m.log.Logger.Error("the monitor missed a reading", "error", err)
	}
}

// Do implements monitor.Monitor.
func (m *Monitor) Do(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	do := m.plugged().commands
	if do == nil {
		return monitor.Result{}, monitor.ErrStarting
	}
	result, err := do(ctx, cmd)
	if err != nil {
		return result, m.redact(err)
	}
	m.data.forget()
	m.costly.Store(nil)
	m.log.Logger.Info("operator's command", "op", cmd.Op, "result", result.Message)
	return result, nil
}

// redacted is an error without its secrets that errors.Is still sees through.
type redacted struct {
	message string
	cause   error
}

func (e redacted) Error() string        { return e.message }
func (e redacted) Is(target error) bool { return errors.Is(e.cause, target) }

func (m *Monitor) redact(err error) error {
	if err == nil {
		return nil
	}
	return redacted{m.log.Redactor.Redact(err.Error()), err}
}
