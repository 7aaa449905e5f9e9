package feedapi_test

import (
	"bufio"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/feedapi"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

type site struct {
	t     *testing.T
	api   *feedapi.API
	url   string
	store func(height int64)
}

func newSite(t *testing.T) site {
	t.Parallel()
	notes := declared.New(config.Event{Name: "notes", Types: []string{"note"}})
	db := eventstest.Open(t, notes)
	api := feedapi.New(feed.New(db, app.Tables), slog.New(slog.DiscardHandler))
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	t.Cleanup(api.Close)
	return site{t, api, server.URL, func(height int64) { eventstest.Store(t, db, notes, eventstest.Block(height, "note")) }}
}

func (s site) get(query string, headers http.Header) (status int, body io.Reader) {
	request, _ := http.NewRequestWithContext(s.t.Context(), http.MethodGet, s.url+"?"+query, nil)
	request.Header = headers
	reply, err := http.DefaultClient.Do(request)
	eventstest.Must(s.t, err)
	s.t.Cleanup(func() { _ = reply.Body.Close() })
	return reply.StatusCode, reply.Body
}

const (
	first  = `{"seq":1000,"table":"notes","from":9,"to":9,"rows":[]}`
	second = `{"seq":2000,"table":"notes","from":4,"to":4,"rows":[]}`
)

func TestPages(t *testing.T) {
	s := newSite(t)
	s.store(9)
	s.store(4)
	for _, c := range []struct {
		query  string
		status int
		want   string
	}{
		{"", 200, `{"next":2000,"more":false,"messages":[` + first + "," + second + "]}"},
		{"limit=1&table=Notes", 200, `{"next":1000,"more":true,"messages":[` + first + "]}"},
		{"after=1000&wait=60s&limit=5000", 200, `"messages":[` + second + "]}"},
		{"after=now&wait=30ms", 200, `{"next":2000,"more":false,"messages":[]}`},
		{"after=2001", 409, "it ends at 2000"},
		{"table=pg_authid", 404, "the tables are notes"},
		{"table=%00%ff", 404, "no such table"},
		{"after=-1", 400, "0 for the start"},
		{"since=5", 400, "no parameter"},
		{"wait=1h", 400, "up to 60s"},
		{"limit=0", 400, "1 or more"},
	} {
		status, body := s.get(c.query, http.Header{})
		got, _ := io.ReadAll(body)
		if status != c.status || !strings.Contains(string(got), c.want) {
			t.Errorf("%s gave %d %s, want %d %s", c.query, status, got, c.status, c.want)
		}
	}
}

func TestEventsResumeFromTheLastIDAndEndWithTheServer(t *testing.T) {
	s := newSite(t)
	s.store(9)
	_, body := s.get("after=0", http.Header{"Accept": {"text/event-stream"}, "Last-Event-Id": {"1000"}})
	s.store(4)
	lines := bufio.NewScanner(body)
	for _, want := range []string{"id: 1000", "", "id: 2000", "data: " + second, ""} {
		if !lines.Scan() || lines.Text() != want {
			t.Fatalf("got the line %q, want %q", lines.Text(), want)
		}
	}
	for range feedapi.MaxClients - 1 {
		s.get("follow&after=now", http.Header{})
	}
	if status, _ := s.get("", http.Header{}); status != http.StatusServiceUnavailable {
		t.Errorf("a client past the limit got %d", status)
	}
	s.api.Close()
	if lines.Scan() {
		t.Errorf("the stream goes on with %q", lines.Text())
	}
}
