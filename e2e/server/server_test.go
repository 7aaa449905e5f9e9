// Package server indexes into PostgreSQL as operators run it: over TLS, as a plain role, and behind PgBouncer.
package server

import (
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const password = "s3cret p@ss/word"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	must(t, err)
	return port
}

// readable writes a file that the server's user can read, whoever that is.
func readable(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// managed is a server like a cloud's: TLS only, passwords, and a role that owns nothing.
type managed struct {
	*embedded.Server
	port, rootCert string
}

func startManaged(t *testing.T) managed {
	t.Helper()
	// Go's test certificate is its own authority, and names 127.0.0.1.
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	must(t, err)
	dir := harness.New(t).Dir
	m := managed{port: freePort(t)}
	m.rootCert = readable(t, dir, "cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})))
	keyFile := readable(t, dir, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	hba := readable(t, dir, "hba.conf", "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n")

	m.Server, err = embedded.Throwaway(t.Context(), "listen_addresses = '127.0.0.1'", "port = "+m.port, "hba_file = '"+hba+"'",
		"ssl_cert_file = '"+m.rootCert+"'")
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	admin := harness.Connect(t, m.URL)
	// The server takes only a key that it owns, so it copies this one itself.
	admin.Exec(fmt.Sprintf("COPY (SELECT) TO PROGRAM 'cat >/dev/null; umask 077; cat %s >server.key'", keyFile))
	admin.Exec("ALTER SYSTEM SET ssl = on")
	admin.Exec("SELECT pg_reload_conf()")
	admin.Exec("CREATE ROLE indexer LOGIN PASSWORD '" + password + "'")
	harness.Eventually(t, "TLS to be on", func() bool { return harness.Value[string](admin, "SHOW ssl") == "on" })
	return m
}

// host returns a Basalt whose role has a new database with an empty schema, and no other right.
func (m managed) host(t *testing.T, database string) (b *harness.Basalt, adminURL string) {
	t.Helper()
	harness.Connect(t, m.URL).Exec("CREATE DATABASE " + database)
	adminURL = strings.Replace(m.URL, "/postgres?", "/"+database+"?", 1)
	harness.Connect(t, adminURL).Exec("CREATE SCHEMA app AUTHORIZATION indexer")
	b = harness.New(t)
	for name, value := range map[string]string{
		"DB_HOST": "127.0.0.1", "DB_PORT": m.port, "DB_USER": "indexer", "DB_PASSWORD": password, "DB_DATABASE": database,
		"DB_SSLMODE": "verify-full", "PGSSLROOTCERT": m.rootCert,
	} {
		b.Setenv(name, value)
	}
	b.WriteFile("aggregates/aggregates.yml", `refresh: {tidy: {sql: ANALYZE relay_payments, schedule: "@daily"}}`)
	return b, adminURL
}

// pooler puts PgBouncer between b and the server.
func (m managed) pooler(t *testing.T, b *harness.Basalt, mode string) {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		t.Skip("pgbouncer is not on PATH")
	}
	port := freePort(t)
	args := []string{readable(t, b.Dir, "pgbouncer.ini", fmt.Sprintf(
		"[databases]\n* = host=127.0.0.1 port=%s\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = %s\nunix_socket_dir =\n"+
			"pool_mode = %s\nserver_tls_sslmode = require\nauth_type = scram-sha-256\nauth_file = %s\n",
		m.port, port, mode, readable(t, b.Dir, "users.txt", `"indexer" "`+password+"\"\n")))}
	if os.Geteuid() == 0 {
		args = append(args, "-u", "nobody")
	}
	b.StartProgram(program, args...).WaitLog("process up")
	b.Setenv("DB_PORT", port)
	b.Setenv("DB_SSLMODE", "disable")
}

func TestManagedServer(t *testing.T) {
	m := startManaged(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 100})
	index := []string{"-rpc", simtest.Node(t, chain, sim.NodeOptions{}).URL(), "-to", "100"}
	works := func(t *testing.T, b *harness.Basalt, adminURL string) {
		t.Helper()
		if log := b.MustRun(index...).Stderr; strings.Contains(log, `"level":"WARN"`) || strings.Contains(log, `"level":"ERROR"`) {
			t.Errorf("the run complained:\n%s", log)
		}
		simtest.Check(t, adminURL, chain, truth.Want{From: 1, To: 100, Rollup: true})
		if got := b.MustRun("sql", "--", "-Atc", "SELECT current_user, runner FROM app.aggregate_jobs").Stdout; got != "indexer|river\n" {
			t.Errorf("basalt sql printed %q", got)
		}
	}
	refused := func(t *testing.T, b *harness.Basalt, reason string) {
		t.Helper()
		if said := b.Expect(1, index...).Output(); !strings.Contains(said, reason) || strings.Contains(said, "s3cret") {
			t.Errorf("want %q and no password in:\n%s", reason, said)
		}
	}

	t.Run("verified TLS and a plain role", func(t *testing.T) {
		b, adminURL := m.host(t, "plain")
		works(t, b, adminURL)
	})
	t.Run("refusals", func(t *testing.T) {
		for _, c := range []struct{ name, value, reason string }{
			{"PGSSLROOTCERT", "", "certificate"},
			{"DB_SSLMODE", "disable", "no encryption"},
			{"DB_PASSWORD", "s3cret but wrong", "password authentication failed"},
			{"DB_SCHEMA", "other", "grant the role CREATE"},
		} {
			b, _ := m.host(t, strings.ToLower(c.name))
			b.Setenv(c.name, c.value)
			refused(t, b, c.reason)
		}
	})
	t.Run("PgBouncer by session", func(t *testing.T) {
		b, adminURL := m.host(t, "by_session")
		m.pooler(t, b, "session")
		works(t, b, adminURL)
	})
	for mode, reason := range map[string]string{"transaction": "use pool_mode = session", "statement": "statement pooling mode"} {
		t.Run("PgBouncer by "+mode, func(t *testing.T) {
			b, _ := m.host(t, "by_"+mode)
			m.pooler(t, b, mode)
			refused(t, b, reason)
		})
	}
}
