package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
)

func TestTheCommandLineAndDetaching(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("● backfilling", "ETA")
	term.types(":wor\t").sees(":workers ", "number of fetch").types("3\r").sees("of 3 busy")
	term.types(":endpoint dis\t\t\r").sees("up 1/2").types(":end\r").sees("○ disabled")
	term.press("Enter").sees("latency, ms", "q back").press("q").sees("q stop").press("q").sees(`Stop indexing\?`).press("n")

	before := s.status().Process.PID
	term.press("q").sees("d detach").press("d").sees(`goes on as process \d+`, "exit 0").isRestored()
	term.hangUp()
	s.keepsIndexing()
	now := s.status()
	if now.Process.PID == before || now.Workers.Count != 3 || now.Endpoints[0].Health != monitor.Disabled {
		t.Errorf("pid %d after %d, %d workers, and the first endpoint %s", now.Process.PID, before, now.Workers.Count, now.Endpoints[0].Health)
	}
	s.terminate()
}

func TestCoverageOfManyHandlers(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var declared []string
	for i := range 23 {
		declared = append(declared, fmt.Sprintf("{name: table_%02d, type: transfer, tx_only: true}", i))
	}
	s.Configure(harness.Network(harness.RPC(s.nodes[0].URL())), "indexer: {start_height: 999981}", "events: ["+strings.Join(declared, ", ")+"]")
	term := openTerminal(t, s.Basalt, 80, 24).run("basalt").sees("handler 1 of 24", `table_12 +▇+ +100 %`)
	term.types("F_2\r").sees("/_2", "▸ table_20", "table_22").press("q y").sees("exit 0")
}
