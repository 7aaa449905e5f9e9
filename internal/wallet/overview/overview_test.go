package overview_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
	"github.com/basalt-indexer/basalt/internal/wallet/sync"
	"github.com/basalt-indexer/basalt/internal/wallet/wallettest"
)

var (
	alice = wallettest.Wallet(1)
	move  = wallettest.Move
)

func TestMonitorSeesTheLedger(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	source := &overview.Source{Store: r.Store, Jobs: r.Jobs, Syncer: r.Syncer, Served: r.Chains()}
	r.Chain.Append(move(alice, 960, "1", "A", 10), move(alice, 980, "2", "A", 10),
		move(alice, 990, "3", "A", -15), move(alice, 990, "3", "B", 20), move(alice, 995, "4", "C", -1))
	command := monitor.Command{Wallet: monitor.WalletKey{Address: strings.ToUpper(alice.Wallet)}}
	if _, err := source.ResyncWallet(t.Context(), command); !errors.Is(err, monitor.ErrNotFound) {
		t.Fatalf("a resync of an unknown wallet gave %v", err)
	}
	for _, chain := range []string{"", "base"} {
		_, err := source.AddWallet(t.Context(), monitor.Command{Wallet: monitor.WalletKey{Address: alice.Wallet, Chain: chain}})
		r.Must(err)
	}
	r.Run()
	r.Await(`SELECT kind, queue FROM river_job WHERE finalized_at IS NULL`, "(wallet_sync,wallet_evm_8453)")

	page, err := source.Wallets(t.Context(), monitor.WalletQuery{Offset: 1, Limit: 5})
	r.Must(err)
	summary, err := source.Summary(t.Context())
	r.Must(err)
	detail, err := source.Wallet(t.Context(), command.Wallet)
	r.Must(err)
	for _, c := range [][2]string{
		{fmt.Sprint(page.Total, len(page.Rows), " ", page.Rows[0].Reason), "2 1 no provider here serves evm:8453"},
		{fmt.Sprint(summary.Total, summary.Synced), "2 1"},
		{fmt.Sprintf("%s %d %s", detail.State, detail.Checkpoint, detail.Realized), "synced 1000 300"},
		{fmt.Sprint(detail.Positions), "[{B 20 19800 0 } {A 5 4850 300 } {C 0 0 0 oversold}]"},
		{fmt.Sprintf("%d %s %s %s", len(detail.Lots), detail.Lots[0].Token, detail.Lots[0].Quantity, detail.Lots[0].Cost), "2 A 5 4900"},
		{fmt.Sprint(detail.Signals[1].Type, detail.Signals[1].Legs), "SWAP[{B 20 19800} {A -15 14850}]"},
		{fmt.Sprint(len(detail.PnL), " ", detail.PnL[1].Realized), "2 300"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestReportPointsOutADifferenceFromTheProvider(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	airdrop := move(alice, 990, "airdrop", "junk", 1)
	airdrop.Spam = true
	r.Chain.Append(move(alice, 100, "old", "A", 3), move(alice, 100, "old", "B", 4), move(alice, 980, "new", "A", 10), airdrop)
	r.Track(alice)
	r.Run()
	r.Settle()
	report, err := overview.Report(t.Context(), r.Store, r.Chain, alice)
	r.Must(err)
	if got := fmt.Sprint(report.Balances.Differences); got != "[{A A 10 13 3} {B  0 4 4}]" || !strings.Contains(report.Balances.Advice, "-since all") {
		t.Fatalf("the comparison is %+v", report.Balances)
	}

	_, err = r.Add(t.Context(), []sync.Addition{{Key: alice, Since: sync.Always}})
	r.Must(err)
	r.Settle()
	if report, err = overview.Report(t.Context(), r.Store, r.Chain, alice); err != nil || !report.Balances.Compared || len(report.Balances.Differences) > 0 {
		t.Fatalf("with all its history, the comparison is %+v, %v", report.Balances, err)
	}
}
