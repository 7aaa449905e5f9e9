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
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
)

var (
	firstSeed = flag.Int("seed", 1, "the simulation's first seed")
	seeds     = flag.Int("seeds", harness.Rounds(len(plots), 1000), "how many seeds the simulation runs")
)

// plot is what happens to the chain half way through a simulation.
type plot string

const (
	grows            plot = "grows"
	forks            plot = "forks"
	forksWhileAway   plot = "forks while Basalt is stopped"
	oneNodeForks     plot = "one node of three forks"
	isReset          plot = "is reset"
	isResetWhileAway plot = "is reset while Basalt is stopped"
)

// Seeds take the plots in turn.
var plots = []plot{grows, forks, isReset, forksWhileAway, grows, oneNodeForks, forks, isResetWhileAway}

// A seed picks the chain, the nodes, the settings and the faults. The order in
// which processes meet them is the machine's, so repeat a failing seed with -count.
func TestSimulation(t *testing.T) {
	t.Parallel()
	databases := newStock(t)
	for i := range *seeds {
		seed := uint64(*firstSeed + i)
		t.Run(fmt.Sprintf("seed=%04d", seed), func(t *testing.T) {
			t.Parallel()
			newSimulation(t, seed, databases.borrow(t)).run()
		})
	}
}

func pick[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

// simulation has two processes index one chain into one database, through
// faults of every node and of their own connections to the database.
type simulation struct {
	t             *testing.T
	dice          *rand.Rand
	plot          plot
	chain         *sim.Chain
	db            *harness.DB
	withREST      bool
	confirmations int64
	hosts         []*host
}

// host is one process, with nodes and a wire to the database of its own.
type host struct {
	*site
	nodes   []*sim.Node // the first is an archive
	proxy   *pgproxy.Proxy
	process *harness.Process

	mu         sync.Mutex
	odds       pgproxy.Odds
	isStarting bool
}

func newSimulation(t *testing.T, seed uint64, db *harness.DB) *simulation {
	dice := rand.New(rand.NewPCG(seed, 0))
	shape := sim.Light
	shape.Bodies = 12
	s := &simulation{
		t: t, dice: dice, db: db, plot: plots[seed%uint64(len(plots))], withREST: dice.IntN(5) == 0,
		chain: sim.NewChain(sim.ChainOptions{Seed: seed, Shape: shape, Tip: 80 + dice.Int64N(100)}),
	}
	s.confirmations = pick[int64](dice, 0, 0, 5)
	t.Logf("the chain %s; %d confirmations", s.plot, s.confirmations)
	for range 2 {
		s.hosts = append(s.hosts, s.newHost())
	}
	return s
}

func (s *simulation) newHost() *host {
	proxy, err := pgproxy.Start(s.db.URL, s.dice.Uint64())
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(proxy.Close)
	h := &host{site: openSite(s.t, s.chain, s.db), proxy: proxy}
	h.odds = pgproxy.Odds{Cut: 0.01, Commit: 0.3, Silence: pick(s.dice, 0, 0, 0.02), Limit: 4}
	h.UseDatabase(proxy.URL)
	h.Setenv("WEB_ENABLED", "false")
	h.Setenv("DB_POOL_SIZE", pick(s.dice, "1", "3", "4"))
	h.Setenv("DB_SILENCE_TIMEOUT", "1s")
	h.Configure(harness.Network(s.troubledNodes(h)...), "aggregates_dir: ''", fmt.Sprintf(
		"indexer: {fetch_workers: %d, fetch_batch_size: %d, write_batch_rows: %d, tip_confirmations: %d, request_timeout: 1s, "+
			"tip_poll_interval: 200ms, failure_retry_interval: 300ms, failure_max_retries: 0}",
		pick(s.dice, 1, 4, 16), pick(s.dice, 0, 3, 10, 50), pick(s.dice, 20, 20_000), s.confirmations))
	return h
}

// start runs the process. A database that fails during start-up is fatal, so its faults begin with
// the first request to a node.
func (h *host) start() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.proxy.Arm(pgproxy.Odds{})
	h.isStarting = true
	h.process = h.Start()
}

func (h *host) armDatabase() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.isStarting {
		h.proxy.Arm(h.odds)
	}
	h.isStarting = false
}

func (s *simulation) run() {
	for _, h := range s.hosts {
		h.start()
	}
	first := s.hosts[0]
	first.process.Until("half the chain, from near its start", func() bool {
		return first.covers(s.chain.Tip()/2)() &&
			harness.Value[bool](s.db, `SELECT EXISTS (SELECT FROM app.indexer_ranges WHERE from_height <= 20 AND to_height >= 20)`)
	})
	if s.dice.IntN(3) == 0 { // it dies with its claims
		s.hosts[1].process.Kill()
		s.hosts = s.hosts[:1]
	}
	s.change()
	if s.plot == isReset || s.plot == isResetWhileAway {
		s.wantRefusal()
	} else {
		s.wantTheChain()
	}
}

// change plays the plot. Afterwards s.chain is what the database must agree with.
func (s *simulation) change() {
	tip := s.chain.Tip()
	next := s.chain.Fork(20+s.dice.Int64N(tip-20), tip+s.dice.Int64N(30))
	switch s.plot {
	case grows:
		s.chain.Advance(1 + s.dice.Int64N(30))
		return
	case oneNodeForks:
		s.chain.Advance(next.Tip() - tip)
		s.hosts[0].nodes[s.dice.IntN(3)].Switch(next)
		return
	case isReset, isResetWhileAway:
		next = s.chain.Fork(pick[int64](s.dice, 0, 1), 2+s.dice.Int64N(2*tip))
	default:
		s.chain = next
	}
	isAway := s.plot == forksWhileAway || s.plot == isResetWhileAway
	if isAway {
		for _, h := range s.hosts {
			h.process.Kill()
		}
		s.hosts = s.hosts[:1]
		// A late request of the killed process would set off the database's faults during the next start-up.
		for _, node := range s.hosts[0].nodes {
			harness.Eventually(s.t, "an idle node", func() bool { return node.Stats().InFlight == 0 })
		}
	}
	for _, h := range s.hosts {
		for _, node := range h.nodes {
			node.Switch(next)
		}
	}
	if isAway {
		s.hosts[0].start()
	}
}

func (s *simulation) wantRefusal() {
	for _, h := range s.hosts {
		if result := h.process.Wait(); result.Code != 1 {
			s.t.Fatalf("exit code %d on another chain, want 1", result.Code)
		}
		wantText(s.t, h.process.Log(), "the database holds another chain")
	}
	stored := s.hosts[0].check(truth.Want{From: 1, To: s.chain.Tip() - s.confirmations, Partial: true, REST: s.withREST})
	if stored.Heights < s.chain.Tip()/2 {
		s.t.Errorf("only %d heights are left", stored.Heights)
	}
}

func (s *simulation) wantTheChain() {
	first := s.hosts[0]
	want := truth.Want{From: 1, To: s.chain.Tip() - s.confirmations, REST: s.withREST}
	// Each range is linked within, so one that ends in the right block is right.
	first.process.Until("the whole chain", func() bool {
		return harness.Value[bool](s.db, `SELECT timestamp = $2 FROM app.indexer_hashes, app.indexer_ranges
			WHERE height = $1 AND from_height = 1 AND to_height >= $1`, want.To, s.chain.TimeOf(want.To))
	})
	for _, h := range s.hosts {
		h.process.WaitLog(`"msg":"indexing"`) // and so it has taken over its signals
		h.armDatabase()
		h.proxy.Arm(pgproxy.Odds{})
		s.t.Logf("%d cuts, %d lost replies, %d late commits, %d silences", h.proxy.Struck(pgproxy.Cut), h.proxy.Struck(pgproxy.LostReply),
			h.proxy.Struck(pgproxy.LateCommit), h.proxy.Struck(pgproxy.Silence)+h.proxy.Struck(pgproxy.SilentReply))
		h.process.Stop()
	}
	first.chain = s.chain
	stored := first.check(want)
	if s.plot == grows {
		first.wantCountedOnce(stored)
	}
	first.wantLetters()
}

// passingFaults leave out those that are costly to serve, and one that no
// client could see: a single reply from another chain need not name its chain.
var passingFaults = slices.DeleteFunc(slices.Clone(sim.Faults), func(f sim.Fault) bool {
	return f == sim.Flood || f == sim.Nested || f == sim.OtherChain
})

// troubledNodes gives a host an archive whose faults pass, and up to two nodes that may never
// recover. Any of them may lie about its tip for good.
func (s *simulation) troubledNodes(h *host) (endpoints []harness.Endpoint) {
	dice := s.dice
	count := 1 + dice.IntN(3)
	// A change of the chain waits a while for nodes that are away, so few such seeds have any.
	mayBeLost := s.plot == grows || dice.IntN(6) == 0
	if s.plot == oneNodeForks {
		count, mayBeLost = 3, false
	}
	for i := range count {
		opts := sim.NodeOptions{
			Seed: dice.Uint64(), Dialect: pick(dice, sim.Dialects...), NoBlockchain: dice.IntN(4) == 0, NoWebsocket: dice.IntN(2) == 0,
			Reorder: dice.IntN(4) == 0, TimeoutCalls: pick(dice, 0, 0, 0, 12), RoundTrip: pick(dice, 0, time.Millisecond),
			OnRequest: func(sim.Request) { h.armDatabase() },
		}
		rules := []sim.Rule{{Fault: pick(dice, sim.NullResults, sim.ShortResults, sim.OtherHeight), Method: "block_results", Share: 0.2, Times: 3}}
		for range 3 {
			rules = append(rules, sim.Rule{Fault: pick(dice, passingFaults...), Share: 0.1, Times: 1 + dice.IntN(2)})
		}
		if dice.IntN(4) == 0 {
			rules = append(rules, sim.Rule{Fault: sim.FalseTip})
		}
		if i > 0 && s.plot != oneNodeForks {
			opts.Earliest = pick(dice, 0, dice.Int64N(s.chain.Tip()))
		}
		if i > 0 && mayBeLost {
			rules = append(rules, sim.Rule{Fault: pick(dice, slices.Concat(passingFaults, []sim.Fault{sim.OtherChain})...)})
		}
		node, kind := h.node(opts), "rpc"
		for _, rule := range rules {
			node.Inject(rule)
		}
		if s.withREST && dice.IntN(2) == 0 {
			kind = "rest"
		}
		s.t.Logf("%s %s: %v from %d, %v", kind, node.URL(), opts.Dialect, opts.Earliest, rules)
		h.nodes = append(h.nodes, node)
		endpoints = append(endpoints, kinds[kind](node.URL()))
	}
	return endpoints
}
