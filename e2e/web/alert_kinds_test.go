package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// watched is a Basalt that has stored its chain, and pages at once.
type watched struct {
	site
	basalt   *harness.Basalt
	chain    *sim.Chain
	node     *sim.Node
	database *pgproxy.Proxy
	pager    *pager
}

func watch(t *testing.T, settings string) watched {
	t.Parallel()
	w := watched{basalt: harness.New(t), pager: newPager(t)}
	w.chain = sim.NewChain(sim.ChainOptions{Tip: 20, TipTime: time.Now().Add(-time.Hour)})
	w.node = simtest.Node(t, w.chain, sim.NodeOptions{})
	var err error
	w.database, err = pgproxy.Start(pgtest.URL(t), 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.database.Close)
	w.basalt.UseDatabase(w.database.URL)
	alerts := fmt.Sprintf("alerts: {after: 0, webhooks: [{url: %s}]}", w.pager.URL)
	w.basalt.Configure(harness.Network(harness.RPC(w.node.URL())), alerts, settings)
	w.site = open(t, w.basalt.Start())
	w.await("/api/status", 200, `"ranges":[{"from":1,"to":20}]`)
	return w
}

// isPaged waits for a message about the kind of problem, with the status "firing" or "resolved".
func (w watched) isPaged(status string, kind monitor.ProblemKind) {
	w.t.Helper()
	w.Until(fmt.Sprintf("%s to be %s", kind, status), func() bool {
		return w.pager.count(`"status":"`+status+`"`, `"kind":"`+string(kind)+`"`) > 0
	})
}

func TestAStallAndALongPausePage(t *testing.T) {
	w := watch(t, "indexer: {stall_timeout: 2s, tip_poll_interval: 100ms}")
	w.isPaged("firing", monitor.TipStalled)
	w.Until("the stall's all-clear", func() bool {
		w.chain.Advance(1)
		return w.pager.count(`"status":"resolved"`, string(monitor.TipStalled)) > 0
	})
	w.basalt.MustRun("pause")
	w.isPaged("firing", monitor.LongPause)
	w.basalt.MustRun("resume")
	w.isPaged("resolved", monitor.LongPause)
}

func TestLagPages(t *testing.T) {
	w := watch(t, "indexer: {tip_poll_interval: 100ms}")
	user, err := pgx.Connect(t.Context(), w.database.URL)
	if err != nil {
		t.Fatal(err)
	}
	_, err = user.Exec(t.Context(), "BEGIN; LOCK app.relay_payments")
	if err != nil {
		t.Fatal(err)
	}
	w.chain.Advance(200)
	w.isPaged("firing", monitor.Lagging)
	_ = user.Close(t.Context())
	w.isPaged("resolved", monitor.Lagging)
}

func TestNewDeadLettersPage(t *testing.T) {
	w := watch(t, "indexer: {tip_poll_interval: 100ms}")
	w.node.Inject(sim.Rule{Fault: sim.MissingResults, From: 25, To: 25})
	w.chain.Advance(10)
	w.isPaged("firing", monitor.OpenDeadLetters)
	w.basalt.MustRun("dead", "dismiss", "-height", "25")
	w.isPaged("resolved", monitor.OpenDeadLetters)
}

func TestARewindPages(t *testing.T) {
	w := watch(t, "indexer: {tip_poll_interval: 100ms}")
	w.node.Switch(w.chain.Fork(15, 25))
	w.isPaged("firing", monitor.Rewound)
}

func TestALostDatabasePages(t *testing.T) {
	w := watch(t, "indexer: {tip_poll_interval: 100ms}")
	w.database.Freeze() // so that Close ends the open connections too
	w.database.Close()
	w.chain.Advance(1)
	w.isPaged("firing", monitor.DatabaseAway)
}

func TestASinkThatIsDownPages(t *testing.T) {
	var isUp atomic.Bool
	sink := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !isUp.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(sink.Close)
	w := watch(t, fmt.Sprintf("sinks: [{name: app, url: %s, secret: whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY=, retry_delay: 100ms}]", sink.URL))
	w.isPaged("firing", monitor.SinkDown)
	isUp.Store(true)
	w.isPaged("resolved", monitor.SinkDown)
}
