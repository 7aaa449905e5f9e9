package web

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

func ask(s *Server, path, authorization string, body io.Reader) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, path, body)
	r.Header.Set("Authorization", authorization)
	s.ServeHTTP(w, r)
	return w
}

func newServer(opts Options) *Server {
	opts.Monitor, opts.Log = struct{ monitor.Monitor }{}, slog.New(slog.DiscardHandler) // these routes never ask the monitor
	return New(opts)
}

func TestAMountedRouteCanRequireTheToken(t *testing.T) {
	for _, c := range []struct {
		token, sent string
		want        int
	}{
		{"", "", 403}, {"", "Bearer ", 403}, {"s3cret", "", 401}, {"s3cret", "Basic s3cret", 401},
		{"s3cret", "Bearer s3cret2", 401}, {"s3cret", "bearer s3cret", 204}, {" ", "Bearer  ", 401},
	} {
		s := newServer(Options{Token: c.token})
		s.Handle("POST /change", s.RequireToken(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })))
		if got := ask(s, "/change", c.sent, nil); got.Code != c.want {
			t.Errorf("%+v: %d %s", c, got.Code, got.Body)
		}
	}
}

func TestTheProxyKeepsTheTokenAndBoundsTheBody(t *testing.T) {
	sidecar := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		writeText(w, r.URL.RequestURI()+" "+r.Header.Get("Authorization")+string(body))
	}))
	defer sidecar.Close()
	s := newServer(Options{GraphQL: GraphQL{Enabled: true, Upstream: sidecar.URL}})
	if got := ask(s, "/graphql/stream?a=1", "Bearer s3cret", strings.NewReader("{}")).Body.String(); got != "/graphql/stream?a=1 {}" {
		t.Errorf("the sidecar got %q", got)
	}
	ofUnknownLength := io.MultiReader(strings.NewReader(strings.Repeat(" ", maxQueryBytes+1)))
	if got := ask(s, "/graphql", "", ofUnknownLength); got.Code != http.StatusRequestEntityTooLarge {
		t.Errorf("%d %.80s", got.Code, got.Body)
	}
}

// This only compares addresses; it connects to none.
func TestOnlyPrivateUpstreamsPass(t *testing.T) {
	for address, want := range map[string]error{
		"127.0.0.1:5000": nil, "[::1]:5000": nil, "172.18.0.3:5000": nil, "[fd00::2]:5000": nil,
		"192.0.2.1:80": errPublicUpstream, "[::ffff:192.0.2.1]:80": errPublicUpstream, "[fe80::1]:80": errPublicUpstream,
	} {
		if got := checkPrivate(address); !errors.Is(got, want) {
			t.Errorf("%s: %v", address, got)
		}
	}
}

func TestCellsCoverTheWindowAndKeepEveryDeadHeight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		from := rapid.Int64Range(1, span.MaxHeight).Draw(t, "from")
		window := span.Range{From: from, To: rapid.Int64Range(from, span.MaxHeight).Draw(t, "to")}
		dead := span.At(rapid.Int64Range(window.From, window.To).Draw(t, "dead"))
		next, seen := window.From, int64(0)
		for _, c := range cells(monitor.Coverage{Window: window, Dead: span.Set{dead}}) {
			if c.From != next || c.Empty() {
				t.Fatalf("the cell %v follows %d", c.Range, next-1)
			}
			next, seen = c.To+1, seen+c.Dead
		}
		if next != window.To+1 || seen != 1 {
			t.Fatalf("the cells end at %d and show %d dead", next-1, seen)
		}
	})
}
