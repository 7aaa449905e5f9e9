package signals

import (
	"context"

	"github.com/jackc/pgx/v5"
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
	e.published = true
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

// Check returns [ErrUnknown] unless the wallet is tracked.
func (e *Edit) Check(ctx context.Context) error {
	_, err := Reader{e.Tx}.Wallet(ctx, e.Key)
	return err
}
