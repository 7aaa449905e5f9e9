package syncer_test

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/testkit/wallettest"
	"github.com/basalt-indexer/basalt/internal/wallet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider"
	"github.com/basalt-indexer/basalt/internal/wallet/store"
)

// imported is enough wallets to wait in lanes. The first twelve have one owner, and so share a lane.
func imported() []store.Addition {
	additions := make([]store.Addition, 100)
	for i := range additions {
		additions[i] = store.Addition{Key: wallettest.Wallet(i), Owner: "the rest"}
		if i < 12 {
			additions[i].Owner = "family"
		}
	}
	return additions
}

// everyKindOfWallet gives each of the first wallets a history that takes another path.
func everyKindOfWallet(t *testing.T) *wallettest.Rig {
	t.Helper()
	r := wallettest.New(t, func(c *config.Wallets) {
		c.RunActions = 60
		c.MaxTransactions = 100
		c.Spam = config.SpamLists{Allow: map[wallet.Chain][]string{wallet.Ethereum: {"ALLOWED"}}, Deny: map[wallet.Chain][]string{wallet.Ethereum: {"DENIED"}}}
	})
	of := func(n int, block int64, tx, token string, amount int64) wallet.Action {
		return wallettest.Move(wallettest.Wallet(n), block, tx, token, amount)
	}
	flagged := func(a wallet.Action) wallet.Action {
		a.Spam = true
		return a
	}
	r.Chain.Append(
		of(0, 960, "buy", "A", 10), of(0, 970, "swap", "A", -5), of(0, 970, "swap", "UNLISTED", 7),
		of(1, 100, "old", "A", 9), of(1, 100, "old", "IDLE", 3), of(1, 980, "spend", "A", -4),
		flagged(of(2, 960, "drop", "JUNK", 5)), of(2, 961, "dump", "JUNK", -1), flagged(of(2, 962, "ok", "ALLOWED", 5)), of(2, 963, "no", "DENIED", 5),
		of(3, 950, "gift", "UNLISTED", 5),
		of(4, 950, "seen", "A", 5), of(4, 955, "hidden", "A", 5),
		of(5, 950, "wage", "A", 8), of(5, 990, "move", "A", -6), of(6, 990, "move", "A", 6), of(6, 995, "sale", "A", -1),
	)
	for n := range int64(130) {
		r.Chain.Append(of(7, 941+n/3, fmt.Sprint("bot", n), "A", 1))
		if n < 90 {
			r.Chain.Append(of(8, 941+n/2, fmt.Sprint("long", n), "A", 1))
		}
		if n < 55 {
			r.Chain.Append(of(9, 950, fmt.Sprint("many", n), fmt.Sprint("T", n), 1))
		}
	}
	r.Chain.Forged = []wallet.Action{of(3, 960, "poison", "FORGED", -5)}
	r.Chain.Hides = func(a wallet.Action) bool { return a.TxHash == "hidden" }
	r.Chain.Price = func(token string, block int64) int64 {
		if token == "UNLISTED" || token == "FORGED" {
			return 0
		}
		return block
	}
	r.Run()
	return r
}

func TestAnImportStoresWhatSingleRunsDo(t *testing.T) {
	t.Parallel()
	alone, together := everyKindOfWallet(t), everyKindOfWallet(t)
	_, err := alone.Add(t.Context(), imported()[:12])
	alone.Must(err)
	_, err = together.Add(t.Context(), imported())
	together.Must(err)
	alone.Settle()
	together.Settle()
	together.Expect(`SELECT state, count(*), count(lane) FROM signals.wallets GROUP BY 1 ORDER BY 1`, "(blacklisted,1,0) (synced,99,0)")
	// Only a difference, and histories of several pages, needed a job of their own.
	together.Expect(`SELECT DISTINCT right(args->>'wallet', 1) FROM river_job WHERE kind = 'wallet_sync' ORDER BY 1`, "(4) (7) (8)")

	family := ` t WHERE wallet IN (SELECT wallet FROM signals.wallets WHERE owner = 'family') ORDER BY 1`
	for _, table := range []string{"actions", "signals", "token_lots", "performance", "checkpoints", "wallet_ranges", "opening_lots", "wallet_balances"} {
		query := `SELECT t::text FROM signals.` + table + family
		together.Expect(query, alone.Query(query))
	}
	wallets := `SELECT (to_jsonb(t) - ARRAY['added_at', 'synced_at', 'checked_at', 'version'])::text FROM signals.wallets` + family
	together.Expect(wallets, alone.Query(wallets))
	together.ExpectRebuilt()
}

func TestAnOwnersDepositAddressesAreBookedOnlyAFewTimes(t *testing.T) {
	if testing.Short() {
		t.Skip("imports many wallets")
	}
	t.Parallel()
	const deposits = 520
	r := wallettest.New(t)
	r.Chain.Hashless = true
	hot := wallettest.Wallet(0)
	additions := []store.Addition{{Key: hot, Owner: "exchange"}}
	for i := range int64(deposits) {
		key, sweep := wallettest.Wallet(int(i)+1), fmt.Sprint("sweep", i)
		additions = append(additions, store.Addition{Key: key, Owner: "exchange"})
		r.Chain.Append(wallettest.Move(key, 950, fmt.Sprint("deposit", i), "A", 1),
			wallettest.Move(key, 960+i%30, sweep, "A", -1), wallettest.Move(hot, 960+i%30, sweep, "A", 1))
	}
	r.Chain.Append(wallettest.Move(hot, 995, "sale", "A", -deposits))
	r.Exec(`ALTER TABLE signals.token_lots ADD COLUMN serial_number bigserial`)
	_, err := r.Add(t.Context(), additions)
	r.Must(err)
	r.Run()
	r.Settle()
	r.Expect(`SELECT state, rederiving, count(*) FROM signals.wallets GROUP BY 1, 2`, "(synced,f,521)")
	r.Expect(`SELECT sum(realized_usd) FROM signals.performance`, fmt.Sprintf("(%d)", deposits*(995-950)))
	// Each action is booked with its batch and once more at the end, and a rebuild takes a turn for each 500 wallets.
	const rounds = `SELECT round(max(serial_number)::numeric / count(*)) FROM signals.token_lots`
	r.Expect(rounds, "(2)")
	r.Rebuild()
	r.Expect(rounds, "(4)")
	r.Exec(`ALTER TABLE signals.token_lots DROP COLUMN serial_number`)
	r.ExpectRebuilt()
}

func TestOneWalletsTroubleLeavesItsBatchAlone(t *testing.T) {
	t.Parallel()
	r := wallettest.New(t)
	removed, failing, twin := wallettest.Wallet(1), wallettest.Wallet(2), wallettest.Wallet(21)
	for i := range 100 {
		r.Chain.Append(wallettest.Move(wallettest.Wallet(i), 990, "tx", "A", 1))
	}
	r.Chain.Actions[21].ID = r.Chain.Actions[20].ID
	var once sync.Once
	r.Chain.Before = func(q provider.Query) (err error) {
		switch q.Wallet {
		case failing.Wallet:
			return errors.New("no such account")
		case wallettest.Wallet(3).Wallet: // Its batch has read the removed one by now.
			once.Do(func() { err = r.Remove(t.Context(), removed) })
		}
		return err
	}
	_, err := r.Add(t.Context(), imported())
	r.Must(err)
	r.Run()
	r.Settle()
	r.Expect(`SELECT count(*), (SELECT count(*) FROM signals.checkpoints), (SELECT count(*) FROM signals.signals) FROM signals.wallets WHERE state = 'synced'`, "(97,97,97)")
	failed := r.Query(`SELECT wallet FROM signals.wallets WHERE state = 'failed' ORDER BY 1`)
	either := []string{fmt.Sprintf("(%s) (%s)", failing.Wallet, twin.Wallet), fmt.Sprintf("(%s) (%s)", failing.Wallet, wallettest.Wallet(20).Wallet)}
	if !slices.Contains(either, failed) || len(r.DeadJobs()) != 2 {
		t.Errorf("the failed wallets are %s, with %d dead letters", failed, len(r.DeadJobs()))
	}
}
