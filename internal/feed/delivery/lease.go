package delivery

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/sleep"
)

const (
	// leaseTime is how long a sink waits for a process that has died.
	leaseTime     = 6 * time.Second
	renewInterval = time.Second

	addSink   = "INSERT INTO indexer_sinks (name, position) VALUES ($1, $2) ON CONFLICT DO NOTHING"
	noTrouble = "failures = 0, failing_since = NULL, reason = ''"
)

var (
	errHeld = errors.New("another process delivers to the sink")
	errLost = errors.New("the sink was moved, or passed to another process")
)

// lease is one process's turn to deliver to a sink.
type lease struct {
	db           *pg.DB
	sink, holder string
	epoch        string
	// began is this host's time before the database's clock started the lease, so it ends here first.
	began    time.Time
	position int64 // when it was taken
}

func takeLease(ctx context.Context, db *pg.DB, sink, holder, host string) (*lease, error) {
	l := &lease{db: db, sink: sink, holder: holder, began: time.Now()}
	err := db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		// A sink whose row has been deleted starts over.
		if _, err := tx.Exec(ctx, addSink, sink, 0); err != nil {
			return err
		}
		return tx.QueryRow(ctx, `UPDATE indexer_sinks SET holder = $2, host = $3, held_until = now() + $4::interval
			WHERE name = $1 AND (holder IS NULL OR holder = $2 OR held_until < now()) RETURNING position, epoch`,
			sink, holder, host, leaseTime).Scan(&l.position, &l.epoch)
	})
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, errHeld
	}
	return l, err
}

// keep renews the lease until ctx ends, and calls lose before another process can take it.
func (l *lease) keep(ctx context.Context, lose context.CancelCauseFunc) {
	expiry := time.AfterFunc(leaseTime-time.Since(l.began), func() { lose(errLost) })
	defer expiry.Stop()
	for sleep.For(ctx, renewInterval) == nil {
		began := time.Now()
		err := l.update(ctx, "held_until = now() + $4::interval", leaseTime)
		if err == nil {
			expiry.Reset(leaseTime - time.Since(began))
		} else if errors.Is(err, errLost) {
			lose(err)
		}
	}
}

// delivered records a message. A crash may undo that, and then the message is sent again.
func (l *lease) delivered(ctx context.Context, seq int64) error {
	return l.update(ctx, "position = $4, delivered_at = now(), "+noTrouble, seq)
}

// skipped records a stretch of the feed that has nothing for the sink.
func (l *lease) skipped(ctx context.Context, to int64) error {
	return l.update(ctx, "position = $4, "+noTrouble, to)
}

func (l *lease) failed(ctx context.Context, reason string) error {
	return l.update(ctx, "failures = failures + 1, failing_since = coalesce(failing_since, now()), reason = $4", reason)
}

// release lets another process go on at once. If it fails, the lease runs out.
func (l *lease) release(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = l.db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "UPDATE indexer_sinks SET holder = NULL WHERE name = $1 AND holder = $2", l.sink, l.holder)
		return err
	})
}

func (l *lease) update(ctx context.Context, assignments string, value any) error {
	return l.db.Transact(ctx, pg.Redoable, func(tx pgx.Tx) error { return l.updateIn(ctx, tx, assignments, value) })
}

// updateIn changes the sink's row, with value as $4, or fails with errLost.
func (l *lease) updateIn(ctx context.Context, tx pgx.Tx, assignments string, value any) error {
	changed, err := tx.Exec(ctx, "UPDATE indexer_sinks SET "+assignments+" WHERE name = $1 AND holder = $2 AND epoch = $3",
		l.sink, l.holder, l.epoch, value)
	if err == nil && changed.RowsAffected() == 0 {
		return errLost
	}
	return err
}
