package feed_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// mirror is another database, which is kept from messages alone, as docs/feed.md shows.
type mirror struct {
	t   testing.TB
	db  *harness.DB
	seq int64 // of the last message
}

func newMirror(t testing.TB) *mirror {
	m := &mirror{t: t, db: harness.Connect(t, pgtest.URL(t))}
	const key = "block_height bigint, tx_hash text, event_idx int, record_idx smallint, timestamp timestamptz, PRIMARY KEY (block_height, event_idx, record_idx)"
	m.db.Exec(`CREATE TABLE relay_payments (` + key + `, provider text, chain text, cu bigint, relay_number int,
			qos_avail real, qos_latency real, qos_sync real, ex_qos_avail real, ex_qos_latency real, ex_qos_sync real);
		CREATE TABLE transfers (` + key + `, event_type text, tx_code bigint, recipient text, sender text, amount jsonb)`)
	return m
}

type message struct {
	Seq   int64
	Table string
}

func (m *mirror) apply(body string) {
	m.t.Helper()
	head := decode[message](m.t, body)
	m.db.Exec(fmt.Sprintf(`DELETE FROM %s USING jsonb_to_record($1) AS m ("from" bigint, "to" bigint, after jsonb)
		WHERE block_height BETWEEN "from" AND "to"
			AND (after IS NULL OR (event_idx, record_idx) > ((after->'event_idx')::int, (after->'record_idx')::int))`, head.Table), body)
	m.db.Exec(fmt.Sprintf("INSERT INTO %s SELECT * FROM jsonb_populate_recordset(NULL::%[1]s, $1::jsonb->'rows')", head.Table), body)
	m.seq = head.Seq
}

// applyLines leaves out a last line that was cut short.
func (m *mirror) applyLines(output string) {
	m.t.Helper()
	for line := range strings.Lines(output) {
		if strings.HasSuffix(line, "\n") {
			m.apply(line)
		}
	}
}

// differences counts the rows that the mirror lacks, and those that only it has.
func (m *mirror) differences(source *harness.DB) (missing, extra, same int) {
	for _, table := range tables {
		counts := map[string]int{}
		for _, row := range harness.Column[string](m.db, "SELECT t::text FROM "+table+" t") {
			counts[row]++
		}
		for _, row := range harness.Column[string](source, "SELECT t::text FROM app."+table+"_readable t") {
			if counts[row] == 0 {
				missing++
				continue
			}
			counts[row]--
			same++
		}
		for _, count := range counts {
			extra += count
		}
	}
	return missing, extra, same
}

func (m *mirror) wantEqual(source *harness.DB) {
	m.t.Helper()
	if missing, extra, same := m.differences(source); missing+extra > 0 || same == 0 {
		m.t.Fatalf("the mirror lacks %d rows, has %d too many, and has %d right", missing, extra, same)
	}
}

func TestTheCommandMirrorsADatabaseFromBeforeTheFeed(t *testing.T) {
	s := newSite(t, 150)
	s.indexToTip()
	s.db.Exec("DROP TABLE app.indexer_feed, app.basalt_feed_versions")
	const relations = "SELECT relname::text FROM pg_class WHERE relnamespace = 'app'::regnamespace ORDER BY 1"
	before := harness.Column[string](s.db, relations)
	s.WriteFile("empty.yml", "")

	m := newMirror(t)
	first := s.MustRun("feed", "-config", "empty.yml", "-after", "0")
	wantText(t, first.Stderr, "begins when Basalt next indexes")
	m.applyLines(first.Stdout)
	m.wantEqual(s.db)
	if !slices.Equal(harness.Column[string](s.db, relations), before) {
		t.Error("reading the feed changed the schema")
	}

	s.chain.Advance(50)
	s.indexToTip()
	m.applyLines(s.MustRun("feed", "-after", fmt.Sprint(m.seq)).Stdout)
	m.wantEqual(s.db)
	if rest := s.MustRun("feed", "-after", fmt.Sprint(m.seq)).Output(); rest != "" {
		t.Errorf("at the end of the feed it prints %.200q", rest)
	}
	if narrow := s.MustRun("feed", "-table", "transfers").Stdout; narrow == "" || strings.Contains(narrow, "relay_payments") {
		t.Errorf("-table transfers prints %.200q", narrow)
	}
	wantText(t, s.Expect(2, "feed", "-table", "payments").Stderr, "the tables are relay_payments, transfers")
	wantText(t, s.Expect(2, "feed", "-after", fmt.Sprint(m.seq+1)).Stderr, "read from 0")

	// The comparison itself sees a change in either direction.
	m.db.Exec("UPDATE relay_payments SET cu = cu + 1 WHERE ctid = (SELECT min(ctid) FROM relay_payments)")
	if missing, extra, _ := m.differences(s.db); missing != 1 || extra != 1 {
		t.Errorf("a changed row shows as %d missing and %d extra", missing, extra)
	}
}
