package indexing_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
)

const taskToken = "a-token-for-tests"

// order sends a command over HTTP, and wants that status and text in the reply.
func order(t *testing.T, p *harness.Process, command string, status int, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, p.WebURL()+"/api/monitor/do", strings.NewReader(command))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+taskToken)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	if reply.StatusCode != status || !strings.Contains(string(body), text) {
		t.Fatalf("%s: %d %s; want %d with %q", command, reply.StatusCode, body, status, text)
	}
}

func TestARunningProcessRepairsInTheBackgroundOneTaskAtATime(t *testing.T) {
	s := newSite(t, 300)
	node := s.node(sim.NodeOptions{})
	s.use("request_timeout: 1h", node)
	s.Setenv("WEB_TOKEN", taskToken)
	p := s.Start()
	p.Until("the backfill", s.covers(300))
	logged := func(text string, times int) {
		t.Helper()
		p.Until(text, func() bool { return strings.Count(p.Log(), text) == times })
	}

	order(t, p, `{"op": "reindex"}`, 400, "name the range")
	order(t, p, `{"op": "verify", "sample": 1000001}`, 400, "1 to 1000000")
	order(t, p, `{"op": "rebuild_wallets", "all_wallets": true}`, 501, "no wallets")
	lost, changed := s.busy(100), s.busy(200)
	s.db.Exec(`DELETE FROM app.relay_payments WHERE block_height = $1`, lost)
	s.db.Exec(`UPDATE app.relay_payments SET cu = cu + 1 WHERE block_height = $1`, changed)
	order(t, p, `{"op": "verify"}`, 200, "Started the verify")
	logged("verify fell short: stored rows differ", 1)
	wantText(t, p.Log(), fmt.Sprintf("mismatched heights: %d, %d", lost, changed))
	order(t, p, `{"op": "verify", "repair": true, "heights": {"to": 150}}`, 200, "Started")
	logged("verify is done", 1)
	order(t, p, `{"op": "reindex", "heights": {"from": 151, "to": 300}}`, 200, "Started")
	logged("reindex is done", 1)
	s.checkComplete()

	// Each of these has fetched some of its heights, and waits for another, when it is ended.
	node.Inject(sim.Rule{Fault: sim.Silent, Method: "block_results", From: changed, To: changed})
	for i, end := range []func(){
		func() { wantText(t, s.MustRun("task", "cancel").Stdout, "Ending the reindex") },
		func() {
			s.use("request_timeout: 2h", node)
			wantText(t, s.MustRun("reload").Stderr, "this ended the reindex")
		},
		func() { p.Stop() },
	} {
		held := node.Stats().Faulted
		order(t, p, `{"op": "reindex", "heights": {"from": 1, "to": 300}}`, 200, "Started")
		p.Until("the fetch to hang", func() bool { return node.Stats().Faulted > held })
		order(t, p, `{"op": "verify"}`, 400, "a reindex is under way")
		end()
		logged("reindex was ended early", i+1)
	}
	s.checkComplete()
}

func TestARunningProcessRebuildsWallets(t *testing.T) {
	s := newSite(t, 1)
	world := walletsim.New(walletsim.Config{Seed: 3, Chain: "evm:1", TxPerWallet: 6, Span: 240})
	providers := httptest.NewServer(world)
	t.Cleanup(providers.Close)
	s.Configure(fmt.Sprintf(`wallets:
  providers: [{type: etherscan, url: "%[1]s/etherscan", rate_limit: 1000, chains: ["evm:1"]}]
  prices: [{type: defillama, url: "%[1]s/defillama", rate_limit: 1000}]`, providers.URL))
	s.Setenv("WEB_TOKEN", taskToken)
	s.MustRun("wallet", "add", world.Address(0), world.Address(1))
	p := s.Start()
	p.Until("the wallets", func() bool {
		return harness.Value[int](s.db, `SELECT count(*) FROM signals.wallets WHERE state = 'synced'`) == 2
	})
	lots := func() int { return harness.Value[int](s.db, `SELECT count(*) FROM signals.token_lots`) }
	whole := lots()
	s.db.Exec(`DELETE FROM signals.token_lots`)

	order(t, p, `{"op": "verify"}`, 501, "no nodes")
	order(t, p, `{"op": "rebuild_wallets"}`, 400, "either wallets or all_wallets")
	order(t, p, fmt.Sprintf(`{"op": "rebuild_wallets", "wallets": [{"address": %q}]}`, world.Address(2)), 404, "not a tracked wallet")
	order(t, p, fmt.Sprintf(`{"op": "rebuild_wallets", "wallets": [{"address": %q, "chain": "ethereum"}]}`, world.Address(0)), 200, "Started")
	p.WaitLog("Rebuilt 1 wallet from")
	some := lots()
	order(t, p, `{"op": "rebuild_wallets", "all_wallets": true}`, 200, "Started")
	p.WaitLog("Rebuilt 2 wallets from")
	if some == 0 || some >= whole || lots() != whole {
		t.Errorf("of %d rows of lots, one wallet gave %d and both %d", whole, some, lots())
	}
	s.MustRun("endpoint", "disable", "etherscan")
	wantText(t, p.Stop().Stderr, "etherscan is disabled") // unmasked, though it is also the path of the URL
}
