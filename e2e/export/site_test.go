// Package export_test checks how rows leave Basalt's database, with the built binary: as files,
// in a dump, and by retention.
package export_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

type site struct {
	*harness.Basalt
	t     *testing.T
	chain *sim.Chain
	node  *sim.Node
	db    *harness.DB
}

// hourly has a block each hour, and a day begins at each multiple of 24. Block 240 is at 2025-01-11 00:00.
var hourly = sim.ChainOptions{Seed: 5, Tip: 240, BlockTime: time.Hour, TipTime: time.Date(2025, 1, 11, 0, 0, 0, 0, time.UTC)}

// newSite makes the test parallel. sections are added to the config.
func newSite(t *testing.T, sections ...string) *site {
	t.Parallel()
	s := &site{Basalt: harness.New(t), t: t, chain: sim.NewChain(hourly), db: harness.Connect(t, pgtest.URL(t))}
	s.node = simtest.Node(t, s.chain, sim.NodeOptions{})
	s.UseDatabase(s.db.URL)
	s.Configure(append(sections, harness.Network(harness.RPC(s.node.URL())))...)
	return s
}

// duckDB returns a function that runs a query in the site's folder, and gives a line for each row.
func (s *site) duckDB() func(sql string) string {
	program, err := exec.LookPath(filepath.Join(harness.Root(s.t), ".tools/duckdb/bin/duckdb"))
	if err != nil {
		program, err = exec.LookPath("duckdb")
	}
	if err != nil {
		s.t.Skip("DuckDB is not installed: run make duckdb-install, or put duckdb on PATH")
	}
	return func(sql string) string {
		s.t.Helper()
		cmd := exec.CommandContext(s.t.Context(), program, "-no-init", "-list", "-noheader", "-c", "SET autoinstall_known_extensions = false; "+sql)
		cmd.Dir = s.Dir
		out, err := cmd.CombinedOutput()
		if err != nil {
			s.t.Fatalf("duckdb: %s: %v\n%s", sql, err, out)
		}
		return strings.TrimSpace(string(out))
	}
}

func (s *site) lines(sql string) string { return strings.Join(harness.Column[string](s.db, sql), "\n") }

func (s *site) same(what, got, want string) {
	s.t.Helper()
	if got != want || got == "" {
		s.t.Errorf("%s:\n%.1500s\nwant:\n%.1500s", what, got, want)
	}
}

func (s *site) says(result harness.Result, words string) {
	s.t.Helper()
	if !strings.Contains(result.Stdout+result.Stderr, words) {
		s.t.Errorf("want %q in:\n%.1000s\n%s", words, result.Stdout, result.Stderr)
	}
}
