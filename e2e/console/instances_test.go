package console

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// hostOfInstances has a private PostgreSQL, and a config for each instance that it is given.
type hostOfInstances struct {
	*harness.Basalt
	t *testing.T
}

func (h hostOfInstances) configure(name string, node *sim.Node) {
	h.WriteFile("etc/instances/"+name+"/config.yml", harness.Network(harness.RPC(node.URL()))+"\nindexer: {fetch_workers: 2, fetch_batch_size: 5}\n")
}

type listedInstance struct {
	Name, Error string
	Healthy     bool
	Status      monitor.Status
}

func (h hostOfInstances) list() map[string]listedInstance {
	h.t.Helper()
	var all []listedInstance
	if err := json.Unmarshal([]byte(h.MustRun("status", "-all", "-json").Stdout), &all); err != nil {
		h.t.Fatal(err)
	}
	byName := map[string]listedInstance{}
	for _, instance := range all {
		byName[instance.Name] = instance
	}
	return byName
}

func (h hostOfInstances) keepsIndexing(name string, p *harness.Process) {
	h.t.Helper()
	before := h.list()[name].Status.Rates.BlocksTotal
	p.Until(name+" to store more", func() bool { return h.list()[name].Status.Rates.BlocksTotal > before+10 })
}

func (h hostOfInstances) query(instance, sql string) string {
	h.t.Helper()
	return strings.TrimSpace(h.MustRun("-instance", instance, "sql", "--", "-Atc", sql).Stdout)
}

func says(t *testing.T, result harness.Result, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(result.Output(), text) {
			t.Errorf("the output lacks %q:\n%s", text, result.Output())
		}
	}
}

func TestSeveralChainsOnAHost(t *testing.T) {
	t.Parallel()
	h := hostOfInstances{newHost(t), t}
	nodes := map[string]*sim.Node{}
	for i, name := range []string{"mainnet", "lava-testnet", "spare"} {
		chain := sim.NewChain(sim.ChainOptions{ID: fmt.Sprint("chain-", i), Seed: uint64(i + 1), Tip: 1_000_000, TipTime: time.Now()})
		nodes[name] = simtest.Node(t, chain, sim.NodeOptions{Slots: 1, CallCost: 10 * time.Millisecond})
		h.configure(name, nodes[name])
	}
	h.Setenv("WEB_TOKEN", "mainnets-token")
	mainnet := h.Start("-instance", "mainnet")
	h.Setenv("WEB_TOKEN", "")
	h.keepsIndexing("mainnet", mainnet) // so it is the one that has started the server
	testnet := h.Start("-instance", "lava-testnet")
	h.keepsIndexing("lava-testnet", testnet)
	server := h.query("mainnet", "SELECT pg_postmaster_start_time()")

	t.Log("each has its schema, and the advice for another chain works")
	if got := h.query("lava-testnet", "SELECT current_schema(), count(*) > 0, (SELECT count(*) > 0 FROM mainnet.indexer_ranges) FROM indexer_ranges"); got != "lava_testnet|t|t" {
		t.Errorf("schema and coverage: %s", got)
	}
	h.MustRun("-rpc", nodes["mainnet"].URL(), "-to", "5")
	says(t, h.Expect(1, "-rpc", nodes["spare"].URL(), "-to", "5"), "holds another chain", "add -instance NAME")
	h.MustRun("-rpc", nodes["spare"].URL(), "-to", "5", "-instance", "other")
	says(t, h.Expect(1, "status"), "The instances here are lava-testnet, mainnet, other, spare")
	if err := os.RemoveAll(filepath.Join(h.DataDir, "instances", "other")); err != nil {
		t.Fatal(err)
	}

	t.Log("only one may track wallets")
	h.WriteFile("wallets.yml", fmt.Sprintf("wallets: {prices: [], providers: [{type: evm-rpc, url: %q, chains: ['evm:1']}]}", nodes["spare"].URL()))
	h.MustRun("wallet", "add", "0x"+strings.Repeat("ab", 20), "-config", "wallets.yml")
	says(t, h.Expect(2, "-instance", "spare", "-config", "wallets.yml"), "belongs to another instance")

	t.Log("a remote gets its own token and no other")
	h.MustRun("remote", "add", "guest", mainnet.WebURL())
	h.Setenv("WEB_TOKEN", "mainnets-token")
	h.MustRun("remote", "add", "far", mainnet.WebURL())
	says(t, h.Expect(1, "pause", "guest"), "read-only")
	h.MustRun("remote", "remove", "guest")
	h.Setenv("WEB_TOKEN", "")
	says(t, h.Expect(2, "remote", "add", "spare", mainnet.WebURL()), "is an instance")
	says(t, h.Expect(3, "status", "-all", "-check"), "chain-0", "chain-1", "stopped", "not healthy: spare\n")

	t.Log("the console switches, and a key reaches only the instance in view")
	term := openTerminal(t, h.Basalt, 80, 24).run("basalt attach")
	term.sees("3 of 4 healthy", `▸ lava-testnet +● backfilling +chain-1`, `mainnet +● backfilling +chain-0`, `spare +○ stopped`, `far +● backfilling`)
	term.press("Enter").sees("basalt  lava-testnet  chain-1", "O overview").press("P").sees("‖ paused").press("2")
	term.types(":ctx ma\t\r").sees("basalt  mainnet  chain-0", "● backfilling", "p99")
	term.press("O").sees(`▸ mainnet\* +● backfilling`, `lava-testnet +‖ paused`).press("j Enter").sees("spare is not running")
	term.press("j Enter").sees("basalt  far  chain-0  attached").press("O").sees(`▸ far\*`)
	h.MustRun("resume", "lava-testnet")

	t.Log("the instance that started the server is killed, and the other goes on")
	mainnet.Kill()
	term.sees("1 of 4 healthy", `mainnet +○ stopped`, `far\* +✕ no answer`)
	h.keepsIndexing("lava-testnet", testnet)
	if now := h.query("lava-testnet", "SELECT pg_postmaster_start_time()"); now != server {
		t.Errorf("the server started at %s, and again at %s", server, now)
	}
	mainnet = h.Start("-instance", "mainnet")
	term.sees(`mainnet +● backfilling`).types(":q\r").sees("exit 0").isRestored()

	t.Log("a config that has gone wrong does not hide its process, and the last instance stops the server")
	h.WriteFile("etc/instances/mainnet/config.yml", "network: [")
	says(t, h.MustRun("status", "mainnet"), "Instance", "chain-0")
	testnet.Stop()
	mainnet.Stop()
	if _, err := os.Stat(filepath.Join(h.DataDir, "postgres", "data", "postmaster.pid")); err == nil {
		t.Error("the server outlived the instances")
	}
}
