package tab

import (
	"context"
	"errors"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/ui/draw"
	"github.com/basalt-indexer/basalt/ui/widget"
)

// Query holds the latest answer to a question that a tab keeps asking. One
// request is out at a time, so a slow source is never swamped, and the answer
// to a question that has since changed is dropped.
type Query[Q comparable, A any] struct {
	Fetch func(context.Context, monitor.Monitor, Q) (A, error)
	// Arrived, if set, is called after a new answer has replaced old.
	Arrived func(asked Q, old A)

	Answer A
	Asked  Q // the question that Answer is to
	Loaded bool
	Err    error // why the latest request failed; Answer is then an older one

	wanted Q
	busy   bool
}

// Ask requests a fresh answer.
func (q *Query[Q, A]) Ask(f Frame, question Q) {
	if question != q.wanted {
		q.wanted, q.Err = question, nil
	}
	if q.busy {
		return
	}
	q.busy = true
	f.Go(func(ctx context.Context, m monitor.Monitor) func() {
		answer, err := q.Fetch(ctx, m, question)
		return func() { q.receive(f, question, answer, err) }
	})
}

// Want is Ask, unless the answer is already here.
func (q *Query[Q, A]) Want(f Frame, question Q) {
	if question != q.wanted || !q.Has(question) {
		q.Ask(f, question)
	}
}

// Has reports whether Answer is to this question.
func (q *Query[Q, A]) Has(question Q) bool { return q.Loaded && q.Asked == question }

func (q *Query[Q, A]) receive(f Frame, question Q, answer A, err error) {
	q.busy = false
	if question != q.wanted {
		q.Ask(f, q.wanted)
		return
	}
	q.Err = err
	if err != nil {
		return
	}
	asked, old := q.Asked, q.Answer
	q.Asked = question
	q.Answer = answer
	q.Loaded = true
	if q.Arrived != nil {
		q.Arrived(asked, old)
	}
}

// Pending stands in for an answer that is not here: loading, absent or failed.
func (q *Query[Q, A]) Pending(w, h int) draw.Block {
	switch {
	case q.Err == nil:
		return draw.Block{draw.Dim.S("Loading…")}.Centre(w, h)
	case errors.Is(q.Err, monitor.ErrUnavailable):
		return widget.Notice(w, h, draw.Plain.S("○ Nothing to show here."), q.Err.Error())
	}
	return widget.Notice(w, h, draw.Bad.S("✕ "+q.Err.Error()), "Trying again every second.")
}

// Stale is a caption for an answer that could not be refreshed, and otherwise empty.
func (q *Query[Q, A]) Stale() draw.Line {
	if q.Err == nil || !q.Loaded {
		return nil
	}
	return draw.Warn.S("▲ stale: " + q.Err.Error())
}
