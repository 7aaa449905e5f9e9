package delivery

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/feed/sink"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// refusedAttempts is how often a message is refused before it is a dead letter.
	refusedAttempts = 3
	// MaxLetters is the most dead letters of one sink. One that refuses more is held to be down,
	// so that a wrong secret does not turn the whole history into letters.
	MaxLetters = 20
)

// letter is a refused message. It keeps no rows, since they may have changed by the time of a retry.
type letter struct {
	Sink    string     `json:"sink"`
	Table   string     `json:"table"`
	Heights span.Range `json:"heights"`
}

func (letter) Kind() string      { return "sink_message" }
func (l letter) Subject() string { return fmt.Sprintf("%s %v to %s", l.Table, l.Heights, l.Sink) }

// makeDeadLetter makes a dead letter of a message, and moves the sink past it.
func (c *courier) makeDeadLetter(ctx context.Context, held *lease, m feed.Message, cause *sink.Error) error {
	task := jobs.Task{Args: letter{Sink: c.sink.Name, Table: m.Table, Heights: m.Heights}, Queue: "sink_" + c.sink.Name}
	open, err := c.jobs.CountDeadIn(ctx, task.Queue)
	if err != nil {
		return err
	}
	if open >= MaxLetters {
		return &sink.Error{Reason: fmt.Sprintf("%s, and %d refused messages are dead letters already", cause.Reason, open)}
	}
	err = c.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		if err := held.updateIn(ctx, tx, "position = $4, "+noTrouble, m.Seq); err != nil {
			return err
		}
		return c.jobs.RecordDead(ctx, tx, task, refusedAttempts, cause.Reason)
	})
	if err == nil {
		c.log.Error("a refused message is now a dead letter", "table", m.Table, "heights", m.Heights.String(), "error", cause)
	}
	return err
}

// HandleRetries makes the retry of a refused message log its heights again. They then reach the sink
// in order and as they are by then. Other readers get them too, which does no harm.
func HandleRetries(client *jobs.Client, db *pg.DB) {
	client.OnRetry(letter{}.Kind(), func(ctx context.Context, tx pgx.Tx, args []byte) error {
		var l letter
		if err := json.Unmarshal(args, &l); err != nil {
			return err
		}
		batch := &pgx.Batch{}
		changelog.QueueChange(batch, db, l.Table, span.Set{l.Heights})
		return tx.SendBatch(ctx, batch).Close()
	})
}
