package notify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// turn is how long one wallet's messages may keep a worker before others get it.
const turn = 30 * time.Second

// stream is one wallet's messages to one consumer. Its job has no twin, which keeps them in order.
type stream struct {
	Consumer string `json:"consumer"`
	signals.Key
}

const inStream = `consumer = $1 AND wallet = $2 AND chain = $3`

func (stream) Kind() string      { return "wallet_notify" }
func (s stream) Subject() string { return s.Key.String() + " to " + s.Consumer }

func (s stream) task() jobs.Task { return jobs.Task{Args: s, Queue: queueOf(s.Consumer)} }

// queueOf gives each consumer workers of its own, so that one that hangs delays nobody else.
func queueOf(consumer string) string { return "notify_" + consumer }

type courier struct {
	pool      *pgxpool.Pool
	jobs      *jobs.Client
	consumers map[string]*endpoint
}

// Register has this process deliver to the consumers.
func Register(client *jobs.Client, pool *pgxpool.Pool, consumers []config.Consumer) error {
	c := &courier{pool: pool, jobs: client, consumers: map[string]*endpoint{}}
	for _, consumer := range consumers {
		to, err := newEndpoint(consumer)
		if err != nil {
			return fmt.Errorf("consumer %s: %w", consumer.Name, err)
		}
		c.consumers[consumer.Name] = to
		client.Work(queueOf(consumer.Name), consumer.Workers)
	}
	jobs.Handle(client, jobs.Handler[stream]{Work: c.deliver, RetryOf: c.retry})
	return nil
}

func (c *courier) retry(s stream) jobs.Retry {
	if to := c.consumers[s.Consumer]; to != nil {
		return jobs.Retry{Attempts: to.Attempts, First: to.RetryDelay}
	}
	return jobs.Retry{}
}

// deliver sends a stream's messages, oldest first, and never one before the last is accepted.
func (c *courier) deliver(ctx context.Context, job *river.Job[stream]) error {
	s, to := job.Args, c.consumers[job.Args.Consumer]
	if to == nil {
		return jobs.Invalid(fmt.Errorf("wallets.consumers has no %q", s.Consumer))
	}
	for sent, end := 0, time.Now().Add(turn); time.Now().Before(end); sent++ {
		var seq int64
		var id string
		var body []byte
		err := c.pool.QueryRow(ctx, `SELECT seq, id, body FROM signals.outbox WHERE `+inStream+` ORDER BY seq LIMIT 1`,
			s.Consumer, s.Wallet, s.Chain).Scan(&seq, &id, &body)
		if errors.Is(err, pgx.ErrNoRows) {
			break
		} else if err != nil {
			return err
		}
		if err := to.send(ctx, id, body); err != nil {
			if sent > 0 && ctx.Err() == nil { // Attempts are counted for each message, so it gets a job of its own.
				return c.finish(ctx, job, to.RetryDelay)
			}
			return c.refused(ctx, job, seq, fmt.Errorf("message %s: %w", id, err))
		}
		if _, err := c.pool.Exec(ctx, `DELETE FROM signals.outbox WHERE `+inStream+` AND seq = $4`, s.Consumer, s.Wallet, s.Chain, seq); err != nil {
			return err
		}
	}
	return c.finish(ctx, job, 0)
}

// refused marks the message that is about to make a dead letter, so that a dismissal drops no other.
func (c *courier) refused(ctx context.Context, job *river.Job[stream], seq int64, cause error) error {
	s := job.Args
	if job.Attempt < c.retry(s).Attempts || ctx.Err() != nil {
		return cause
	}
	_, err := c.pool.Exec(ctx, `UPDATE signals.outbox SET dead = true WHERE `+inStream+` AND seq = $4`, s.Consumer, s.Wallet, s.Chain, seq)
	return errors.Join(cause, err)
}

// finish ends the job and queues another if messages are left. Under the wallet's lock, a new
// message is either seen here or finds the job gone and queues one itself.
func (c *courier) finish(ctx context.Context, job *river.Job[stream], delay time.Duration) error {
	return pgx.BeginFunc(ctx, c.pool, func(tx pgx.Tx) error {
		if err := signals.Lock(ctx, tx, job.Args.Key); err != nil {
			return err
		}
		if err := jobs.Complete(ctx, tx, job); err != nil {
			return err
		}
		return resume(ctx, c.jobs, tx, job.Args, delay)
	})
}

func resume(ctx context.Context, client *jobs.Client, tx pgx.Tx, s stream, delay time.Duration) error {
	var more bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM signals.outbox WHERE `+inStream+`)`, s.Consumer, s.Wallet, s.Chain).Scan(&more)
	if err != nil || !more {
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
		if _, err := tx.Exec(ctx, `DELETE FROM signals.outbox WHERE `+inStream+` AND dead`, s.Consumer, s.Wallet, s.Chain); err != nil {
			return err
		}
		return resume(ctx, client, tx, s, 0)
	})
}
