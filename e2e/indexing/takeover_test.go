package indexing_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// wear adds what long service leaves in lava-indexer's tables, and an operator's view.
const wear = `
INSERT INTO app.indexer_ranges (handler, from_height, to_height) VALUES ('lava_relay_payment', 20, 130);
DELETE FROM app.indexer_ranges WHERE from_height = 301;
DELETE FROM app.relay_payments WHERE block_height BETWEEN 330 AND 335;
INSERT INTO app.indexer_failures (handler, height, reason, retries, permanent) VALUES
	('lava_relay_payment', 77, 'duplicate key value', 1, false),
	('lava_relay_payment', 620, 'http 502', 1, false),
	('lava_relay_payment', 621, 'no endpoint covers heights 621-621', 5, true);
SELECT setval('app.providers_id_seq', 5000), setval('app.chains_id_seq', 700);
CREATE VIEW app.cu_by_chain AS SELECT chain_id, sum(cu) AS cu FROM app.mv_relay_daily GROUP BY 1`

// PEER names a lava-indexer binary, with that project's aggregates folder beside it. The server needs pg_cron.
func TestTakesOverFromTheRealLavaIndexer(t *testing.T) {
	peer := os.Getenv("PEER")
	if peer == "" {
		t.Skip("set PEER to the absolute path of a lava-indexer binary")
	}
	t.Parallel()
	if !harness.Value[bool](harness.Connect(t, pgtest.URL(t)), `SELECT EXISTS (SELECT FROM pg_available_extensions WHERE name = 'pg_cron')`) {
		t.Skip("pg_cron is not installed")
	}
	server, err := embedded.Throwaway(t.Context(), "shared_preload_libraries = 'pg_cron'")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	s := openSite(t, sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 1000}), harness.Connect(t, server.URL))
	s.db.Exec(`CREATE EXTENSION pg_cron`)

	// Both programs read this one file. lava-indexer finds a socket's folder only through PGHOST.
	address, _ := pgx.ParseConfig(server.URL)
	s.Setenv("PGHOST", address.Host)
	node := s.node(sim.NodeOptions{})
	configure := func(node *sim.Node) {
		s.Configure(harness.Network(harness.RPC(node.URL())), `database: {host: ""}`, "indexer: {fetch_workers: 1}",
			fmt.Sprintf("aggregates_dir: %q", filepath.Join(filepath.Dir(peer), "aggregates")))
	}
	configure(node)
	hollow := s.busy(200)
	node.Inject(sim.Rule{Fault: sim.NullReply, From: hollow, To: hollow})
	for _, end := range []int64{50, 600} { // one batch first, or its writers may deadlock over the dictionaries
		s.Setenv("INDEXER_END_HEIGHT", fmt.Sprint(end))
		p := s.StartProgram(peer)
		p.Until("lava-indexer's run", s.covers(end))
		p.Kill()
	}
	node.Heal()
	s.Setenv("INDEXER_END_HEIGHT", "1000")
	s.Setenv("LAVA_CHAIN_ID", "")
	s.Setenv("DATABASE_URL", "")
	s.Setenv("DB_HOST", address.Host)
	s.db.Exec(wear)
	const refreshJobs = `SELECT count(*) FROM cron.job WHERE command ~* 'mv_relay_daily'`
	const tableFile = `SELECT pg_relation_filenode('app.relay_payments')::bigint`
	file := harness.Value[int64](s.db, tableFile)
	if s.db.Covered(payments) != 550 || harness.Value[int](s.db, refreshJobs) != 1 {
		t.Fatal("lava-indexer did not leave the ranges and the job that this test is about")
	}

	s.wantReportsChangeNothing(hollow)

	// A network that has the same name and other transactions.
	configure(simtest.Node(t, sim.NewChain(sim.ChainOptions{Seed: 8, Tip: 1000}), sim.NodeOptions{}))
	wantText(t, s.Expect(1).Stderr, "not in those blocks")

	configure(node)
	if log := s.MustRun().Stderr; hasTrouble(log) {
		t.Errorf("the takeover complains:\n%s", log)
	}
	s.wantLetters()
	wantText(t, s.Expect(3, "verify").Stdout, fmt.Sprint("mismatched heights: ", hollow, "\n"))
	s.MustRun("verify", "-repair")
	s.MustRun("verify")
	s.check(truth.Want{})

	for fact, sql := range map[string]string{
		"the payments table was not rewritten": fmt.Sprint(`SELECT (`, tableFile, `) = `, file),
		"the refresh job is gone":              `SELECT (` + refreshJobs + `) = 0`,
		"the operator's view is current":       `SELECT (SELECT sum(cu) FROM app.cu_by_chain) = (SELECT sum(cu) FROM app.relay_payments)`,
		"the ranges are merged":                `SELECT count(*) = 1 FROM app.indexer_ranges`,
		"no run is left open":                  `SELECT bool_and(ended_at IS NOT NULL) FROM app.indexer_runs`,
	} {
		if !harness.Value[bool](s.db, sql) {
			t.Errorf("not true: %s", fact)
		}
	}
}
