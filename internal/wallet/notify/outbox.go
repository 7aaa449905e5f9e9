// Package notify tells HTTP consumers of every change to a wallet. Messages are written to an
// outbox table by the transaction that makes the change, and delivered from there at least once,
// in order for each wallet and consumer.
package notify

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/wallet/signals"
)

// batchSize is the most actions or signals in one message.
const batchSize = 500

// Message is the body of a delivery.
type Message[T any] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      T         `json:"data"`
}

// Actions is the data of a wallet.actions message.
type Actions struct {
	signals.Key
	Actions []signals.Action `json:"actions"`
	Removed []string         `json:"removed"`
}

// Signals is the data of a wallet.signals message.
type Signals struct {
	signals.Key
	Signals []signals.SignalChange `json:"signals"`
}

// Outbox is a [signals.Feed] that queues messages for the configured consumers.
type Outbox struct {
	jobs      *jobs.Client
	consumers []config.Consumer
}

// NewOutbox returns the feed for the consumers, which is nil if there are none.
func NewOutbox(client *jobs.Client, consumers []config.Consumer) signals.Feed {
	if len(consumers) == 0 {
		return nil
	}
	return &Outbox{client, consumers}
}

// Publish implements [signals.Feed].
func (o *Outbox) Publish(ctx context.Context, tx pgx.Tx, key signals.Key, event signals.Event) error {
	var bodies [][]byte
	var failure error
	add := func(body []byte, err error) { bodies, failure = append(bodies, body), errors.Join(failure, err) }
	for removed := range slices.Chunk(event.Removed, batchSize) {
		add(encode("wallet.actions", Actions{key, []signals.Action{}, removed}))
	}
	for actions := range slices.Chunk(event.Actions, batchSize) {
		add(encode("wallet.actions", Actions{key, actions, []string{}}))
	}
	for changes := range slices.Chunk(event.Signals, batchSize) {
		add(encode("wallet.signals", Signals{key, changes}))
	}
	if event.Status != nil {
		add(encode("wallet.status", event.Status))
	}
	if failure != nil {
		return failure
	}
	var batch pgx.Batch
	for _, body := range bodies {
		id := "msg_" + rand.Text()
		for _, consumer := range o.consumers {
			batch.Queue(`INSERT INTO signals.outbox (consumer, wallet, chain, id, body) VALUES ($1, $2, $3, $4, $5)`,
				consumer.Name, key.Wallet, key.Chain, id, body)
		}
	}
	return tx.SendBatch(ctx, &batch).Close()
}

func encode[T any](kind string, data T) ([]byte, error) {
	return json.Marshal(Message[T]{Type: kind, Timestamp: time.Now().UTC(), Data: data})
}

// Wake implements [signals.Feed]. It leaves a delivery that is waiting to be retried to its delay.
func (o *Outbox) Wake(ctx context.Context, tx pgx.Tx, key signals.Key) error {
	tasks := make([]jobs.Task, len(o.consumers))
	for i, consumer := range o.consumers {
		tasks[i] = stream{consumer.Name, key}.task()
	}
	return o.jobs.Enqueue(ctx, tx, tasks...)
}
