package cometbft_test

import (
	"net"
	"testing"
	"time"

	dbm "github.com/cometbft/cometbft-db"
	"github.com/cometbft/cometbft/config"
	"github.com/cometbft/cometbft/crypto/ed25519"
	"github.com/cometbft/cometbft/libs/log"
	"github.com/cometbft/cometbft/mempool"
	"github.com/cometbft/cometbft/node"
	"github.com/cometbft/cometbft/p2p"
	"github.com/cometbft/cometbft/proxy"
	"github.com/cometbft/cometbft/types"

	"github.com/basalt-indexer/basalt/e2e/cometbft/backends"
	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// chain is a one-validator chain with CometBFT's default RPC limits, whose node can stop and start again.
type chain struct {
	t         *testing.T
	home, url string
	app       *paymentApp
	settings  *config.Config
	validator types.MockPV
	genesis   *types.GenesisDoc
	node      *node.Node // nil while stopped
	sent      int        // transactions
	rows      int64      // that they pay
}

func startChain(t *testing.T, backend string) *chain {
	harness.Binary(t) // built before the chain starts to grow
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = free.Close()

	c := &chain{
		t:         t,
		home:      t.TempDir(),
		url:       "http://" + free.Addr().String(),
		app:       &paymentApp{payments: map[int64][]sim.Payment{}},
		validator: types.NewMockPV(),
	}
	config.EnsureRoot(c.home)
	c.settings = config.DefaultConfig().SetRoot(c.home)
	c.settings.DBBackend = backend
	c.settings.TxIndex.Indexer = "null"
	c.settings.RPC.ListenAddress = "tcp://" + free.Addr().String()
	c.settings.P2P.ListenAddress = "tcp://127.0.0.1:0"
	c.settings.P2P.PexReactor = false
	c.settings.Consensus.TimeoutCommit = 20 * time.Millisecond
	c.genesis = &types.GenesisDoc{
		ChainID: "real-comet-1", GenesisTime: time.Now().UTC(),
		Validators: []types.GenesisValidator{{PubKey: c.validator.PrivKey.PubKey(), Power: 10}},
	}
	c.start()
	t.Cleanup(c.stop)
	return c
}

func (c *chain) start() {
	genesis := func() (*types.GenesisDoc, error) { return c.genesis, c.genesis.ValidateAndComplete() }
	databases := func(of *config.DBContext) (dbm.DB, error) {
		return backends.Open(of.ID, of.Config.DBBackend, of.Config.DBDir())
	}
	comet, err := node.NewNode(c.settings, c.validator, &p2p.NodeKey{PrivKey: ed25519.GenPrivKey()}, proxy.NewLocalClientCreator(c.app),
		genesis, databases, node.DefaultMetricsProvider(c.settings.Instrumentation), log.NewNopLogger())
	if err == nil {
		err = comet.Start()
	}
	if err != nil {
		c.t.Fatal(err)
	}
	c.node = comet
}

func (c *chain) stop() {
	if c.node == nil {
		return
	}
	if err := c.node.Stop(); err != nil {
		c.t.Error(err)
	}
	c.node.Wait()
	c.node = nil
}

// pay sends three transactions for each of some blocks, and returns the height that holds the last.
func (c *chain) pay(blocks int) (height int64) {
	for range blocks {
		for range 3 {
			c.sent++
			c.rows += int64(c.sent % 10)
			if err := c.node.Mempool().CheckTx(paymentTx(c.sent, c.sent%10), nil, mempool.TxInfo{}); err != nil {
				c.t.Fatal(err)
			}
		}
		harness.Eventually(c.t, "the transactions' block", func() bool {
			var executed int
			executed, height = c.app.progress()
			return executed == c.sent
		})
	}
	return height
}

// checkStored wants every payment in the database once, and no dead letter.
func (c *chain) checkStored(db *harness.DB) {
	c.t.Helper()
	_, tip := c.app.progress()
	stored := simtest.Check(c.t, db.URL, c.app, truth.Want{From: 1, To: tip, Partial: true, Rollup: true})
	if stored.Rows != c.rows {
		c.t.Errorf("%d rows, want %d", stored.Rows, c.rows)
	}
	if letters := harness.Value[int](db, `SELECT count(*) FROM app.indexer_failures`); letters > 0 {
		c.t.Errorf("%d dead letters", letters)
	}
}

// covers reports whether every handler has the heights from 1 to height.
func covers(db *harness.DB, height int64) func() bool {
	return func() bool {
		return harness.Value[bool](db, `SELECT count(*) > 0 AND count(*) FILTER (WHERE from_height = 1 AND to_height >= $1) = count(DISTINCT handler)
			FROM app.indexer_ranges`, height)
	}
}
