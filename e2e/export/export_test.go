package export_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/e2e/harness"
)

const rollupTotals = `SELECT concat_ws('|', date, chain_id, provider, cu, relays) FROM app.mv_relay_daily
	ORDER BY date, chain_id COLLATE "C", provider COLLATE "C"`

func TestDuckDBGetsTheRollupsTotalsFromEveryFormat(t *testing.T) {
	s := newSite(t)
	duck := s.duckDB()
	s.MustRun("-to", "240")
	for _, file := range []string{"p.parquet", "p.csv", "p.json"} {
		s.MustRun("export", "relay_payments", "-o", file)
	}
	s.says(s.MustRun("export", "relay_payments", "-format", "parquet", "-split", "day", "-o", "days"), " files")
	for _, files := range []string{"p.parquet", "p.csv", "p.json", "days/*.parquet"} {
		s.same(files, duck(`SELECT make_timestamp(epoch_us(timestamp::timestamptz))::date, chain, provider, sum(cu), sum(relay_number) FROM '`+files+`' GROUP BY ALL ORDER BY ALL`),
			s.lines(rollupTotals))
	}
	s.same("a day's file", duck("SELECT count(*) FROM 'days/relay_payments_2025-01-03.parquet'"),
		s.lines("SELECT count(*)::text FROM app.relay_payments WHERE block_height BETWEEN 48 AND 71"))
	s.same("the rows", duck("SELECT block_height, tx_hash, event_idx, record_idx, epoch_us(timestamp), floor(qos_sync::double * 1048576)::bigint::text FROM 'p.parquet' WHERE qos_sync IS NOT NULL"),
		s.lines(`SELECT concat_ws('|', block_height, tx_hash, event_idx, record_idx, (extract(epoch FROM timestamp) * 1000000)::bigint, floor(qos_sync::float8 * 1048576)::bigint)
			FROM app.relay_payments_readable WHERE qos_sync IS NOT NULL ORDER BY block_height, event_idx, record_idx`))
}

const everyType = `events: [{name: things, columns: [{name: note}, {name: who, type: dictionary}, {name: n, type: integer}, {name: price, type: decimal},
  {name: wei, type: decimal}, {name: amount, type: coins}, {name: at, type: time}, {name: ok, type: boolean}]}]`

func TestEveryTypeIsExact(t *testing.T) {
	s := newSite(t, everyType)
	s.MustRun("-to", "2")
	s.db.Exec(`INSERT INTO app.things (block_height, tx_hash, event_idx, record_idx, timestamp, event_type, note, n, price, wei, amount, at, ok) VALUES
		(1, '\xab', 0, 0, now(), 't', E'=1,"é"\n', 9223372036854775807, -12.50, 1e40, '{"ulava": "7"}', '1969-12-31 23:59:59.5+00', true),
		(1, '\xab', 1, 0, now(), 't', '', -1, 0.000000000000000001, 5, NULL, NULL, false),
		(2, '\xcd', 0, 0, now(), 't', NULL, NULL, NULL, NULL, NULL, NULL, NULL)`)

	var cells []string
	for line := range strings.Lines(s.MustRun("export", "things").Stdout) {
		_, own, _ := strings.Cut(strings.Replace(line, ",event_type,", ",t,", 1), ",t,")
		cells = append(cells, own)
	}
	s.same("CSV", strings.Join(cells, ""), `tx_code,note,who,n,price,wei,amount,at,ok
,"'=1,""é"" ",,9223372036854775807,-12.50,10000000000000000000000000000000000000000,"{""ulava"": ""7""}",1969-12-31T23:59:59.5Z,true
,"",,-1,0.000000000000000001,5,,,false
,,,,,,,,
`)
	duck := s.duckDB()
	s.says(s.MustRun("export", "things", "-o", "t.parquet"), "wei is written as text")
	s.same("types", duck("SELECT string_agg(column_type, ' ') FROM (DESCRIBE 't.parquet')"),
		"BIGINT VARCHAR INTEGER INTEGER TIMESTAMP WITH TIME ZONE VARCHAR BIGINT VARCHAR VARCHAR BIGINT DECIMAL(38,18) VARCHAR JSON TIMESTAMP WITH TIME ZONE BOOLEAN")
	s.same("values", duck(`SELECT tx_hash, replace(note, chr(10), '<'), who, n, price, wei, amount, epoch_ms("at"), ok FROM 't.parquet'`),
		`AB|=1,"é"<|NULL|9223372036854775807|-12.500000000000000000|10000000000000000000000000000000000000000|{"ulava": "7"}|-500|true
AB||NULL|-1|0.000000000000000001|5|NULL|NULL|false
CD|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL`)
	s.MustRun("export", "things", "-from", "2", "-to", "2", "-o", "null.parquet")
	s.MustRun("export", "things", "-from", "9", "-o", "none.parquet")
	s.same("few rows", duck("SELECT count(*) FROM 'null.parquet' UNION ALL SELECT count(*) FROM 'none.parquet'"), "1\n0")
}

func TestSignaturesAreExportedAsTheirBits(t *testing.T) {
	s := newSite(t, "chain_tables: [blocks]")
	s.MustRun("-to", "3")
	want := s.lines("SELECT signed::text FROM app.chain_blocks WHERE block_height = 3")
	s.says(s.MustRun("export", "chain_blocks", "-from", "3"), ","+want+"\n")
	s.same("the view", s.lines("SELECT signed FROM app.chain_blocks_readable WHERE block_height = 3"), want)
	s.MustRun("export", "chain_blocks", "-from", "3", "-o", "b.parquet")
	s.same("Parquet", s.duckDB()("SELECT signed FROM 'b.parquet'"), want)
}

func TestDatesAndHeightsBoundARunAndAnExportAndHolesAreNamed(t *testing.T) {
	s := newSite(t)
	s.MustRun("-from", "2025-01-02", "-to", "2025-01-04")
	s.says(s.MustRun("-from", "2025-01-06 02:30", "-to", "2030-01-01"), "ends at its newest block, 240")
	s.same("ranges", s.lines("SELECT from_height || '-' || to_height FROM app.indexer_ranges ORDER BY from_height"), "24-95\n123-240")
	s.says(s.MustRun("verify", "-from", "2025-01-03", "-to", "2025-01-03"), "checked 24 heights")
	s.says(s.MustRun("reindex", "-from", "2025-01-03", "-to", "50"), "replaced heights 48-50")
	s.says(s.Expect(2, "-from", "2030-01-01"), "after their newest")
	s.says(s.Expect(2, "-to", "2020-01-01"), "before their oldest")
	s.says(s.Expect(2, "-from", "01/02/2025"), "such as 2025-01-31")

	for _, c := range []struct{ args, heights, warning string }{
		{"", "1 AND 240", "heights 96-122 are not indexed"},
		{"-from 2025-01-03 -to 2025-01-03", "48 AND 71", ""},
		{"-from 30 -to 2025-01-03T05:00", "30 AND 53", ""},
		{"-from 2025-01-04 -to 130", "72 AND 130", "heights 96-122 are not indexed"},
		{"-from 200 -to 300", "200 AND 300", "heights 241-300 are not indexed"},
		{"-from 2020-01-01 -to 50", "1 AND 50", "begin only at 2025-01-02"},
		{"-to 2020-01-01", "1 AND 0", "begin only at 2025-01-02"},
		{"-from 200 -to 2030-01-01", "200 AND 240", "rows end at 2025-01-1"},
	} {
		result := s.MustRun(append([]string{"export", "relay_payments"}, strings.Fields(c.args)...)...)
		records, err := csv.NewReader(strings.NewReader(result.Stdout)).ReadAll()
		want := harness.Value[int](s.db, "SELECT count(*) FROM app.relay_payments WHERE block_height BETWEEN "+c.heights)
		if err != nil || len(records)-1 != want || !strings.Contains(result.Stderr, c.warning) || c.warning == "" && strings.Contains(result.Stderr, "warning") {
			t.Errorf("%s: %d rows, want %d; %v\n%s", c.args, len(records)-1, want, err, result.Stderr)
		}
	}
	s.says(s.Expect(2, "export", "payments"), "the tables are relay_payments")
	s.says(s.Expect(2, "export", "relay_payments", "-o", "."), "is a folder")
	s.says(s.Expect(2, "export", "relay_payments", "-from", "2025-02-01", "-to", "2025-01-01"), "-to is below -from")
}

func TestAnExportIsOneSnapshotAndAFailedOneLeavesTheOldFile(t *testing.T) {
	s := newSite(t)
	s.MustRun("-to", "240")
	s.MustRun("export", "relay_payments", "-o", "out/p.csv")
	whole := s.read("out/p.csv")

	// The export waits for the names after it has begun, and meanwhile rows go.
	const waiting = "FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
	behindALock := func(meanwhile string) harness.Result {
		user := s.begin("LOCK app.providers")
		p := s.Start("export", "relay_payments", "-o", "out/p.csv")
		p.Until("the wait", func() bool { return harness.Value[int](s.db, "SELECT count(*) "+waiting) > 0 })
		s.db.Exec(meanwhile)
		user()
		return p.Wait()
	}
	for _, c := range []struct {
		meanwhile string
		code      int
	}{{"DELETE FROM app.relay_payments WHERE block_height > 100", 0}, {"SELECT pg_terminate_backend(pid) " + waiting, 1}} {
		result := behindALock(c.meanwhile)
		files, _ := os.ReadDir(filepath.Join(s.Dir, "out"))
		if result.Code != c.code || len(files) != 1 || s.read("out/p.csv") != whole {
			t.Errorf("%s: exit code %d, files %v\n%s", c.meanwhile, result.Code, files, result.Stderr)
		}
	}
}

func (s *site) read(name string) string {
	content, err := os.ReadFile(filepath.Join(s.Dir, name))
	if err != nil {
		s.t.Fatal(err)
	}
	return string(content)
}

// begin opens a user's transaction, and returns what ends it.
func (s *site) begin(sql string) (end func()) {
	conn, err := pgx.Connect(s.t.Context(), s.db.URL)
	if err == nil {
		_, err = conn.Exec(s.t.Context(), "BEGIN; "+sql)
	}
	if err != nil {
		s.t.Fatal(err)
	}
	return func() { _ = conn.Close(s.t.Context()) }
}
