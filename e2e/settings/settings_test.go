// Package settings drives config check, sql and the aggregates folder through the binary.
package settings

import (
	"encoding/json"
	"strings"
	"syscall"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func wantAll(t *testing.T, said string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(said, part) {
			t.Errorf("want %q in:\n%s", part, said)
		}
	}
	if strings.Contains(said, "SECRET") {
		t.Errorf("a secret is in:\n%s", said)
	}
}

func TestConfigCheck(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	wantAll(t, b.Expect(2, "config", "check").Stderr, "no node to read")

	// Nothing listens at these addresses, and nothing needs to.
	node := harness.Network(harness.RPC("http://SECRET@127.0.0.1:1/SECRET"))
	b.UseDatabase("postgres://u:SECRET@127.0.0.1:1/chain")
	b.Configure(node, "indexer: {fetch_worker: 1, end_height: 9}")
	wantAll(t, b.MustRun("config", "check").Output(), "rpc 127.0.0.1:1\n", "1 to 9", "127.0.0.1:1/chain", "did you mean indexer.fetch_workers?")

	b.Configure(node, "indexer: {handlers: [lava_relay_payment, payouts]}", "events: [{name: sends, type: transfer, columns: [{name: sender, type: text}]}]")
	wantAll(t, b.MustRun("config", "check").Output(), `"payouts" selects nothing`, "sends is declared but not indexed")

	b.WriteFile("aggregates/aggregates.yml", "refresh: {j: {sql: SELECT 1, schedule: often}}")
	wantAll(t, b.Expect(2, "config", "check").Stderr, `refresh.j: schedule "often"`)

	b.Configure(node, "indexer: {queue_depth: deep, websocket: maybe}")
	var report struct {
		Valid    bool
		Problems []string
	}
	if err := json.Unmarshal([]byte(b.Expect(2, "config", "check", "-json").Stdout), &report); err != nil || report.Valid || len(report.Problems) != 2 {
		t.Fatalf("%+v, %v", report, err)
	}
	wantAll(t, report.Problems[0], "config.yml:4: indexer.queue_depth", "a whole number")
}

func TestSQLChangesNothingAndWaitsForItsProgram(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	wantAll(t, b.MustRun("sql", "-c", "SELECT 'schemas: ' || count(*) FROM pg_namespace WHERE nspname = 'app'").Stdout, "schemas: 0")
	wantAll(t, b.Expect(1, "sql", "-c", "SELECT nothing").Stderr, `column "nothing" does not exist`)

	p := b.Start("sql", "-run", "sh", "--", "-c", `trap 'echo "$DB_SCHEMA"; exit' TERM; echo ready >&2; while sleep 0.05; do :; done`)
	p.WaitLog("ready")
	p.Signal(syscall.SIGTERM)
	if result := p.Wait(); result.Stdout != "app\n" {
		t.Errorf("%+v", result)
	}
}

func TestAggregatesRunAndAreShown(t *testing.T) {
	t.Parallel()
	b, url := harness.New(t), pgtest.URL(t)
	b.UseDatabase(url)
	b.Setenv("DB_SCHEMA", "lava")
	b.WriteFile("aggregates/100_total.sql", "CREATE MATERIALIZED VIEW IF NOT EXISTS total AS SELECT sum(cu) FROM chain_daily WITH NO DATA")
	b.WriteFile("aggregates/200_wrong.sql", "SELECT 1;\nSELEKT 2;")
	b.WriteFile("aggregates/aggregates.yml", "refresh: {total: {sql: REFRESH MATERIALIZED VIEW total, schedule: 1 second}}")
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 100}), sim.NodeOptions{})

	p := b.Start("-rpc", node.URL())
	p.WaitLog(`an aggregates file failed.*200_wrong.sql.*line 2`)
	p.Until("the scheduled refresh", func() bool {
		return b.Run("sql", "--", "-Atc", "SELECT (TABLE total) = sum(cu) FROM relay_payments").Stdout == "t\n"
	})
	p.Stop()
}
