// Package pgtest gives each test a PostgreSQL database of its own: on the server
// at BASALT_TEST_DATABASE_URL, or else on a throwaway one that ends with the tests.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	_ "github.com/basalt-indexer/basalt/internal/testkit/loopback" // no test reaches another host
)

// Variable names the server that tests share. Its role must be able to create databases.
const Variable = "BASALT_TEST_DATABASE_URL"

// throwaway is never closed: its keeper stops it when this process ends.
var throwaway = sync.OnceValues(func() (*embedded.Server, error) {
	return embedded.Throwaway(context.Background())
})

// URL creates an empty database, drops it when the test ends, and returns its
// connection URL. Parallel tests may call it, and one test may call it often.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv(Variable)
	if server == "" {
		s, err := throwaway()
		if err != nil {
			t.Fatalf("pgtest: %v", err)
		}
		server = s.URL
	}
	u, err := url.Parse(server)
	if err != nil || u.Scheme == "" {
		t.Fatalf("pgtest: %s must be a postgres:// URL", Variable)
	}
	name := "basalt_test_" + strings.ToLower(rand.Text())
	exec(t, server, "CREATE DATABASE "+name+" TEMPLATE template0")
	t.Cleanup(func() { exec(t, server, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)") })
	u.Path = "/" + name
	return u.String()
}

func exec(t testing.TB, server, sql string) {
	t.Helper()
	ctx := context.Background() // The test's own context has ended by clean-up time.
	conn, err := pgx.Connect(ctx, server)
	if err != nil {
		t.Fatalf("pgtest: %v", err)
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatalf("pgtest: %s: %v", sql, err)
	}
}
