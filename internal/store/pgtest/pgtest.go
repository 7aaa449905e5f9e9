// Package pgtest gives each test a PostgreSQL database of its own.
package pgtest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// URL creates an empty database, drops it when the test ends, and returns its
// connection URL. Parallel tests may call it, and one test may call it often.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("BASALT_TEST_DATABASE_URL")
	u, err := url.Parse(server)
	if err != nil || u.Scheme == "" {
		t.Fatal("pgtest: BASALT_TEST_DATABASE_URL must be a postgres:// URL")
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
