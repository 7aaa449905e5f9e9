package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/text"
)

// Reason is err as it is stored and shown.
func Reason(err error) string { return text.Clip(text.Clean(err.Error()), 800) }

// date is all that is known about one slot. A part that does not exist is zero.
type date struct {
	Slot
	stored  Stored
	failure failure
}

func (r *Runner) dates(ctx context.Context, s *series) ([]date, error) {
	rows, _ := r.opts.DB.Pool.Query(ctx, s.StoredSQL)
	stored, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Stored])
	if err != nil {
		return nil, err
	}
	failures, err := readFailures(ctx, r.opts.DB.Pool, s.Name)
	if err != nil {
		return nil, err
	}
	var dates []date
	for _, slot := range Slots(r.opts.Anchor, s.Earliest, r.now()) {
		d := date{Slot: slot}
		if i := slices.IndexFunc(stored, func(row Stored) bool { return row.Date == slot.Date() }); i >= 0 {
			d.stored = stored[i]
		}
		if i := slices.IndexFunc(failures, func(f failure) bool { return f.Date == slot.Date() }); i >= 0 {
			d.failure = failures[i]
		}
		dates = append(dates, d)
	}
	return dates, nil
}

// find returns a job's series and date, or monitor.ErrNotFound.
func (r *Runner) find(ctx context.Context, job dateJob) (*series, date, error) {
	i := slices.IndexFunc(r.series, func(s *series) bool { return s.Name == job.Snapshotter })
	if i < 0 {
		return nil, date{}, fmt.Errorf("snapshotter %q: %w", job.Snapshotter, monitor.ErrNotFound)
	}
	dates, err := r.dates(ctx, r.series[i])
	for _, d := range dates {
		if d.Date() == job.Date {
			return r.series[i], d, nil
		}
	}
	return nil, date{}, cmp.Or(err, fmt.Errorf("date %q of %s: %w", job.Date, job.Snapshotter, monitor.ErrNotFound))
}

// Report adds the calendar of every series to the Data tab.
func (r *Runner) Report(ctx context.Context, into *monitor.Data) error {
	running, err := jobs.Running[dateJob](ctx, r.opts.Jobs)
	if err != nil {
		return err
	}
	for _, s := range r.series {
		dates, err := r.dates(ctx, s)
		if err != nil {
			return err
		}
		s.mu.Lock()
		report := monitor.Snapshotter{Name: s.Name, URL: s.Source, LastRunAt: s.lastCheck}
		whyMissing := cmp.Or(s.Idle, s.notReached)
		s.mu.Unlock()
		if !report.LastRunAt.IsZero() {
			report.NextRunAt = report.LastRunAt.Add(r.opts.Interval)
		}
		for _, d := range dates {
			isRunning := slices.Contains(running, dateJob{Snapshotter: s.Name, Date: d.Date()})
			report.Slots = append(report.Slots, d.report(isRunning, whyMissing))
		}
		into.Snapshotters = append(into.Snapshotters, report)
	}
	return nil
}

func (d date) report(isRunning bool, whyMissing string) monitor.Slot {
	slot := monitor.Slot{Date: d.Date(), Height: d.stored.Height}
	lastError := d.failure.Reason
	if d.failure.Dismissed {
		lastError += " (dismissed)"
	}
	switch {
	case d.stored.OK:
		slot.State = monitor.SlotOK
		slot.Reason = d.stored.Note
		if !d.stored.Complete && lastError != "" {
			slot.Reason += "; last attempt: " + lastError
		}
	case isRunning:
		slot.State = monitor.SlotRunning
	case d.failure.Date != "" || d.stored.Date != "":
		slot.State = monitor.SlotFailed
		slot.Reason = cmp.Or(lastError, d.stored.Note)
	default:
		slot.State = monitor.SlotMissing
		slot.Reason = whyMissing
	}
	return slot
}

// Retry carries out monitor.RetrySnapshot.
func (r *Runner) Retry(ctx context.Context, cmd monitor.Command) (monitor.Result, error) {
	job := dateJob{Snapshotter: cmd.Snapshotter, Date: cmd.Date}
	s, d, err := r.find(ctx, job)
	switch {
	case err != nil:
		return monitor.Result{}, err
	case d.stored.Complete:
		return monitor.Result{Message: job.Date + " is complete. Delete its row to take it again."}, nil
	case s.Idle != "":
		return monitor.Result{}, fmt.Errorf("%s is %w: %s", s.Name, monitor.ErrUnavailable, s.Idle)
	}
	if err := makeDue(ctx, r.opts.DB.Pool, job); err != nil {
		return monitor.Result{}, err
	}
	if err := r.enqueue(ctx, s, job.Date); err != nil {
		return monitor.Result{}, err
	}
	return monitor.Result{Message: "Retrying " + job.Subject() + ".", Count: 1}, nil
}
