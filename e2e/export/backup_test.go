package export_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// follow runs on a host the first block of commands under a heading of docs/backup.md.
func follow(t *testing.T, host *harness.Basalt, heading string) {
	t.Helper()
	manual, err := os.ReadFile(filepath.Join(harness.Root(t), "docs/backup.md"))
	steps := regexp.MustCompile("(?s)## " + heading + "\n.*?```sh\n(.*?)```").FindSubmatch(manual)
	if err != nil || steps == nil {
		t.Fatalf("no steps under %q: %v", heading, err)
	}
	cmd := exec.CommandContext(t.Context(), "bash", "-ec", `basalt() { "$0" "$@"; }; `+string(steps[1]), harness.Binary(t))
	cmd.Dir = host.Dir
	cmd.Env = host.Env()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", steps[1], err, out)
	}
}

// The first machine has a server of the user's and is indexing. The second has a private one.
func TestTheManualsStepsStartASecondMachineFromADump(t *testing.T) {
	const transfers = "events: [{name: transfers, type: transfer, tx_only: true, columns: [{name: sender, type: dictionary}]}]"
	s := newSite(t, transfers)
	first := s.Start()
	first.Until("the tip", func() bool { return s.db.Covered("lava_relay_payment")+s.db.Covered("transfers") == 480 })
	follow(t, s.Basalt, "Back up")
	s.chain.Advance(30)
	first.Until("the new tip", func() bool { return s.db.Covered("lava_relay_payment")+s.db.Covered("transfers") == 540 })
	first.Stop()

	// Its node is pruned, so the history can come only from the dump.
	pruned := simtest.Node(t, s.chain, sim.NodeOptions{})
	pruned.Prune(200)
	second := harness.New(t)
	second.Configure(transfers, harness.Network(harness.RPC(pruned.URL())))
	second.WriteFile("basalt.dump", s.read("basalt.dump"))
	follow(t, second, "Restore")
	second.MustRun("-to", "270")
	for _, args := range [][]string{
		{"export", "relay_payments"}, {"export", "transfers"}, {"sql", "-c", rollupTotals},
	} {
		s.same(strings.Join(args, " "), second.MustRun(args...).Stdout, s.MustRun(args...).Stdout)
	}
}
