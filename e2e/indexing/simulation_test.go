package indexing_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/pgproxy"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

var firstSeed = flag.Int("seed", 1, "the simulation's first seed")

// A seed picks the chain, the nodes, the settings and the faults. The order in
// which processes meet them is the machine's, so repeat a failing seed with -count.
func TestSimulation(t *testing.T) {
	t.Parallel()
	databases := newStock(t)
	for i := range harness.Rounds(6, 1000) {
		seed := uint64(*firstSeed + i)
		t.Run(fmt.Sprintf("seed=%04d", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed, databases.borrow(t))
		})
	}
}

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

// simulate has two processes index one chain into one database, through
// faults of every node and of their own connections to the database.
func simulate(t *testing.T, seed uint64, db *harness.DB) {
	dice := rand.New(rand.NewPCG(seed, 0))
	shape := sim.Light
	shape.Bodies = 12
	chain := sim.NewChain(sim.ChainOptions{Seed: seed, Shape: shape, Tip: 100 + dice.Int64N(150)})
	withREST := dice.IntN(5) == 0

	var s *site
	var running []*harness.Process
	var proxies []*pgproxy.Proxy
	for range 2 {
		s = openSite(t, chain, db)
		s.Setenv("WEB_ENABLED", "false")
		proxy, err := pgproxy.Start(db.URL, dice.Uint64())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(proxy.Close)
		// A database that fails during start-up is fatal, so its faults begin with the first fetch.
		arm := sync.OnceFunc(func() { proxy.Arm(pgproxy.Odds{Cut: 0.01, Commit: 0.3, Limit: 4}) })
		s.UseDatabase(proxy.URL)
		s.Setenv("DB_POOL_SIZE", pick(dice, "1", "3", "4"))
		s.Configure(harness.Network(s.troubledNodes(dice, withREST, arm)...), fmt.Sprintf(
			"indexer: {fetch_workers: %d, fetch_batch_size: %d, write_batch_rows: %d, request_timeout: 1s, "+
				"tip_poll_interval: 100ms, failure_retry_interval: 100ms, failure_max_retries: 0}",
			pick(dice, 1, 4, 16), pick(dice, 0, 3, 10, 50), pick(dice, 20, 20_000)))
		running, proxies = append(running, s.Start()), append(proxies, proxy)
	}

	// Half way, the chain grows, and in some seeds one process dies with its claims.
	running[0].Until("half the chain", s.covers(chain.Tip()/2))
	chain.Advance(1 + dice.Int64N(30))
	if dice.IntN(3) == 0 {
		running[1].Kill()
		running = running[:1]
	}
	running[0].Until("the whole chain", s.covers(chain.Tip()))
	for _, proxy := range proxies {
		proxy.Arm(pgproxy.Odds{})
		t.Logf("%d cuts, %d lost replies, %d late commits", proxy.Struck(pgproxy.Cut), proxy.Struck(pgproxy.LostReply), proxy.Struck(pgproxy.LateCommit))
	}
	for _, p := range running {
		p.WaitLog(`"msg":"indexing"`) // and so it has taken over its signals
		p.Stop()
	}
	s.wantCountedOnce(s.check(truth.Want{REST: withREST}))
	s.wantLetters()
}

// passingFaults leave out those that are costly to serve, and one that no
// client could see: a single reply from another chain need not name its chain.
var passingFaults = slices.DeleteFunc(slices.Clone(sim.Faults), func(f sim.Fault) bool {
	return f == sim.Flood || f == sim.Nested || f == sim.OtherChain
})

// troubledNodes returns an archive whose faults pass, and up to two nodes that may never recover.
func (s *site) troubledNodes(dice *rand.Rand, withREST bool, onFetch func()) (endpoints []harness.Endpoint) {
	for i := range 1 + dice.IntN(3) {
		opts := sim.NodeOptions{
			Seed: dice.Uint64(), Dialect: pick(dice, sim.Dialects...), NoBlockchain: dice.IntN(4) == 0, NoWebsocket: dice.IntN(2) == 0,
			Reorder: dice.IntN(4) == 0, TimeoutCalls: pick(dice, 0, 0, 0, 12), RoundTrip: pick(dice, 0, time.Millisecond),
			OnRequest: func(r sim.Request) {
				if r.Calls[0].From > 1 {
					onFetch()
				}
			},
		}
		rules := []sim.Rule{{Fault: pick(dice, sim.NullResults, sim.ShortResults, sim.OtherHeight), Method: "block_results", Share: 0.2, Times: 3}}
		for range 3 {
			rules = append(rules, sim.Rule{Fault: pick(dice, passingFaults...), Share: 0.1, Times: 1 + dice.IntN(2)})
		}
		if i > 0 {
			opts.Earliest = pick(dice, 0, dice.Int64N(s.chain.Tip()))
			rules = append(rules, sim.Rule{Fault: pick(dice, slices.Concat(passingFaults, []sim.Fault{sim.OtherChain})...)})
		}
		node, kind := s.node(opts), "rpc"
		for _, rule := range rules {
			node.Inject(rule)
		}
		if withREST && dice.IntN(2) == 0 {
			kind = "rest"
		}
		s.t.Logf("%s %s: %v from %d, %v", kind, node.URL(), opts.Dialect, opts.Earliest, rules)
		endpoints = append(endpoints, kinds[kind](node.URL()))
	}
	return endpoints
}
