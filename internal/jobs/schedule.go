package jobs

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const scheduleRetry = 5 * time.Second

// Timetable gives the first firing after a time. A parsed cron expression is one.
type Timetable interface {
	Next(after time.Time) time.Time
}

// Every is a timetable with a fixed gap.
type Every time.Duration

// Next implements [Timetable].
func (e Every) Next(after time.Time) time.Time { return after.Add(time.Duration(e)) }

// Schedule queues a task on a timetable: once per firing, however many processes carry it. The
// last firing is stored, so restarts do not put it off, and one that was missed is made up once.
type Schedule struct {
	// Name is the key of the stored time.
	Name string
	When Timetable
	Task Task
	// OnStart also queues the task whenever a process starts.
	OnStart bool
}

// Schedule adds a schedule to this process.
func (c *Client) Schedule(s Schedule) { c.schedules = append(c.schedules, s) }

func (c *Client) keepSchedule(ctx context.Context, s Schedule) {
	force := s.OnStart
	log := quiet(c.log)
	for {
		wait, err := c.fireIfDue(ctx, s, force)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			log.Warn("cannot queue a scheduled job", "schedule", s.Name, "error", err)
			wait = scheduleRetry
		} else {
			force = false
		}
		if err := sleep.For(ctx, wait); err != nil {
			return
		}
	}
}

// fireIfDue returns the time until the next firing. Only the database's clock is consulted.
func (c *Client) fireIfDue(ctx context.Context, s Schedule, force bool) (wait time.Duration, err error) {
	err = c.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		var fired, now time.Time
		err := tx.QueryRow(ctx, `
			INSERT INTO job_schedules AS s (name, fired_at) VALUES ($1, now())
			ON CONFLICT (name) DO UPDATE SET fired_at = s.fired_at
			RETURNING fired_at, clock_timestamp()`, s.Name).Scan(&fired, &now)
		if err != nil {
			return err
		}
		wait = s.until(fired, now)
		if wait > 0 && !force {
			return nil
		}
		wait = s.until(now, now)
		if _, err := tx.Exec(ctx, `UPDATE job_schedules SET fired_at = $2 WHERE name = $1`, s.Name, now); err != nil {
			return err
		}
		return c.Enqueue(ctx, tx, s.Task)
	})
	return wait, err
}

func (s Schedule) until(fired, now time.Time) time.Duration {
	next := s.When.Next(fired.UTC())
	if next.IsZero() { // A cron expression that never comes true, such as 30 February.
		return 24 * time.Hour
	}
	return next.Sub(now)
}
