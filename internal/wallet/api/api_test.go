package api_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet/api"
)

var alice = wallettest.Wallet(1)

type server struct {
	*wallettest.Rig
	t      *testing.T
	routes []api.Route
	mux    *http.ServeMux
}

func newServer(t *testing.T) server {
	r := wallettest.New(t)
	s := server{r, t, (&api.API{Store: r.Store, Admin: r.Admin, Do: ops.Table{Wallets: r.Service}.Do, Log: slog.New(slog.NewTextHandler(t.Output(), nil))}).Routes(), http.NewServeMux()}
	for _, route := range s.routes {
		s.mux.Handle(route.Pattern, route.Handler)
	}
	return s
}

// call takes a request as "METHOD path body", with paths below /api/wallets and ~ for Alice's.
func (s server) call(request string, status int) []byte {
	s.t.Helper()
	parts := append(strings.SplitN(strings.ReplaceAll(request, "~", "/ethereum/"+strings.ToUpper(alice.Wallet)), " ", 3), "", "")
	reply := httptest.NewRecorder()
	s.mux.ServeHTTP(reply, httptest.NewRequest(parts[0], "/api/wallets"+parts[1], strings.NewReader(parts[2])))
	if reply.Code != status {
		s.t.Fatalf("%.100s: %d %s, want %d", request, reply.Code, reply.Body, status)
	}
	return reply.Body.Bytes()
}

func TestChanges(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	add := fmt.Sprintf(`POST  {"wallet": %q, "chain": 1, "label": "100%% cold"}`, alice.Wallet)
	for _, step := range []struct {
		request string
		status  int
		has     string
	}{
		{"GET", 200, `{"items":[]}`},
		{"GET ~/signals", 404, "not a tracked wallet"},
		{"PUT ~/blacklist", 404, ""},
		{add, 201, `"state":"queued"`},
		{add, 200, `"label":"100% cold"`},
		{`POST  {"wallet": "0x12"}`, 400, "40 hex digits"},
		{`POST  {"adress": "x"}`, 400, "adress"},
		{`POST  {} {}`, 400, "more follows"},
		{`POST  `, 400, "missing"},
		{`POST  {"label": "` + strings.Repeat("x", 1<<16), 413, "64 KiB"},
		{"GET ?q=0%25+COLD&chain=eth&state=queued", 200, alice.Wallet},
		{"GET ?q=%25%25'%00", 200, `{"items":[]}`},
		{"GET ?state=happy", 400, "want queued"},
		{"GET ?limit=1001", 400, "from 1 to 1000"},
		{"GET ~/lots?cursor=MSAA", 400, "not a cursor"},
		{"GET /bitcoin/x", 400, "unknown chain"},
		{`PUT ~/blacklist {"reason": "a bot"}`, 200, `"state":"blacklisted","reason":"a bot"`},
		{"POST ~/resync", 409, "a bot"},
		{"POST ~/reindex", 409, ""},
		{"DELETE ~/blacklist", 200, `"state":"queued"`},
		{`POST ~/reindex {"since": "2999-01-01"}`, 400, "future"},
		{`POST ~/reindex {"since": "all"}`, 202, `"reindexing":true`},
		{"POST /reindex", 202, `"left":1`},
		{"POST ~/resync", 202, ""},
		{"DELETE ~", 200, `"state":"removed"`},
		{"DELETE ~", 404, ""},
		{"GET /reindex", 200, `"left":0`},
	} {
		if reply := s.call(step.request, step.status); !strings.Contains(string(reply), step.has) {
			t.Errorf("%.100s: %s lacks %s", step.request, reply, step.has)
		}
	}
}

type schema struct {
	Ref        string   `yaml:"$ref"`
	AllOf      []schema `yaml:"allOf"`
	Properties map[string]yaml.Node
}

type document struct {
	Paths      map[string]map[string]yaml.Node
	Components struct{ Schemas map[string]schema }
}

func (d document) fields(name string) []string {
	s := d.Components.Schemas[name]
	fields := slices.Collect(maps.Keys(s.Properties))
	for _, part := range s.AllOf {
		fields = append(fields, d.fields(strings.TrimPrefix(part.Ref, "#/components/schemas/"))...)
	}
	return slices.Sorted(slices.Values(fields))
}

func TestListsArePagedAndMatchTheOpenAPIFile(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	for n := range int64(7) { // Several to a block, so that pages end inside one.
		token := fmt.Sprint("T", n%3)
		s.Chain.Append(wallettest.Move(alice, 970+n/4, fmt.Sprint("buy", n), token, 10), wallettest.Move(alice, 990+n/4, fmt.Sprint("sale", n), token, -6))
	}
	s.Track(alice, wallettest.Wallet(2), wallettest.Wallet(3))
	s.Run()
	s.Settle()

	var doc document
	s.Must(yaml.Unmarshal(s.call("GET /openapi.yaml", 200), &doc))
	operations := 0
	for _, methods := range doc.Paths {
		delete(methods, "parameters")
		operations += len(methods)
	}
	for _, route := range s.routes {
		method, path, _ := strings.Cut(route.Pattern, " ")
		var operation struct{ Security []yaml.Node }
		node, described := doc.Paths[path][strings.ToLower(method)]
		if !described || node.Decode(&operation) != nil || route.Changes != (method != "GET") || route.Changes != (len(operation.Security) > 0) {
			t.Errorf("%s and its description disagree", route.Pattern)
		}
	}
	if operations != len(s.routes) {
		t.Errorf("%d operations are described, and %d served", operations, len(s.routes))
	}

	for path, want := range map[string]struct {
		schema string
		items  int
	}{
		"": {"Wallet", 3}, "~/positions": {"Position", 3}, "~/actions": {"Action", 14}, "~/signals": {"Signal", 14},
		"~/lots": {"Booking", 14}, "~/open-lots": {"OpenLot", 4}, "~/performance": {"Performance", 6},
		"~/disposals": {"Disposal", 10},
	} {
		seen := map[string]bool{}
		for cursor, more := "", true; more; {
			var page struct {
				Items []map[string]json.RawMessage
				Next  string
			}
			s.Must(json.Unmarshal(s.call("GET "+path+"?limit=2&cursor="+cursor, 200), &page))
			for _, item := range page.Items {
				if got := slices.Sorted(maps.Keys(item)); seen[fmt.Sprint(item)] || !slices.Equal(got, doc.fields(want.schema)) {
					t.Fatalf("%s repeats an item, or has the fields %s where the file has %s", path, got, doc.fields(want.schema))
				}
				seen[fmt.Sprint(item)] = true
			}
			cursor, more = page.Next, page.Next != ""
		}
		if len(seen) != want.items {
			t.Errorf("%s has %d items, want %d", path, len(seen), want.items)
		}
	}
}
