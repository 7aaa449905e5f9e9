// Package limits gives the built binary one more than each limit of the manual allows, under a cap on
// memory and processor time. Limits that lie below its inputs are tried beside their code.
package limits

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const (
	kib = 1 << 10
	mib = 1 << 20

	token   = "a-token-for-tests"
	address = "0x00000000000000000000000000000000000000aa"
)

// capped is a host on which Basalt dies if it maps more memory than that, or computes for 20 s.
// Processor time, unlike the clock, does not depend on what else the machine is doing.
func capped(t *testing.T, mebibytes int) *harness.Basalt {
	if os.Getenv("BASALT_RACE") != "" {
		t.Skip("the race detector maps more than any cap")
	}
	b := harness.New(t)
	b.Program = filepath.Join(b.Dir, "capped")
	script := fmt.Sprintf("#!/bin/sh\nulimit -d %d && ulimit -t 20 && exec '%s' \"$@\"\n", mebibytes*kib, harness.Binary(t))
	if err := os.WriteFile(b.Program, []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	// Go heeds a cgroup's limit by itself, but not this one. Each thread's stack counts too.
	b.Setenv("GOMEMLIMIT", fmt.Sprint(mebibytes/2, "MiB"))
	b.Setenv("GOMAXPROCS", "2")
	return b
}

// list joins n texts, with the number of each in place of its #.
func list(n int, text, separator string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = strings.ReplaceAll(text, "#", fmt.Sprint(i))
	}
	return strings.Join(items, separator)
}

func refuses(t *testing.T, got harness.Result, want string) {
	t.Helper()
	if got.Code < 1 || !strings.Contains(got.Stderr, want) || strings.Contains(got.Stderr, "goroutine ") {
		t.Errorf("exit code %d, want a refusal with %q:\n%.1000s", got.Code, want, got.Stderr)
	}
}

func TestTheCapBites(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux caps what a process maps")
	}
	if got := capped(t, 8).Run("version"); got.Code == 0 {
		t.Error("Basalt ran in 8 MiB")
	}
}

func TestSettings(t *testing.T) {
	number := func(form string) func(int) string { return func(n int) string { return fmt.Sprintf(form, n) } }
	many := func(form, item string) func(int) string {
		return func(n int) string { return fmt.Sprintf(form, list(n, item, ",")) }
	}
	letters := func(form string) func(int) string {
		return func(n int) string { return fmt.Sprintf(form, strings.Repeat("a", n)) }
	}
	const config, jobs = "config.yml", "aggregates/aggregates.yml"
	b := capped(t, 384)
	for _, c := range []struct {
		file    string
		content func(n int) string
		limit   int
		refusal string
	}{
		{config, func(n int) string { return strings.Repeat("#", n) }, mib, "limit of 1 MiB"},
		{config, many("network: {endpoints: [%s]}", "{url: 'http://127.0.0.1/#'}"), 256, "at most 256"},
		{config, number("network: {endpoints: [{url: 'http://127.0.0.1', max_in_flight: %d}]}"), 4096, "to 4096"},
		{config, number("indexer: {fetch_workers: %d}"), 4096, "to 4096"},
		{config, number("indexer: {fetch_batch_size: %d}"), 10_000, "to 10000"},
		{config, number("database: {pool_size: %d}"), 1000, "to 1000"},
		{config, number("database: {silence_timeout: %ds}"), 3600, "100ms to 1h"},
		{config, many("alerts: {webhooks: [%s]}", "'http://127.0.0.1/#'"), 16, "at most 16"},
		{config, many("sinks: [%s]", "{name: s#, url: 'nats://127.0.0.1'}"), 50, "at most 50"},
		{config, number("indexer: {queue_depth: %d}"), 1_000_000, "to 1000000"},
		{config, letters("instance: %s"), 40, "up to 40"},
		{config, letters("events: [{name: %s}]"), 50, "up to 50"},
		{config, many("events: [%s]", "{name: e#}"), 100, "at most 100"},
		{config, many("events: [{name: e, columns: [%s]}]", "{name: c#}"), 200, "at most 200"},
		{config, many("events: [{name: e, where: {%s}}]", "k#: v"), 20, "at most 20"},
		{config, many("events: [{name: e, where: {k: [%s]}}]", "v#"), 10_000, "at most 10000"},
		{config, number("wallets: {providers: [{type: evm-rpc, url: 'http://127.0.0.1', chains: ['evm:1'], scan_blocks: %d}]}"), 50_000, "up to 50000"},
		{jobs, many("refresh: {%s}", "j#: {sql: SELECT 1, schedule: '@daily'}"), 200, "at most 200"},
		{"aggregates/big.sql", func(n int) string { return strings.Repeat(" ", n) }, 4 * mib, "4 MiB"},
	} {
		b.Setenv("LAVA_RPC_ENDPOINT", "http://127.0.0.1:1") // config check connects to nothing
		b.WriteFile(c.file, c.content(c.limit))
		if got := b.Run("config", "check"); got.Code != 0 {
			t.Errorf("%.60s, at its limit: %.300s", c.content(1), got.Stderr)
		}
		b.WriteFile(c.file, c.content(c.limit+1))
		refuses(t, b.Run("config", "check"), c.refusal)
		b.WriteFile(c.file, "")
	}

	b.Configure("x-a: &a ["+list(1000, "{name: c#}", ",")+"]", "events: ["+list(1000, "{name: e#, columns: *a}", ",")+"]")
	refuses(t, b.Run("config", "check"), "more than 100000 values")
	refuses(t, b.Run("config", "check", "-config", "/dev/zero"), "limit of 1 MiB")
}

// newSite indexes two blocks, and serves wallets.
func newSite(t *testing.T) *harness.Basalt {
	b := capped(t, 512)
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 2, TipTime: time.Now()}), sim.NodeOptions{})
	provider := httptest.NewServer(walletsim.New(walletsim.Config{Chain: "evm:1"}))
	t.Cleanup(provider.Close)
	b.UseDatabase(pgtest.URL(t))
	b.Setenv("WEB_TOKEN", token)
	b.Configure(harness.Network(harness.RPC(node.URL())), "graphql: {enabled: true, upstream: '"+provider.URL+"'}",
		"wallets: {prices: [], moralis_streams: {secret: a-secret-for-tests}, providers: [{type: etherscan, url: '"+provider.URL+"/etherscan', chains: ['evm:1']}]}")
	return b
}

// descriptors is a protobuf descriptor set of one file.
func descriptors(messages ...[]byte) string { return string(field(1, messages...)) }

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), bytes.Join(parts, nil))
}

func TestArgumentsAndFiles(t *testing.T) {
	b := newSite(t)
	b.MustRun("wallet", "add", address)
	b.WriteFile("many.txt", strings.Repeat(address+"\n", 250_001))
	b.WriteFile("long.txt", address+strings.Repeat(" ", mib))
	for i := range 100 {
		b.WriteFile(fmt.Sprintf("config/remotes/r%d.yml", i), "url: http://127.0.0.1:1")
	}
	b.Setenv("BASALT_CONFIG_DIR", filepath.Join(b.Dir, "config"))
	var bomb bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&bomb, gzip.BestSpeed)
	_, _ = packer.Write(make([]byte, 32*mib))
	_ = packer.Close()
	b.WriteFile("bomb.gz", strings.Repeat(bomb.String(), 64))
	var types [][]byte
	for i := range 50_001 {
		types = append(types, field(4, field(1, fmt.Append(nil, "T", i))))
	}
	b.WriteFile("types.binpb", descriptors(types...))
	b.WriteFile("wide.binpb", descriptors(field(4, field(1, []byte("T")), field(2, field(1, bytes.Repeat([]byte("f"), 256*kib))))))

	for line, refusal := range map[string]string{
		"-benchmark -headless -concurrency 1-1025":                      "1024",
		"-benchmark -headless -batch 201":                               "200",
		"verify -sample 1000001":                                        "1 to 1000000",
		"events -from 1 -to 1000001":                                    "1000000",
		"address lava@1" + strings.Repeat("q", 38) + " -limit 100001":   "100,000",
		"wallet import many.txt":                                        "more than 250000 wallets",
		"wallet import long.txt":                                        "longer than 1 MiB",
		"remote add one-more http://127.0.0.1:1":                        "100 remotes are saved",
		"wallet add " + address + " -label " + strings.Repeat("é", 201): "at most 200",
		"wallet import /dev/zero":                                       "larger than 32 MiB",
		"wallet add " + address + " -owner " + strings.Repeat("é", 201): "at most 200",
		"wallet correct " + address + " -token native -spam no -note " + strings.Repeat("é", 1001): "at most 1000",
	} {
		refuses(t, b.Run(strings.Fields(line)...), refusal)
	}
	for file, refusal := range map[string]string{
		"/dev/zero": "limit of 32 MiB", "bomb.gz": "limit of 32 MiB", "types.binpb": "more than 50000 types", "wide.binpb": "limit of 256 KiB",
	} {
		b.Setenv("BASALT_DESCRIPTOR_SETS", file)
		refuses(t, b.Run("-tables", "-to", "2"), refusal)
	}
}

func TestRequests(t *testing.T) {
	p := newSite(t).Start()
	p.WaitLog("syncing wallets")
	send := func(route, authorization, body string) (int, string) {
		t.Helper()
		method, path, _ := strings.Cut(route, " ")
		// Without a stated length, so that the server must count.
		r, err := http.NewRequestWithContext(t.Context(), method, p.WebURL()+path, io.MultiReader(strings.NewReader(body)))
		if err != nil {
			t.Fatal(err)
		}
		r.Header.Set("Content-Type", "application/json")
		r.Header.Set("X-Signature", "0x00") // without one, a webhook's body is not read
		if authorization != "" {
			r.Header.Set("Authorization", "Bearer "+authorization)
		}
		reply, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatalf("%s: %v", route, err)
		}
		defer reply.Body.Close()
		text, _ := io.ReadAll(reply.Body)
		return reply.StatusCode, string(text)
	}
	p.Until("the routes", func() bool { status, _ := send("GET /api/wallets", token, ""); return status == http.StatusOK })

	// A body of just the limit is read, and then judged by what it says.
	for _, c := range []struct {
		route, token string
		limit        int
		refusal      string
	}{
		{"POST /graphql", "", 100 * kib, "100 KiB"},
		{"POST /api/monitor/dead-letters", "", mib, "1 MiB"},
		{"POST /api/monitor/do", token, 16 * mib, "16 MiB"},
		{"POST /api/wallets", token, 64 * kib, "64 KiB"},
		{"POST /api/wallets/bulk", token, 8 * mib, "8192 KiB"},
		{"POST /webhooks/moralis", "", 16 * mib, "16 MiB"},
	} {
		body := strings.Repeat(" ", c.limit-2) + "{}"
		if status, said := send(c.route, c.token, body); status == http.StatusRequestEntityTooLarge {
			t.Errorf("%s, at its limit: %.300s", c.route, said)
		}
		if status, said := send(c.route, c.token, " "+body); status != http.StatusRequestEntityTooLarge || !strings.Contains(said, c.refusal) {
			t.Errorf("%s: %d %.300s; want 413 with %q", c.route, status, said, c.refusal)
		}
	}
	node := func(field string, n int) string {
		return fmt.Sprintf(`{"op":"add_endpoint","node":{"url":"http://127.0.0.1:1",%q:%q}}`, field, strings.Repeat("a", n))
	}
	for _, c := range []struct {
		route, token, body string
		status             int
		refusal            string
	}{
		{"GET /healthz", strings.Repeat("x", 63*kib), "", 200, "ok"},
		{"GET /healthz", strings.Repeat("x", 72*kib), "", 431, "Too Large"}, // net/http adds up to two buffers of 4 KiB
		{"POST /api/monitor/do", token, node("name", 101), 400, "at most 100 bytes"},
		{"POST /api/monitor/do", token, node("url", 8*kib+1), 400, "8192 each"},
		{"POST /api/monitor/rows", "", `{"table":"relay_payments","filter":"` + strings.Repeat("x", 1001) + `"}`, 400, "1000 bytes"},
		{"POST /api/monitor/dead-letters", "", `{"limit":1001}`, 400, "1000"},
		{"POST /api/monitor/dead-letters", "", `{"filter":"` + strings.Repeat("x", 1001) + `"}`, 400, "1000 bytes"},
		{"GET /api/feed?wait=61s", "", "", 400, "60s"},
		{"GET /api/wallets?limit=1001", token, "", 400, "1 to 1000"},
		{"POST /api/wallets/bulk", token, `{"wallets":[` + list(10_001, `{"wallet":"`+address+`"}`, ",") + `]}`, 400, "1 to 10000"},
	} {
		if status, body := send(c.route, c.token, c.body); status != c.status || !strings.Contains(body, c.refusal) {
			t.Errorf("%s: %d %.300s; want %d with %q", c.route, status, body, c.status, c.refusal)
		}
	}

	const announced = "POST /api/status HTTP/1.1\r\nHost: a\r\nConnection: close\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n"
	for length, want := range map[int]string{32 * mib: " 200 ", 32*mib + 1: " 413 "} {
		if got := firstLine(t, p, fmt.Sprintf(announced, length)); !strings.Contains(got, want) {
			t.Errorf("a body of %d bytes: %s", length, got)
		}
	}
	for readers := 1; readers <= 65; readers++ {
		got := firstLine(t, p, "GET /api/feed?follow HTTP/1.1\r\nHost: a\r\n\r\n")
		if strings.Contains(got, " 503 ") != (readers == 65) {
			t.Fatalf("reader %d of the feed: %s", readers, got)
		}
	}
	p.Stop()
}

// firstLine sends a request as it is written, and leaves the connection open until the test ends.
func firstLine(t *testing.T, p *harness.Process, request string) string {
	t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(p.WebURL(), "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, request) // a failure shows in the answer
	line, _ := bufio.NewReader(conn).ReadString('\n')
	return line
}

// flood answers with a start and then one text again and again, until the reader leaves or has had 2 GiB.
func flood(w http.ResponseWriter, start, again string) {
	chunk := bytes.Repeat([]byte(again), max(mib/len(again), 1))
	_, err := io.WriteString(w, start)
	for sent := 0; err == nil && sent < 2048*mib; sent += len(chunk) {
		_, err = w.Write(chunk)
	}
}

func TestRepliesOfANode(t *testing.T) {
	const result = `{"jsonrpc":"2.0","id":0,"result":{"height":"1","txs_results":[{`
	const attributes = result + `"events":[{"type":"lava_relay_payment","attributes":[`
	for _, c := range []struct {
		name, start, again, reason string
		memory                     int
	}{
		{"one reply", result + `"log":"`, "x", "1024 MiB", 384},
		{"nesting", result + `"log":`, "[", "512", 384},
		{"one string", attributes + `{"key":"k.0","value":"`, "x", "64 MiB", 768},
		{"wanted events", attributes, `{"key":"k.0","value":"` + strings.Repeat("x", 64*kib) + `"},`, "256 MiB", 1024},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.memory > harness.Rounds(768, 1024) {
				t.Skip("slow, so run by make soak")
			}
			chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 100, Shape: sim.Dense})
			honest, _ := url.Parse(simtest.Node(t, chain, sim.NodeOptions{}).URL())
			node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				asked, _ := io.ReadAll(r.Body)
				if !bytes.Contains(asked, []byte(`"block_results","params":{"height":"1"}`)) {
					r.Body = io.NopCloser(bytes.NewReader(asked))
					httputil.NewSingleHostReverseProxy(honest).ServeHTTP(w, r)
				} else if asked[0] == '[' {
					flood(w, "["+c.start, c.again)
				} else {
					flood(w, c.start, c.again)
				}
			}))
			defer node.Close()
			b := capped(t, c.memory)
			b.UseDatabase(pgtest.URL(t))
			b.Configure("indexer: {failure_retry_interval: 0}")
			b.Expect(3, "-rpc", node.URL, "-from", "1", "-to", "1")
			letters := b.MustRun("dead", "list", "-json").Stdout
			if !strings.Contains(letters, "too_large") || !strings.Contains(letters, c.reason) {
				t.Errorf("want a letter too_large that names %s:\n%s", c.reason, letters)
			}
		})
	}
}

func TestAReplyOfAProvider(t *testing.T) {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { flood(w, `{"result":"`, "x") }))
	defer provider.Close()
	b := capped(t, 768)
	b.UseDatabase(pgtest.URL(t))
	b.Configure("wallets: {prices: [], providers: [{type: evm-rpc, url: '" + provider.URL + "', chains: ['evm:1']}]}")
	b.MustRun("wallet", "add", address)
	p := b.Start()
	p.WaitLog("64 MiB")
	p.Stop()
}
