// Package notify tells sinks of every change to a wallet. Messages are written to an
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
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

const (
	// batchSize is the most actions or signals in one message.
	batchSize = 500
	// batchBytes keeps a message within a broker's default limit of 1 MB.
	batchBytes = 900_000
)

// Message is the body of a delivery.
type Message[T any] struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      T         `json:"data"`
}

// Actions is the data of a wallet.actions message.
type Actions struct {
	store.Key
	Actions []store.Action `json:"actions"`
	Removed []string       `json:"removed"`
}

// Signals is the data of a wallet.signals message.
type Signals struct {
	store.Key
	Signals []store.SignalChange `json:"signals"`
}

// Outbox is a [store.Feed] that queues messages for the configured consumers.
type Outbox struct {
	jobs      *jobs.Client
	consumers []config.Sink
}

// NewOutbox returns the feed for the consumers, which is nil if there are none.
func NewOutbox(client *jobs.Client, consumers []config.Sink) store.Feed {
	if len(consumers) == 0 {
		return nil
	}
	return &Outbox{client, consumers}
}

// Publish implements [store.Feed].
func (o *Outbox) Publish(ctx context.Context, tx pgx.Tx, key store.Key, event store.Event) error {
	var messages encoded
	addBatches(&messages, "wallet.actions", event.Removed, func(ids []string) Actions { return Actions{key, []store.Action{}, ids} })
	addBatches(&messages, "wallet.actions", event.Actions, func(actions []store.Action) Actions { return Actions{key, actions, []string{}} })
	addBatches(&messages, "wallet.signals", event.Signals, func(changes []store.SignalChange) Signals { return Signals{key, changes} })
	if event.Status != nil {
		messages.add(encode("wallet.status", event.Status))
	}
	if messages.err != nil {
		return messages.err
	}
	var batch pgx.Batch
	for _, body := range messages.bodies {
		message := store.Message{ID: "msg_" + rand.Text(), Body: body}
		for _, consumer := range o.consumers {
			store.Stream{Consumer: consumer.Name, Key: key}.Append(&batch, message)
		}
	}
	return tx.SendBatch(ctx, &batch).Close()
}

// encoded gathers the bodies of messages.
type encoded struct {
	bodies [][]byte
	err    error
}

func (e *encoded) add(body []byte, err error) {
	e.bodies = append(e.bodies, body)
	e.err = errors.Join(e.err, err)
}

// addBatches adds the items in as few messages as batchSize and batchBytes allow.
func addBatches[Item, Data any](to *encoded, kind string, items []Item, data func([]Item) Data) {
	for batch := range slices.Chunk(items, batchSize) {
		body, err := encode(kind, data(batch))
		if len(body) <= batchBytes || len(batch) == 1 {
			to.add(body, err)
			continue
		}
		addBatches(to, kind, batch[:len(batch)/2], data)
		addBatches(to, kind, batch[len(batch)/2:], data)
	}
}

func encode[T any](kind string, data T) ([]byte, error) {
	return json.Marshal(Message[T]{Type: kind, Timestamp: time.Now().UTC(), Data: data})
}

// Wake implements [store.Feed]. It leaves a delivery that is waiting to be retried to its delay.
func (o *Outbox) Wake(ctx context.Context, tx pgx.Tx, key store.Key) error {
	tasks := make([]jobs.Task, len(o.consumers))
	for i, consumer := range o.consumers {
		tasks[i] = stream{store.Stream{Consumer: consumer.Name, Key: key}}.task()
	}
	return o.jobs.Enqueue(ctx, tx, tasks...)
}
