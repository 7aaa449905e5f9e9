// Package cometbft_test runs Basalt against a real CometBFT 0.38 node.
package cometbft_test

import (
	"net"
	"testing"
	"time"

	"github.com/cometbft/cometbft/config"
	"github.com/cometbft/cometbft/crypto/ed25519"
	"github.com/cometbft/cometbft/libs/log"
	"github.com/cometbft/cometbft/mempool"
	"github.com/cometbft/cometbft/node"
	"github.com/cometbft/cometbft/p2p"
	"github.com/cometbft/cometbft/proxy"
	"github.com/cometbft/cometbft/types"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/simtest"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/store/pgtest"
)

func TestBackfillsAndFollowsARealNode(t *testing.T) {
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	harness.Binary(t) // built before the chain starts to grow
	app := &paymentApp{payments: map[int64][]sim.Payment{}}
	comet, url := startNode(t, app)

	// pay sends three transactions for each of some blocks, and returns the height that holds the last.
	sent, rows := 0, int64(0)
	pay := func(blocks int) (height int64) {
		for range blocks {
			for range 3 {
				sent++
				rows += int64(sent % 10)
				if err := comet.Mempool().CheckTx(paymentTx(sent, sent%10), nil, mempool.TxInfo{}); err != nil {
					t.Fatal(err)
				}
			}
			harness.Eventually(t, "the transactions' block", func() bool {
				var executed int
				executed, height = app.progress()
				return executed == sent
			})
		}
		return height
	}
	covers := func(height int64) func() bool {
		return func() bool {
			return harness.Value[int64](db, `SELECT to_height FROM app.indexer_ranges WHERE from_height = 1`) >= height
		}
	}

	history := pay(30)
	b.UseDatabase(db.URL)
	b.Configure("indexer: {tip_poll_interval: 1h}") // so that only the real websocket can announce new blocks
	p := b.Start("-rpc", url)
	p.Until("the backfill", covers(history))
	p.Until("the blocks made meanwhile", covers(pay(10)))
	p.Stop()

	_, tip := app.progress()
	stored := simtest.Check(t, db.URL, app, truth.Want{From: 1, To: tip, Partial: true, Rollup: true})
	if stored.Rows != rows {
		t.Errorf("%d rows, want %d", stored.Rows, rows)
	}
	if letters := harness.Value[int](db, `SELECT count(*) FROM app.indexer_failures`); letters > 0 {
		t.Errorf("%d dead letters", letters)
	}
}

// startNode runs a one-validator chain with CometBFT's default RPC limits, and returns its RPC URL.
func startNode(t *testing.T, app *paymentApp) (*node.Node, string) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()

	settings := config.DefaultConfig().SetRoot(t.TempDir())
	config.EnsureRoot(settings.RootDir)
	settings.DBBackend, settings.TxIndex.Indexer = "memdb", "null"
	settings.RPC.ListenAddress = "tcp://" + free.Addr().String()
	settings.P2P.ListenAddress, settings.P2P.PexReactor = "tcp://127.0.0.1:0", false
	settings.Consensus.TimeoutCommit = 20 * time.Millisecond

	validator := types.NewMockPV()
	genesis := &types.GenesisDoc{
		ChainID: "real-comet-1", GenesisTime: time.Now().UTC(),
		Validators: []types.GenesisValidator{{PubKey: validator.PrivKey.PubKey(), Power: 10}},
	}
	comet, err := node.NewNode(settings, validator, &p2p.NodeKey{PrivKey: ed25519.GenPrivKey()}, proxy.NewLocalClientCreator(app),
		func() (*types.GenesisDoc, error) { return genesis, genesis.ValidateAndComplete() },
		config.DefaultDBProvider, node.DefaultMetricsProvider(settings.Instrumentation), log.NewNopLogger())
	if err == nil {
		err = comet.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := comet.Stop(); err != nil {
			t.Error(err)
		}
		comet.Wait()
	})
	return comet, "http://" + free.Addr().String()
}
