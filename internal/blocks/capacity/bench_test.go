package capacity

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

// queue is a node that serves slots requests at once, 40 ms each, and answers
// with the fault once more than limit are in flight. These tests run on a fake clock.
type queue struct {
	slots, limit   int
	fault          fleet.Class
	inFlight, peak atomic.Int64
}

func (q *queue) target(name string) Target {
	return Target{Name: name, Open: func(context.Context, int) (Request, error) {
		slots := make(chan struct{}, q.slots)
		return func(context.Context) error {
			n := q.inFlight.Add(1)
			defer q.inFlight.Add(-1)
			q.peak.Store(max(q.peak.Load(), n))
			if q.limit > 0 && n > int64(q.limit) {
				time.Sleep(time.Millisecond)
				return fleet.Faultf(q.fault, "overloaded")
			}
			slots <- struct{}{}
			time.Sleep(40 * time.Millisecond)
			<-slots
			return nil
		}, nil
	}}
}

func sweepAll(t *testing.T, b *Bench) monitor.BenchRun {
	t.Helper()
	if err := b.Start(b.Plan()); err != nil {
		t.Fatal(err)
	}
	<-b.Done()
	return *b.Benchmark().Current
}

func TestVerdictsOfLavaIndexersExample(t *testing.T) {
	var points []monitor.Point
	for _, p := range []monitor.Point{
		{Concurrency: 1, PerSec: 24.8, Verdict: monitor.Gaining},
		{Concurrency: 4, PerSec: 94.2, Verdict: monitor.Gaining},
		{Concurrency: 16, PerSec: 310.5, Verdict: monitor.Gaining},
		{Concurrency: 32, PerSec: 420.1, Verdict: monitor.Flat},
		{Concurrency: 64, PerSec: 438.9, Verdict: monitor.Flat},
		{Concurrency: 128, PerSec: 390.4, Verdict: monitor.KneePassed},
	} {
		if got := judge(points, p, false); got != p.Verdict {
			t.Errorf("at %d: %s, want %s", p.Concurrency, got, p.Verdict)
		}
		points = append(points, p)
	}
	points[4].PerSec = 500 // a long, shallow slope must not draw the advice along it
	advice := advise(&monitor.BenchRun{Curves: []monitor.Curve{{Points: points, Knee: knee(points)}}}, 256)
	if knee(points) != 16 || advice.Workers != 32 {
		t.Errorf("knee %d, advice %+v; want 16, and 32 workers on the plateau", knee(points), advice)
	}
}

func TestSweepMeasuresAdvisesAndApplies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var held atomic.Int32
		var applied monitor.BenchAdvice
		b := New(Options{
			Plan:       DefaultPlan,
			Targets:    []Target{(&queue{slots: 4}).target("=small"), (&queue{slots: 64}).target("large"), (&queue{slots: 999}).target("vast")},
			MaxWorkers: 150,
			Hold: func(context.Context) func() {
				held.Add(1)
				return func() { held.Add(-1) }
			},
			Apply: func(_ []string, a monitor.BenchAdvice) { applied = a },
		})
		if err := b.Start(b.Plan()); err != nil {
			t.Fatal(err)
		}
		var printed string
		for run := b.Benchmark().Current; running(run); run = b.Benchmark().Current {
			table := Table(*run)
			if !strings.HasPrefix(table, printed) || hasBegun(run.Curves[0]) && held.Load() != 1 {
				t.Fatalf("held %d; printed\n%s\nthen\n%s", held.Load(), printed, table)
			}
			printed = table
			time.Sleep(333 * time.Millisecond)
		}
		run := *b.Benchmark().Current
		if run.State != monitor.BenchDone || held.Load() != 0 || !strings.HasPrefix(Table(run), printed) {
			t.Fatalf("held %d: %s\n%s", held.Load(), run.State, Table(run))
		}
		for i, slots := range []int{4, 64, 999} {
			for _, p := range run.Curves[i].Points {
				served := min(slots, p.Concurrency)
				if math.Abs(p.PerSec-float64(25*served)) > 0.01 || p.P50 != float64(40*p.Concurrency/served) || p.Blocks != 10*p.PerSec {
					t.Errorf("%d slots: %+v", slots, p)
				}
			}
		}
		if _, err := b.Do(t.Context(), monitor.Command{Op: monitor.ApplyBenchmark}); err != nil {
			t.Fatal(err)
		}
		limits := []monitor.EndpointLimit{{Endpoint: "=small", MaxInFlight: 4}, {Endpoint: "large", MaxInFlight: 64}}
		if applied.Workers != 150 || !slices.Equal(applied.Limits, limits) || !b.Benchmark().Current.Advice.Applied || run.Advice.Applied {
			t.Errorf("applied %+v", applied)
		}

		var file bytes.Buffer
		if err := WriteCSV(&file, run); err != nil {
			t.Fatal(err)
		}
		rows, _ := csv.NewReader(&file).ReadAll()
		if got := strings.Join(rows[3], ","); len(rows) != 25 || got != "'=small,10,4,100.00,1000.00,40.00,40.00,0,gaining,true" {
			t.Errorf("%d rows, the third level is %s", len(rows), got)
		}
	})
}

func TestSweepStopsClimbing(t *testing.T) {
	for _, c := range []struct {
		name         string
		node         *queue
		cap          int
		peak, advice int
		stopped      string
	}{
		{"at the first 429", &queue{slots: 999, limit: 15, fault: fleet.RateLimited}, 0, 16, 8, "it began to fail at 16: overloaded"},
		{"at repeated errors", &queue{slots: 999, limit: 20, fault: fleet.ServerError}, 0, 32, 16, "it began to fail at 32: overloaded"},
		{"at the operator's cap", &queue{slots: 999}, 6, 4, 4, "its max_in_flight is 6"},
	} {
		synctest.Test(t, func(t *testing.T) {
			target := c.node.target("node")
			target.MaxInFlight = c.cap
			run := sweepAll(t, New(Options{Plan: DefaultPlan, Targets: []Target{target}, MaxWorkers: 256}))
			if run.Curves[0].Stopped != c.stopped || c.node.peak.Load() > int64(c.peak) || run.Advice.Workers != c.advice {
				t.Errorf("%s: peak %d\n%s", c.name, c.node.peak.Load(), Table(run))
			}
		})
	}
}

func TestCancelKeepsThePointsAndRepeatKeepsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(Options{Plan: DefaultPlan, Targets: []Target{(&queue{slots: 64}).target("node")}, MaxWorkers: 256})
		_ = b.Start(b.Plan())
		time.Sleep(4 * time.Second)
		if err := b.Start(b.Plan()); !errors.Is(err, monitor.ErrInvalid) {
			t.Errorf("a second sweep at once: %v", err)
		}
		if _, err := b.Do(t.Context(), monitor.Command{Op: monitor.CancelBenchmark}); err != nil {
			t.Fatal(err)
		}
		first := b.Benchmark().Current
		if first.State != monitor.BenchCancelled || len(first.Curves[0].Points) != 2 || first.Advice != nil {
			t.Errorf("a sweep cancelled below the knee must advise nothing:\n%s", Table(*first))
		}
		if second := sweepAll(t, b); second.Number != 2 || b.Benchmark().Previous != first {
			t.Errorf("run %d follows %+v", second.Number, b.Benchmark().Previous)
		}
	})
}

func TestAdviceLeavesANodeThatWasNotMeasuredAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var changed []string
		down := Target{Name: "down", Open: func(context.Context, int) (Request, error) { return nil, errors.New("refused") }}
		b := New(Options{
			Plan: DefaultPlan, Targets: []Target{down, (&queue{slots: 4}).target("up")}, MaxWorkers: 256,
			Apply: func(measured []string, _ monitor.BenchAdvice) { changed = measured },
		})
		sweepAll(t, b)
		if _, err := b.Do(t.Context(), monitor.Command{Op: monitor.ApplyBenchmark}); err != nil || !slices.Equal(changed, []string{"up"}) {
			t.Errorf("the limits of %q were replaced (%v)", changed, err)
		}
	})
}

func TestBadPlansAndDeadNodesAreExplained(t *testing.T) {
	b := New(Options{Plan: DefaultPlan, Targets: []Target{{Name: "node", Open: func(context.Context, int) (Request, error) { return nil, errors.New("refused") }}}})
	for _, plan := range []monitor.BenchPlan{
		{BatchSize: 1, Min: 1, Max: 2},
		{Endpoints: []string{"node"}, BatchSize: 0, Min: 1, Max: 2},
		{Endpoints: []string{"node"}, BatchSize: 1, Min: 4, Max: 2},
		{Endpoints: []string{"node"}, BatchSize: 1, Min: 1, Max: MaxConcurrency + 1},
	} {
		if err := b.Start(plan); !errors.Is(err, monitor.ErrInvalid) {
			t.Errorf("%+v: %v", plan, err)
		}
	}
	if run := sweepAll(t, b); run.State != monitor.BenchFailed || run.Error != "no endpoint could be measured: refused" {
		t.Errorf("%s: %s", run.State, run.Error)
	}
}
