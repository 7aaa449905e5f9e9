package delivery

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	// longestDelay caps the wait between attempts, unless the sink's first delay is longer.
	longestDelay = 30 * time.Second
	// turnPause is the wait for another process's turn to end, or for the database.
	turnPause = 500 * time.Millisecond
)

// courier delivers the feed to one sink, one message at a time.
type courier struct {
	*Runner
	sink     *sink.Sink
	log      *slog.Logger
	failures int
}

// run takes turns until ctx ends. A failure ends the turn, so that a host which can reach the sink gets it.
func (c *courier) run(ctx context.Context) {
	for {
		err := c.takeTurn(ctx)
		pause := turnPause
		switch {
		case ctx.Err() != nil:
			return
		case errors.Is(err, errLost):
			pause = 0
		case errors.Is(err, errHeld):
		case isSinkFault(err):
			c.failures++
			pause = c.delay(c.failures)
			c.log.Warn("delivery failed and will be retried", "in", pause, "error", err)
		default:
			c.log.Debug("delivery waits for the database", "error", err)
		}
		if err := sleep.For(ctx, pause); err != nil {
			return
		}
	}
}

// isSinkFault reports whether err holds up this sink alone, unlike an outage of the database.
func isSinkFault(err error) bool {
	return errors.As(err, new(*sink.Error)) || errors.Is(err, feed.ErrPosition) || !pg.IsOutage(err)
}

func (c *courier) delay(failures int) time.Duration {
	return jobs.Retry{First: c.sink.RetryDelay, Longest: max(c.sink.RetryDelay, longestDelay)}.Delay(failures)
}

func (c *courier) takeTurn(ctx context.Context) error {
	held, err := takeLease(ctx, c.db, c.sink.Name, c.holder, c.host)
	if err != nil {
		return err
	}
	defer held.release(ctx)
	var keeper sync.WaitGroup
	defer keeper.Wait()
	turn, end := context.WithCancelCause(ctx)
	defer end(nil)
	keeper.Go(func() { held.keep(turn, end) })

	err = c.follow(turn, held)
	if turn.Err() != nil {
		return context.Cause(turn)
	}
	_ = held.failed(turn, err.Error()) // it cannot be recorded if the database is away, and that shows by itself
	return err
}

func (c *courier) follow(ctx context.Context, held *lease) error {
	position := held.position
	if position == 0 {
		// Until the log begins, numbers are provisional and cannot be kept.
		if err := c.feed.Wait(ctx, 0); err != nil {
			return err
		}
	}
	first := true // the first page also clears the failures of earlier turns
	return c.feed.Follow(ctx, feed.Query{After: position, Tables: c.sink.Tables}, func(page feed.Page) error {
		for _, m := range page.Messages {
			if err := c.deliver(ctx, held, m); err != nil {
				return err
			}
			position = m.Seq
		}
		if position == page.Next && !first {
			return nil
		}
		first = false
		position = page.Next
		return held.skipped(ctx, position)
	})
}

// deliver returns nil once the sink has the message, or it is a dead letter.
func (c *courier) deliver(ctx context.Context, held *lease, m feed.Message) error {
	message := sink.Message{ID: fmt.Sprintf("%s-%d", held.epoch, m.Seq), Type: "table." + m.Table, Key: m.Table, Body: m.Body}
	for attempt := 1; ; attempt++ {
		err := c.sink.Send(ctx, message)
		if err == nil {
			c.failures = 0
			return held.delivered(ctx, m.Seq)
		}
		failure, ok := errors.AsType[*sink.Error](err)
		switch {
		case !ok || !failure.Refused:
			return err
		case attempt == refusedAttempts:
			return c.makeDeadLetter(ctx, held, m, failure)
		}
		if err := sleep.For(ctx, c.delay(attempt)); err != nil {
			return err
		}
	}
}
