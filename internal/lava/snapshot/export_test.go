package snapshot

import (
	"context"
	"time"
)

// StopClock fixes the end of the calendar.
func (r *Runner) StopClock(at time.Time) { r.now = func() time.Time { return at } }

// CheckAll is one tick of every job.
func (r *Runner) CheckAll(ctx context.Context) error {
	for _, j := range r.jobs {
		if _, err := r.check(ctx, j, false); err != nil {
			return err
		}
	}
	return nil
}
