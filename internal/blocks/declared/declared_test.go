package declared_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func load(tb testing.TB, path string) (handlers []events.Handler) {
	tb.Helper()
	cfg, warnings, err := config.Load(config.Options{Path: path, Getenv: func(string) string { return "" }})
	if err != nil || len(warnings) > 0 {
		tb.Fatal(err, warnings)
	}
	for _, event := range cfg.Events {
		handlers = append(handlers, declared.New(event))
	}
	return handlers
}

// declare returns the handler of a table called things, with the given YAML fields.
func declare(tb testing.TB, fields string) events.Handler {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "config.yml")
	if err := os.WriteFile(path, []byte("events: [{name: things, "+fields+"}]"), 0o600); err != nil {
		tb.Fatal(err)
	}
	return load(tb, path)[0]
}

const everyType = `columns: [{name: t}, {name: d, type: dictionary}, {name: i, type: integer}, {name: n, type: decimal},
  {name: c, type: coins}, {name: at, type: time}, {name: b, type: boolean}]`

func TestEveryType(t *testing.T) {
	t.Parallel()
	h := declare(t, everyType)
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, eventstest.Block(1, "things",
		[]string{"t", "x';--", "d", "w", "i", "-5", "n", "64964989.880000000000000001", "c", "5uatom,7.5ibc/AB", "at", "2024-11-08 14:58:27", "b", "true"},
		[]string{"t", "", "i", `"12"`, "n", `"-0.5"`, "c", `{"denom":"uatom","amount":"9"}`, "at", "1721804665", "b", "false"},
		[]string{"t", "a\x00", "i", "9223372036854775808", "n", "<nil>", "c", "1a,", "at", "soon", "b", "maybe", "d", strings.Repeat("d", 3000)},
		[]string{"i", "1", "i", "2", "c", "", "at", "2024-11-08T16:58:27.5+02:00"},
		nil,
	))
	eventstest.Expect(t, db, `SELECT t, word, i, n, translate(c::text, '" ', ''), replace((at AT TIME ZONE 'UTC')::text, ' ', 'T'), b
		FROM things LEFT JOIN event_words ON id = d_id ORDER BY event_idx`,
		`x';--,w,-5,64964989.880000000000000001,"{uatom:5,ibc/AB:7.5}",2024-11-08T14:58:27,t`,
		`"",,12,-0.5,{uatom:9},2024-07-24T07:04:25,f`,
		`"""a\\x00""",,9223372036854775807,,,,`,
		`,,2,,{},2024-11-08T14:58:27.5,`,
		`,,,,,,`)
	eventstest.Expect(t, db, "SELECT event_idx, field, reason, length(value) FROM indexer_anomalies ORDER BY 1, 2",
		"2,at,unparsable,4", "2,b,unparsable,5", "2,c,unparsable,3", "2,d,unparsable,3000", "2,i,saturated,19", "2,n,unparsable,5", "2,t,escaped,7", "3,i,repeated,1")
}

func TestSuffixedKeysMakeARowEach(t *testing.T) {
	t.Parallel()
	h := declare(t, "suffixed: true, columns: [{name: cu, key: CU, type: integer}, {name: who}]")
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, eventstest.Block(1, "things", []string{"CU.77", "1", "CU.2", "2", "who.77", "a", "who", "all", "other.5", "x"}))
	eventstest.Expect(t, db, "SELECT record_idx, cu, who, event_type, tx_code FROM things ORDER BY 1", "2,2,all,things,0", "77,1,a,things,0")
}

func TestAddingAColumnKeepsTheRowsAndFetchesAgain(t *testing.T) {
	t.Parallel()
	old, grown := declare(t, "columns: [{name: a}]"), declare(t, "columns: [{name: b}, {name: a}]")
	db := eventstest.Open(t, old)
	block := func(height int64) cosmos.Block {
		return eventstest.Block(height, "things", []string{"a", "1", "b", "2"})
	}
	eventstest.Store(t, db, old, block(1), block(2))
	eventstest.Must(t, declare(t, "columns: [{name: a}]").Setup(t.Context(), db))
	eventstest.Expect(t, db, "SELECT from_height, to_height FROM indexer_ranges", "1,2")

	eventstest.Must(t, grown.Setup(t.Context(), db))
	eventstest.Store(t, db, grown, block(2))
	eventstest.Expect(t, db, "SELECT block_height, a, b FROM things ORDER BY 1", "1,1,", "2,1,2")
	eventstest.Expect(t, db, "SELECT from_height, to_height FROM indexer_ranges", "2,2")

	_, err := commit.Writer{DB: db, Handlers: []events.Handler{old}}.Add(t.Context(), []commit.Piece{eventstest.Piece(old, block(3))})
	if !errors.Is(err, events.ErrOutdated) {
		t.Errorf("a process with the old declaration got %v", err)
	}
}

func TestAGrowingDeclarationKeepsTheOperatorsComment(t *testing.T) {
	t.Parallel()
	db := eventstest.Open(t, declare(t, "columns: [{name: a, type: dictionary}]"))
	eventstest.Exec(t, db, `COMMENT ON TABLE things IS E'@foreignKey (a_id) references event_words (id)\n@omit\nIt''s mine'`)
	eventstest.Must(t, declare(t, "columns: [{name: a, type: dictionary}, {name: b, type: dictionary, dictionary: chains}]").Setup(t.Context(), db))
	eventstest.Expect(t, db, `SELECT string_to_table(obj_description('things'::regclass), E'\n')`,
		`"@foreignKey (a_id) references event_words (id)"`, `"@foreignKey (b_id) references chains (id)"`, "@omit", `"It's mine"`)
}

func TestALosingChangeIsRefusedAndItsWayOutWorks(t *testing.T) {
	t.Parallel()
	h := declare(t, "types: [things, more], columns: [{name: a}]")
	db := eventstest.Open(t, h)
	for fields, wayOut := range map[string]string{
		"types: [things, more]": `ALTER TABLE things DROP COLUMN "a"`,
		"types: [things, more], columns: [{name: a, type: integer}]":  `ALTER TABLE things DROP COLUMN "a"`,
		"types: [things, more], columns: [{name: a, key: b}]":         `ALTER TABLE things DROP COLUMN "a"`,
		"types: [things], columns: [{name: a}]":                       "DROP TABLE things",
		"types: [things, more], tx_only: true, columns: [{name: a}]":  "DROP TABLE things",
		"types: [things, more], suffixed: true, columns: [{name: a}]": "DROP TABLE things",
	} {
		eventstest.Exec(t, db, "DROP TABLE things")
		eventstest.Must(t, h.Setup(t.Context(), db))
		eventstest.Store(t, db, h, eventstest.Block(1, "things", []string{"a", "kept"}))
		changed := declare(t, fields)
		if err := changed.Setup(t.Context(), db); err == nil || !strings.Contains(err.Error(), wayOut) {
			t.Fatalf("%s: got %v, want the advice %s", fields, err, wayOut)
		}
		eventstest.Expect(t, db, "SELECT a FROM things", "kept")
		eventstest.Exec(t, db, wayOut)
		eventstest.Must(t, changed.Setup(t.Context(), db))
	}
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{"1.5", `[{"denom":"a/b","amount":"1"}]`, "2024-11-08 14:58:27 +0000 UTC", `"`, "+0.0"} {
		f.Add(seed)
	}
	h := declare(f, everyType)
	f.Fuzz(func(t *testing.T, value string) {
		var pairs []string
		for _, key := range []string{"t", "d", "i", "n", "c", "at", "b"} {
			pairs = append(pairs, key, value)
		}
		rows, nulls, anomalies := eventstest.Piece(h, eventstest.Block(1, "things", pairs)).Rows, 0, 0
		for _, fields := range rows.Data.All() {
			for _, field := range fields {
				if field == nil {
					nulls++
				}
			}
		}
		for range rows.Anomalies.All() {
			anomalies++
		}
		if rows.Len() != 1 || nulls > anomalies && value != "" && value != `""` && value != "null" {
			t.Fatalf("%d rows with %d NULLs, and %d anomalies", rows.Len(), nulls, anomalies)
		}
	})
}
