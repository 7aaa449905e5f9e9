package console

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/remote"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const payments = "lava_relay_payment"

// newHost is a host on which nothing outlives the test, though Basalt outlives its terminal.
func newHost(t testing.TB) *harness.Basalt {
	host := harness.New(t)
	t.Cleanup(func() {
		running, _ := remote.Find(context.Background(), host.DataDir) // usually there is none
		for _, process := range running {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
	})
	return host
}

// site is a host with a database, and two nodes too slow to finish a backfill within a test.
type site struct {
	*harness.Basalt
	t     testing.TB
	db    *harness.DB
	nodes [2]*sim.Node
}

func newSite(t testing.TB) *site {
	s := &site{Basalt: newHost(t), t: t}
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 1_000_000})
	for i := range s.nodes {
		s.nodes[i] = simtest.Node(t, chain, sim.NodeOptions{Slots: 2, CallCost: 5 * time.Millisecond})
	}
	url := pgtest.URL(t)
	s.UseDatabase(url)
	s.db = harness.Connect(t, url)
	s.Configure(harness.Network(harness.RPC(s.nodes[0].URL()), harness.RPC(s.nodes[1].URL())),
		"indexer: {start_height: 1, fetch_workers: 4, fetch_batch_size: 5}")
	return s
}

func (s *site) status() (snapshot monitor.Status) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.MustRun("status", "-json").Stdout), &snapshot); err != nil {
		s.t.Fatal(err)
	}
	return snapshot
}

func (s *site) keepsIndexing() {
	s.t.Helper()
	before := s.db.Covered(payments)
	harness.Eventually(s.t, "more heights", func() bool { return s.db.Covered(payments) > before+50 })
}

func (s *site) logFileSays(text string) {
	s.t.Helper()
	harness.Eventually(s.t, text+" in the log file", func() bool {
		log, _ := os.ReadFile(filepath.Join(s.DataDir, "basalt.log")) // it may not exist yet
		return strings.Contains(string(log), text)
	})
}

func (s *site) terminate() {
	s.t.Helper()
	if err := syscall.Kill(s.status().Process.PID, syscall.SIGTERM); err != nil {
		s.t.Fatal(err)
	}
	harness.Eventually(s.t, "the process to end", func() bool { return s.Run("status").Code == 1 })
}
