package web

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// pager stands for the services that alerts go to. It refuses calls under /revoked.
type pager struct {
	*httptest.Server
	mu    sync.Mutex
	calls strings.Builder
}

func newPager(t *testing.T) *pager {
	p := &pager{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		p.mu.Lock()
		defer p.mu.Unlock()
		fmt.Fprintln(&p.calls, r.Method, r.URL.RequestURI(), string(body))
		if strings.HasPrefix(r.URL.Path, "/revoked") {
			http.Error(w, "no service at "+r.URL.Path, http.StatusNotFound)
		}
	}))
	t.Cleanup(p.Close)
	return p
}

// count returns how many of the calls so far have all the words.
func (p *pager) count(words ...string) (calls int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for call := range strings.Lines(p.calls.String()) {
		lacks := func(word string) bool { return !strings.Contains(call, word) }
		if !slices.ContainsFunc(words, lacks) {
			calls++
		}
	}
	return calls
}

func TestAnOperatorIsPagedOnceAndToldWhenItClears(t *testing.T) {
	t.Parallel()
	pager := newPager(t)
	count := pager.count
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 20, TipTime: time.Now()}), sim.NodeOptions{})
	b := harness.New(t)
	b.UseDatabase(pgtest.URL(t))
	b.Configure(harness.Network(harness.RPC(node.URL())), "indexer: {tip_poll_interval: 100ms}", fmt.Sprintf(`alerts:
  after: 0
  heartbeat: {url: %s/beat, interval: 1s}
  webhooks: [{url: %[1]s/json}, {url: %[1]s/slack, format: slack}, {url: %[1]s/discord, format: discord}, {url: %[1]s/revoked/T0PSECRET}]`, pager.URL))

	trial := b.Expect(1, "alerts", "test")
	if strings.Count(trial.Stdout, "delivered") != 4 || !strings.Contains(trial.Stdout, "http 404: no service") || count(`"status":"test"`) != 2 {
		t.Errorf("alerts test:\n%s", trial.Output())
	}
	b.Expect(3, "status", "-check")

	s := open(t, b.Start())
	s.Until("a heartbeat", func() bool { return count("GET /beat") > 1 })
	b.MustRun("status", "-check")

	node.Inject(sim.Rule{Fault: sim.ServerError})
	messages := []string{`POST /json {"status":"firing"`, `POST /slack {"text":"🔴`, `POST /discord?wait=true {"content":"🔴`}
	each := func() bool { return count(messages[0]) > 0 && count(messages[1]) > 0 && count(messages[2]) > 0 }
	s.Until("the page", each)
	beats := count("GET /beat")
	s.await("/api/status", 200, `"kind":"alert_undelivered"`)
	check := b.Expect(3, "status", "-check")
	if !strings.Contains(check.Stdout, "no node answers") || count("GET /beat") != beats {
		t.Errorf("after %d more heartbeats, status -check says:\n%s", count("GET /beat")-beats, check.Stdout)
	}

	node.Heal()
	s.Until("the all-clear", func() bool { return count(`/json {"status":"resolved"`) > 0 && count("GET /beat") > beats })
	_, metrics := s.get("/metrics")
	s.Stop()
	for _, message := range messages {
		if count(message) != 1 {
			t.Errorf("%s came %d times", message, count(message))
		}
	}
	if strings.Contains(trial.Output()+check.Output()+metrics+s.Log(), "T0PSECRET") {
		t.Error("a webhook's URL was shown")
	}
}
