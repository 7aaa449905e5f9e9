package indexing_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
)

func (s *site) status() (status monitor.Status) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.MustRun("status", "-json").Stdout), &status); err != nil {
		s.t.Fatal(err)
	}
	return status
}

func (s *site) says(code int, command string, want ...string) {
	s.t.Helper()
	wantText(s.t, s.Expect(code, strings.Fields(command)...).Output(), want...)
}

func TestARunningProcessIsOperatedFromAShell(t *testing.T) {
	s := newSite(t, 100)
	s.Configure(fmt.Sprintf("network: {endpoints: [{kind: rpc, name: one, url: %q}, {kind: rpc, name: two, url: %q}]}",
		s.node(sim.NodeOptions{}).URL(), s.node(sim.NodeOptions{}).URL()), "web: {token: the-operators-token}")
	s.says(1, "pause", "no running Basalt")
	p := s.Start()
	p.Until("the backfill", s.covers(100))

	s.says(0, "pause", "Indexing is paused.")
	s.chain.Advance(20)
	p.Until("the new tip", func() bool { return s.status().Chain.Tip == 120 })
	s.says(0, "fetch-first 91-110 -json", `"count": 10`)
	s.says(0, "workers 3", "Fetching with 3 workers.")
	s.says(0, "endpoint disable two", "two is disabled")
	if now := s.status(); now.State != monitor.Paused || now.Workers.Count != 3 || now.Endpoints[1].Health != monitor.Disabled || s.db.Covered(payments) != 100 {
		t.Errorf("%s with %+v, and the endpoint is %s", now.State, now.Workers, now.Endpoints[1].Health)
	}
	s.says(0, "endpoint enable two", "two is enabled")
	s.says(0, "endpoint probe two", "two passed its probe")

	// Over TCP the token is needed, and is taken only from a config that is named.
	s.says(1, "resume "+p.WebURL(), "token")
	s.says(0, "resume -config config.yml "+p.WebURL(), "Indexing has resumed.")
	p.Until("the new blocks", s.covers(120))

	s.says(2, "benchmark apply", "invalid request")
	s.says(0, "benchmark start -endpoint one", "Measuring")
	s.says(0, "benchmark cancel", "cancelled")

	s.says(2, "workers", "an argument is missing", "N [NAME or URL]")
	s.says(2, "workers many", "whole number")
	s.says(2, "workers 100000", "indexer.hard_max")
	s.says(2, "fetch-first 9-1", "FROM-TO")
	s.says(1, "endpoint disable three", "basalt status lists the names")
	s.says(1, "snapshot retry supply 2024-02-17", "snapshots are not available")
	p.Stop()
}

func TestDeadLettersAreChosenInOneWay(t *testing.T) {
	s := newSite(t, 10)
	s.use("", s.node(sim.NodeOptions{}))
	s.Setenv("WEB_TOKEN", "the-operators-token")
	p := s.Start()
	p.Until("the backfill", s.covers(10))
	s.db.Exec(`INSERT INTO app.indexer_failures (handler, height, reason, permanent)
		SELECT 'retired', height, 'slow', true FROM generate_series(101, 110) height`)
	wantOpen := func(after, want string) {
		t.Helper()
		if open := harness.Column[int64](s.db, `SELECT height - 100 FROM app.indexer_failures WHERE dismissed_at IS NULL ORDER BY 1`); fmt.Sprint(open) != want {
			t.Fatalf("after %s the open letters are %v, want %s", after, open, want)
		}
	}
	s.says(2, "dead dismiss", "say which")
	s.says(2, "dead dismiss -dismissed", "say which")
	s.says(0, "dead dismiss 101 103", "Dismissed 2 dead letters.")
	wantOpen("the commands", "[2 4 5 6 7 8 9 10]")

	for _, c := range []struct {
		selection string
		status    int
		open      string
	}{
		{`,"dead":{"all":false}`, 400, "[2 4 5 6 7 8 9 10]"},
		{`,"dead":{"heights":[]}`, 400, "[2 4 5 6 7 8 9 10]"},
		{`,"dead":{"heights":[{"from":102,"to":102},{"from":104,"to":104}]}`, 200, "[5 6 7 8 9 10]"},
		// As released, a filter's ranges must all hold, and no selection at all is every letter.
		{`,"dead":{"filter":"105-107 107-109"}`, 200, "[5 6 8 9 10]"},
		{``, 200, "[]"},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, p.WebURL()+"/api/monitor/do", strings.NewReader(`{"op":"dismiss_dead"`+c.selection+`}`))
		request.Header.Set("Authorization", "Bearer the-operators-token")
		reply, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		reply.Body.Close()
		if reply.StatusCode != c.status {
			t.Errorf("%s: HTTP %d, want %d", c.selection, reply.StatusCode, c.status)
		}
		wantOpen(c.selection, c.open)
	}
}
