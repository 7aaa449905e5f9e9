package wallets

import (
	"encoding/json"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim/walletsim"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// listed is a wallet as `basalt wallet list -json` gives it.
type listed struct {
	OpeningLots int `json:"opening_lots"`
	Check       struct {
		Verdict, Error string
		Differences    []struct{ Symbol, Difference string }
	} `json:"balance_check"`
}

func TestEachKindOfProviderGivesOpeningLotsThatOlderHistoryReplaces(t *testing.T) {
	t.Parallel()
	// Each history is 100 days long, well past the first window.
	for provider, world := range map[string]walletsim.Config{
		"etherscan":  {Chain: "evm:1", Span: 720_000},
		"moralis":    {Chain: "evm:1", Span: 720_000},
		"solana-rpc": {Chain: walletsim.Solana, Span: 21_600_000},
	} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			world.TxPerWallet = 40
			s := newSite(t, pgtest.URL(t), world, provider)
			alice := s.world.Address(0)
			p, _ := s.start()
			for _, since := range []string{"", "all"} {
				s.MustRun("wallet", "add", "-since", since, alice)
				p.Until("the sync", func() bool {
					return harness.Value[bool](s.db, `SELECT state = 'synced' AND since IS NULL FROM signals.wallets`)
				})
				var wallets []listed
				if err := json.Unmarshal([]byte(s.MustRun("wallet", "list", "-json").Stdout), &wallets); err != nil {
					t.Fatal(err)
				}
				if w := wallets[0]; w.Check.Verdict != "agrees" || (w.OpeningLots > 0) != (since == "") {
					t.Fatalf("since %q, the wallet is %+v", since, w)
				}
				s.says(0, "match the provider's balances", "show", alice)
			}
			p.Stop()
			s.expectRebuilt()
		})
	}
}
