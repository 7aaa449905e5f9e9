package web

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// oneSlot is a node whose knee is at 1, on a chain of empty blocks.
func oneSlot(t *testing.T) *sim.Node {
	chain := sim.NewChain(sim.ChainOptions{Tip: 1_000_000, Shape: sim.Shape{EmptyShare: 1, Payments: 1, Providers: 1, Bodies: 1}})
	return simtest.Node(t, chain, sim.NodeOptions{Slots: 1, CallCost: 20 * time.Millisecond, Path: "/sk-live-0123456789"})
}

func TestBenchmarkPrintsTheTableWithoutADatabase(t *testing.T) {
	t.Parallel()
	b, node := harness.New(t), oneSlot(t)
	out := b.MustRun("-rpc", node.URL(), "-benchmark", "-concurrency", "1-2").Stdout
	table := regexp.MustCompile(`^=== 127\.0\.0\.1:\d+#\w+ ===
concurrency   req/s      p50       p99       errors  recommendation
1 +[\d.]+ +\d+ms +\d+ms +0 +↗ gaining
2 +[\d.]+ +\d+ms +\d+ms +0 +[≈↘↗] .*
(?s:.*)Recommended:
  indexer.fetch_workers: [12]
`)
	if !table.MatchString(out) {
		t.Errorf("it printed:\n%s", out)
	}
	if _, err := os.Stat(b.DataDir); err == nil {
		t.Error("it made a data directory")
	}

	b.Expect(2, "-benchmark", "-rpc", node.URL(), "-batch", "0")
	node.Inject(sim.Rule{Fault: sim.ServerError})
	failed := b.Expect(1, "-benchmark", "-rpc", node.URL(), "-json")
	if run := decode[monitor.BenchRun](t, failed.Stdout); run.State != monitor.BenchFailed || strings.Contains(failed.Output(), "sk-live") {
		t.Errorf("on a node that is down: %s", failed.Output())
	}
}

func TestIndexingYieldsToTheBenchmarkAndTakesItsAdvice(t *testing.T) {
	t.Parallel()
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Setenv("WEB_TOKEN", "operator-token")
	b.Configure("network: {endpoints: [{name: slow, url: '"+oneSlot(t).URL()+"'}]}", "indexer: {fetch_workers: 5, fetch_batch_size: 20}")
	s := open(t, b.Start())
	command := func(body string) {
		t.Helper()
		if code, said := s.send(http.MethodPost, "/api/monitor/do", body, http.Header{"Authorization": {"Bearer operator-token"}}); code != http.StatusOK {
			t.Fatalf("%s: %s", body, said)
		}
	}
	s.await("/api/monitor/snapshot", 200, `"state":"backfilling"`)
	command(`{"op":"start_benchmark","plan":{"endpoints":["slow"],"batch_size":7,"min_concurrency":1,"max_concurrency":4}}`)
	s.await("/api/monitor/snapshot", 200, `"state":"benchmarking"`, `"busy":0`)
	advice := decode[monitor.Benchmark](t, s.await("/api/monitor/benchmark", 200, `"state":"done"`)).Current.Advice
	command(`{"op":"apply_benchmark"}`)
	after := decode[monitor.Status](t, s.await("/api/monitor/snapshot", 200, `"state":"backfilling"`, `"batch_size":7`))
	if after.Workers.Count != advice.Workers || after.Endpoints[0].Limit != advice.Limits[0].MaxInFlight {
		t.Errorf("advice %+v, but workers %+v and limit %d", advice, after.Workers, after.Endpoints[0].Limit)
	}
}
