package repair

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func TestCompareBothWaysWhateverTheColumnsAreCalled(t *testing.T) {
	event := config.Event{Name: "orders", Types: []string{"order"}}
	for _, name := range []string{"side", "place", "first", "last", "f", "found", "order"} {
		event.Columns = append(event.Columns, config.EventColumn{Name: name, Key: "k", Type: "text"})
	}
	h, a, b := declared.New(event), []string{"k", "a"}, []string{"k", "b"}
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, eventstest.Block(1, "order", a, b), eventstest.Block(2, "order", a, b),
		eventstest.Block(3, "order", a), eventstest.Block(4, "order", a, a))
	eventstest.Exec(t, db, "UPDATE orders SET event_idx = event_idx + 200 WHERE block_height = 1") // as from another kind of endpoint
	chain := eventstest.Piece(h, eventstest.Block(1, "order", a, b), eventstest.Block(2, "order", b, a),
		eventstest.Block(3, "order", b, b, a), eventstest.Block(4, "order", a))
	found, err := compare(t.Context(), db, h.Table(), chain.Heights, []*events.Rows{chain.Rows})
	if err != nil || found.heights.String() != "2-4" || found.missing != 2 || found.extra != 1 {
		t.Errorf("found %+v, %v", found, err)
	}
}

func TestASampleHasItsSizeAndStaysInside(t *testing.T) {
	heights := span.Set{{From: 5, To: 9}, {From: 100, To: 100}, {From: 200, To: 230}}
	for n := range heights.Len() + 2 {
		if got := sample(heights, n); got.Len() != min(n, heights.Len()) || len(got.Subtract(heights)) > 0 {
			t.Errorf("a sample of %d is %v", n, got)
		}
	}
}
