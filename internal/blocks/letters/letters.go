// Package letters shows the dead letters of heights to the monitor, and acts on them.
package letters

import (
	"context"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pipeline"
	"github.com/basalt-indexer/basalt/internal/span"
	"github.com/basalt-indexer/basalt/internal/store"
)

// advice says what to try next, by class.
var advice = map[string]string{
	string(fleet.NoResults):   "The nodes have this block but not its results. Add an archive node that kept them, then retry.",
	string(fleet.BadReply):    "The replies failed Basalt's checks, so the nodes' data for this block may be damaged. Add another node, then retry.",
	string(fleet.ServerError): "The nodes serve other blocks but fail on this one. Look in their logs, or add another node, then retry.",
	string(fleet.Timeout):     "The block takes too long to serve. Raise indexer.request_timeout, then retry.",
	string(fleet.Cut):         "The node hangs up before it has sent the block. Raise its timeout_broadcast_tx_commit, which sets its write timeout, then retry.",
	string(fleet.TooLarge):    "The block is past a size limit. Through REST, add an RPC endpoint; then retry.",
	string(fleet.Unsupported): "These endpoints cannot serve this block. Add an RPC endpoint, then retry.",
	string(fleet.Rejected):    "A gateway refuses this request. Check its plan and headers, such as lava-extension: archive, then retry.",
	pipeline.WriteRefused:     "PostgreSQL refused the rows. Mend the constraint or trigger that the reason names, then retry.",
	"inherited":               "lava-indexer recorded this. Basalt tries it again once it is within the window.",
}

// Source implements live.DeadSource.
type Source struct {
	db      *store.DB
	changed func()
}

// New returns the dead letters in db. changed, if not nil, is called after each action.
func New(db *store.DB, changed func()) Source { return Source{db, changed} }

// Counts implements live.DeadSource.
func (s Source) Counts(ctx context.Context) (c monitor.DeadCounts, err error) {
	c.Retrying, c.Permanent, c.Dismissed, err = s.db.CountLetters(ctx)
	return c, err
}

// Letters implements live.DeadSource.
func (s Source) Letters(ctx context.Context) (rows []monitor.DeadRow, err error) {
	counts, err := s.Counts(ctx)
	if err != nil {
		return nil, err
	}
	rows = make([]monitor.DeadRow, 0, counts.Open()+counts.Dismissed)
	err = s.db.Letters(ctx, func(l store.Letter) {
		row := monitor.DeadRow{
			DeadRef: monitor.DeadRef{Handler: l.Handler, Heights: span.At(l.Height)}, Class: l.Class, State: monitor.Retrying,
			Count: 1, Attempts: l.Attempts, FirstAt: l.FirstAt, LastAt: l.LastAt, Reason: l.Reason, Advice: advice[l.Class],
		}
		if l.Dismissed {
			row.State = monitor.Dismissed
		} else if l.Permanent {
			row.State = monitor.Permanent
		}
		rows = append(rows, row)
	})
	return rows, err
}

// Replies implements live.DeadSource.
func (s Source) Replies(ctx context.Context, rows []monitor.DeadRow) error {
	handlers, heights := make([]string, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		handlers[i], heights[i] = row.Handler, row.Heights.From
	}
	all, err := s.db.Replies(ctx, handlers, heights)
	for i, replies := range all {
		for _, r := range replies {
			rows[i].Replies = append(rows[i].Replies, monitor.Fault{At: r.At, Endpoint: r.Endpoint, Class: r.Class, Message: r.Message})
		}
	}
	return err
}

// Retry implements live.DeadSource.
func (s Source) Retry(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	return s.act(ctx, refs, s.db.RetryLetters)
}

// Dismiss implements live.DeadSource.
func (s Source) Dismiss(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	return s.act(ctx, refs, s.db.DismissLetters)
}

func (s Source) act(ctx context.Context, refs []monitor.DeadRef, do func(context.Context, string, span.Set) (int64, error)) (total int64, err error) {
	if s.changed != nil {
		defer s.changed()
	}
	byHandler := map[string][]span.Range{}
	for _, ref := range refs {
		byHandler[ref.Handler] = append(byHandler[ref.Handler], ref.Heights)
	}
	for handler, ranges := range byHandler {
		changed, err := do(ctx, handler, span.NewSet(ranges...))
		if total += changed; err != nil {
			return total, err
		}
	}
	return total, nil
}
