package jobs

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

// leases are this process's claims on the jobs that it is running. A lease expires unless it is
// renewed, by keeping the job's attempted_at fresh, so an expired one means a dead process, however
// long the job is meant to take. River has nothing of the kind: it judges by a job's age alone.
type leases struct {
	mu   sync.Mutex
	held map[int64]struct{}
}

func (l *leases) hold(id int64) (release func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		l.held = map[int64]struct{}{}
	}
	l.held[id] = struct{}{}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.held, id)
	}
}

func (l *leases) ids() []int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.AppendSeq([]int64{}, maps.Keys(l.held))
}

// keepLeases renews this process's leases and frees the expired ones of any process.
func (c *Client) keepLeases(ctx context.Context) {
	ticker := time.NewTicker(min(c.takeover/4, 10*time.Second))
	defer ticker.Stop()
	log := quiet(c.log)
	for {
		if err := c.renewAndFree(ctx); err != nil && ctx.Err() == nil {
			log.Warn("cannot renew the leases of running jobs", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (c *Client) renewAndFree(ctx context.Context) error {
	freed, err := c.db.Pool.Exec(ctx, `
		WITH renewed AS (
			UPDATE river_job SET attempted_at = now() WHERE id IN (
				SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP LOCKED))
		UPDATE river_job SET state = 'available' WHERE id IN (
			SELECT id FROM river_job
			WHERE state = 'running' AND attempted_at < now() - $2::interval AND id <> ALL($1)
			FOR UPDATE SKIP LOCKED)`, c.leases.ids(), c.takeover)
	if n := freed.RowsAffected(); n > 0 {
		c.log.Warn("took over the jobs of a process that stopped answering", "jobs", n)
	}
	return err
}
