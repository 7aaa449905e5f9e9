package app_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const signing = "secret: whsec_MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"

// edit replaces texts in the config file, given in pairs, and returns what undoes it.
func (p process) edit(pairs ...string) (undo func()) {
	p.t.Helper()
	write := func(text string) {
		if err := os.WriteFile(p.Config.File, []byte(text), 0o600); err != nil {
			p.t.Fatal(err)
		}
	}
	before, err := os.ReadFile(p.Config.File)
	if err != nil {
		p.t.Fatal(err)
	}
	write(strings.NewReplacer(pairs...).Replace(string(before)))
	return func() { write(string(before)) }
}

// reload wants each text in the answer.
func (p process) reload(wants ...string) {
	p.t.Helper()
	result, err := p.Monitor.Do(p.t.Context(), monitor.Command{Op: monitor.Reload})
	said := strings.Join(slices.Concat([]string{result.Message, fmt.Sprint(err)}, result.Details(), result.Notes), "\n")
	for _, want := range wants {
		if !strings.Contains(said, want) {
			p.t.Fatalf("want %q in:\n%s", want, said)
		}
	}
}

func (p process) status() monitor.Status {
	status, _ := p.Monitor.Snapshot(p.t.Context())
	return status
}

func (p process) exec(sql string) {
	if _, err := p.DB.Pool.Exec(p.t.Context(), sql); err != nil {
		p.t.Fatal(err)
	}
}

func (p process) follows(chain *sim.Chain) {
	p.t.Helper()
	chain.Advance(3)
	p.until("the tip", func(s monitor.Status) bool {
		lags := func(h monitor.Handler) bool { return h.Indexed != chain.Tip() }
		return s.State == monitor.Following && !slices.ContainsFunc(s.Handlers, lags)
	})
}

func counter(t *testing.T) (url string, count *atomic.Int64) {
	count = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		count.Add(1)
	}))
	t.Cleanup(server.Close)
	return server.URL, count
}

func TestAReloadAppliesEachSettingAndKeepsTheOperatorsOrders(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 60, TipTime: time.Now()})
	one, two := simtest.Node(t, chain, sim.NodeOptions{}), simtest.Node(t, chain, sim.NodeOptions{Path: "/a-secret-key"})
	world := walletsim.New(walletsim.Config{Seed: 3, Chain: "evm:1", TxPerWallet: 6, Span: 240})
	providers := httptest.NewServer(world)
	t.Cleanup(providers.Close)
	sink, delivered := counter(t)
	heartbeat, pings := counter(t)
	p := start(t, load(t, database, fmt.Sprintf("network: {endpoints: [{name: one, url: %q}]}\nindexer: {fetch_workers: 4, tip_poll_interval: 50ms}\n#more", one.URL())))
	p.follows(chain)
	p.reload("nothing has changed")

	p.edit("fetch_workers: 4", "fetch_workers: 6", "127.0.0.1:0", "127.0.0.1:1",
		"#more", fmt.Sprintf("log: {level: debug}\nsinks: [{name: mirror, url: %q, %s}]\nalerts: {heartbeat: {url: %q}}\n#more", sink, signing, heartbeat))
	p.reload("4 changes applied, and 1 waiting", "fetch_workers: 4 → 6", "sinks[mirror]: added", "heartbeat.url: changed", "restart:\n  web.addr: 127.0.0.1:0 → 127.0.0.1:1")
	p.until("the sink and the heartbeat", func(s monitor.Status) bool {
		return delivered.Load() > 0 && pings.Load() > 0 && s.Workers.Count == 6 && len(s.Runs) > 0
	})
	if runs := p.status().Runs; len(runs) != 1 || !p.Log.Logger.Enabled(t.Context(), slog.LevelDebug) {
		t.Errorf("want the debug level, and the pipeline not started again; its runs are %+v", runs)
	}

	p.do(monitor.Command{Op: monitor.Pause}, "paused")
	p.do(monitor.Command{Op: monitor.SetWorkers, Workers: 3}, "3 workers")
	p.do(monitor.Command{Op: monitor.DisableEndpoint, Endpoint: "one"}, "disabled")
	p.edit("}]}\nindexer", fmt.Sprintf(", max_in_flight: 2}, {name: two, url: %q}]}\nindexer", two.URL()), "#more", fmt.Sprintf(`
events: [{name: transfers, type: transfer, columns: [{name: sender}]}]
wallets:
  providers: [{type: etherscan, url: "%[1]s/etherscan", rate_limit: 1000, chains: ["evm:1"]}]
  prices: [{type: defillama, url: "%[1]s/defillama", rate_limit: 1000}]`, providers.URL))
	p.reload("endpoints[one].max_in_flight: 0 → 2", "endpoints[two]: added", "events[transfers]: added", "providers[etherscan]: added", "web.addr", "config save")
	s := p.status()
	if s.State != monitor.Paused || s.Workers.Count != 3 || s.Endpoints[0].Health != monitor.Disabled || s.Endpoints[0].Limit != 2 ||
		len(s.Handlers) != 2 || s.Rates.BlocksTotal != chain.Tip() || !s.Process.Unsaved {
		t.Errorf("after the reload: %+v", s)
	}
	if shown := p.Log.Redactor.Redact(two.URL()); strings.Contains(shown, "a-secret-key") {
		t.Errorf("the new key would be logged: %s", shown)
	}
	p.do(monitor.Command{Op: monitor.Resume}, "resumed")
	p.do(monitor.Command{Op: monitor.AddWallet, Wallet: monitor.WalletKey{Address: world.Address(0)}}, "Added")
	p.follows(chain)

	p.edit("fetch_workers: 6", "fetch_workers: 5", "type: etherscan", "type: etherscan, name: scan")
	p.reload("fetch_workers: 3 → 5", "providers[scan]: added", "providers[etherscan]: removed")
	p.do(monitor.Command{Op: monitor.AddWallet, Wallet: monitor.WalletKey{Address: world.Address(1)}}, "Added")
	p.until("both wallets", func(s monitor.Status) bool { return s.Wallets.Synced == 2 && s.Endpoints[2].Name == "scan" })
	p.stop()
	simtest.Check(t, database, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
}

func TestABadFileChangesNothing(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 20})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	stranger := simtest.Node(t, sim.NewChain(sim.ChainOptions{ID: "other-1", Tip: 20}), sim.NodeOptions{})
	p := start(t, load(t, database, fmt.Sprintf(`network: {endpoints: [{url: %q}]}
indexer: {fetch_workers: 4, tip_poll_interval: 50ms}
events: [{name: a, type: transfer, columns: [{name: sender}]}]`, node.URL())))
	p.follows(chain)
	p.exec("CREATE TABLE mine ()")

	for _, c := range [][3]string{
		{"indexer: {", "indexer: {{", "not valid YAML"},
		{"50ms", "50", "indexer.tip_poll_interval"},
		{"{name: sender}", "", "would lose its data"},
		{"events: [", "events: [{name: mine}, ", "already has a table mine"},
		{node.URL(), stranger.URL(), "other-1"},
		{"network:", "x-network:", "no node to read"},
		{"events:", "sinks: [{name: s, url: \"https://127.0.0.1\", ca_file: /no/such/file, " + signing + "}]\nevents:", "/no/such/file"},
	} {
		undo := p.edit(c[0], c[1], "fetch_workers: 4", "fetch_workers: 9")
		p.reload("nothing has changed", c[2])
		undo()
	}
	if err := os.Rename(p.Config.File, p.Config.File+".old"); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.Reload}); !errors.Is(err, monitor.ErrInvalid) {
		t.Errorf("without a file: %v", err)
	}
	if err := os.Rename(p.Config.File+".old", p.Config.File); err != nil {
		t.Fatal(err)
	}

	// Only a start shows that a store cannot be read, and by then the table has grown.
	p.edit("endpoints: [", "endpoints: [{path: /no/such/store}, ", "{name: sender}", "{name: sender}, {name: recipient}", "fetch_workers: 4", "fetch_workers: 9")
	p.reload("the earlier ones are back", "cannot read the store")
	p.follows(chain)
	if s := p.status(); s.Workers.Count != 4 || len(s.Endpoints) != 1 {
		t.Errorf("%d workers and %d endpoints", s.Workers.Count, len(s.Endpoints))
	}
	p.stop()
	simtest.Check(t, database, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
}

func TestAReloadMendsAProcessThatNoNodeAnswers(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 20})
	broken, sound := simtest.Node(t, chain, sim.NodeOptions{}), simtest.Node(t, chain, sim.NodeOptions{})
	broken.Inject(sim.Rule{Fault: sim.ServerError})
	p := start(t, load(t, database, fmt.Sprintf("network: {endpoints: [{url: %q}]}\nindexer: {tip_poll_interval: 50ms}", broken.URL())))
	p.until("the wait", func(s monitor.Status) bool { return s.Reason == "waiting for a node to answer" })
	p.edit(broken.URL(), sound.URL())
	p.reload("2 changes applied")
	p.follows(chain)
	p.stop()
}

func TestANodeIsProbedAddedAndSaved(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 40})
	pruned := simtest.Node(t, chain, sim.NodeOptions{Earliest: 21})
	archive := simtest.Node(t, chain, sim.NodeOptions{Headers: http.Header{"X-Key": {"a-secret-key"}}})
	noResults := simtest.Node(t, chain, sim.NodeOptions{})
	noResults.Inject(sim.Rule{Fault: sim.ServerError, Method: "block_results"})
	stranger := simtest.Node(t, sim.NewChain(sim.ChainOptions{ID: "other-1", Tip: 20}), sim.NodeOptions{})
	p := start(t, load(t, database, fmt.Sprintf("network:\n  endpoints:\n    - url: %s # mine\nindexer: {tip_poll_interval: 50ms}", pruned.URL())))
	p.until("the pruned node's heights", indexed(20))

	for url, want := range map[string]string{
		pruned.URL(): "in the list already", archive.URL(): "401", noResults.URL(): "failed its probe as rpc", stranger.URL(): "other-1", "node:1": "want a URL",
	} {
		if _, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.AddEndpoint, Node: monitor.Node{URL: url}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
	p.do(monitor.Command{Op: monitor.AddEndpoint, Node: monitor.Node{URL: archive.URL(), Name: "archive", Headers: map[string]string{"X-Key": "a-secret-key"}}}, "Added archive (rpc, heights 1-40)")
	p.follows(chain)
	p.reload("nothing has changed", "config save")

	shown, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.SaveConfig})
	if diff := strings.Join(shown.Diff, "\n"); err != nil || !strings.Contains(diff, `{"X-Key": "***"}`) {
		t.Fatalf("%s, %v", diff, err)
	}
	p.do(monitor.Command{Op: monitor.SetWorkers, Workers: 2}, "2 workers")
	if _, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.SaveConfig, Confirm: shown.Confirm}); !errors.Is(err, monitor.ErrInvalid) {
		t.Errorf("a save of more than was shown gave %v", err)
	}
	shown, _ = p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.SaveConfig})
	p.do(monitor.Command{Op: monitor.SaveConfig, Confirm: shown.Confirm}, "Saved 2 changes")
	p.do(monitor.Command{Op: monitor.SaveConfig}, "nothing to save")
	p.reload("nothing has changed")

	p.edit("    - {name: \"archive\"", "    # {") // once saved, it is the file's to remove
	p.reload("endpoints[archive]: removed")
	p.stop()
	simtest.Check(t, database, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
}

func TestAReloadAndAnOutageOfTheDatabase(t *testing.T) {
	database := newDatabase(t)
	proxy, err := pgproxy.Start(database, 1)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Close)
	away := pgproxy.Odds{Cut: 1, Limit: math.MaxInt}
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 20})
	first := simtest.Node(t, chain, sim.NodeOptions{})
	// It is probed after the database has been checked, and before the drain.
	cut := sync.OnceFunc(func() { proxy.Arm(away) })
	second := simtest.Node(t, chain, sim.NodeOptions{OnRequest: func(sim.Request) { cut() }})
	p := start(t, load(t, proxy.URL, fmt.Sprintf("network: {endpoints: [{url: %q}]}\nindexer: {tip_poll_interval: 50ms}", first.URL())))
	p.follows(chain)

	proxy.Arm(away)
	p.edit(first.URL(), second.URL())
	p.reload("nothing has changed", "needs the database")
	proxy.Arm(pgproxy.Odds{})
	p.follows(chain)

	reloaded := make(chan error, 1)
	go func() {
		_, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.Reload})
		reloaded <- err
	}()
	p.until("the wait for the database", func(monitor.Status) bool {
		return slices.ContainsFunc(p.Log.Ring.After(0), func(l logs.Line) bool { return l.Message == "the new settings wait for the database" })
	})
	proxy.Arm(pgproxy.Odds{})
	if err := <-reloaded; err != nil {
		t.Fatal(err)
	}
	p.follows(chain)
	if url := p.status().Endpoints[0].URL; url != second.URL() {
		t.Errorf("it reads %s", url)
	}
	p.stop()
	simtest.Check(t, database, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
}

func TestAStopDuringAReloadLeavesNothingRunning(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 20})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	p := start(t, load(t, database, fmt.Sprintf("network: {endpoints: [{url: %q}]}\nindexer: {tip_poll_interval: 50ms}", node.URL())))
	p.follows(chain)
	node.Inject(sim.Rule{Fault: sim.ServerError}) // so the next pipeline never gets ready
	p.edit("50ms", "60ms")
	reloaded := make(chan error, 1)
	go func() {
		_, err := p.Monitor.Do(t.Context(), monitor.Command{Op: monitor.Reload})
		reloaded <- err
	}()
	p.until("the reload", func(s monitor.Status) bool { return s.State == monitor.Starting })
	p.stop()
	if err := <-reloaded; err == nil || !strings.Contains(err.Error(), "stopping") {
		t.Errorf("the reload gave %v", err)
	}
}

func TestAFaultThatIsNotTheDatabasesBringsTheEarlierSettingsBack(t *testing.T) {
	database := newDatabase(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 7, Tip: 20})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	p := start(t, load(t, database, fmt.Sprintf("network: {endpoints: [{url: %q}]}\nindexer: {tip_poll_interval: 50ms}", node.URL())))
	p.follows(chain)
	p.exec("CREATE SCHEMA signals; CREATE TABLE signals.wallets ()") // as another instance would

	wallets := fmt.Sprintf("wallets: {providers: [{type: etherscan, url: %q, chains: [\"evm:1\"]}], prices: []}", node.URL())
	p.edit("indexer:", wallets+"\nindexer:")
	p.reload("the earlier ones are back", "belongs to another instance")
	p.follows(chain)
	p.stop()
}
