// Package benchmark is the tab that measures how much load each node can take.
package benchmark

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/format"
	"github.com/basalt-indexer/basalt/ui/keys"
	"github.com/basalt-indexer/basalt/ui/tab"
)

// overlay is what is drawn behind the chosen endpoint's curve.
type overlay int

const (
	allEndpoints overlay = iota
	previousRun
	nothing
	overlays
)

// Tab is the Benchmark tab.
type Tab struct {
	env *tab.Env
	// The question counts starts, so that an answer from before one is dropped.
	state  tab.Query[int, monitor.Benchmark]
	starts int

	form    form
	level   int // the concurrency being read off; 0 follows the sweep
	overlay overlay
}

// New makes the tab.
func New(env *tab.Env) *Tab {
	t := &Tab{env: env}
	t.state.Fetch = func(ctx context.Context, m monitor.Monitor, _ int) (monitor.Benchmark, error) {
		return m.Benchmark(ctx)
	}
	t.state.Arrived = func(int, monitor.Benchmark) { t.form.offer(t.state.Answer) }
	return t
}

// Scope implements tab.Tab.
func (t *Tab) Scope() keys.Scope { return keys.Benchmark }

// Refresh implements tab.Tab.
func (t *Tab) Refresh() { t.state.Ask(t.env, t.starts) }

func (t *Tab) run() *monitor.BenchRun { return t.state.Answer.Current }

func (t *Tab) running() bool { return t.run() != nil && t.run().State == monitor.BenchRunning }

// Act implements tab.Tab.
func (t *Tab) Act(action keys.Action) {
	if !t.state.Loaded {
		return
	}
	switch action {
	case keys.Start:
		t.start()
	case keys.Cancel:
		t.cancel()
	case keys.Apply:
		t.apply()
	case keys.Left:
		t.step(-1)
	case keys.Right:
		t.step(1)
	case keys.Back:
		t.level = 0
	case keys.Cycle:
		t.overlay = (t.overlay + 1) % overlays
	case keys.ExportJSON:
		t.export(".json", t.env.Export.JSON)
	case keys.ExportCSV:
		t.export(".csv", t.env.Export.CSV)
	default:
		t.form.act(t.env, action)
	}
}

func (t *Tab) start() {
	plan := t.form.plan()
	switch {
	case t.running():
		t.env.Refuse("A sweep is running; x cancels it.")
	case len(plan.Endpoints) == 0:
		t.env.Refuse("Choose at least one endpoint: space includes it.")
	default:
		t.env.Do(monitor.Command{Op: monitor.StartBenchmark, Plan: plan}, func(monitor.Result) {
			t.starts++
			t.level, t.form.focus = 0, "" // follow the sweep
		})
	}
}

func (t *Tab) cancel() {
	if !t.running() {
		t.env.Refuse("No sweep is running; s starts one.")
		return
	}
	t.env.Do(monitor.Command{Op: monitor.CancelBenchmark})
}

func (t *Tab) apply() {
	send := func() { t.env.Do(monitor.Command{Op: monitor.ApplyBenchmark}) }
	switch {
	case t.env.Alone:
		t.env.Refuse("Nothing is being indexed here: W saves the advice to the config file.")
	case t.run() == nil || t.run().Advice == nil:
		t.env.Refuse("There is no advice until a sweep has finished.")
	case len(t.run().Advice.Endpoints) < t.form.inUse():
		t.env.Confirm("Give all the nodes "+format.Count(t.run().Advice.Workers, "worker")+"?",
			fmt.Sprintf("The advice counts only %d of the %d, so it may leave too few for the others.", len(t.run().Advice.Endpoints), t.form.inUse()), send)
	default:
		send()
	}
}

// curve is the one being read: that of the endpoint chosen in the form, or else
// the one that the sweep has reached.
func (t *Tab) curve() (chosen monitor.Curve) {
	if t.run() == nil {
		return chosen
	}
	for _, c := range t.run().Curves {
		if c.Endpoint == t.form.focus {
			return c
		}
		if chosen.Endpoint == "" || c.Measuring > 0 {
			chosen = c
		}
	}
	return chosen
}

// point gives the index in curve of the level being read off, or -1 for none.
func (t *Tab) point(curve monitor.Curve) int {
	want := t.level
	if want == 0 && curve.Measuring == 0 {
		want = curve.Knee
	}
	if i := slices.IndexFunc(curve.Points, func(p monitor.Point) bool { return p.Concurrency == want }); i >= 0 {
		return i
	}
	return len(curve.Points) - 1
}

func (t *Tab) step(by int) {
	curve := t.curve()
	if len(curve.Points) == 0 {
		t.env.Refuse("Nothing has been measured yet; s starts a sweep.")
		return
	}
	t.level = curve.Points[min(max(t.point(curve)+by, 0), len(curve.Points)-1)].Concurrency
}

func (t *Tab) export(extension string, write func(io.Writer, monitor.BenchRun) error) {
	if t.run() == nil || t.running() {
		t.env.Refuse("There is no finished sweep to export.")
		return
	}
	run := *t.run()
	name := "basalt-benchmark-" + run.StartedAt.UTC().Format("20060102-150405") + extension
	t.env.Go(func(context.Context, monitor.Monitor) func() {
		path, err := save(filepath.Join(t.env.Export.Dir, name), func(w io.Writer) error { return write(w, run) })
		return func() {
			if err != nil {
				t.env.Refuse("Could not export: %v.", err)
				return
			}
			t.env.Say("Wrote %s", path)
		}
	})
}

// save never replaces a file, and leaves no part of one behind.
func save(name string, write func(io.Writer) error) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return "", err
	}
	if err := errors.Join(write(f), f.Close()); err != nil {
		return "", errors.Join(err, os.Remove(path))
	}
	return path, nil
}
