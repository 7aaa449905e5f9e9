package declared_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/census"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// block makes an event of each line, which is its type and then its keys and values.
func block(lines ...string) cosmos.Block {
	b := eventstest.Block(1, "")
	for i, line := range lines {
		words := strings.Split(line, " ")
		b.Events = append(b.Events, cosmos.NewEvent(words[0], int32(i), 0, words[1:]...))
	}
	return b
}

func TestRepeatedKeysAreRowsOrAnomalies(t *testing.T) {
	t.Parallel()
	const columns = "columns: [{name: c}, {name: who}, {name: n}, {name: msg_index}]"
	b := block("things c k who x n 5 who y n 5 msg_index 0", "things who x who y n 1 n 2", "things who x who y n 2 who z n 3", "things n 1 other a other b")
	last := declare(t, columns)
	db := eventstest.Open(t, last)
	eventstest.Store(t, db, last, b)
	eventstest.Expect(t, db, "SELECT field, reason, value FROM indexer_anomalies WHERE event_idx = 0 ORDER BY 1", "n,repeated,5", "who,repeated,x")

	each := declare(t, "repeated: true, "+columns)
	eventstest.Must(t, each.Setup(t.Context(), db))
	eventstest.Store(t, db, each, b)
	eventstest.Expect(t, db, "SELECT event_idx, record_idx, c, who, n, msg_index FROM things ORDER BY 1, 2",
		"0,0,k,x,5,0", "0,1,k,y,5,0", "1,0,,x,1,", "1,1,,y,2,", "2,0,,x,,", "2,1,,y,2,", "2,2,,z,3,", "3,0,,,1,")
	eventstest.Expect(t, db, "SELECT field FROM indexer_anomalies")
	if err := last.Setup(t.Context(), db); err == nil || !strings.Contains(err.Error(), "would lose rows") {
		t.Errorf("turning repeated off gave %v", err)
	}
}

func TestAReleasedDeclarationStandsUntilItIsUnquoted(t *testing.T) {
	t.Parallel()
	b := block(`things a "x\u0026y" n null`, `things a null n "1"`, `things a "null"`, `things a {}`, `things a "\ud800"`)
	old := declare(t, "columns: [{name: a}, {name: n, type: integer}]")
	db := eventstest.Open(t, old)
	eventstest.Store(t, db, old, b)
	eventstest.Exec(t, db, `UPDATE indexer_declarations SET declaration = '{"types": ["things"], "tx_only": false, "suffixed": false,
		"columns": {"a": {"key": "a", "type": "text"}, "n": {"key": "n", "type": "integer"}}}'`)
	eventstest.Must(t, old.Setup(t.Context(), db))
	eventstest.Expect(t, db, "SELECT revision, to_height FROM indexer_declarations, indexer_ranges", "1,1")

	h := declare(t, "columns: [{name: a, unquote: true}, {name: n, type: integer}]")
	eventstest.Must(t, h.Setup(t.Context(), db))
	eventstest.Store(t, db, h, b)
	eventstest.Expect(t, db, `SELECT translate(a, '"\', 'QB'), n FROM things ORDER BY event_idx`, "x&y,", ",1", "null,", "{},", "QBud800Q,")
	eventstest.Expect(t, db, "SELECT field FROM indexer_anomalies")
}

// The events are in the order of SDK 0.45 and 0.47: a fee, a multi-send, and one with two inputs.
func TestAMultiSendKeepsItsSender(t *testing.T) {
	t.Parallel()
	h := load(t, examples+"bank-transfers.yml")[0]
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, block(
		"coin_spent spender payer", "transfer recipient fees sender payer",
		"coin_spent spender ann", "message sender ann", "transfer recipient a", "transfer recipient b",
		"coin_spent spender bob", "coin_spent spender cy", "transfer recipient c"))
	eventstest.Expect(t, db, "SELECT sender, recipient FROM bank_transfers ORDER BY event_idx", "payer,fees", "ann,a", "ann,b", ",c")
	eventstest.Expect(t, db, "SELECT field, reason, value FROM indexer_anomalies", `sender,ambiguous,"bob, cy"`)
}

func TestTheCensusSuggestsTheOptions(t *testing.T) {
	var counted census.Census
	counted.Add([]cosmos.Block{block(`typed who "x" id "1"`, `typed who null id null`, "wasm to x to y", " k v")})
	var printed strings.Builder
	eventstest.Must(t, census.Write(&printed, counted.Types()))
	for part, want := range map[string]int{"{name: who, type: text, unquote: true}": 1, "{name: id, type: integer}": 1, "repeated: true": 1, "(no type)": 1, "  - name:": 2} {
		if strings.Count(printed.String(), part) != want {
			t.Errorf("want %q %d times in\n%s", part, want, &printed)
		}
	}
}

func TestWhatIsNeverSeenDrawsAWarning(t *testing.T) {
	t.Parallel()
	const fields = "types: [things, tihngs], columns: [{name: who}, {name: amuont}]"
	h := declare(t, fields)
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, block("things who x amount 1"))
	check := func(watch *declared.Watch, state monitor.State, want ...string) {
		t.Helper()
		watch.Check(t.Context(), func() (monitor.State, []monitor.Coverage) {
			return state, []monitor.Coverage{{Handler: "things", Indexed: span.Set{span.At(1)}}}
		})
		says := func(p monitor.Problem, words string) bool { return strings.Contains(p.String(), words) }
		if got := watch.Problems(); !slices.EqualFunc(got, want, says) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	watch := declared.NewWatch(db, slog.Default(), []events.Handler{h})
	check(watch, monitor.Backfilling)
	check(watch, monitor.Done, `type "tihngs" never seen; basalt events`, `key "amuont" (nearest: "amount") never seen`)
	restarted := declared.NewWatch(db, slog.Default(), []events.Handler{declare(t, fields)})
	check(restarted, monitor.Done, `type "tihngs" never`, `key "amuont" never`)
	eventstest.Replace(t, db, h, block("tihngs amuont 1"))
	check(watch, monitor.Done)
}
