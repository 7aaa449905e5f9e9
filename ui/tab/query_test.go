package tab

import (
	"context"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

// heldFrame runs background work only when told to.
type heldFrame struct {
	Frame
	waiting []func(context.Context, monitor.Monitor) func()
}

func (f *heldFrame) Go(work func(context.Context, monitor.Monitor) func()) {
	f.waiting = append(f.waiting, work)
}

func (f *heldFrame) answer(t *testing.T) {
	t.Helper()
	if len(f.waiting) != 1 {
		t.Fatalf("%d requests are out, want 1", len(f.waiting))
	}
	work := f.waiting[0]
	f.waiting = nil
	work(t.Context(), nil)()
}

func TestALateAnswerIsDropped(t *testing.T) {
	frame := &heldFrame{}
	q := Query[int, int]{Fetch: func(_ context.Context, _ monitor.Monitor, n int) (int, error) { return 10 * n, nil }}
	for n := 1; n <= 3; n++ {
		q.Ask(frame, n)
	}
	frame.answer(t)
	if q.Loaded {
		t.Fatalf("took %d, the answer to an old question", q.Answer)
	}
	frame.answer(t)
	if q.Answer != 30 {
		t.Fatalf("got %d, want 30", q.Answer)
	}
	q.Want(frame, 3)
	if len(frame.waiting) != 0 {
		t.Error("asked for what it already has")
	}
}
