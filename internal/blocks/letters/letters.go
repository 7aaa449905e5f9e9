// Package letters shows the dead letters of heights to the monitor, and acts on them.
package letters

import (
	"cmp"
	"context"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// advice says what to try next, by class.
var advice = map[string]string{
	string(fleet.NoResults):   "The nodes have this block but not its results. Add an archive node that kept them, then retry.",
	string(fleet.BadReply):    "The replies failed Basalt's checks, so the nodes' data for this block may be damaged. Add another node, then retry.",
	string(fleet.Damaged):     "The store's copy of this block is damaged. Add an RPC endpoint that holds it, or unpack the snapshot again; then retry.",
	string(fleet.ServerError): "The nodes serve other blocks but fail on this one. Look in their logs, or add another node, then retry.",
	string(fleet.Timeout):     "The block takes too long to serve. Raise indexer.request_timeout, then retry.",
	string(fleet.Cut):         "The node hangs up before it has sent the block. Raise its timeout_broadcast_tx_commit, which sets its write timeout, then retry.",
	string(fleet.TooLarge):    "The block is past a size limit. Through REST or gRPC, add an RPC endpoint, or raise grpc.max-send-msg-size in the node's app.toml; then retry.",
	string(fleet.Unsupported): "These endpoints cannot serve this block. Add an RPC endpoint, then retry.",
	string(fleet.Rejected):    "A gateway refuses this request. Check its plan and headers, such as lava-extension: archive, then retry.",
	pipeline.WriteRefused:     "PostgreSQL refused the rows. Mend the constraint or trigger that the reason names, then retry.",
	"inherited":               "The indexer that had this database before recorded this. Basalt tries it again once it is within the window.",
}

// Source implements live.DeadSource.
type Source struct {
	db      *pg.DB
	changed func()
}

// New returns the dead letters in db. changed, if not nil, is called after each action.
func New(db *pg.DB, changed func()) Source { return Source{db, changed} }

// Counts implements live.DeadSource.
func (s Source) Counts(ctx context.Context) (c monitor.DeadCounts, err error) {
	c.Retrying, c.Permanent, c.Dismissed, err = coverage.CountLetters(ctx, s.db)
	return c, err
}

// Letters implements live.DeadSource.
func (s Source) Letters(ctx context.Context, each func(*monitor.DeadRow)) error {
	var row monitor.DeadRow
	return coverage.Letters(ctx, s.db, func(l coverage.Letter) {
		row = monitor.DeadRow{
			DeadRef: monitor.DeadRef{Handler: l.Handler, Heights: span.At(l.Height)}, Class: l.Class, State: monitor.Retrying,
			Count: 1, Attempts: l.Attempts, FirstAt: l.FirstAt, LastAt: l.LastAt, Reason: l.Reason, Advice: advice[l.Class],
		}
		if l.Dismissed {
			row.State = monitor.Dismissed
		} else if l.Permanent {
			row.State = monitor.Permanent
		}
		each(&row)
	})
}

// Replies implements live.DeadSource.
func (s Source) Replies(ctx context.Context, rows []monitor.DeadRow) error {
	handlers, heights := make([]string, len(rows)), make([]int64, len(rows))
	for i, row := range rows {
		handlers[i], heights[i] = row.Handler, row.Heights.From
	}
	all, err := coverage.Replies(ctx, s.db, handlers, heights)
	for i, said := range all {
		rows[i].Reason = cmp.Or(said.Reason, rows[i].Reason)
		for _, r := range said.Replies {
			rows[i].Replies = append(rows[i].Replies, monitor.Fault{At: r.At, Endpoint: r.Endpoint, Class: r.Class, Message: r.Message})
		}
	}
	return err
}

// Retry implements live.DeadSource.
func (s Source) Retry(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	return s.act(ctx, refs, coverage.RetryLetters)
}

// Dismiss implements live.DeadSource.
func (s Source) Dismiss(ctx context.Context, refs []monitor.DeadRef) (int64, error) {
	return s.act(ctx, refs, coverage.DismissLetters)
}

func (s Source) act(ctx context.Context, refs []monitor.DeadRef, do func(context.Context, *pg.DB, string, span.Set) (int64, error)) (total int64, err error) {
	if s.changed != nil {
		defer s.changed()
	}
	byHandler := map[string][]span.Range{}
	for _, ref := range refs {
		byHandler[ref.Handler] = append(byHandler[ref.Handler], ref.Heights)
	}
	for handler, ranges := range byHandler {
		changed, err := do(ctx, s.db, handler, span.NewSet(ranges...))
		total += changed
		if err != nil {
			return total, err
		}
	}
	return total, nil
}
