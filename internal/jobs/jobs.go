// Package jobs runs a process's durable background work on River.
//
// A feature calls [Client.Migrate], registers its kinds with [Handle], the queues that this process
// works with [Client.Work] and its timetable with [Client.Schedule], all before [Client.Run].
// Commands that only queue work or read dead letters never call Run.
//
// Jobs run at least once. Processes that share a database may have different features and queues:
// schedules and the takeover of a killed process's jobs do not depend on River's leader.
package jobs

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/basalt-indexer/basalt/internal/pg"
)

const (
	defaultTakeover = time.Minute
	defaultPoll     = 250 * time.Millisecond
	drainTimeout    = 5 * time.Second
	keepForever     = -1
)

// Options configure a [Client]. The zero value works.
type Options struct {
	Log *slog.Logger
	// Takeover is how long a running job may go without a sign of life from its process before
	// it is handed to another. The default is one minute.
	Takeover time.Duration
	// Poll is how often each queue is asked for jobs. The default is four times a second.
	Poll time.Duration
}

// Client queues and works the jobs of one process. Its tables live in the database's schema.
type Client struct {
	db        *pg.DB
	log       *slog.Logger
	takeover  time.Duration
	poll      time.Duration
	river     *river.Client[pgx.Tx] // never started: it queues, lists and removes jobs
	workers   *river.Workers
	queues    map[string]river.QueueConfig
	schedules []Schedule
	loops     []func(context.Context)
	onDismiss map[string]Hook // by kind
	onRetry   map[string]Hook
	leases    leases
}

// New returns a client without touching the database.
func New(db *pg.DB, opts Options) (*Client, error) {
	log := cmp.Or(opts.Log, slog.New(slog.DiscardHandler))
	// Attempts are capped by each Handler, so that whoever queues a job need not know the cap.
	api, err := river.NewClient(riverpgxv5.New(db.Pool), &river.Config{Logger: log, MaxAttempts: math.MaxInt16})
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return &Client{
		db:        db,
		log:       log,
		takeover:  cmp.Or(opts.Takeover, defaultTakeover),
		poll:      cmp.Or(opts.Poll, defaultPoll),
		river:     api,
		workers:   river.NewWorkers(),
		queues:    map[string]river.QueueConfig{},
		onDismiss: map[string]Hook{},
		onRetry:   map[string]Hook{},
	}, nil
}

// Work makes this process take jobs from a queue, at most workers at a time. Every kind that is
// put on the queue needs a [Handle] call. Names are lower-case letters, digits and underscores.
func (c *Client) Work(queue string, workers int) {
	c.queues[queue] = river.QueueConfig{MaxWorkers: workers}
}

// Beside has [Client.Run] also run a loop that queues jobs, which must return when its context ends.
func (c *Client) Beside(loop func(context.Context)) { c.loops = append(c.loops, loop) }

// Run works jobs until ctx ends, then lets running jobs finish for a few seconds and hands the
// rest back without spending an attempt. If no feature called [Client.Work], it returns at once.
func (c *Client) Run(ctx context.Context) error {
	if len(c.queues) == 0 {
		return nil
	}
	worker, err := river.NewClient(riverpgxv5.New(c.db.Pool), c.riverConfig())
	if err != nil {
		return fmt.Errorf("set up the job workers: %w", err)
	}
	if err := worker.Start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return fmt.Errorf("start the job workers: %w", err)
	}
	var group sync.WaitGroup
	group.Go(func() { c.keepLeases(ctx) })
	for _, schedule := range c.schedules {
		group.Go(func() { c.keepSchedule(ctx, schedule) })
	}
	for _, loop := range c.loops {
		group.Go(func() { loop(ctx) })
	}
	<-worker.Stopped()
	group.Wait()
	return nil
}

func (c *Client) riverConfig() *river.Config {
	return &river.Config{
		Logger:       quiet(c.log),
		Workers:      c.workers,
		Queues:       c.queues,
		ErrorHandler: giveUp{},

		// LISTEN would take a connection out of the pool, past its ceiling.
		PollOnly:          true,
		FetchPollInterval: c.poll,
		FetchCooldown:     5 * time.Millisecond,
		SoftStopTimeout:   drainTimeout,

		// River's rescuer discards kinds that the leader does not know, so keepLeases must act first.
		RescueStuckJobsAfter: c.takeover + time.Hour,

		CompletedJobRetentionPeriod: time.Minute,
		CancelledJobRetentionPeriod: keepForever,
		DiscardedJobRetentionPeriod: keepForever,
	}
}
