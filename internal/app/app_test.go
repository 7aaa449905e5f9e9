package app_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// newDatabase also has the test fail if any goroutine outlives its other clean-ups.
func newDatabase(t *testing.T) string {
	url := pgtest.URL(t)
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	return url
}

func load(t *testing.T, database, yaml string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "config.yml")
	yaml += fmt.Sprintf("\ndatabase: {url: %q}\nweb: {addr: \"127.0.0.1:0\"}\nsnapshotters: {handlers: [none]}", database)
	if err := os.WriteFile(path, []byte(yaml), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("DATABASE_URL", "") // it would win over the file
	cfg, _, err := config.Load(config.Options{Path: path, DataDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// process is an app that runs until stop is called.
type process struct {
	*app.App
	t     *testing.T
	drain chan struct{}
	ended chan error
}

func start(t *testing.T, cfg *config.Config) process {
	log := logs.New(logs.Options{Output: io.Discard})
	t.Cleanup(log.Close)
	p := process{app.New(app.Options{Config: cfg, Source: config.Options{Path: cfg.File, DataDir: cfg.DataDir}, Log: log}), t, make(chan struct{}), make(chan error, 1)}
	go func() { p.ended <- p.Run(t.Context(), p.drain) }()
	return p
}

func (p process) stop() {
	close(p.drain)
	if err := <-p.ended; err != nil {
		p.t.Fatal(err)
	}
}

func (p process) until(what string, holds func(monitor.Status) bool) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		status, _ := p.Monitor.Snapshot(p.t.Context())
		if holds(status) {
			return
		}
		if len(p.ended) > 0 {
			p.t.Fatalf("ended with %v before %s", <-p.ended, what)
		} else if time.Now().After(deadline) {
			p.t.Fatalf("gave up waiting for %s: %+v", what, status)
		}
	}
}

func (p process) do(cmd monitor.Command, want string) {
	p.t.Helper()
	if result, err := p.Monitor.Do(p.t.Context(), cmd); err != nil || !strings.Contains(result.Message, want) {
		p.t.Fatalf("%s: %+v, %v; want %q", cmd.Op, result, err, want)
	}
}

func indexed(n int64) func(monitor.Status) bool {
	return func(s monitor.Status) bool { return len(s.Handlers) > 0 && s.Handlers[0].Indexed == n }
}

func TestBothWorkloadsRunObeyAndStopWithNothingLeft(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 100})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	bad := int64(50)
	for len(chain.Payments(bad)) == 0 {
		bad++
	}
	node.Inject(sim.Rule{Fault: sim.ServerError, Method: "block_results", From: bad, To: bad})
	world := walletsim.New(walletsim.Config{Seed: 3, Chain: "evm:1", TxPerWallet: 6, Span: 240})
	providers := httptest.NewServer(world)
	t.Cleanup(providers.Close)
	p := start(t, load(t, database, fmt.Sprintf(`
network: {endpoints: [{kind: rpc, name: one, url: %q}]}
indexer: {start_height: 1, failure_max_retries: 1}
wallets:
  providers: [{type: etherscan, url: "%[2]s/etherscan", chains: ["evm:1"]}]
  prices: [{type: defillama, url: "%[2]s/defillama"}]`, node.URL(), providers.URL)))
	p.until("a dead letter", func(s monitor.Status) bool { return indexed(99)(s) && s.Handlers[0].Dead == 1 })

	node.Heal()
	if _, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.DismissDead}); !errors.Is(err, monitor.ErrInvalid) {
		t.Errorf("a dismissal of nothing gave %v", err)
	}
	p.do(monitor.Command{Op: monitor.RetryDead, Dead: monitor.DeadSelection{All: true}}, "Retrying 1 dead letter.")
	p.until("the retry", indexed(100))

	p.do(monitor.Command{Op: monitor.Pause}, "paused")
	p.do(monitor.Command{Op: monitor.SetWorkers, Workers: 3}, "3 workers")
	p.do(monitor.Command{Op: monitor.DisableEndpoint, Endpoint: "one"}, "disabled")
	p.until("the commands' effects", func(s monitor.Status) bool { return s.Workers.Count == 3 && s.Endpoints[0].Health == monitor.Disabled })
	p.do(monitor.Command{Op: monitor.EnableEndpoint, Endpoint: "one"}, "enabled")
	p.do(monitor.Command{Op: monitor.ProbeEndpoint, Endpoint: "one"}, "passed")
	p.do(monitor.Command{Op: monitor.Resume}, "resumed")
	chain.Advance(10)
	p.do(monitor.Command{Op: monitor.AddWallet, Wallet: monitor.WalletKey{Address: world.Address(0)}}, "Added")
	p.until("the new blocks and the wallet", func(s monitor.Status) bool { return indexed(110)(s) && s.Wallets.Synced == 1 })
	if data, err := p.Monitor.Data(t.Context()); err != nil || len(data.Days) == 0 || len(data.TopProviders) == 0 || data.UsageTable != "relay_payments" {
		t.Errorf("the handler's figures are %+v, %v", data.Days, err)
	}

	p.do(monitor.Command{Op: monitor.Reindex, Heights: span.Range{From: 1, To: 110}}, "Started") // the stop must end these too
	p.do(monitor.Command{Op: monitor.StartBenchmark}, "Measuring")
	p.stop()
	simtest.Check(t, database, chain, truth.Want{From: 1, To: 110, Rollup: true})
}

func TestATaskFindsTheHeightsOfItsDates(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 40})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	p := start(t, load(t, database, fmt.Sprintf("network: {endpoints: [{url: %q}]}\nindexer: {start_height: 1}", node.URL())))
	p.until("the blocks", indexed(40))
	dateOf := func(height int64) string { return chain.TimeOf(height).UTC().Format(time.RFC3339) }
	logged := func(want string) {
		t.Helper()
		p.until(want, func(monitor.Status) bool {
			return slices.ContainsFunc(p.Log.Ring.After(0), func(l logs.Line) bool { return strings.Contains(l.Message, want) })
		})
	}

	p.do(monitor.Command{Op: monitor.Reindex, FromDate: dateOf(11), ToDate: dateOf(20)}, "Started")
	logged("replaced heights 11-20 ")
	p.do(monitor.Command{Op: monitor.Verify, Heights: span.Range{From: 36}, ToDate: "2999-01-01"}, "Started")
	logged("ends at its newest block, 40")
	logged("checked 5 heights")
	for _, bad := range []monitor.Command{
		{Op: monitor.Reindex, FromDate: dateOf(11)},
		{Op: monitor.Reindex, FromDate: dateOf(20), ToDate: dateOf(11)},
		{Op: monitor.Verify, FromDate: "soon"},
		{Op: monitor.Verify, FromDate: dateOf(11), Heights: span.Range{From: 5}},
		{Op: monitor.Verify, Heights: span.Range{To: -1}},
	} {
		if _, err := p.Monitor.Do(t.Context(), bad); !errors.Is(err, monitor.ErrInvalid) || strings.Contains(err.Error(), "under way") {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
	p.stop()
}

func TestAStartThatFailsLeavesNothingRunning(t *testing.T) {
	database := newDatabase(t)
	node := simtest.Node(t, sim.NewChain(sim.ChainOptions{Tip: 10}), sim.NodeOptions{})
	p := start(t, load(t, database, fmt.Sprintf("network: {chain_id: other-1, endpoints: [{kind: rpc, url: %q}]}", node.URL())))
	if err := <-p.ended; err == nil || !strings.Contains(err.Error(), "other-1") {
		t.Errorf("got %v", err)
	}
}

func TestAReportThatLosesItsCopiesDoesNotReachTheRealTables(t *testing.T) {
	db, err := app.OpenForReport(t.Context(), load(t, newDatabase(t), ""), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	db.Pool.Reset()
	if err := db.Pool.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "run the command again") {
		t.Errorf("got %v", err)
	}
}
