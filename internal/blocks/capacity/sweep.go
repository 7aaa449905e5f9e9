package capacity

import (
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/panics"
)

// sweep measures one target after another, so that they do not compete for this machine.
func (b *Bench) sweep(ctx context.Context, plan monitor.BenchPlan, targets []Target) {
	if b.opts.Hold != nil {
		release := b.opts.Hold(ctx)
		defer release()
	}
	for i, target := range targets {
		stopped := b.climb(ctx, plan, target, i)
		b.update(func(run *monitor.BenchRun) { run.Curves[i].Measuring, run.Curves[i].Stopped = 0, stopped })
	}
	b.update(func(run *monitor.BenchRun) {
		run.Advice = advise(run, b.opts.MaxWorkers)
		switch {
		case ctx.Err() != nil:
			run.State = monitor.BenchCancelled
		case run.Advice == nil:
			run.State, run.Error = monitor.BenchFailed, "no endpoint could be measured: "+run.Curves[0].Stopped
		default:
			run.State = monitor.BenchDone
		}
	})
}

const cancelled = "cancelled"

// climb fills in one curve, and says why it stopped short if it did.
func (b *Bench) climb(ctx context.Context, plan monitor.BenchPlan, target Target, curve int) (stopped string) {
	var request Request
	err := panics.Run(func() (err error) {
		request, err = target.Open(ctx, plan.BatchSize)
		return err
	})
	if ctx.Err() != nil {
		return cancelled
	} else if err != nil {
		return err.Error()
	}
	var points []monitor.Point
	for level := plan.Min; level <= plan.Max; level *= 2 {
		if target.MaxInFlight > 0 && level > target.MaxInFlight {
			return fmt.Sprintf("its max_in_flight is %d", target.MaxInFlight)
		}
		b.update(func(run *monitor.BenchRun) { run.Curves[curve].Measuring = level })
		point, failure := measure(ctx, request, level, b.opts.Effort)
		if ctx.Err() != nil {
			return cancelled
		}
		point.Blocks = point.PerSec * float64(plan.BatchSize)
		point.Verdict = judge(points, point, failure != nil)
		points = withLevel(points, point)
		b.update(func(run *monitor.BenchRun) { run.Curves[curve].Points, run.Curves[curve].Knee = points, knee(points) })
		if failure != nil {
			return fmt.Sprintf("it began to fail at %d: %v", level, failure)
		}
	}
	return ""
}

func measuredAny(run *monitor.BenchRun) bool {
	return slices.ContainsFunc(run.Curves, func(c monitor.Curve) bool { return len(c.Points) > 0 })
}
