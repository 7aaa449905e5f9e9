package ops

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
)

// probeWait is how long a probe's outcome is waited for.
const probeWait = 5 * time.Second

func pause(_ context.Context, t Table, _ monitor.Command) (monitor.Result, error) {
	t.Pipeline.SetPaused(true)
	return done(0, "Indexing is paused.")
}

func resume(_ context.Context, t Table, _ monitor.Command) (monitor.Result, error) {
	t.Pipeline.SetPaused(false)
	return done(0, "Indexing has resumed.")
}

func setWorkers(_ context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	if most := t.Pipeline.MaxWorkers(); cmd.Workers < 0 || cmd.Workers > most {
		return monitor.Result{}, fmt.Errorf("%w: workers go from 1 to %d (indexer.hard_max), or 0 to fit the host", monitor.ErrInvalid, most)
	}
	t.Pipeline.SetWorkers(cmd.Workers)
	return done(0, "Fetching with %s.", monitor.Counted(int64(t.Pipeline.Progress().Workers.Count), "worker"))
}

func fetchFirst(_ context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	missing := t.Pipeline.QueueFirst(cmd.Heights)
	if missing == 0 {
		return done(0, "Nothing there is waiting to be fetched.")
	}
	return done(missing, "Fetching %s first.", monitor.Counted(missing, "missing height"))
}

func disableEndpoint(_ context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	e, err := t.Endpoint(cmd.Endpoint)
	if err != nil {
		return monitor.Result{}, err
	}
	e.SetEnabled(false)
	return done(0, "%s is disabled until you enable it or restart.", cmd.Endpoint)
}

func enableEndpoint(_ context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	e, err := t.Endpoint(cmd.Endpoint)
	if err != nil {
		return monitor.Result{}, err
	}
	e.SetEnabled(true)
	return done(0, "%s is enabled.", cmd.Endpoint)
}

func probeEndpoint(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	e, err := t.Endpoint(cmd.Endpoint)
	if err != nil {
		return monitor.Result{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	err = e.Probe(ctx)
	switch {
	case ctx.Err() != nil:
		return monitor.Result{}, fmt.Errorf("%s gave no answer within %s", cmd.Endpoint, probeWait)
	case err != nil:
		return monitor.Result{}, fmt.Errorf("%s failed its probe (%s); its recent errors say why", cmd.Endpoint, fleet.ClassOf(err))
	case e.Status().Wallet: // a provider is sent nothing, since that would cost the operator's credits
		return done(0, "%s will be tried with the next request.", cmd.Endpoint)
	}
	return done(0, "%s passed its probe.", cmd.Endpoint)
}

// startBenchmark takes what the plan leaves out from the usual one.
func startBenchmark(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	usual := t.Benchmark.Plan()
	plan := &cmd.Plan
	plan.BatchSize = cmp.Or(plan.BatchSize, usual.BatchSize)
	plan.Min = cmp.Or(plan.Min, usual.Min)
	plan.Max = cmp.Or(plan.Max, usual.Max)
	if plan.Endpoints == nil {
		plan.Endpoints = usual.Endpoints
	}
	return t.Benchmark.Do(ctx, cmd)
}

func passToBenchmark(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	return t.Benchmark.Do(ctx, cmd)
}

func retrySnapshot(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	return t.RetrySnapshot(ctx, cmd)
}

var (
	retryDead   = onLetters(live.DeadSource.Retry, "Retrying %s.")
	dismissDead = onLetters(live.DeadSource.Dismiss, "Dismissed %s.")
)

func onLetters(change live.LetterChange, message string) handler {
	return func(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
		changed, err := t.DeadLetters.Change(ctx, cmd.Dead, change)
		switch {
		case err != nil:
			return monitor.Result{Count: changed}, err
		case changed == 0:
			return done(0, "No dead letter matches.")
		}
		return done(changed, message, monitor.Counted(changed, "dead letter"))
	}
}
