// Package indexing_test checks block indexing from outside: the built binary,
// simulated or recorded nodes, and a real PostgreSQL.
package indexing_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

const payments = "lava_relay_payment"

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "8") // these tests mostly wait; the command line still wins
	m.Run()
}

// site is an operator's set-up: a chain, a host and a database.
type site struct {
	*harness.Basalt
	t     *testing.T
	chain *sim.Chain
	db    *harness.DB
}

// newSite makes the test parallel.
func newSite(t *testing.T, tip int64) *site {
	t.Parallel()
	return openSite(t, sim.NewChain(sim.ChainOptions{Seed: 7, Tip: tip}), harness.Connect(t, pgtest.URL(t)))
}

func openSite(t *testing.T, chain *sim.Chain, db *harness.DB) *site {
	s := &site{Basalt: harness.New(t), t: t, chain: chain, db: db}
	s.UseDatabase(db.URL)
	s.Setenv("LAVA_CHAIN_ID", chain.ID())
	return s
}

func (s *site) node(opts sim.NodeOptions) *sim.Node { return simtest.Node(s.t, s.chain, opts) }

// use configures RPC nodes, and the given keys of the indexer section.
func (s *site) use(indexer string, nodes ...*sim.Node) {
	var endpoints []harness.Endpoint
	for _, node := range nodes {
		endpoints = append(endpoints, harness.RPC(node.URL()))
	}
	s.Configure(harness.Network(endpoints...), "indexer: {"+indexer+"}")
}

// toTip are the arguments of a bounded run over the whole chain.
func (s *site) toTip() []string { return []string{"-from", "1", "-to", fmt.Sprint(s.chain.Tip())} }

func (s *site) covers(heights int64) func() bool {
	return func() bool { return s.db.Covered(payments) >= heights }
}

// check compares the database, rollup included, with the chain: by default all of it.
func (s *site) check(want truth.Want) truth.Summary {
	s.t.Helper()
	if want.To == 0 {
		want.From, want.To = 1, s.chain.Tip()
	}
	want.Rollup = true
	return simtest.Check(s.t, s.db.URL, s.chain, want)
}

// checkComplete also wants no dead letter.
func (s *site) checkComplete() {
	s.t.Helper()
	s.check(truth.Want{})
	s.wantLetters()
}

func (s *site) letters() []int64 {
	return harness.Column[int64](s.db, `SELECT height FROM app.indexer_failures ORDER BY 1`)
}

func (s *site) wantLetters(heights ...int64) {
	s.t.Helper()
	if got := s.letters(); fmt.Sprint(got) != fmt.Sprint(heights) {
		s.t.Fatalf("dead letters at %v, want %v: %q", got, heights, harness.Column[string](s.db, `SELECT reason FROM app.indexer_failures LIMIT 3`))
	}
}

// busy returns the first height from a given one on that has payments.
func (s *site) busy(from int64) int64 {
	for len(s.chain.Payments(from)) == 0 {
		from++
	}
	return from
}
