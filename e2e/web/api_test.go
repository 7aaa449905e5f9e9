package web

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

type object map[string]json.RawMessage

// wantFields checks that an object has exactly these fields. One that ends in "?" may be absent.
func wantFields(t *testing.T, raw json.RawMessage, fields string) object {
	t.Helper()
	o := decode[object](t, string(raw))
	var want []string
	for field := range strings.FieldsSeq(fields) {
		if name, optional := strings.CutSuffix(field, "?"); !optional || o[name] != nil {
			want = append(want, name)
		}
	}
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(o)); !slices.Equal(got, want) {
		t.Errorf("fields\n got %v\nwant %v", got, want)
	}
	return o
}

func first(t *testing.T, list json.RawMessage) json.RawMessage {
	t.Helper()
	return decode[[]json.RawMessage](t, string(list))[0]
}

func TestStatusHistoryAndMetricsOnTheRecordedRun(t *testing.T) {
	t.Parallel()
	const key, token = "sk-live-0123456789", "operator-token"
	node := simtest.Node(t, simtest.Recording(t), sim.NodeOptions{Path: "/" + key, Earliest: 57})
	node.Inject(sim.Rule{Fault: sim.NullResults, From: 78, To: 78}) // 200 of the 727 rows
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Setenv("WEB_TOKEN", token)
	b.Configure(harness.Network(harness.RPC(node.URL())), "indexer: {start_height: 55, end_height: 154, failure_max_retries: 1}")
	s := open(t, b.Start("-stay"))

	body := s.await("/api/status", 200, `"state":"done"`, `"permanent_count":1`, `"app.relay_payments":527`, `"total_rows":527`)
	status := wantFields(t, []byte(body), `chain_id chain_genesis chain_genesis_time tip_time start_height end_height tip blocks_per_sec
		generated_at endpoints handlers current_run lifetime_stats recent_runs db_size_bytes state lag problems`)
	endpoint := wantFields(t, first(t, status["endpoints"]), "url kind earliest earliest_time latest latest_time disabled reason? metrics name health")
	wantFields(t, endpoint["metrics"], "in_flight max_in_flight total_requests total_errors requests_per_sec latency_p50_ms latency_p95_ms latency_p99_ms")
	wantFields(t, status["current_run"], "id started_at last_heartbeat duration_sec blocks_indexed rows_written")
	wantFields(t, status["lifetime_stats"], "first_started_at total_seconds total_blocks total_rows total_runs")
	handler := wantFields(t, first(t, status["handlers"]), `name event_types ranges gaps window_pct chain_pct covered_start covered_end
		data_from data_to row_counts failure_count retrying_count permanent_count max_retries failed_ranges`)
	for field, want := range map[string]string{
		"ranges": `[{"from":57,"to":77},{"from":79,"to":154}]`, "gaps": `[{"from":55,"to":56}]`, "failed_ranges": `[{"from":78,"to":78}]`,
		"window_pct": "97", "covered_start": "57", "covered_end": "154", "failure_count": "1", "retrying_count": "0", "max_retries": "1",
		"row_counts": `{"app.chains":3,"app.providers":5,"app.relay_payments":527}`, "event_types": `["lava_relay_payment"]`,
	} {
		if got := string(handler[field]); got != want {
			t.Errorf("%s is %s, want %s", field, got, want)
		}
	}

	history := s.await("/api/history?idx=0&url=ignored", 200, `"at"`)
	wantFields(t, first(t, []byte(history)), "at in_flight requests_per_sec latency_p50_ms latency_p99_ms total_errors")
	for path, want := range map[string]string{
		"/healthz": "200 ok", "/readyz": "200 ok", "/api/snapshotters": "200 []\n", "/api/ui-config": `200 {"graphql_enabled":false}`,
		"/api/history?url=" + url.QueryEscape(decode[string](t, string(endpoint["url"]))): "200 [{",
		"/api/history": "400", "/api/history?idx=1": "400", "/api/history?idx=x": "400", "/api/history?url=other": "404",
		"/graphql": "404", "/nothing": "404", "/page/nothing.js": "404",
	} {
		if code, body := s.get(path); !strings.HasPrefix(fmt.Sprint(code, " ", body), want) {
			t.Errorf("%s: %d %s", path, code, body)
		}
	}
	if code, _ := s.send(http.MethodPost, "/api/status", "", nil); code != http.StatusOK {
		t.Errorf("lava-indexer's routes take any method, but POST got %d", code)
	}

	metrics := s.await("/metrics", 200, `basalt_heights{handler="lava_relay_payment",state="indexed"} 97`, "basalt_rows_written_total 527",
		`basalt_heights{handler="lava_relay_payment",state="unreachable"} 2`, `basalt_dead_letters{state="permanent"} 1`)
	rules, err := os.ReadFile(filepath.Join(harness.Root(t), "deploy/prometheus/alerts.yml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range regexp.MustCompile(`basalt_\w+`).FindAllString(string(rules), -1) {
		if !strings.Contains(metrics, "# TYPE "+name+" ") && name != "basalt_snapshot_dates" { // which the snapshot test reads
			t.Errorf("an alert rule uses %s, which is not exported", name)
		}
	}
	for _, path := range []string{"/api/status", "/metrics", "/page/state", "/api/monitor/snapshot"} {
		if _, body := s.get(path); strings.Contains(body, key) || strings.Contains(body, token) {
			t.Errorf("%s shows a secret", path)
		}
	}

	node.Heal()
	const retry = `{"op":"retry_dead"}`
	if code, body := s.send(http.MethodPost, "/api/monitor/do", retry, nil); code != http.StatusForbidden {
		t.Errorf("a command without the token: %d %s", code, body)
	}
	s.send(http.MethodPost, "/api/monitor/do", retry, http.Header{"Authorization": {"Bearer " + token}})
	s.await("/api/status", 200, `"ranges":[{"from":57,"to":154}]`, `"failure_count":0`)
	s.await("/api/monitor/data", 200, `"cu":2174770,"relays":177473`)
	if _, found := s.send(http.MethodPost, "/api/monitor/inspect", `{"handler":"lava_relay_payment","heights":{"from":78,"to":83}}`, nil); !strings.Contains(found, `"rows":319`) {
		t.Errorf("inspect: %s", found)
	}
	s.Stop()
}

func TestReadinessNamesEachFaultAndRecovers(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Tip: 20, TipTime: time.Now().Add(-time.Hour)})
	node, database := simtest.Node(t, chain, sim.NodeOptions{}), pgtest.URL(t)
	b := harness.New(t)
	b.UseDatabase(database)
	b.Configure(harness.Network(harness.RPC(node.URL())), "indexer: {tip_poll_interval: 100ms}")
	s := open(t, b.Start())

	s.await("/readyz", 503, "the tip has stalled: block 20 is 1h0m")
	s.Until("a moving tip to count as ready", func() bool {
		chain.Advance(1)
		code, _ := s.get("/readyz")
		return code == http.StatusOK
	})

	name, _ := url.Parse(database)
	admin := harness.Connect(t, pgtest.URL(t))
	admin.Exec("ALTER DATABASE " + path.Base(name.Path) + " ALLOW_CONNECTIONS false")
	admin.Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", path.Base(name.Path))
	node.Inject(sim.Rule{Fault: sim.ServerError})
	s.await("/readyz", 503, "the database is away: ", "no node answers: ")
	s.await("/metrics", 200, "basalt_database_up 0", "basalt_ready 0")
	s.await("/api/status", 200, `"disabled":true,"reason":"`)
	s.await("/healthz", 200, "ok")

	admin.Exec("ALTER DATABASE " + path.Base(name.Path) + " ALLOW_CONNECTIONS true")
	node.Heal()
	s.await("/readyz", 200, "ok")

	readOnly := func(on string) {
		admin.Exec("ALTER DATABASE " + path.Base(name.Path) + " SET default_transaction_read_only = " + on)
		admin.Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1", path.Base(name.Path))
		chain.Advance(1)
	}
	readOnly("on")
	s.await("/readyz", 503, "the database does not take work: ", "read-only")
	readOnly("off")
	s.await("/readyz", 200, "ok")
	s.Stop()
}

func TestAPortInUseIsExplained(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	b := harness.New(t)
	b.Setenv("WEB_ADDR", taken.Addr().String())
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 20}), sim.NodeOptions{})
	if said := b.Expect(1, "-rpc", node.URL()).Stderr; !strings.Contains(said, taken.Addr().String()+" is in use") || !strings.Contains(said, "WEB_ADDR") {
		t.Errorf("it said: %s", said)
	}
}
