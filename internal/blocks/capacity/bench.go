// Package capacity finds how much load each node can take: it doubles the
// number of requests in flight, measures each level, and recommends settings.
package capacity

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// The limits of a plan.
const (
	MaxConcurrency = monitor.MaxBenchConcurrency
	MaxBatchSize   = monitor.MaxBenchBatch
)

// Request makes one request of a node. It is called concurrently.
type Request func(ctx context.Context) error

// Target is a node that can be measured.
type Target struct {
	Name string
	// MaxInFlight is the operator's cap, which a sweep keeps to; 0 for none.
	MaxInFlight int
	// Disabled, if set, tells whether the operator has taken it out of use. It is then measured only by name.
	Disabled func() bool
	// Open checks the node, and returns a request for that many heights chosen at random.
	Open func(ctx context.Context, batchSize int) (Request, error)
}

// Options describe what a Bench measures and whom it works beside.
type Options struct {
	Targets []Target
	// MaxWorkers caps the recommended number of workers.
	MaxWorkers int
	// Hold makes indexing yield until release is called, and Apply gives it the
	// advice. Both are nil where nothing is being indexed.
	Hold  func(ctx context.Context) (release func())
	Apply func(measured []string, advice monitor.BenchAdvice)
	// Plan is the one to offer. Without endpoints it takes all that are not disabled.
	Plan monitor.BenchPlan
	// Effort is how long each level is measured; DefaultEffort if zero.
	Effort Effort
}

// Bench runs one sweep at a time, and remembers the last two.
type Bench struct {
	opts Options

	mu                sync.Mutex
	current, previous *monitor.BenchRun // replaced on each change, never modified
	cancel            context.CancelFunc
	done              chan struct{}
}

// DefaultPlan climbs from 1 to 128 requests at once.
var DefaultPlan = monitor.BenchPlan{BatchSize: 10, Min: 1, Max: 128}

// New returns an idle bench. The caller must Close it.
func New(opts Options) *Bench {
	if opts.Effort == (Effort{}) {
		opts.Effort = DefaultEffort
	}
	b := &Bench{opts: opts, cancel: func() {}, done: make(chan struct{})}
	close(b.done)
	return b
}

// Plan returns the plan to offer.
func (b *Bench) Plan() monitor.BenchPlan {
	plan := b.opts.Plan
	if len(plan.Endpoints) == 0 {
		disabled := b.disabled()
		plan.Endpoints = slices.DeleteFunc(b.Names(), func(name string) bool { return slices.Contains(disabled, name) })
	}
	return plan
}

func (b *Bench) disabled() (names []string) {
	for _, t := range b.opts.Targets {
		if t.Disabled != nil && t.Disabled() {
			names = append(names, t.Name)
		}
	}
	return names
}

// Names lists the targets, in their order.
func (b *Bench) Names() (names []string) {
	for _, t := range b.opts.Targets {
		names = append(names, t.Name)
	}
	return names
}

// Benchmark returns the runs as they stand.
func (b *Bench) Benchmark() monitor.Benchmark {
	offer := monitor.Benchmark{Defaults: b.opts.Plan, Disabled: b.disabled()}
	if len(offer.Defaults.Endpoints) == 0 {
		offer.Defaults.Endpoints = b.Names()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	offer.Current, offer.Previous = b.current, b.previous
	return offer
}

// Recall takes over the runs of a bench that has been closed.
func (b *Bench) Recall(earlier monitor.Benchmark) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.current, b.previous = earlier.Current, earlier.Previous
}

// Do carries out monitor.StartBenchmark, CancelBenchmark or ApplyBenchmark.
func (b *Bench) Do(_ context.Context, cmd monitor.Command) (monitor.Result, error) {
	switch cmd.Op {
	case monitor.StartBenchmark:
		return monitor.Result{Message: "Measuring."}, b.Start(cmd.Plan)
	case monitor.CancelBenchmark:
		if !running(b.Benchmark().Current) {
			return monitor.Result{}, fmt.Errorf("%w: no benchmark is running", monitor.ErrInvalid)
		}
		b.Close()
		return monitor.Result{Message: "Benchmark cancelled."}, nil
	default:
		return b.apply()
	}
}

func running(run *monitor.BenchRun) bool { return run != nil && run.State == monitor.BenchRunning }

// Start begins a sweep in the background.
func (b *Bench) Start(plan monitor.BenchPlan) error {
	targets, err := b.Check(plan)
	if err != nil {
		return err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if running(b.current) {
		return fmt.Errorf("%w: a benchmark is running; cancel it first", monitor.ErrInvalid)
	}
	run := &monitor.BenchRun{Number: 1, Plan: plan, State: monitor.BenchRunning, StartedAt: time.Now()}
	for _, t := range targets {
		run.Curves = append(run.Curves, monitor.Curve{Endpoint: t.Name, Points: []monitor.Point{}})
	}
	if b.current != nil {
		run.Number = b.current.Number + 1
		if measuredAny(b.current) {
			b.previous = b.current
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	b.current, b.cancel, b.done = run, cancel, done
	go func() {
		defer close(done)
		defer cancel()
		b.sweep(ctx, plan, targets)
	}()
	return nil
}

// Check returns the targets of a plan, or what is wrong with it.
func (b *Bench) Check(plan monitor.BenchPlan) ([]Target, error) {
	switch {
	case len(plan.Endpoints) == 0:
		return nil, fmt.Errorf("%w: choose at least one endpoint; a disabled one is measured only by name", monitor.ErrInvalid)
	case plan.BatchSize < 1 || plan.BatchSize > MaxBatchSize:
		return nil, fmt.Errorf("%w: the batch size is %d; want 1 to %d", monitor.ErrInvalid, plan.BatchSize, MaxBatchSize)
	case plan.Min < 1 || plan.Min > plan.Max || plan.Max > MaxConcurrency:
		return nil, fmt.Errorf("%w: the concurrency is %d to %d; want a rising range within 1 to %d",
			monitor.ErrInvalid, plan.Min, plan.Max, MaxConcurrency)
	}
	known := b.Names()
	for _, name := range plan.Endpoints {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("endpoint %q: %w; there are %q", name, monitor.ErrNotFound, known)
		}
	}
	return slices.DeleteFunc(slices.Clone(b.opts.Targets), func(t Target) bool { return !slices.Contains(plan.Endpoints, t.Name) }), nil
}

// Done is closed once the sweep last started has ended.
func (b *Bench) Done() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.done
}

// Close cancels the sweep under way, if any, and waits for it. Another may be started afterwards.
func (b *Bench) Close() {
	b.mu.Lock()
	cancel, done := b.cancel, b.done
	b.mu.Unlock()
	cancel()
	<-done
}

// update publishes a changed copy of the current run.
func (b *Bench) update(change func(*monitor.BenchRun)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	run := *b.current
	run.Curves = slices.Clone(run.Curves)
	change(&run)
	b.current = &run
}

func (b *Bench) apply() (monitor.Result, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.opts.Apply == nil:
		return monitor.Result{}, fmt.Errorf("indexing is %w; put the settings in the config", monitor.ErrUnavailable)
	case running(b.current):
		return monitor.Result{}, fmt.Errorf("%w: the benchmark is still running; wait for it or cancel it", monitor.ErrInvalid)
	case b.current == nil || b.current.Advice == nil:
		return monitor.Result{}, fmt.Errorf("%w: there is nothing to apply; run a benchmark first", monitor.ErrInvalid)
	}
	run, advice := *b.current, *b.current.Advice
	b.opts.Apply(advice.Endpoints, advice)
	advice.Applied = true
	run.Advice, b.current = &advice, &run
	return monitor.Result{Message: fmt.Sprintf("Applied: %d workers, batches of %d. It holds until a restart, unless it is saved.", advice.Workers, advice.BatchSize)}, nil
}
