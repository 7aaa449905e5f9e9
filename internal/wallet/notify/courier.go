package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// turn is how long one wallet's messages may keep a worker before others get it.
const turn = 30 * time.Second

// stream names the job that delivers a stream. The job has no twin, which keeps the messages in order.
type stream struct{ store.Stream }

func (stream) Kind() string      { return "wallet_notify" }
func (s stream) Subject() string { return s.Key.String() + " to " + s.Consumer }

func (s stream) task() jobs.Task { return jobs.Task{Args: s, Queue: queueOf(s.Consumer)} }

// address makes a message of the outbox one for a sink. Its type is the first field of its body.
func (s stream) address(m store.Message) sink.Message {
	kind, _, _ := bytes.Cut(bytes.TrimPrefix(m.Body, []byte(`{"type":"`)), []byte(`"`))
	return sink.Message{ID: m.ID, Type: string(kind), Key: string(s.Chain) + "/" + s.Wallet, Body: m.Body}
}

// queueOf gives each consumer workers of its own, so that one that hangs delays nobody else.
func queueOf(consumer string) string { return "notify_" + consumer }

type courier struct {
	db    *pg.DB
	jobs  *jobs.Client
	sinks *sink.Set
}

// Register has this process deliver to those of the sinks that get the wallets' messages now.
// It follows later changes of their settings.
func Register(client *jobs.Client, db *pg.DB, sinks *sink.Set) {
	c := &courier{db: db, jobs: client, sinks: sinks}
	for _, to := range sinks.List() {
		if to.Wallets {
			client.Work(queueOf(to.Name), to.Workers)
		}
	}
	jobs.Handle(client, jobs.Handler[stream]{Work: c.deliver, RetryOf: c.retry})
}

func (c *courier) retry(s stream) jobs.Retry {
	if to := c.sinks.Find(s.Consumer); to != nil {
		return jobs.Retry{Attempts: to.Attempts, First: to.RetryDelay}
	}
	return jobs.Retry{}
}

// deliver sends a stream's messages, oldest first, and never one before the last is accepted.
func (c *courier) deliver(ctx context.Context, job *river.Job[stream]) error {
	s, to := job.Args, c.sinks.Find(job.Args.Consumer)
	if to == nil {
		return hopeless.Errorf("the config has no sink or consumer %q", s.Consumer)
	}
	for sent, end := 0, time.Now().Add(turn); time.Now().Before(end); sent++ {
		message, err := s.First(ctx, c.db.Pool)
		if errors.Is(err, pgx.ErrNoRows) {
			break
		} else if err != nil {
			return err
		}
		if err := to.Send(ctx, s.address(message)); err != nil {
			if sent > 0 && ctx.Err() == nil { // Attempts are counted for each message, so it gets a job of its own.
				return c.finish(ctx, job, to.RetryDelay)
			}
			return c.refused(ctx, job, message, fmt.Errorf("message %s: %w", message.ID, err))
		}
		if err := s.Delete(ctx, c.db.Pool, message); err != nil {
			return err
		}
	}
	return c.finish(ctx, job, 0)
}

// refused marks the message that is about to make a dead letter, so that a dismissal drops no other.
func (c *courier) refused(ctx context.Context, job *river.Job[stream], message store.Message, cause error) error {
	if job.Attempt < c.retry(job.Args).Attempts || ctx.Err() != nil {
		return cause
	}
	return errors.Join(cause, job.Args.MarkDead(ctx, c.db.Pool, message))
}

// finish ends the job and queues another if messages are left. Under the wallet's lock, a new
// message is either seen here or finds the job gone and queues one itself.
func (c *courier) finish(ctx context.Context, job *river.Job[stream], delay time.Duration) error {
	return c.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := store.Lock(ctx, tx, job.Args.Key); err != nil {
			return err
		}
		if err := jobs.Complete(ctx, tx, job); err != nil {
			return err
		}
		return resume(ctx, c.jobs, tx, job.Args, delay)
	})
}

func resume(ctx context.Context, client *jobs.Client, tx pgx.Tx, s stream, delay time.Duration) error {
	if _, err := s.First(ctx, tx); errors.Is(err, pgx.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	task := s.task()
	task.Delay = delay
	return client.Enqueue(ctx, tx, task)
}

// HandleDismissals makes the dismissal of a dead delivery drop the message that was refused, and
// send on those that wait behind it.
func HandleDismissals(client *jobs.Client) {
	client.OnDismiss(stream{}.Kind(), func(ctx context.Context, tx pgx.Tx, args []byte) error {
		var s stream
		if json.Unmarshal(args, &s) != nil {
			return nil // It died of its arguments, so it names no messages.
		}
		if err := s.DeleteDead(ctx, tx); err != nil {
			return err
		}
		return resume(ctx, client, tx, s, 0)
	})
}
