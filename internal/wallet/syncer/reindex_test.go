package syncer_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
	"github.com/basalt-indexer/basalt/internal/wallet/syncer"
)

func TestReindexTakesOneWalletAtATimeAndResumes(t *testing.T) {
	t.Parallel()
	small := func(c *config.Wallets) { c.RunActions, c.ReorgBlocks = 5, 2 }
	r := wallettest.New(t, small)
	carol := wallettest.Wallet(3)
	r.Chain.Append(slices.Concat(daily(alice, 971, 990), daily(bob, 971, 990), daily(carol, 971, 990))...)
	r.Track(alice, bob, carol)
	stop := r.Run()
	r.Settle()
	want := r.Derived()
	r.Exec(`DELETE FROM signals.actions WHERE block = 975; UPDATE signals.wallets SET action_count = 19, tx_count = 19`)

	var outage atomic.Bool
	outage.Store(true)
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Queries, c.Before = nil, func(q provider.Query) error {
			if q.Wallet == bob.Wallet && q.Range.From > 980 && q.Range.From < 990 && outage.Load() {
				return provider.ErrUnavailable
			}
			return nil
		}
	})
	reindex := func(wantResumed bool) {
		if resumed, err := r.Reindex(t.Context(), nil, r.Chains(), time.Time{}); resumed != wantResumed || err != nil {
			t.Fatalf("resumed is %v, %v", resumed, err)
		}
	}
	reindex(false)
	r.Await(`SELECT reindex, reason <> '', action_count FROM signals.wallets ORDER BY wallet`, `("",f,20) (running,t,20) (waiting,f,19)`)
	stop()

	outage.Store(false)
	reindex(true)
	r.Another(small).Run()
	r.Another(small).Run()
	r.Await(`SELECT DISTINCT reindex, state FROM signals.wallets`, `("",synced)`)
	if r.Derived() != want {
		t.Error("the reindex did not restore the rows")
	}
	r.Chain.Edit(func(c *wallettest.Chain) {
		history := slices.DeleteFunc(c.Queries, func(q provider.Query) bool { return q.Range.From > 990 })
		if !slices.IsSortedFunc(history, func(a, b provider.Query) int {
			return strings.Compare(a.Wallet+a.Range.String(), b.Wallet+b.Range.String())
		}) {
			t.Errorf("wallets overlapped or started over: %+v", history)
		}
	})
}

func TestReindexGoesOnPastAFailingWallet(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	r.Chain.Append(move(alice, 500, "old", gold, 1), move(bob, 500, "old", gold, 1))
	r.Track(alice, bob)
	r.Run()
	r.Settle()
	r.Chain.Edit(func(c *wallettest.Chain) {
		c.Before = func(q provider.Query) error {
			if q.Wallet == alice.Wallet {
				return provider.ErrInvalid
			}
			return nil
		}
	})
	_, err := r.Reindex(t.Context(), []store.Key{alice, bob}, nil, syncer.Always)
	r.Must(err)
	r.Settle()
	r.Expect(states, "(failed,0,1000) (synced,1,1000)")

	r.Chain.Edit(func(c *wallettest.Chain) { c.Before = nil })
	_, err = r.Jobs.RetryDead(t.Context(), r.DeadJobs()...)
	r.Must(err)
	r.Settle()
	r.Expect(states, "(synced,1,1000) (synced,1,1000)")
}

func TestReindexGoesOnPastABlacklisting(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t, func(c *config.Wallets) { c.MaxTransactions = 5 })
	r.Chain.Append(slices.Concat(daily(alice, 1, 9), daily(bob, 1, 2))...)
	r.Track(alice, bob)
	r.Run()
	r.Settle()
	_, err := r.Reindex(t.Context(), nil, r.Chains(), syncer.Always)
	r.Must(err)
	r.Settle()
	r.Expect(states, "(blacklisted,9,1000) (synced,2,1000)")
	r.Expect(`SELECT kind FROM river_job WHERE state = 'cancelled'`, "")
}
