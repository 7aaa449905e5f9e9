package oldview

import (
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/pure/sqlscript"
)

var oldViewCases = []struct{ sql, want string }{
	{"REFRESH MATERIALIZED VIEW CONCURRENTLY app.mv_relay_daily", ""},
	{`refresh materialized view /* a /* nested; */ note */ "app" . "mv_relay_daily";`, ""},
	{"CREATE MATERIALIZED VIEW IF NOT EXISTS mv_relay_daily AS SELECT ';', $x$;$x$, E'\\';' -- it's;\n; SELECT 1", "SELECT 1"},
	{"CREATE UNIQUE INDEX CONCURRENTLY IF NOT EXISTS i\r\n ON app.mv_relay_daily(date); SELECT 1", "SELECT 1"},
	{"CREATE INDEX ON mv_relay_daily USING brin (date)", ""},
	{"DROP MATERIALIZED VIEW IF EXISTS app.mv_relay_daily CASCADE", ""},
	{"REFRESH MATERIALIZED VIEW app.mv_relay_daily; REFRESH MATERIALIZED VIEW mine", "REFRESH MATERIALIZED VIEW mine"},
	{"REFRESH MATERIALIZED VIEW other.mv_relay_daily", "same"},
	{"REFRESH MATERIALIZED VIEW app.mv_relay_daily_2", "same"},
	{"REFRESH MATERIALIZED VIEW mv_relay_daily.mine", "same"},
	{`REFRESH MATERIALIZED VIEW "MV_RELAY_DAILY"`, "same"},
	{"CREATE MATERIALIZED VIEW mine AS SELECT * FROM app.mv_relay_daily", "same"},
	{"SELECT '; REFRESH MATERIALIZED VIEW mv_relay_daily'", "same"},
	{"DO $$ BEGIN NULL; REFRESH MATERIALIZED VIEW mv_relay_daily; END $$", "same"},
}

func TestOnlyStatementsOnTheOldViewAreRemoved(t *testing.T) {
	for _, c := range oldViewCases {
		if c.want == "same" {
			c.want = c.sql
		}
		if got, _ := withoutOldView(c.sql, "app"); strings.TrimSpace(got) != c.want {
			t.Errorf("%q became %q, want %q", c.sql, got, c.want)
		}
	}
}

func FuzzWithoutOldView(f *testing.F) {
	for _, c := range oldViewCases {
		f.Add(c.sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		rest, removed := withoutOldView(sql, "app")
		if len(rest) != len(sql) || strings.Count(rest, "\n") != strings.Count(sql, "\n") {
			t.Fatalf("positions moved: %q", rest)
		}
		if got, want := len(sqlscript.Split(rest)), len(sqlscript.Split(sql))-removed; got != want {
			t.Fatalf("%d statements are left, want %d", got, want)
		}
	})
}
