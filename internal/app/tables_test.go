package app_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/readable"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// declareTables starts the handlers with declared events, and returns the last of them and the log.
func declareTables(t *testing.T, db *pg.DB, declared ...config.Event) (events.Handler, string) {
	t.Helper()
	cfg := config.Default()
	cfg.Events = declared
	var log bytes.Buffer
	handlers, err := app.SetUpHandlers(t.Context(), cfg, db, slog.New(slog.NewTextHandler(&log, nil)))
	eventstest.Must(t, err)
	return handlers[len(handlers)-1], log.String()
}

func eventOf(name string, columns ...config.EventColumn) config.Event {
	return config.Event{Name: name, Types: []string{"thing"}, Columns: columns}
}

func columnOf(name, kind string) config.EventColumn {
	column := config.EventColumn{Name: name, Key: name, Type: kind}
	if kind == "dictionary" {
		column.Dictionary = "event_words"
	}
	return column
}

func TestRowsReadWithNamesHexAndExactNumbers(t *testing.T) {
	t.Parallel()
	db := eventstest.Open(t)
	things, _ := declareTables(t, db, eventOf("things", columnOf("who", "dictionary"), columnOf("n", "integer"), columnOf("d", "decimal"),
		columnOf("c", "coins"), columnOf("ok", "boolean"), columnOf("note", "text"), columnOf("absent", "time")))
	eventstest.Store(t, db, things, eventstest.Block(171, "thing", []string{
		"who", "lava@1x", "n", "9223372036854775807", "d", "123456789012345678901234567890.50", "c", "5ulava", "ok", "true", "note", "a\"\n\\é",
	}))
	eventstest.Exec(t, db, `ALTER TABLE things ADD r real DEFAULT 0.1, ADD nan float8 DEFAULT 'NaN', ADD "it's" text[] DEFAULT '{a}'`)
	declareTables(t, db)
	hash := "AB" + strings.Repeat("0", 62)
	eventstest.Expect(t, db, `SELECT tx_hash, who, n, "it's"->>0 FROM things_readable`, hash+",lava@1x,9223372036854775807,a")
	eventstest.Expect(t, db, "SELECT count(provider), count(chain) FROM relay_payments_readable", "0,0")

	tables, err := app.Tables(t.Context(), db.Pool)
	eventstest.Must(t, err)
	table, err := readable.Find(tables, "things")
	eventstest.Must(t, err)
	rows, _ := db.Pool.Query(t.Context(), table.SelectRaw(), readable.Binary)
	got, err := pgx.CollectOneRow(rows, func(row pgx.CollectableRow) ([]byte, error) { return table.Encoder().Append(nil, row.RawValues()), nil })
	eventstest.Must(t, err)
	want := `{"block_height":171,"tx_hash":"` + hash + `","event_idx":0,"record_idx":0,"timestamp":"2023-12-27T18:00:00Z","event_type":"thing",` +
		`"tx_code":0,"who":"lava@1x","n":9223372036854775807,"d":"123456789012345678901234567890.50","c":{"ulava": "5"},"ok":true,` +
		`"note":"a\"\n\\é","absent":null,"r":0.1,"nan":"NaN","it's":["a"]}`
	if string(got) != want {
		t.Errorf("the row is\n%s, want\n%s", got, want)
	}

	rows, _ = db.Pool.Query(t.Context(), "EXPLAIN SELECT * FROM relay_payments_readable WHERE block_height = 5")
	plan, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if text := strings.Join(plan, "\n"); err != nil || !strings.Contains(text, "Index Cond: (block_height = 5)") {
		t.Errorf("the view does not use the index: %v\n%s", err, text)
	}
}

func TestViewsStandInNobodysWay(t *testing.T) {
	t.Parallel()
	db := eventstest.Open(t)
	const columns = "SELECT string_agg(attname, ' ' ORDER BY attnum) FROM pg_attribute WHERE attrelid = 'things_readable'::regclass AND attnum > 7"
	a, b := columnOf("a", "text"), columnOf("b", "dictionary")
	declareTables(t, db, eventOf("things", a))

	eventstest.Exec(t, db, "CREATE VIEW mine AS SELECT a FROM things_readable")
	declareTables(t, db, eventOf("things", a, b))
	eventstest.Expect(t, db, columns, `"a b"`)

	eventstest.Exec(t, db, "DROP VIEW mine; ALTER TABLE things DROP COLUMN a")
	declareTables(t, db, eventOf("things", b))
	eventstest.Expect(t, db, columns, "b")

	declareTables(t, db, eventOf("things", b), eventOf("things_readable", a))
	eventstest.Expect(t, db, "SELECT relkind FROM pg_class WHERE oid = 'things_readable'::regclass", "r")

	eventstest.Exec(t, db, "DROP TABLE things_readable; CREATE VIEW things_readable AS SELECT 1 AS mine")
	_, log := declareTables(t, db, eventOf("things", b))
	eventstest.Expect(t, db, "SELECT * FROM things_readable", "1")
	eventstest.Expect(t, db, "SELECT to_regclass('things_readable_readable') IS NULL", "t")
	if !strings.Contains(log, "cannot make the view things_readable") {
		t.Errorf("no warning in %q", log)
	}
}
