package console

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
)

func (s *site) configMatches(pattern string) string {
	s.t.Helper()
	file, err := os.ReadFile(filepath.Join(s.Dir, "config.yml"))
	if err != nil || !regexp.MustCompile(pattern).Match(file) {
		s.t.Fatalf("want %s in the config (%v):\n%s", pattern, err, file)
	}
	return string(file)
}

func TestAddingANodeSavingAndReloading(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Configure("# My nodes.", fmt.Sprintf("network:\n  endpoints:\n    - name: first # the old one\n      url: %s", s.nodes[0].URL()),
		"\nindexer:\n  fetch_workers: 4 # gently\n  fetch_batch_size: 5")
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("● backfilling").press("2").sees("a add")
	term.types("anode\r").sees("want a URL").press("Escape").sees("a add")
	mend := s.nodes[1].Inject(sim.Rule{Fault: sim.ServerError})
	term.types("a"+s.nodes[1].URL()+" second\r").sees("not added", "failed its probe", "up 1/1")
	mend()
	term.types("a"+s.nodes[1].URL()+" second\r").sees(`Added second \(rpc`, "up 2/2")
	term.types("w7\r").sees("of 7 busy").press("d").sees("○ disabled")
	term.press("4").sees(`\[ \] first`, `\[x\] second`)

	term.press("W").sees("would make 3 changes", `-  fetch_workers: 4 # gently`, `\+  fetch_workers: 7 # gently`, "y write").press("n")
	s.configMatches("fetch_workers: 4")
	term.press("q").sees("not saved").press("n").types(":config save\r").sees("y write").press("y").sees("Saved 3 changes")
	saved := s.configMatches(`^# My nodes.\nnetwork:\n  endpoints:\n    - name: first # the old one\n.*\n      disabled: true\n    - {name: "second".*\n\nindexer:\n  fetch_workers: 7 # gently\n`)

	s.WriteFile("config.yml", saved+"  hard_max: none\n")
	term.press("C-r").sees("nothing has changed", "indexer.hard_max").press("Escape").sees("q stop")
	s.WriteFile("config.yml", saved+"events: [{name: transfers, type: transfer}]\nlog: {format: text}\n")
	term.types(":reload\r").sees(`events\[transfers\]: added`, "Not until a restart", "log.format: json → text").press("q 1").sees("transfers", "● backfilling")
	s.keepsIndexing()
	term.press("C-c").sees("exit 0")
}

func TestANodeThatWasAddedOutlastsDetaching(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Configure(harness.Network(harness.RPC(s.nodes[0].URL())), "indexer: {fetch_workers: 4, fetch_batch_size: 5}")
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("● backfilling")
	term.types(":endpoint add -name second -kind rest " + s.nodes[1].URL() + "\r").sees(`Added second \(rest`)
	term.press("q d").sees("goes on as process", "exit 0")
	if now := s.status(); len(now.Endpoints) != 2 || now.Endpoints[1].Kind != "rest" || !now.Process.Unsaved {
		t.Errorf("after detaching: %+v", now.Endpoints)
	}
	term.run("basalt config save").sees(`\+.*name: "second"`, `Write it\?`).types("y\r").sees("Saved 1 change")
	s.configMatches(`name: "second", kind: rest`)
	s.terminate()
}

func TestTheAdviceOfABenchmarkAloneIsSaved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Configure(harness.Network(harness.RPC(s.nodes[0].URL())) + " # mine")
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt -benchmark -batch 1 -concurrency 2").sees("starts the sweep")
	term.press("s").sees("W saves").press("W").sees(`\+  fetch_workers: 2`).press("y").sees("Saved 2 changes").press("q").sees("exit 0")
	s.configMatches("# mine\n\nindexer:\n  fetch_workers: 2\n  fetch_batch_size: 1\n$")
}
