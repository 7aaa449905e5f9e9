package overview_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/overview"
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
		move(alice, 990, "3", "A", -15), move(alice, 990, "3", "B", 20))
	r.Chain.Forged = []wallet.Action{move(alice, 995, "4", "C", -1)}
	table := ops.Table{Wallets: r.Service}
	command := monitor.Command{Op: monitor.ResyncWallet, Wallet: monitor.WalletKey{Address: strings.ToUpper(alice.Wallet)}}
	if _, err := table.Do(t.Context(), command); !errors.Is(err, monitor.ErrNotFound) {
		t.Fatalf("a resync of an unknown wallet gave %v", err)
	}
	for _, chain := range []string{"", "base"} {
		_, err := table.Do(t.Context(), monitor.Command{Op: monitor.AddWallet, Wallet: monitor.WalletKey{Address: alice.Wallet, Chain: chain}})
		r.Must(err)
	}
	r.Run()
	r.Await(`SELECT kind, queue FROM river_job WHERE finalized_at IS NULL`, "(wallet_sync,wallet_evm_8453)")

	r.Await(`SELECT sum(value_usd), (SELECT count(*) > 0 FROM signals.daily_prices) FROM signals.wallet_totals`, "(25000,t)")
	page, err := source.Wallets(t.Context(), monitor.WalletQuery{Offset: 1, Limit: 5})
	r.Must(err)
	summary, err := source.Summary(t.Context())
	r.Must(err)
	detail, err := source.Wallet(t.Context(), command.Wallet)
	r.Must(err)
	var positions string
	for _, p := range detail.Positions {
		positions += fmt.Sprintf("%s %s %s %s %s %s %s; ", p.Token, p.Quantity, p.Cost, p.Value, p.Unrealized, p.Realized, p.Note)
	}
	r.Exec(`UPDATE signals.wallets SET owner = 'Ann', booked_owner = 'Ann'`)
	owners, err := source.Wallets(t.Context(), monitor.WalletQuery{Filter: "ethereum", Owners: true, Sort: monitor.ByValue, Limit: 5})
	r.Must(err)
	owner, err := source.Wallet(t.Context(), owners.Rows[0].WalletKey)
	r.Must(err)
	for _, c := range [][2]string{
		{fmt.Sprint(page.Total, len(page.Rows), " ", page.Rows[0].Reason), "2 1 no provider here serves base"},
		{fmt.Sprint(summary.Total, summary.Synced), "2 1"},
		{fmt.Sprintf("%s %d %s", detail.State, detail.Checkpoint, detail.Realized), "synced 1000 5250"},
		{fmt.Sprint(detail.Partial, " ", detail.Doubts), "true 1 balance differs, 1 oversold"},
		{positions, "B 20 19800 20000 200 0 ; A 5 4850 5000 150 5250 ; C 0 0 0 0 0 differs, oversold; "},
		{fmt.Sprintf("%s %s %s", detail.Value, detail.Unrealized, detail.Daily[len(detail.Daily)-1].Value), "25000 350 25000"},
		{fmt.Sprintf("%d %s %s %d", owners.Total, owners.Rows[0].Value, owner.Value, len(owner.Members)), "1 25000 25000 2"},
		{fmt.Sprint(len(owner.Signals) == len(detail.Signals), " ", owner.Doubts), "true 1 partial wallet, 1 unsynced wallet, 1 oversold sale"},
		{fmt.Sprint(owners.Rows[0].Partial, " ", owners.Rows[0].Doubts), "true " + owner.Doubts},
		{fmt.Sprintf("%d %s %s %s", len(detail.Lots), detail.Lots[0].Token, detail.Lots[0].Quantity, detail.Lots[0].Cost), "2 A 5 4900"},
		{fmt.Sprint(detail.Signals[1].Type, detail.Signals[1].Legs), "SWAP[{B B 20 19800 19800} {A A -15 14850 19800}]"},
		{fmt.Sprint(len(detail.PnL), " ", detail.PnL[1].Realized), "2 5250"},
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
	r.Chain.Append(move(alice, 1001, "later", "A", 3), move(alice, 1001, "later", "C", 4))
	report, err := overview.Report(t.Context(), r.Store, r.Chain, alice)
	r.Must(err)
	if got := fmt.Sprint(report.Balances.Differences); got != "[{A A 13 16 3} {C C 0 4 4}]" || !strings.Contains(report.Balances.Advice, "wallet resync") {
		t.Fatalf("the comparison is %+v", report.Balances)
	}

	r.Refresh(alice)
	report, err = overview.Report(t.Context(), r.Store, r.Chain, alice)
	if err != nil || !report.Balances.Compared || len(report.Balances.Differences) > 0 {
		t.Fatalf("after a resync, the comparison is %+v, %v", report.Balances, err)
	}
}
