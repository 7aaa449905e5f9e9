package pgclient

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func TestPsqlLandsInTheDatabaseAndSchema(t *testing.T) {
	address := pgtest.URL(t)
	t.Setenv("PGDATABASE", "elsewhere")
	const schema = `Odd \ "name", too`
	env, err := Environ(t.Context(), address, schema)
	if err != nil {
		t.Fatal(err)
	}
	psql, err := Find("psql", "")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), psql, "-XAtq", "-c", `CREATE SCHEMA "Odd \ ""name"", too"`, "-c", "SELECT current_database(), current_schema()")
	cmd.Env = env
	out, err := cmd.CombinedOutput()
	cfg, _ := pgconn.ParseConfig(address)
	if want := cfg.Database + "|" + schema + "\n"; err != nil || string(out) != want {
		t.Errorf("psql said %q, %v; want %q", out, err, want)
	}
}

func TestABadURLIsNotRepeated(t *testing.T) {
	if _, err := Environ(t.Context(), "postgres://u:SECRET/@h?sslmode=x", "app"); err == nil || strings.Contains(err.Error(), "SECRET") {
		t.Errorf("got %v", err)
	}
}
