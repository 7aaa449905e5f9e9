// Package cometbft_test runs Basalt against a real CometBFT 0.38 node.
package cometbft_test

import (
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func TestBackfillsAndFollowsARealNode(t *testing.T) {
	b, db := harness.New(t), harness.Connect(t, pgtest.URL(t))
	c := startChain(t, "memdb")
	history := c.pay(30)
	b.UseDatabase(db.URL)
	b.Configure("indexer: {tip_poll_interval: 1h}") // so that only the real websocket can announce new blocks
	p := b.Start("-rpc", c.url)
	p.Until("the backfill", covers(db, history))
	p.Until("the blocks made meanwhile", covers(db, c.pay(10)))
	p.Stop()
	c.checkStored(db)
}
