package capacity

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func TestADipBelowALevelThatGainsIsNotAKnee(t *testing.T) {
	run := monitor.BenchRun{State: monitor.BenchRunning, Curves: []monitor.Curve{{}}}
	curve, printed := &run.Curves[0], ""
	for i, perSec := range []float64{20, 16, 17, 45} {
		p := monitor.Point{Concurrency: 1 << i, PerSec: perSec}
		p.Verdict = judge(curve.Points, p, false)
		curve.Points = withLevel(curve.Points, p)
		curve.Knee = knee(curve.Points)
		if !strings.HasPrefix(Table(run), printed) {
			t.Fatalf("%s\nwas printed, and then became\n%s", printed, Table(run))
		}
		printed = Table(run)
	}
	run.State = monitor.BenchDone
	if table := Table(run); !strings.HasPrefix(table, printed) || !strings.Contains(table, "No knee") || strings.Contains(table, "passed") {
		t.Error(table)
	}
}

// uneven serves eight requests at once. The heaviest in twenty takes five times the median.
func uneven(seed uint64) Target {
	var mu sync.Mutex
	weights := rand.New(rand.NewPCG(seed, 0))
	return Target{Name: "uneven", Open: func(context.Context, int) (Request, error) {
		slots := make(chan struct{}, 8)
		return func(context.Context) error {
			mu.Lock()
			weight := math.Exp(weights.NormFloat64())
			mu.Unlock()
			slots <- struct{}{}
			time.Sleep(time.Duration(weight * float64(40*time.Millisecond)))
			<-slots
			return nil
		}, nil
	}}
}

func TestVerdictsAndKneeAgreeOnUnevenBlocks(t *testing.T) {
	const sweeps = 100
	right := 0
	for seed := range uint64(sweeps) {
		synctest.Test(t, func(t *testing.T) {
			curve := sweepAll(t, New(Options{Targets: []Target{uneven(seed)}, MaxWorkers: 256, Plan: DefaultPlan})).Curves[0]
			if slices.ContainsFunc(curve.Points, func(p monitor.Point) bool {
				return p.Verdict == monitor.KneePassed && (curve.Knee == 0 || p.Concurrency < curve.Knee)
			}) {
				t.Errorf("seed %d: %+v", seed, curve)
			}
			if curve.Knee == 8 {
				right++
			}
		})
	}
	t.Logf("the knee was found in %d of %d sweeps", right, sweeps)
	if right < sweeps-2 {
		t.Fail()
	}
}

func TestADisabledNodeIsMeasuredOnlyByName(t *testing.T) {
	b := New(Options{Plan: DefaultPlan, Targets: []Target{{Name: "on"}, {Name: "off", Disabled: func() bool { return true }}}})
	plan, offer := b.Plan(), b.Benchmark()
	if !slices.Equal(plan.Endpoints, []string{"on"}) || len(offer.Defaults.Endpoints) != 2 || !slices.Equal(offer.Disabled, []string{"off"}) {
		t.Errorf("the plan is %v, and the offer %+v", plan, offer)
	}
	plan.Endpoints = []string{"off"}
	if targets, err := b.Check(plan); err != nil || len(targets) != 1 {
		t.Errorf("by name: %v, %v", targets, err)
	}
}
