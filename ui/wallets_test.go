package ui

import (
	"testing"

	"github.com/basalt-indexer/basalt/internal/monitor"
)

func TestWalletsAreSortedByAnyColumnAndGroupedByOwner(t *testing.T) {
	d := drive(t).press("6").sees("ethereum", "▴wallet").lacks("evm:1  ●")
	for _, c := range walletOrders {
		d.press("s").sees(c.title)
		if d.listed.Sort != c.sort || d.listed.Descending != (c.title[:len("▾")] == "▾") {
			t.Errorf("under %s it asked for %+v", c.title, d.listed)
		}
	}
	d.press("S").sees("▴realised").press("v").sees("1 owner", "$9,100").press("d").sees("acts on a wallet").sent()

	member := fixtureWallet(1)
	d.Ledger.Wallet = monitor.Wallet{WalletKey: monitor.OwnerKey("Treasury"), Owner: "Treasury", Wallets: 2}
	d.Ledger.Lots, d.Ledger.Members = nil, []monitor.Wallet{fixtureWallet(0), member}
	d.tick()
	d.press("enter n j").sees("▸ Wallets 2").press("r").sent(monitor.Command{Op: monitor.ResyncWallet, Wallet: member.WalletKey})
	d.press("o").sees("Owner: Fund I").press("I enter").sent(monitor.Command{Op: monitor.SetOwner, Wallet: member.WalletKey, Owner: "Fund II"})
}

func TestAPortfolioOpensOnItsHoldingsAndShowsWhatASwapGot(t *testing.T) {
	d := drive(t)
	d.Ledger.Positions[0].Token = "F2hVmAq8kT3xWb7NcYpL5uRd9sGe4JzXo6MiKv1tY2zD"
	d.Ledger.Signals[0].Legs = []monitor.Leg{
		{Token: "GALE", Quantity: "-192229.5"}, {Token: "FERN", Quantity: "-383345.25"}, {Token: "TIDE", Quantity: "-1234567.5"},
		{Token: "ONYX", Quantity: "-7654321.5"}, {Token: "USDC", Quantity: "871"},
	}
	d.press("6 enter n n").sees("▸ Signals", "GALE, FERN, TIDE, ONYX → 871 USDC")
	d.press("esc enter").sees("▸ Positions", "F2hVmA…Y2zD")
}

var walletOrders = []struct {
	title string
	sort  monitor.WalletSort
}{
	{"▴label", monitor.ByLabel}, {"▴owner", monitor.ByOwner}, {"▴chain", monitor.ByChain}, {"▴state", monitor.ByState},
	{"▾checkpoint", monitor.ByCheckpoint}, {"▾synced", monitor.BySyncedAt}, {"▾actions", monitor.ByActions},
	{"▾value", monitor.ByValue}, {"▾unrealised", monitor.ByUnrealized}, {"▾realised", monitor.ByRealized},
}

func TestACorrectionIsMadeInAFormAndUndoneAfterAQuestion(t *testing.T) {
	command := func(op monitor.Op, c monitor.Correction) monitor.Command {
		return monitor.Command{Op: op, Wallet: fixtureWallet(0).WalletKey, Correction: c}
	}
	d := drive(t).press("6 enter e").sees("Opening cost").press("enter s").lacks("Opening cost")
	d.sent(command(monitor.CorrectWallet, monitor.Correction{Token: "native", Spam: "yes"}))
	d.press("n e").sees("Choose a position or a signal").press("n e").sees("stays trade").press("esc").lacks("stays trade").sent()
	d.press("e enter enter j enter 2500 enter G enter otc enter s")
	d.sent(command(monitor.CorrectWallet, monitor.Correction{Action: "s1", Token: "native", Price: "2500", Note: "otc"}))
	d.press("n u").sees("Undo this correction?").sent().press("y").sent(command(monitor.UndoCorrection, monitor.Correction{ID: 7}))
}
