package aggregate

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/lava/oldview"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// open uses a pool of one, which is the hardest case and shows any state left on the connection.
func open(t *testing.T, url string, setup ...string) *pg.DB {
	t.Helper()
	db, err := pg.Open(t.Context(), pg.Options{URL: url, PoolSize: 1})
	must(t, err)
	t.Cleanup(db.Close)
	for _, sql := range setup {
		_, err := db.Pool.Exec(t.Context(), sql)
		must(t, err)
	}
	return db
}

// start does what a starting process does.
func start(t *testing.T, db *pg.DB, folder Folder) *Runner {
	t.Helper()
	queue, err := jobs.New(db, jobs.Options{})
	must(t, err)
	log := slog.New(slog.DiscardHandler)
	r, err := New(t.Context(), db, queue, log, folder, oldview.Rollup{Schema: db.Schema, Log: log})
	must(t, err)
	must(t, r.Schedule(t.Context()))
	r.Apply(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := queue.Run(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(running.Wait)
	return r
}

func value(t *testing.T, db *pg.DB, sql string) (v string) {
	t.Helper()
	must(t, db.Pool.QueryRow(t.Context(), "SELECT coalesce(("+sql+")::text, '')").Scan(&v))
	return v
}

func expect(t *testing.T, db *pg.DB, sql, want string) {
	t.Helper()
	if got := value(t, db, sql); got != want {
		t.Errorf("%s = %q, want %q", sql, got, want)
	}
}

func statusOf(t *testing.T, r *Runner, name string) monitor.Aggregate {
	t.Helper()
	list, err := r.Status(t.Context())
	must(t, err)
	if i := slices.IndexFunc(list, func(a monitor.Aggregate) bool { return a.Name == name }); i >= 0 {
		return list[i]
	}
	return monitor.Aggregate{}
}

func awaitRun(t *testing.T, r *Runner, name string) monitor.Aggregate {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if a := statusOf(t, r, name); a.Took > 0 {
			return a
		}
	}
	t.Fatalf("%s never ran: %+v", name, statusOf(t, r, name))
	return monitor.Aggregate{}
}

func TestScriptsRunInOrderAndFailAlone(t *testing.T) {
	t.Parallel()
	db := open(t, pgtest.URL(t))
	r := start(t, db, folderOf(t, map[string]string{
		"1.sql": "CREATE TABLE seen (n serial, what text); INSERT INTO seen (what) VALUES ('one'); SET search_path = nowhere",
		"2.sql": "INSERT INTO seen (what) VALUES ('rolled back é');\n\nSELECT missing;",
		"3.sql": "BEGIN; INSERT INTO seen (what) VALUES ('uncommitted')",
		"4.sql": "COPY seen FROM STDIN",
		"5.sql": "CREATE INDEX CONCURRENTLY ON seen (what)",
		"6.sql": "INSERT INTO seen (what) VALUES ('six') RETURNING *",
	}))
	expect(t, db, "SELECT string_agg(what, ' ' ORDER BY n) FROM seen", "one six")
	for name, want := range map[string]string{"2.sql": `line 3: ERROR: column "missing"`, "3.sql": "without a COMMIT", "4.sql": "only in psql", "5.sql": ""} {
		if got := statusOf(t, r, name); !strings.Contains(got.Error, want) || (want == "") != (got.Error == "") || got.Took <= 0 {
			t.Errorf("%s: %+v, want the error %q", name, got, want)
		}
	}
	if got := statusOf(t, r, "010_chain_daily.sql"); got.Name != "" {
		t.Errorf("a shipped script ran without the rollup: %+v", got)
	}
}

const liveRollup = `CREATE VIEW mv_relay_daily AS SELECT date::date, chain_id, provider, cu::numeric, relays::numeric,
		w::float8 AS qos_avail_w, w::float8 AS qos_latency_w, w::float8 AS qos_sync_w, relays::numeric AS qos_weight
	FROM (VALUES ('2026-01-01', 'ETH1', 'a', 10, 1, 1), ('2026-01-01', 'ETH1', 'b', 20, 2, 2), ('2026-01-31', 'NEAR', 'a', 5, 3, 1))
		AS v (date, chain_id, provider, cu, relays, w)`

// inherited has the shape of lava-indexer's folder after an operator has added to it.
var inherited = map[string]string{
	"001_mv_relay_daily.sql": `CREATE MATERIALIZED VIEW IF NOT EXISTS app.mv_relay_daily AS SELECT 1 AS date;
		CREATE UNIQUE INDEX IF NOT EXISTS by_date ON app.mv_relay_daily (date);
		CREATE OR REPLACE VIEW app.mine AS SELECT sum(cu) FROM app.mv_relay_daily;`,
	scheduleFile: `refresh: {mv_relay_daily: {sql: REFRESH MATERIALIZED VIEW CONCURRENTLY app.mv_relay_daily, schedule: "* * * * *"}}`,
}

func TestInheritedFolderAndShippedViews(t *testing.T) {
	t.Parallel()
	db := open(t, pgtest.URL(t), liveRollup)
	list, err := start(t, db, folderOf(t, inherited)).Status(t.Context())
	must(t, err)
	for _, a := range list {
		if a.Error != "" || a.Runner == byQueue {
			t.Errorf("%+v", a)
		}
	}
	expect(t, db, "TABLE mine", "35")
	expect(t, db, "SELECT d FROM chain_daily d WHERE chain_id = 'ETH1'", "(2026-01-01,ETH1,2,30,3)")
	expect(t, db, "SELECT m FROM provider_monthly m WHERE provider = 'a'", "(2026-01-01,a,2,15,4,0.5,0.5,0.5)")
}

func jobsFile(schedule string, sqlByName map[string]string) map[string]string {
	file := "refresh:\n"
	for name, sql := range sqlByName {
		file += fmt.Sprintf("  %s: {sql: %q, schedule: %q}\n", name, sql, schedule)
	}
	return map[string]string{"1.sql": "CREATE TABLE IF NOT EXISTS runs (at timestamptz DEFAULT now())", scheduleFile: file}
}

var countAndFail = map[string]string{"count": "INSERT INTO runs DEFAULT VALUES", "fail": "SELECT 1/0"}

func TestWithoutPgCronAFiringRunsOnceAcrossHosts(t *testing.T) {
	t.Parallel()
	url, folder := pgtest.URL(t), folderOf(t, jobsFile("@yearly", countAndFail))
	db := open(t, url)
	t.Run("first start", func(t *testing.T) {
		start(t, db, folder)
		for value(t, db, "SELECT count(*) FROM job_schedules") != "2" {
			time.Sleep(10 * time.Millisecond)
		}
	})
	_, err := db.Pool.Exec(t.Context(), "UPDATE job_schedules SET fired_at = now() - interval '3 years'")
	must(t, err)

	hosts := []*Runner{start(t, open(t, url), folder), start(t, open(t, url), folder), start(t, open(t, url), folder)}
	if a := awaitRun(t, hosts[0], "count"); a.Error != "" || a.Runner != byQueue || a.NextRunAt.YearDay() != 1 {
		t.Errorf("count: %+v", a)
	}
	if a := awaitRun(t, hosts[2], "fail"); !strings.Contains(a.Error, "division by zero") {
		t.Errorf("fail: %+v", a)
	}
	expect(t, db, "SELECT count(*) FROM runs", "1")
	expect(t, db, "SELECT string_agg(state::text, ' ') FROM river_job", "completed completed")

	start(t, db, folderOf(t, nil))
	expect(t, db, "SELECT count(*) FROM aggregate_jobs", "2")
	start(t, db, folderOf(t, map[string]string{scheduleFile: "refresh:\n"}))
	expect(t, db, "SELECT count(*) FROM aggregate_jobs", "0")
}

func TestWithRealPgCron(t *testing.T) {
	t.Parallel()
	if value(t, open(t, pgtest.URL(t)), "SELECT count(*) FROM pg_available_extensions WHERE name = 'pg_cron'") == "0" {
		t.Skip("pg_cron is not installed")
	}
	server, err := embedded.Throwaway(t.Context(), "shared_preload_libraries = pg_cron", "cron.use_background_workers = on")
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	db := open(t, server.URL, liveRollup)
	const scheduled = "SELECT string_agg(jobname, ' ' ORDER BY jobname) FROM cron.job"

	r := start(t, db, folderOf(t, jobsFile("@yearly", countAndFail)))
	expect(t, db, scheduled, "count fail")

	// pg_cron's shortest period may be a minute, but at @reboot it runs a job as soon as it starts.
	_, err = db.Pool.Exec(t.Context(), "SELECT cron.alter_job(jobid, schedule := '@reboot') FROM cron.job")
	must(t, err)
	must(t, server.Crash())
	must(t, server.Restart(t.Context()))
	db.Pool.Reset()
	if a := awaitRun(t, r, "count"); a.Error != "" || a.Runner != byCron {
		t.Errorf("count: %+v", a)
	}
	if a := awaitRun(t, r, "fail"); !strings.Contains(a.Error, "division by zero") {
		t.Errorf("fail: %+v", a)
	}
	// pg_cron can report a run before its commit, which this lock waits for.
	_, err = db.Pool.Exec(t.Context(), "BEGIN; LOCK runs; COMMIT")
	must(t, err)
	expect(t, db, "SELECT count(*) FROM runs", "1")

	// This is how pg_cron marks the runs that it finds unfinished at its start.
	_, err = db.Pool.Exec(t.Context(), "UPDATE cron.job_run_details SET status = 'failed', return_message = 'server restarted', end_time = NULL")
	must(t, err)
	if a := statusOf(t, r, "count"); a.Note != "" || a.Error != "server restarted" {
		t.Errorf("a run that a restart cut off: %+v", a)
	}

	_, err = db.Pool.Exec(t.Context(), `
		SELECT cron.schedule('mv_relay_daily', '0 0 1 1 *', 'REFRESH MATERIALIZED VIEW CONCURRENTLY app.mv_relay_daily');
		SELECT cron.schedule('mixed', '0 0 1 1 *', 'REFRESH MATERIALIZED VIEW app.mv_relay_daily; SELECT 2');
		SELECT cron.schedule('testnet', '0 0 1 1 *', 'REFRESH MATERIALIZED VIEW testnet.mv_relay_daily')`)
	must(t, err)
	start(t, db, folderOf(t, inherited))
	expect(t, db, scheduled, "mixed testnet")
	expect(t, db, "SELECT trim(command) FROM cron.job WHERE jobname = 'mixed'", "SELECT 2")

	r = start(t, db, folderOf(t, jobsFile("@every 1s", map[string]string{"refused": "SELECT 1"})))
	if a := awaitRun(t, r, "refused"); a.Runner != byQueue {
		t.Errorf("a schedule that pg_cron refuses: %+v", a)
	}

	const theirs = `SET search_path = "testnet", public; SELECT 1`
	_, err = db.Pool.Exec(t.Context(), "SELECT cron.schedule('shared', '0 0 1 1 *', $1)", theirs)
	must(t, err)
	r = start(t, db, folderOf(t, jobsFile("@yearly", map[string]string{"shared": "SELECT 2"})))
	if a := statusOf(t, r, "shared"); a.Runner != byQueue {
		t.Errorf("a name that another instance's job has: %+v", a)
	}
	start(t, db, folderOf(t, inherited))
	expect(t, db, "SELECT command FROM cron.job WHERE jobname = 'shared'", theirs)
}
