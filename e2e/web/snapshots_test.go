package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
	"github.com/basalt-indexer/basalt/internal/testkit/snapshottest"
)

// withSnapshots turns the snapshotters on, with a stand-in for CoinGecko whose calls it counts.
func withSnapshots(t *testing.T, b *harness.Basalt) *atomic.Int64 {
	calls, prices := new(atomic.Int64), sim.CoinGecko()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		prices.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	b.Setenv("COINGECKO_API_URL", server.URL)
	b.Setenv("SNAPSHOTTERS_HANDLERS", "all")
	return calls
}

func TestSnapshottersOnTheRecordedReplies(t *testing.T) {
	t.Parallel()
	rest := snapshottest.NewNode(t)
	slot := rest.TimeOf(snapshottest.Height)
	if slot.After(time.Now()) {
		t.Skip("this machine's clock is behind the recording's")
	}
	date, db := slot.Format(time.DateOnly), harness.Connect(t, pgtest.URL(t))
	mend := rest.Answer(snapshottest.SupplyPath, snapshottest.Reply{Status: 500, Body: samples.Read(t, "lava/pruned/lcd_supply.json")})
	b := harness.New(t)
	b.UseDatabase(db.URL)
	withSnapshots(t, b)
	b.Configure(harness.Network(harness.RPC(simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}).URL())),
		"indexer: {start_height: 55}", "database: {pool_size: 1}",
		fmt.Sprintf("snapshotters: {provider_rewards: {rest_url: %q, snapshot_anchor: %q}}", rest.URL, slot.AddDate(0, -1, 0).Format(time.RFC3339Nano)))
	b.WriteFile("aggregates/001_mine.sql", "CREATE OR REPLACE VIEW mine AS TABLE priced_rewards")

	s := open(t, b.Start())
	s.await("/metrics", 200, `basalt_snapshot_dates{snapshotter="provider_rewards",state="ok"} 1`, `snapshotter="supply",state="failed"} 1`)
	body := s.await("/api/snapshotters", 200, `"blocks":{"`+date+`":154},"last_run_at"`, `"failed":[{"date":"`+date+`","error":"the node has pruned`)
	wantFields(t, first(t, []byte(body)), "name rest_url expected covered missing failed blocks last_run_at next_run_at")
	s.Until("priced rewards", func() bool {
		return harness.Value[string](db, `SELECT concat(count(value_usd), ' ', sum(raw_amount)) FROM app.priced_rewards`) == "7 317739076"
	})
	if log := s.Stop().Stderr; strings.Contains(log, "aggregates file failed") {
		t.Errorf("a file that reads a snapshot table ran before it was made:\n%s", log)
	}

	// A readable view gives way to a table of its name.
	const ownTables = `SELECT table_name::text FROM information_schema.tables WHERE table_schema = 'app' AND table_name !~ '^mine$|_readable$'`
	for _, table := range harness.Column[string](db, ownTables) {
		if config.TableNameFree(table) {
			t.Errorf("a declared event could take the name of Basalt's own %s", table)
		}
	}

	mend()
	s = open(t, b.Start())
	s.Until("a restart to retry the failed date", func() bool {
		return harness.Value[string](db, `SELECT concat(status, ' ', total_supply) FROM app.supply_snapshots`) == "ok 560001000000000"
	})
	s.Stop()
	if asked := rest.Asked(snapshottest.ProvidersPath); asked != 1 {
		t.Errorf("the rewards were taken %d times", asked)
	}
}

func TestSnapshottersLeaveOtherChainsAlone(t *testing.T) {
	t.Parallel()
	var stateQueries atomic.Int64
	chain := sim.NewChain(sim.ChainOptions{ID: "osmosis-1", Tip: 20, BlockTime: 240 * time.Hour, TipTime: time.Now()})
	node := simtest.Node(t, chain, sim.NodeOptions{OnRequest: func(r sim.Request) {
		if len(r.Calls) > 0 && r.Calls[0].Method == "lcd_state" {
			stateQueries.Add(1)
		}
	}})
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	b.UseDatabase(db.URL)
	priceCalls := withSnapshots(t, b)
	b.Configure(harness.Network(harness.RPC(node.URL()), harness.REST(node.URL())))
	s := open(t, b.Start())
	s.await("/api/status", 200, `"total_blocks":20`)
	s.await("/api/snapshotters", 200, "[]")
	log := s.Stop().Stderr
	tables := harness.Column[string](db, `SELECT tablename::text FROM pg_tables WHERE schemaname = 'app' AND tablename ~ 'snapshot|denom'`)
	if priceCalls.Load() > 0 || stateQueries.Load() > 0 || len(tables) > 0 || strings.Contains(log, "snapshot") {
		t.Errorf("%d price calls, %d state queries, tables %v", priceCalls.Load(), stateQueries.Load(), tables)
	}
}

func TestAFailedDateIsADeadLetterToDismissOrRetry(t *testing.T) {
	t.Parallel()
	rest := snapshottest.NewNode(t)
	slot := rest.TimeOf(snapshottest.Height)
	if slot.After(time.Now()) {
		t.Skip("this machine's clock is behind the recording's")
	}
	date := slot.Format(time.DateOnly)
	mend := rest.Answer(snapshottest.SupplyPath, snapshottest.Reply{Status: 500, Body: samples.Read(t, "lava/pruned/lcd_supply.json")})
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Setenv("SNAPSHOTTERS_HANDLERS", "supply")
	b.Setenv("WEB_TOKEN", "operator-token")
	b.Configure(harness.Network(harness.RPC(simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}).URL())), "indexer: {start_height: 55}",
		fmt.Sprintf("snapshotters: {provider_rewards: {rest_url: %q, snapshot_anchor: %q}}", rest.URL, slot.AddDate(0, -1, 0).Format(time.RFC3339Nano)))
	s := open(t, b.Start())
	do := func(command string) {
		t.Helper()
		if code, body := s.send(http.MethodPost, "/api/monitor/do", command, http.Header{"Authorization": {"Bearer operator-token"}}); code != http.StatusOK {
			t.Fatalf("%s: %d %s", command, code, body)
		}
	}
	awaitLetter := func() {
		t.Helper()
		s.Until("the date's dead letter", func() bool {
			_, page := s.send(http.MethodPost, "/api/monitor/dead-letters", `{"limit":10}`, nil)
			return strings.Contains(page, "supply for "+date) && strings.Contains(page, "set rest_url to an archive node")
		})
	}

	awaitLetter()
	b.MustRun("dead", "dismiss", "snapshot")
	s.await("/api/snapshotters", 200, "(dismissed)")
	if out := b.MustRun("dead", "list").Stdout; strings.Contains(out, date) {
		t.Errorf("after the dismissal:\n%s", out)
	}

	do(`{"op":"retry_snapshot","snapshotter":"supply","date":"` + date + `"}`)
	awaitLetter()
	mend()
	b.MustRun("dead", "retry", "snapshot")
	s.await("/api/snapshotters", 200, `"covered":["`+date+`"]`)
	if out := b.MustRun("dead", "list").Stdout; strings.Contains(out, date) {
		t.Errorf("after the success:\n%s", out)
	}
	s.Stop()
}
