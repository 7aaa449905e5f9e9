package released

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// table is the rows of a released table, as text. Its query names the released columns alone, so
// a later migration may add others.
type table struct {
	query string
	rows  []string
}

func readTables(db *harness.DB) map[string]table {
	tables := map[string]table{}
	for _, line := range harness.Column[string](db, `
		SELECT format('%1$I.%2$I SELECT ROW(%3$s)::text FROM %1$I.%2$I', table_schema, table_name, string_agg(quote_ident(column_name), ', '))
		FROM information_schema.columns WHERE table_schema IN ('app', 'signals') AND table_name NOT LIKE 'basalt\_%\_versions'
			AND (table_name, column_name) <> ('signals', 'digest') -- a checksum, which changes with a trade's value
		GROUP BY table_schema, table_name`) {
		name, query, _ := strings.Cut(line, " ")
		tables[name] = table{query, harness.Column[string](db, query)}
	}
	return tables
}

func wantKept(t *testing.T, db *harness.DB, name string, released table) {
	t.Helper()
	now := harness.Column[string](db, released.query)
	for _, row := range released.rows {
		if !slices.Contains(now, row) {
			t.Errorf("%s has lost the row %.300s", name, row)
			return
		}
	}
}

func TestWhatTheReleaseWroteWorksUnchanged(t *testing.T) {
	s := newSite(t)
	if *releasedBinary != "" {
		s.record(*releasedBinary)
	} else {
		s.restore()
	}
	db, _ := s.connect()
	released := readTables(db)
	lasting := []string{"app.relay_payments", "app.transfers", "app.providers", "app.chains", "app.indexer_chain", "signals.actions", "signals.signals"}
	for _, name := range append(lasting, "app.indexer_failures", "app.river_job", "app.mv_relay_daily", "signals.outbox") {
		if len(released[name].rows) == 0 {
			t.Fatalf("the release left nothing in %s", name)
		}
	}
	messages := harness.Column[string](db, `SELECT id || ' ' || convert_from(body, 'UTF8') FROM signals.outbox`)

	// These commands migrate, and do no work.
	for command, want := range map[string]string{
		"config check":         "The settings are valid",
		"dead list":            fmt.Sprint(s.failed),
		"dead list -dismissed": "dismissed",
		"wallet list":          "Treasury",
		"verify":               "transfers: checked 28 heights",
	} {
		if result := s.MustRun(strings.Fields(command)...); !strings.Contains(result.Stdout, want) || strings.Contains(result.Stderr, "warning") {
			t.Errorf("basalt %s should say %q, and not warn:\n%s", command, want, result.Output())
		}
	}
	for name, table := range released {
		wantKept(t, db, name, table)
	}

	// A run takes up all that was left, and goes on.
	s.chain.Advance(10)
	s.consumerUp.Store(true)
	p := s.Start()
	s.MustRun("dead", "retry", "-all")
	p.Until("the new blocks, the retry, the queued wallet and the messages", func() bool {
		return db.Covered(payments) == oldTip+9 && db.Covered("transfers") == oldTip+9 && harness.Value[bool](db,
			`SELECT bool_and(state = 'synced') AND NOT EXISTS (SELECT FROM signals.outbox) FROM signals.wallets`)
	})
	p.Stop()

	simtest.Check(t, db.URL, s.chain, truth.Want{From: 1, To: oldTip + 10, Holes: []int64{s.dismissed}, Rollup: true})
	for _, name := range lasting {
		wantKept(t, db, name, released[name])
	}
	for _, message := range messages {
		id, body, _ := strings.Cut(message, " ")
		if got, _ := s.received.Load(id); got != body {
			t.Errorf("message %s arrived as %.200v, want %.200s", id, got, body)
		}
	}
	for _, address := range []string{s.synced, s.queued} {
		var want []string
		for _, action := range s.world.Truth(address) {
			want = append(want, action.ID+" "+action.Amount.String())
		}
		slices.Sort(want)
		got := harness.Column[string](db, `SELECT id || ' ' || amount FROM signals.actions WHERE wallet = $1 ORDER BY 1`, address)
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s has %d actions, and the chain %d", address, len(got), len(want))
		}
	}
}
