package snapshot

import (
	"context"
	"time"
)

// StopClock fixes the end of the calendar.
func (r *Runner) StopClock(at time.Time) { r.now = func() time.Time { return at } }

// WorkOnly is Run without its checks.
func (r *Runner) WorkOnly(ctx context.Context) error {
	r.register(ctx)
	return r.opts.Jobs.Run(ctx)
}

// CheckAll is one check of every series: the first of a process, or a later one.
func (r *Runner) CheckAll(ctx context.Context, first bool) error {
	for _, s := range r.series {
		if err := r.check(ctx, s, first); err != nil {
			return err
		}
	}
	return nil
}
