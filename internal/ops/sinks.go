package ops

import (
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

var (
	sinkName  = word("NAME", "", func(c *monitor.Command) *string { return &c.Sink })
	sinkAfter = Argument{Name: "after", Usage: "send what follows the message with this `seq` (default 0: all that is stored)", Read: func(typed string, into *monitor.Command) error {
		position, now, err := feed.ParsePosition(typed)
		if now {
			return errors.New("to start a sink from now, use basalt sink skip")
		}
		into.After = position
		return err
	}}
)

func rewindSink(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	moved, err := t.Sinks.Move(ctx, cmd.Sink, cmd.After, false)
	if err != nil {
		return monitor.Result{}, err
	}
	return done(moved.LagHeights, "%s has %s to get, after %d.", moved.Name, monitor.Counted(moved.LagHeights, "height"), moved.Position)
}

func skipSink(ctx context.Context, t Table, cmd monitor.Command) (monitor.Result, error) {
	moved, err := t.Sinks.Move(ctx, cmd.Sink, 0, true)
	if err != nil {
		return monitor.Result{}, err
	}
	return done(0, "%s gets what changes from now on, after %d.", moved.Name, moved.Position)
}
