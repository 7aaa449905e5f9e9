// Package released checks that what the first release (commit 100bdd2) wrote works unchanged today.
//
// testdata/database.sql is a dump of a run of that release on the simulators below. With
// -released BINARY the test has that binary write a data folder afresh, works on that very folder,
// and renews the dump. Do that only when a simulator's chain or wallets have changed.
package released

import (
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

var releasedBinary = flag.String("released", "", "the absolute path of a binary built from 100bdd2")

const (
	dumpFile = "testdata/database.sql"
	payments = "lava_relay_payment"
	oldTip   = 30
)

// site is the operator's set-up, the same for both binaries.
type site struct {
	*harness.Basalt
	t     *testing.T
	chain *sim.Chain
	node  *sim.Node
	world *walletsim.World

	// failed and dismissed are the heights of the dead letters. The wallet synced has been fetched,
	// and queued only added.
	failed, dismissed int64
	synced, queued    string

	consumerUp atomic.Bool
	received   sync.Map // the body of each message, by its id
}

func newSite(t *testing.T) *site {
	s := &site{Basalt: harness.New(t), t: t, chain: sim.NewChain(sim.ChainOptions{Seed: 7, Tip: oldTip})}
	s.node = simtest.Node(t, s.chain, sim.NodeOptions{})
	s.world = walletsim.New(walletsim.Config{Seed: 3, Chain: "evm:1", TxPerWallet: 6, Span: 240, HeadTime: time.Date(2025, 6, 1, 0, 0, 0, 0, time.UTC)})
	s.failed, s.dismissed = s.busy(10), s.busy(20)
	s.synced, s.queued = s.world.Address(0), s.world.Address(1)
	world, consumer := httptest.NewServer(s.world), httptest.NewServer(http.HandlerFunc(s.consume))
	t.Cleanup(world.Close)
	t.Cleanup(consumer.Close)
	config, err := os.ReadFile("testdata/config.yml")
	s.must(err)
	s.Configure(strings.NewReplacer("NODE_URL", s.node.URL(), "WORLD_URL", world.URL, "CONSUMER_URL", consumer.URL).Replace(string(config)))
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) busy(from int64) int64 {
	for len(s.chain.Payments(from)) == 0 {
		from++
	}
	return from
}

func (s *site) consume(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || !s.consumerUp.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.received.Store(r.Header.Get("webhook-id"), string(body))
}

// connect joins the private server of the data folder, or starts it, until release is called.
func (s *site) connect() (db *harness.DB, release func()) {
	server, err := embedded.Ensure(s.t.Context(), s.DataDir)
	s.must(err)
	release = sync.OnceFunc(func() { _ = server.Close() })
	s.t.Cleanup(release)
	return harness.Connect(s.t, server.URL), release
}

// restore lays out a data folder as the release did. A cluster's files suit one version of
// PostgreSQL only, so the cluster is made here, in another folder, and filled from the dump.
func (s *site) restore() {
	dump, err := filepath.Abs(dumpFile)
	s.must(err)
	s.MustRun("sql", "-data-dir", "made", "--", "-q", "-v", "ON_ERROR_STOP=1", "-f", dump)
	cluster := filepath.Join(s.Dir, "made/postgres/data")
	harness.Eventually(s.t, "the server's end", func() bool {
		_, err := os.Stat(filepath.Join(cluster, "postmaster.pid"))
		return err != nil
	})
	for _, name := range []string{"basalt.log", "postgres/server.log", "postgres/users.lock", "postgres/keeper.lock"} {
		s.WriteFile("data/"+name, "")
	}
	s.must(os.Rename(cluster, filepath.Join(s.DataDir, "postgres/data")))
}

// record has the released binary write the data folder, and renews the dump from it.
func (s *site) record(binary string) {
	run := func(args ...string) string {
		result := s.StartProgram(binary, args...).Wait()
		if result.Code != 0 {
			s.t.Fatalf("%q: %s", args, result.Output())
		}
		return result.Stdout
	}
	for _, height := range []int64{s.failed, s.dismissed} {
		s.node.Inject(sim.Rule{Fault: sim.ServerError, Method: "block_results", From: height, To: height})
	}
	run("wallet", "add", "-label", "Treasury", "-since", "all", s.synced)
	p := s.StartProgram(binary)
	p.WaitLog("syncing wallets")
	db, release := s.connect()
	defer release()
	p.Until("the blocks, the letters and the wallet", func() bool {
		return db.Covered(payments) == oldTip-2 && db.Covered("transfers") == oldTip-2 && harness.Value[bool](db, `
			SELECT (SELECT count(*) FROM app.indexer_failures WHERE permanent) = 4 AND (SELECT state FROM signals.wallets) = 'synced'`)
	})
	p.Stop()
	s.node.Heal()
	run("dead", "dismiss", "-from", "20")
	run("wallet", "add", "-since", "all", s.queued)

	host, err := os.Hostname()
	s.must(err)
	dump := run("sql", "-run", "pg_dump", "--", "--no-owner")
	dump = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*)?\n`).ReplaceAllString(dump, "")
	s.must(os.WriteFile(dumpFile, []byte(strings.ReplaceAll(dump, strings.ReplaceAll(host, ".", "_")+"_20", "indexer_20")), 0o644))
}
