package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
)

// Feed hears of changes inside the transaction that makes them, and in their order for each wallet.
type Feed interface {
	Publish(ctx context.Context, tx pgx.Tx, key Key, event Event) error
	// Wake is called once, after a transaction's last Publish.
	Wake(ctx context.Context, tx pgx.Tx, key Key) error
}

// Event is a change to one wallet. Lists are in block order.
type Event struct {
	// Actions are new or changed, and Removed holds the ids of those that a chain took back.
	Actions []Action
	Removed []string
	Signals []SignalChange
	Status  *Wallet
}

// Change is what happened to a signal.
type Change string

// The changes.
const (
	New       Change = "new"
	Changed   Change = "changed"
	Withdrawn Change = "withdrawn"
)

// SignalChange is a signal and what happened to it. A withdrawn one has no actions.
type SignalChange struct {
	Change Change `json:"change"`
	Signal
}

func (e *Edit) publish(ctx context.Context, event Event) error {
	if e.feed == nil || len(event.Actions)+len(event.Removed)+len(event.Signals) == 0 && event.Status == nil {
		return nil
	}
	e.published[e.Key] = true
	return e.feed.Publish(ctx, e.Tx, e.Key, event)
}

// PublishStatus tells the feed where the wallet stands.
func (e *Edit) PublishStatus(ctx context.Context) error {
	if e.feed == nil {
		return nil
	}
	status, err := Reader{e.Tx}.Wallet(ctx, e.Key)
	if err != nil {
		return err
	}
	return e.publish(ctx, Event{Status: &status})
}

// Stream is one wallet's messages to one consumer, which wait in the outbox.
type Stream struct {
	Consumer string `json:"consumer"`
	Key
}

// Message is a row of the outbox. Seq is its place in the stream.
type Message struct {
	Seq  int64
	ID   string
	Body []byte
}

const inStream = `consumer = @consumer AND ` + ofWallet

func (s Stream) args(m Message) args {
	return s.with(args{"consumer": s.Consumer, "seq": m.Seq, "id": m.ID, "body": m.Body})
}

// Append queues the insertion of a message at the stream's end.
func (s Stream) Append(batch *pgx.Batch, m Message) {
	batch.Queue(`INSERT INTO signals.outbox (consumer, wallet, chain, id, body) VALUES (@consumer, @wallet, @chain, @id, @body)`, s.args(m))
}

// First returns the oldest message, or [pgx.ErrNoRows].
func (s Stream) First(ctx context.Context, db pg.Querier) (m Message, err error) {
	err = db.QueryRow(ctx, `SELECT seq, id, body FROM signals.outbox WHERE `+inStream+` ORDER BY seq LIMIT 1`, s.args(m)).Scan(&m.Seq, &m.ID, &m.Body)
	return m, err
}

// Delete removes a message.
func (s Stream) Delete(ctx context.Context, db pg.Querier, m Message) error {
	_, err := db.Exec(ctx, `DELETE FROM signals.outbox WHERE `+inStream+` AND seq = @seq`, s.args(m))
	return err
}

// MarkDead marks a message for [Stream.DeleteDead].
func (s Stream) MarkDead(ctx context.Context, db pg.Querier, m Message) error {
	_, err := db.Exec(ctx, `UPDATE signals.outbox SET dead = true WHERE `+inStream+` AND seq = @seq`, s.args(m))
	return err
}

// DeleteDead removes the marked messages.
func (s Stream) DeleteDead(ctx context.Context, db pg.Querier) error {
	_, err := db.Exec(ctx, `DELETE FROM signals.outbox WHERE `+inStream+` AND dead`, s.args(Message{}))
	return err
}
