package cometbft_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/samples"
)

const declared = `events:
  - name: all_kinds
    types: [mint, tx, payout]
    columns: [{name: amount}, {name: mode}, {name: memo}]`

func onEachBackend(t *testing.T, test func(t *testing.T, c *chain)) {
	for _, backend := range []string{"goleveldb", "pebbledb"} {
		t.Run(backend, func(t *testing.T) { test(t, startChain(t, backend)) })
	}
}

func newBasalt(t *testing.T) (*harness.Basalt, *harness.DB) {
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	b.UseDatabase(db.URL)
	b.Configure(declared, "indexer: {tip_poll_interval: 100ms}")
	return b, db
}

func TestAStoreAndThenItsNodeGiveWhatRPCAloneGives(t *testing.T) {
	onEachBackend(t, func(t *testing.T, c *chain) {
		b, db := newBasalt(t)
		c.pay(20)
		said := b.Expect(1, "-store", c.home).Output()
		if !strings.Contains(said, "the node is running") {
			t.Errorf("a running node's store was refused with: %s", said)
		}

		c.stop()
		b.MustRun("-store", c.home)
		_, stopped := c.app.progress()
		if !covers(db, stopped)() {
			t.Fatalf("the store alone did not give heights 1 to %d", stopped)
		}
		c.checkStored(db)

		c.start()
		tip := c.pay(5)
		byRPC, rpcDB := newBasalt(t)
		for basalt, into := range map[*harness.Basalt]*harness.DB{b: db, byRPC: rpcDB} {
			p := basalt.Start("-rpc", c.url)
			p.Until("the tip", covers(into, tip))
			p.Stop()
			c.checkStored(into)
		}
		const rows = `SELECT e::text FROM app.all_kinds e WHERE block_height <= $1 ORDER BY block_height, event_idx`
		got, want := harness.Column[string](db, rows, stopped), harness.Column[string](rpcDB, rows, stopped)
		if !slices.Equal(got, want) || int64(len(want)) != 2*stopped+60 {
			t.Errorf("the store gave\n%s\nand RPC\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	})
}

func TestTheNodeStartsUnderARunningBasalt(t *testing.T) {
	onEachBackend(t, func(t *testing.T, c *chain) {
		b, db := newBasalt(t)
		history := c.pay(20)
		c.stop()
		p := b.Start("-store", c.home, "-rpc", c.url)
		p.Until("the store's blocks", covers(db, history))

		c.start()
		p.WaitLog("its files have changed")
		p.Until("the node's new blocks", covers(db, c.pay(5)))
		p.Stop()
		c.checkStored(db)
	})
}

func TestARealLavaStoreGivesItsPayments(t *testing.T) {
	archive := samples.Path(t, "lava-store/node-home.tar.xz")
	if _, err := exec.LookPath("xz"); err != nil {
		t.Skip("xz is not installed")
	}
	home := t.TempDir()
	if said, err := exec.Command("tar", "-xJf", archive, "-C", home).CombinedOutput(); err != nil {
		t.Fatal(err, string(said))
	}
	csv, err := exec.Command("xz", "-dc", samples.Path(t, "lava-store/payments.csv.xz")).Output()
	if err != nil {
		t.Fatal(err)
	}
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	b.UseDatabase(db.URL)
	b.MustRun("-store", home)

	got := harness.Column[string](db, `
		SELECT concat_ws(',', block_height, encode(tx_hash, 'hex'), record_idx, p.addr, c.name, cu, relay_number)
		FROM app.relay_payments r JOIN app.providers p ON p.id = r.provider_id JOIN app.chains c ON c.id = r.chain_id`)
	want := strings.Fields(string(csv))
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) || len(want) != 61_468 {
		t.Errorf("the %d rows stored are not the sample's %d", len(got), len(want))
	}
}
