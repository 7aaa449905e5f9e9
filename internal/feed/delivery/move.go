package delivery

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
)

// Move sets a sink's position: 0 for the start, or a message's seq. If now is set, it is the feed's end.
func (r *Runner) Move(ctx context.Context, name string, position int64, now bool) (monitor.Sink, error) {
	s := r.Set.Find(name)
	switch {
	case s == nil:
		return monitor.Sink{}, monitor.Classed(monitor.ErrNotFound, fmt.Errorf("the config has no sink %.60q; basalt sink list shows them", name))
	case !s.TakesTables():
		return monitor.Sink{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf("%s gets only the wallets' messages, which are queued and have no position", name))
	}
	end, err := r.feed.Now(ctx)
	if err != nil {
		return monitor.Sink{}, err
	}
	if now {
		position = end
	}
	if position < 0 || position > end {
		return monitor.Sink{}, monitor.Classed(monitor.ErrInvalid, fmt.Errorf("%d is not in the feed, which runs from 0 to %d", position, end))
	}
	err = r.db.Transact(ctx, pg.Durable, func(tx pgx.Tx) error {
		_, err := tx.Exec(ctx, "UPDATE indexer_sinks SET position = $2, epoch = DEFAULT, "+noTrouble+" WHERE name = $1", name, position)
		return err
	})
	if err != nil {
		return monitor.Sink{}, err
	}
	r.wake()
	moved := monitor.Sink{Name: name, Position: position}
	moved.LagHeights, moved.Lag, err = changelog.Behind(ctx, r.db.Pool, position, s.Tables)
	return moved, unlessAbsent(err)
}
