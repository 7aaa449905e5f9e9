package declared_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// Any contract can emit these, for a few cents of gas.
func TestAFewBytesOfEventsCannotMakeAnyAmountOfRows(t *testing.T) {
	const copies = 2000
	long := strings.Repeat("x", 50_000)
	each := func(pairs ...string) []string { return slices.Repeat(pairs, copies) }
	offers := func(values ...string) (all []cosmos.Event) {
		for _, value := range values {
			all = append(all, cosmos.NewEvent("note", 0, 0, "memo", value))
		}
		return all
	}
	paid := func(pairs ...string) []cosmos.Event { return []cosmos.Event{cosmos.NewEvent("things", 0, 0, pairs...)} }
	for name, given := range map[string][]cosmos.Event{
		"a value that all records share": paid(append([]string{"memo", long}, each("to", "a")...)...),
		"a fallback for many events":     slices.Concat(offers(long), slices.Repeat(paid("to", "a"), copies)),
		"rivals for many records":        slices.Concat(offers(long, long+"y"), paid(each("to", "a")...)),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := declare(t, `repeated: true, columns: [{name: to}, {name: memo, fallback: {type: note}}]`)
			block := eventstest.Block(1, "things")
			block.Events = slices.Concat(given, paid("to", "next", "memo", "short"))
			for i := range block.Events {
				block.Events[i].Index = int32(i)
			}
			if size := eventstest.Piece(h, block).Rows.Size(); size > 10<<20 {
				t.Fatalf("the rows take %d MiB", size>>20)
			}

			db := eventstest.Open(t, h)
			eventstest.Store(t, db, h, block)
			eventstest.Expect(t, db, `SELECT memo FROM things WHERE "to" = 'next'`, "short")
			// Each payment that has no row is in the attributes of an anomaly.
			eventstest.Expect(t, db, `SELECT (SELECT count(*) FROM things WHERE "to" = 'a') + sum(payments - record_idx) FROM (
				SELECT record_idx, jsonb_array_length(jsonb_path_query_array(value::jsonb, 'strict $[*] ? (@[0] == "to")')) AS payments
				FROM indexer_anomalies WHERE reason = 'skipped') skipped`, "2000")
		})
	}
}
