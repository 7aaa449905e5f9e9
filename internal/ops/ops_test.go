package ops_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/monitor/live"
	"github.com/basalt-indexer/basalt/internal/ops"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
)

// The actions on blocks are tested on a whole process, in package app.

func TestEachActionIsDistinctAndRefusedWithoutItsSubject(t *testing.T) {
	seen := map[string]bool{}
	for _, action := range ops.Actions {
		if seen[string(action.Op)] || seen["basalt "+action.Name] || action.Name == "" || action.Summary == "" {
			t.Errorf("%+v is repeated, or has no shell command", action)
		}
		seen[string(action.Op)], seen["basalt "+action.Name] = true, true
		if _, err := (ops.Table{}).Do(t.Context(), monitor.Command{Op: action.Op}); !errors.Is(err, monitor.ErrUnavailable) {
			t.Errorf("%s on an empty table: %v", action.Op, err)
		}
	}
	if _, err := (ops.Table{}).Do(t.Context(), monitor.Command{Op: "dance"}); !errors.Is(err, monitor.ErrUnavailable) {
		t.Errorf("an unknown command: %v", err)
	}
}

func TestAFailedProbeIsAnError(t *testing.T) {
	log := logs.New(logs.Options{Output: io.Discard})
	defer log.Close()
	m := live.New(live.Options{Log: log})
	refuse := func(context.Context, *fleet.Endpoint) error { return fleet.Faultf(fleet.Timeout, "too slow") }
	f, _ := fleet.New([]fleet.Spec{{Name: "node", URL: "http://127.0.0.1"}}, fleet.Options{Probe: refuse})
	m.AddFleet(f, func(*fleet.Endpoint, *monitor.Endpoint) {})
	_, err := ops.Table{Endpoint: m.FindEndpoint}.Do(t.Context(), monitor.Command{Op: monitor.ProbeEndpoint, Endpoint: "node"})
	if err == nil || !strings.HasPrefix(err.Error(), "node failed its probe (timeout)") {
		t.Errorf("got %v", err)
	}
}

func TestWalletActions(t *testing.T) {
	pgtest.URL(t) // a server that this starts outlives the test
	before := goleak.IgnoreCurrent()
	t.Cleanup(func() { goleak.VerifyNone(t, before) })
	r := wallettest.New(t)
	address := wallettest.Wallet(1).Wallet
	alice := monitor.WalletKey{Address: strings.ToUpper(address), Chain: "ethereum"}
	byHand := monitor.WalletKey{Address: address, Chain: "ethereum"} // a row that is not in canonical form
	one := []monitor.WalletEntry{{WalletKey: alice, Label: "cold"}}
	bad := append([]monitor.WalletEntry{{WalletKey: monitor.WalletKey{Address: "0x12"}}}, one...)
	r.Exec(`INSERT INTO signals.wallets (wallet, chain) VALUES ($1, 'ethereum')`, address)
	const queued = "(evm:1,queued,cold)"
	for _, step := range []struct {
		cmd        monitor.Command
		err        error
		says, rows string
	}{
		{monitor.Command{Op: monitor.AddWallet, Wallets: bad}, monitor.ErrInvalid, "hex digits", `(ethereum,queued,"")`},
		{monitor.Command{Op: monitor.AddWallet, Wallets: one}, nil, "Added " + address + " on evm:1.", `(ethereum,queued,"") ` + queued},
		{monitor.Command{Op: monitor.RemoveWallet, Wallet: byHand}, nil, "on ethereum", queued},
		{monitor.Command{Op: monitor.AddWallet, Wallet: alice}, nil, "already tracked", queued},
		{monitor.Command{Op: monitor.BlacklistWallet, Wallet: alice, Reason: "a bot"}, nil, "Blacklisted", "(evm:1,blacklisted,cold)"},
		{monitor.Command{Op: monitor.ResyncWallet, Wallet: alice}, monitor.ErrInvalid, "a bot", "(evm:1,blacklisted,cold)"},
		{monitor.Command{Op: monitor.UnblacklistWallet, Wallet: alice}, nil, "Resumed", queued},
		{monitor.Command{Op: monitor.ReindexWallets}, monitor.ErrInvalid, "all_wallets", queued},
		{monitor.Command{Op: monitor.ReindexWallets, Wallets: one, Since: "soon"}, monitor.ErrInvalid, "YYYY-MM-DD", queued},
		{monitor.Command{Op: monitor.ReindexWallets, AllWallets: true}, nil, "queued", queued},
		{monitor.Command{Op: monitor.ReindexWallets, AllWallets: true}, nil, "Resuming", queued},
		{monitor.Command{Op: monitor.RemoveWallet}, monitor.ErrInvalid, "", queued},
		{monitor.Command{Op: monitor.RemoveWallet, Wallet: monitor.WalletKey{Address: "a\x00"}}, monitor.ErrInvalid, "", queued},
		{monitor.Command{Op: monitor.RemoveWallet, Wallet: alice}, nil, "Removed", ""},
		{monitor.Command{Op: monitor.RemoveWallet, Wallet: alice}, monitor.ErrNotFound, "not a tracked wallet", ""},
		{monitor.Command{Op: monitor.AddWallet, Wallet: monitor.WalletKey{Address: address, Chain: "base"}}, nil, "Nothing is fetched on evm:8453", `(evm:8453,queued,"")`},
	} {
		result, err := ops.Table{Wallets: r.Service}.Do(t.Context(), step.cmd)
		if said := fmt.Sprint(result, err); !errors.Is(err, step.err) || !strings.Contains(said, step.says) {
			t.Errorf("%+v: %s", step.cmd, said)
		}
		r.Expect(`SELECT chain, state, label FROM signals.wallets ORDER BY 1`, step.rows)
	}
}
