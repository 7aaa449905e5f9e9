package indexing_test

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
)

// The nodes quote each request back in their errors, as some gateways do. Every secret holds the marker.
func TestSecretsStayInside(t *testing.T) {
	const marker = "S3CR3T"
	s := newSite(t, 200)
	bad := s.busy(100)
	var endpoints []harness.Endpoint
	for _, kind := range []string{"rpc", "rest", "rpc"} {
		node := s.node(sim.NodeOptions{Path: "/v1/path" + marker + "key", Headers: http.Header{"X-Api-Key": {"header" + marker}}})
		node.Inject(sim.Rule{Fault: sim.Reflect, From: bad, To: bad})
		if len(endpoints) == 2 {
			node.Inject(sim.Rule{Fault: sim.Reflect}) // its probes and its websocket fail too
		}
		address := strings.Replace(node.URL(), "//", "//user"+marker+":p%40ss"+marker+"@", 1) + "?apikey=query%2B" + marker
		endpoints = append(endpoints, harness.Endpoint(fmt.Sprintf("{kind: %s, url: %q, headers: {x-api-key: header%s}}", kind, address, marker)))
	}
	s.Configure(harness.Network(endpoints...), "log: {level: debug}", "web: {token: token"+marker+"0123456789}")
	database, _ := url.Parse(s.db.URL)
	if _, given := database.User.Password(); !given {
		config, _ := pgx.ParseConfig(s.db.URL)
		database.User = url.UserPassword(config.User, "database"+marker)
	}
	s.UseDatabase(database.String())

	p := s.Start()
	p.Until("the dead letter", func() bool { return s.covers(199)() && len(s.letters()) > 0 })
	shown := map[string]string{}
	for _, route := range []string{"/", "/api/status", "/api/snapshotters", "/api/history?idx=0", "/readyz", "/metrics"} {
		shown[route] = get(t, p.WebURL()+route)
	}
	for _, command := range []string{"status", "status -json", "dead list", "dead list -json", "config check", "verify -sample 5",
		fmt.Sprintf("reindex -from %d -to %[1]d", bad), fmt.Sprintf("events -from %d -to %[1]d", bad)} {
		shown[command] = s.Run(strings.Fields(command)...).Output()
	}
	shown["the log"] = p.Stop().Output()
	shown["the database"] = dump(t, s.db.URL)
	database.Path += "_absent"
	s.UseDatabase(database.String())
	shown["a failed connection"] = s.Expect(1, "dead", "list").Output()

	wantText(t, shown["the database"], "no route for")
	wantText(t, shown["dead list"], "no route for")
	basicAuth := base64.StdEncoding.EncodeToString([]byte("user" + marker + ":p@ss" + marker))
	for where, text := range shown {
		for _, secret := range []string{marker, basicAuth, "\x1b[2J"} {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s shows %q", where, text[max(0, at-120):min(len(text), at+60)])
			}
		}
	}
}

func get(t *testing.T, url string) string {
	t.Helper()
	reply, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func dump(t *testing.T, databaseURL string) string {
	t.Helper()
	program, err := embedded.Program("pg_dump")
	if err != nil {
		t.Fatal(err)
	}
	all, err := exec.Command(program, databaseURL).Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(all)
}
