package events_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/dictionary"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/hopeless"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// scripted is a handler of two columns that decodes as a test tells it to.
type scripted struct {
	events.Handler
	decode func(*events.Rows)
}

func (scripted) Name() string          { return "things" }
func (scripted) Filter() cosmos.Filter { return cosmos.Filter{Types: []string{"thing"}} }

func (s scripted) NewDecoder() events.Decoder {
	return func(_ *cosmos.Event, rows *events.Rows) { s.decode(rows) }
}

func (scripted) Table() events.Table {
	return events.Table{Columns: []events.Column{{Name: "count", Type: events.Integer32}, {Name: "score", Type: events.Real}}}
}

func TestAHandlersMistakeIsAnError(t *testing.T) {
	for _, c := range []struct {
		want   string
		decode func(*events.Rows)
	}{
		{"", func(r *events.Rows) { r.Begin(0); r.Int32(1); r.Null() }},
		// The two types have one width, so PostgreSQL would take them swapped.
		{"gave real to column count, which holds 32-bit integer", func(r *events.Rows) { r.Begin(0); r.Real(1); r.Int32(1) }},
		{"gave dictionary to column count", func(r *events.Rows) { r.Begin(0); r.Name([]byte("a")); r.Null() }},
		{"gave time to column score", func(r *events.Rows) { r.Begin(0); r.Null(); r.Parse(events.Time, 0, "at", []byte("1")) }},
		{"left out column score", func(r *events.Rows) { r.Begin(0); r.Int32(1) }},
		{"left out column count", func(r *events.Rows) { r.Begin(0); r.Begin(1); r.Null(); r.Null() }},
		{"gave more values than the table has columns", func(r *events.Rows) { r.Begin(0); r.Null(); r.Null(); r.Null() }},
		{"before Begin", func(r *events.Rows) { r.Int32(1) }},
	} {
		err := eventstest.Piece(&scripted{decode: c.decode}, eventstest.Block(7, "thing", nil)).Rows.Resolve(t.Context(), nil)
		if c.want == "" && err == nil {
			continue
		}
		if c.want == "" || !hopeless.Is(err) || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), "at height 7") {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestTheSizeOfRowsCountsTheirNames(t *testing.T) {
	words := declared.New(config.Event{Name: "said", Types: []string{"said"},
		Columns: []config.EventColumn{{Name: "word", Key: "word", Type: "dictionary", Dictionary: "event_words"}}})
	const count = 100
	var said [][]string
	for i := range count {
		said = append(said, []string{"word", fmt.Sprintf("%*d", dictionary.MaxName, i)})
	}
	if size := eventstest.Piece(words, eventstest.Block(7, "said", said...)).Rows.Size(); size < count*dictionary.MaxName {
		t.Errorf("rows with %d bytes of names count as %d", count*dictionary.MaxName, size)
	}
}
