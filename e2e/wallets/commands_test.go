package wallets

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// says runs a wallet command, and checks its exit code and a part of its output.
func (s *site) says(code int, want string, args ...string) {
	s.t.Helper()
	if output := s.Expect(code, append([]string{"wallet"}, args...)...).Output(); !strings.Contains(output, want) {
		s.t.Fatalf("basalt wallet %s lacks %q:\n%s", strings.Join(args, " "), want, output)
	}
}

func TestCommands(t *testing.T) {
	t.Parallel()
	// Histories go back 100 days, well past the first window.
	s := newSite(t, pgtest.URL(t), walletsim.Config{Seed: 3, Chain: "evm:1", TxPerWallet: 48, Span: 720_000}, "etherscan", "job_attempts: 1")
	s.Setenv("DB_POOL_SIZE", "1")
	alice, bob := s.world.Address(0), s.world.Address(1)
	s.says(2, "40 hex digits", "add", alice, "0x123")
	s.WriteFile("bad.csv", "address\n"+alice+"\n0x123\n")
	s.says(2, "line 3", "import", "bad.csv")
	s.says(0, "No wallets yet", "list")
	s.says(0, "Added "+alice+" on evm:1", "add", strings.ToUpper(alice), "-label", "Treasury")
	s.WriteFile("good.csv", fmt.Sprintf("\ufeffOur wallets;\r\nAddress;Chain\r\n%s;ETH\r\n%s;1\r\n%[2]s;Base\r\n", alice, bob))
	s.says(0, "Added 2 wallets; 1 already tracked", "import", "good.csv")
	s.db.Exec(`INSERT INTO signals.wallets (wallet, chain) VALUES ('typo', 'evm:1')`)

	p, base := s.start()
	p.Until("the sync", func() bool {
		return s.synced() == 2 && harness.Value[int](s.db, `SELECT count(*) FROM app.river_job WHERE state = 'cancelled'`) == 1
	})
	if list := s.MustRun("dead", "list").Output(); !strings.Contains(list, "typo on evm:1") {
		t.Errorf("basalt dead list lacks the invalid wallet:\n%s", list)
	}
	for _, c := range []struct {
		method, path string
		status       int
	}{{"GET", "/api/wallets/1/" + alice + "/signals", 200}, {"DELETE", "/api/wallets/1/" + alice, 403}, {"POST", "/webhooks/moralis", 404}} {
		if status, reply := request(t, c.method, base+c.path, ""); status != c.status {
			t.Errorf("%s %s: %d %s, want %d", c.method, c.path, status, reply, c.status)
		}
	}
	p.Stop()

	s.says(0, "Treasury", "list", "-state", "synced")
	listed := strings.Fields(s.MustRun("wallet", "list", "-chain", "base").Stdout)
	if at := slices.Index(listed, bob); at < 0 || listed[at+1] != "evm:8453" || !slices.Contains(listed, "base") {
		t.Errorf("the list lacks the chain's id after the address, or its name: %q", listed)
	}
	s.says(0, "basalt wallet add -since all -chain ethereum", "show", alice)
	s.says(2, "say which with -chain", "remove", bob)
	s.says(0, "Removed", "remove", "-chain", "base", bob)
	s.says(0, "Removed", "remove", "typo")
	s.says(1, "not a tracked wallet", "show", s.world.Address(2))

	// With no process running, the command does the work itself.
	s.says(0, "Reindexed 2 wallets", "reindex", "-since", "all")
	if !slices.Equal(s.stored(alice), s.truth(alice)) {
		t.Errorf("%d actions are stored, and the chain has %d", len(s.stored(alice)), len(s.truth(alice)))
	}
	s.says(0, "match the provider's balances", "show", alice)
	s.says(0, ",SWAP,", "export", "signals", alice)
	s.WriteFile("broken.yml", "wallets: {providers: [{type: evm-rpc}]}")
	s.Expect(2, "config", "check", "-config", "broken.yml")
	s.says(2, "wallets.providers", "reindex", "-config", "broken.yml")
	s.says(0, "Rebuilt 1 wallet ", "rebuild", "-config", "broken.yml", alice)
	s.says(0, "Blacklisted", "blacklist", alice)
	s.says(1, "unblacklist", "reindex", alice)
	s.says(0, "unblacklist", "add", "-since", "all", alice)
	s.expectRebuilt()
}
