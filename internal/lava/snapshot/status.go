package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/text"
)

// Reason is err as it is stored and shown.
func Reason(err error) string { return text.Clip(text.Clean(err.Error()), 800) }

// date is all that is known about one slot. A part that does not exist is zero.
type date struct {
	Slot
	stored  Stored
	failure failure
}

func (r *Runner) dates(ctx context.Context, j *job) ([]date, error) {
	stored, err := j.Stored(ctx)
	if err != nil {
		return nil, err
	}
	failures, err := j.ledger.failures(ctx)
	if err != nil {
		return nil, err
	}
	var dates []date
	for _, slot := range Slots(r.opts.Anchor, j.Earliest, r.now()) {
		d, day := date{Slot: slot}, slot.Date()
		if i := slices.IndexFunc(stored, func(s Stored) bool { return s.Date == day }); i >= 0 {
			d.stored = stored[i]
		}
		if i := slices.IndexFunc(failures, func(f failure) bool { return f.Date == day }); i >= 0 {
			d.failure = failures[i]
		}
		dates = append(dates, d)
	}
	return dates, nil
}

// Report adds every job's calendar to the Data tab.
func (r *Runner) Report(ctx context.Context, into *monitor.Data) error {
	for _, j := range r.jobs {
		dates, err := r.dates(ctx, j)
		if err != nil {
			return err
		}
		running, lastRun, err := j.ledger.activity(ctx)
		if err != nil {
			return err
		}
		j.mu.Lock()
		report := monitor.Snapshotter{Name: j.Name(), URL: j.Source(), LastRunAt: lastRun, NextRunAt: j.nextRun}
		whyMissing := cmp.Or(j.Idle, j.notReached)
		j.mu.Unlock()
		for _, d := range dates {
			report.Slots = append(report.Slots, d.report(running, whyMissing))
		}
		into.Snapshotters = append(into.Snapshotters, report)
	}
	return nil
}

func (d date) report(running, whyMissing string) monitor.Slot {
	s := monitor.Slot{Date: d.Date(), Height: d.stored.Height}
	switch {
	case d.stored.OK:
		s.State, s.Reason = monitor.SlotOK, d.stored.Note
		if !d.stored.Complete && d.failure.Reason != "" {
			s.Reason += "; last attempt: " + d.failure.Reason
		}
	case s.Date == running:
		s.State = monitor.SlotRunning
	case d.failure.Date != "" || d.stored.Date != "":
		s.State, s.Reason = monitor.SlotFailed, cmp.Or(d.failure.Reason, d.stored.Note)
	default:
		s.State, s.Reason = monitor.SlotMissing, whyMissing
	}
	return s
}

// Retry carries out monitor.RetrySnapshot.
func (r *Runner) Retry(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	i := slices.IndexFunc(r.jobs, func(j *job) bool { return j.Name() == cmd.Snapshotter })
	if i < 0 {
		return monitor.Result{}, fmt.Errorf("snapshotter %q: %w", cmd.Snapshotter, monitor.ErrNotFound)
	}
	j := r.jobs[i]
	dates, err := r.dates(ctx, j)
	if err != nil {
		return monitor.Result{}, err
	}
	switch i := slices.IndexFunc(dates, func(d date) bool { return d.Date() == cmd.Date }); {
	case i < 0:
		return monitor.Result{}, fmt.Errorf("date %q of %s: %w", cmd.Date, j.Name(), monitor.ErrNotFound)
	case dates[i].stored.Complete:
		return monitor.Result{Message: cmd.Date + " is complete. Delete its row to take it again."}, nil
	case j.Idle != "":
		return monitor.Result{}, fmt.Errorf("%s is %w: %s", j.Name(), monitor.ErrUnavailable, j.Idle)
	}
	if err := j.ledger.hasten(ctx, cmd.Date); err != nil {
		return monitor.Result{}, err
	}
	select {
	case j.wake <- struct{}{}:
	default:
	}
	return monitor.Result{Message: fmt.Sprintf("Retrying %s for %s.", j.Name(), cmd.Date), Count: 1}, nil
}
