package events_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

var hundredBlocks = span.Range{From: 1, To: 100}

// shareOut returns so many handlers, and 10,000 events that are shared evenly among them.
func shareOut(count int) (handlers []events.Handler, wanted []span.Set, blocks []cosmos.Block) {
	for i := range count {
		name := fmt.Sprint("t", i)
		columns := []config.EventColumn{{Name: "a", Key: "a", Type: "integer"}}
		handlers = append(handlers, declared.New(config.Event{Name: name, Types: []string{name}, Columns: columns}))
		wanted = append(wanted, span.Set{hundredBlocks})
	}
	for height := range hundredBlocks.To {
		block := eventstest.Block(height+1, "")
		for i := range 100 {
			block.Events = append(block.Events, cosmos.NewEvent(fmt.Sprint("t", i%count), int32(i), 0, "a", "1"))
		}
		blocks = append(blocks, block)
	}
	return handlers, wanted, blocks
}

func TestMemoryFollowsTheRowsAndNotTheHandlers(t *testing.T) {
	handlers, wanted, blocks := shareOut(100)
	var held, used int
	for _, rows := range events.Decode(handlers, wanted, hundredBlocks, blocks) {
		held += rows.Size()
		used += len(rows.Data)
		if rows.Len() != 100 {
			t.Fatalf("a handler has %d rows, want 100", rows.Len())
		}
	}
	if held > 2*used {
		t.Errorf("%d bytes are held for %d bytes of rows", held, used)
	}
}

func TestEachHandlerGetsItsOwnEventsInOrder(t *testing.T) {
	both := declared.New(config.Event{Name: "both", Types: []string{"a", "b"}})
	inTxs := declared.New(config.Event{Name: "in_txs", Types: []string{"a"}, TxOnly: true})
	var blocks []cosmos.Block
	for height := range int64(2) {
		block := eventstest.Block(height+1, "")
		block.Events = []cosmos.Event{
			cosmos.NewEvent("a", 0, cosmos.NoTx), cosmos.NewEvent("", 1, 0), cosmos.NewEvent("b", 2, 0), cosmos.NewEvent("a", 3, 0),
		}
		blocks = append(blocks, block)
	}
	heights := span.Range{From: 1, To: 2}
	all := events.Decode([]events.Handler{both, inTxs, both}, []span.Set{{span.At(2)}, {hundredBlocks}, {span.At(3)}}, heights, blocks)
	for i, want := range [][]string{{"2/0", "2/2", "2/3"}, {"1/3", "2/3"}} {
		var got []string
		for _, fields := range all[i].Data.All() {
			got = append(got, fmt.Sprint(fields[0].Int64(), "/", fields[2].Int32()))
		}
		if !slices.Equal(got, want) {
			t.Errorf("handler %d has the events %v, want %v", i, got, want)
		}
	}
	if !slices.Equal(all[1].Heights, span.Set{heights}) || all[2] != nil {
		t.Errorf("got the heights %v, and %v for a handler that wants none", all[1].Heights, all[2])
	}
}

// BenchmarkHandlers decodes the same number of events for few handlers and for many.
func BenchmarkHandlers(b *testing.B) {
	for _, count := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			handlers, wanted, blocks := shareOut(count)
			b.ReportAllocs()
			for b.Loop() {
				events.Decode(handlers, wanted, hundredBlocks, blocks)
			}
		})
	}
}
