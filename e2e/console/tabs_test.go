package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
)

func TestCoverageEndpointsAndLog(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("lava-sim-1", "● backfilling", "tip 1,000,000", "ETA", "Limited by the nodes")

	term.types("/400000-400019\r\r").sees("Inspect 400,000–400,019", "missing 20")
	term.press("f").sees("indexed 20", `rows +[1-9]`).press("Escape").sees("This run")
	term.press("P").sees("‖ paused").press("P").sees("● backfilling")

	term.press("2").sees(`▸ \S+ +● healthy`, `p99 \d`).press("d").sees(`▸ \S+ +○ disabled`, "up 1/2")
	term.press("e").sees("up 2/2").press("r").sees("✓ .*(?i:prob)")
	term.types("w7\r").sees("of 7 busy").press("Enter").sees("latency, ms", `p95 \d`, "Recent errors")
	if got := s.status().Workers.Count; got != 7 {
		t.Errorf("%d workers, want 7", got)
	}

	term.resize(30, 8).sees("30x8", "needs 60x20").resize(160, 48).press("1").sees("Where the time goes", "quit and stop indexing")
	term.types("7/disabled\r").sees("/disabled", `\d\d:\d\d:\d\d .*disabled`, "basalt.log")
	term.press("q y").sees("exit 0").isRestored()
}

func TestDeadLetterTriage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, node := range s.nodes {
		node.Inject(sim.Rule{Fault: sim.MissingResults, From: 999_960, To: 999_979})
	}
	term := openTerminal(t, s.Basalt, 120, 40).run("basalt -from 999900 -to 1000000").sees("● done", `Dead letters·\d+`, "✕")

	term.press("3").sees(`╭ [1-9]\d* dead letters`, "could not find results", "try next").press("c").sees("clipboard")
	if copied := term.tmux("show-buffer"); !strings.Contains(copied, "could not find results") {
		t.Errorf("the clipboard holds %q", copied)
	}
	term.press("R").sees(`Retry \d+ dead letters\?`).press("y").sees("failed again")
	term.press("D").sees(`Dismiss \d+ dead letters\?`).press("y").sees("No dead letters", `\d+ dismissed`)
	term.press("1").sees("○○").types("3/dismissed\r").sees("○ dismissed")

	for _, node := range s.nodes {
		node.Heal()
	}
	term.press("R").sees(`Retry \d+ dead letters matching`).press("y").sees(`━  ✓ \d+ cured *\n`).press("1").sees("100 %")
	if got := s.db.Covered(payments); got != 101 {
		t.Errorf("%d heights are covered, want 101", got)
	}
	term.press("q").sees("exit 0")
}

func TestBenchmarkBesideThePipeline(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	term := openTerminal(t, s.Basalt, 160, 48).run("basalt").sees("● backfilling").press("4").sees("starts the sweep")
	term.press("Space s").sees("◐ benchmarking", "run 1 running").press("x").sees("run 1 cancelled")
	term.press("G Enter").types("4\r").press("Up Enter").types("2\r").press("Up Enter").types("3\r").press("s")
	term.sees("run 2 done", "fetch_batch_size +3", "a applies").press("a").sees("only 1 of the 2").press("y").sees("✓ applied")
	harness.Eventually(t, "the new batch size", func() bool { return s.status().Workers.BatchSize == 3 })

	term.press("E").sees("Wrote")
	files, _ := filepath.Glob(filepath.Join(s.Dir, "basalt-benchmark-*.csv"))
	if len(files) != 1 {
		t.Fatalf("exported %v", files)
	}
	if csv, err := os.ReadFile(files[0]); err != nil || strings.Count(string(csv), "\n") != 3 {
		t.Errorf("want a heading and two levels (%v):\n%s", err, csv)
	}
	s.keepsIndexing()
	term.press("C-c").sees("exit 0")
}

func TestBenchmarkAloneInASCIIWithoutColour(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.UseDatabase("")
	term := openTerminal(t, s.Basalt, 80, 24).run("NO_COLOR=1 basalt -benchmark -ascii").sees(`\[Benchmark\]`, "starts the sweep")
	term.press("s").sees(`> +1 +\d.*gaining`)
	if screen := term.tmux("capture-pane", "-p", "-e"); strings.ContainsFunc(screen, func(r rune) bool { return r == '\x1b' || r > '~' }) {
		t.Errorf("not plain ASCII:\n%q", screen)
	}
	term.press("q").sees("exit 0").isRestored()
	if _, err := os.Stat(s.DataDir); !os.IsNotExist(err) {
		t.Errorf("the benchmark made a data directory (%v)", err)
	}
}
