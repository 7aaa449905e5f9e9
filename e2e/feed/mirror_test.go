package feed_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// ordeal is two hosts on one database, and two mirrors of it: one from NATS, and one from basalt feed.
type ordeal struct {
	*site
	dice   *rand.Rand
	server *embedded.Server
	broker *broker
	hosts  [2]*harness.Process

	follower         *harness.Process
	byCommand, byBus *mirror
	taken            int // of the stream's messages
}

// The seed picks the chain, the order of the faults and their moments. Each strikes while blocks are
// being indexed and delivered.
func TestMirrorsSurviveEveryFault(t *testing.T) {
	for seed := range uint64(harness.Rounds(1, 30)) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			if seed == 0 {
				t.Parallel()
			}
			o := startOrdeal(t, seed)
			faults := []func(){o.killAHost, o.killBothHosts, o.killTheFollower, o.crashTheDatabase, o.rewindTheChain, o.repair, o.stopTheBroker}
			o.dice.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
			for _, fault := range faults {
				o.work()
				fault()
			}
			o.settle()
			stored := simtest.Check(t, o.server.URL, o.chain, truth.Want{From: 1, To: o.chain.Tip(), Rollup: true})
			t.Logf("%d heights, %d payments, %d messages", stored.Heights, stored.Rows, o.taken)
		})
	}
}

func startOrdeal(t *testing.T, seed uint64) *ordeal {
	// The server writes its log lazily, so a crash takes back commits that readers can already see.
	server, err := embedded.Throwaway(t.Context(), "synchronous_commit = off", "wal_writer_delay = 10s", "wal_writer_flush_after = 1GB")
	must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	o := &ordeal{
		site: openSite(t, sim.NewChain(sim.ChainOptions{Seed: seed + 1, Tip: 100}), server.URL),
		dice: rand.New(rand.NewPCG(seed, 16)), server: server, broker: startBroker(t, ""), byCommand: newMirror(t), byBus: newMirror(t),
	}
	o.use(fmt.Sprintf("name: bus, url: %q", o.broker.url()))
	o.startHost(0)
	o.startHost(1)
	o.follower = o.Start("feed", "-follow")
	return o
}

func (o *ordeal) startHost(i int) { o.hosts[i] = o.Start("-data-dir", fmt.Sprint(o.DataDir, i)) }

// work adds blocks, and returns when some of them are stored.
func (o *ordeal) work() {
	target := o.chain.Tip() + 1 + o.dice.Int64N(50)
	o.chain.Advance(100)
	o.hosts[0].Until("progress", func() bool { return o.db.Covered(payments) >= target })
	time.Sleep(time.Duration(o.dice.IntN(30)) * time.Millisecond)
}

func (o *ordeal) killAHost() {
	i := o.dice.IntN(2)
	o.hosts[i].Kill()
	o.startHost(i)
}

func (o *ordeal) killBothHosts() {
	for i, host := range o.hosts {
		host.Kill()
		o.startHost(i)
	}
}

// killTheFollower has it go on from the last whole line that it printed.
func (o *ordeal) killTheFollower() {
	result := o.follower.Kill()
	if result.Code != -1 {
		o.t.Fatalf("the follower ended by itself: %s", result.Stderr)
	}
	o.byCommand.applyLines(result.Stdout)
	o.follower = o.Start("feed", "-follow", "-after", fmt.Sprint(o.byCommand.seq))
}

// crashTheDatabase waits for the processes to have started, since they need a database to start.
func (o *ordeal) crashTheDatabase() {
	for _, host := range o.hosts {
		host.Until("its start", func() bool { return strings.Contains(get(o.t, host.WebURL()+"/metrics"), "basalt_sink_up") })
	}
	o.follower.Until("its first line", func() bool { return o.follower.Printed() != "" })
	o.work()
	must(o.t, o.server.Crash())
	must(o.t, o.server.Restart(o.t.Context()))
	o.db = harness.Connect(o.t, o.server.URL) // a pool does not outlive a crash
}

// rewindTheChain replaces blocks that the mirrors have with fewer others, so some rows only go.
func (o *ordeal) rewindTheChain() {
	o.settle()
	o.chain = o.chain.Fork(o.chain.Tip()-20-o.dice.Int64N(30), o.chain.Tip()-15)
	o.node.Switch(o.chain)
	o.settle()
}

// repair mends rows that were stored and handed on wrongly: some changed, and some made up.
func (o *ordeal) repair() {
	o.settle()
	height := harness.Value[int64](o.db, "SELECT min(block_height) FROM app.relay_payments WHERE block_height > $1", o.dice.Int64N(50))
	for db, table := range map[*harness.DB]string{o.db: "app.relay_payments", o.byCommand.db: "relay_payments", o.byBus.db: "relay_payments"} {
		db.Exec("UPDATE "+table+" SET event_idx = event_idx + 100000 WHERE block_height = $1", height)
	}
	o.chain.Advance(50)
	o.MustRun("reindex", "-from", fmt.Sprint(height), "-to", fmt.Sprint(height+10))
}

func (o *ordeal) stopTheBroker() {
	o.broker.process.Kill()
	o.work()
	o.hosts[0].Until("a failed delivery", func() bool { return harness.Value[int](o.db, "SELECT failures FROM app.indexer_sinks") > 0 })
	o.broker.start()
}

// settle waits until all is indexed and delivered, applies it to the mirrors, and compares them with the tables.
func (o *ordeal) settle() {
	tip := o.chain.Tip()
	o.hosts[0].Until("the tip", func() bool { return o.db.Covered(payments) == tip && o.db.Covered("transfers") == tip })
	const head = "SELECT max(seq) FROM app.indexer_feed"
	o.hosts[0].Until("the sink", func() bool { return harness.Value[bool](o.db, "SELECT position = ("+head+") FROM app.indexer_sinks") })
	for _, m := range o.broker.read("BASALT", o.taken) {
		o.byBus.apply(string(m.Data))
		o.taken++
	}
	end := harness.Value[int64](o.db, head)
	o.follower.Until("the follower", func() bool {
		printed := o.follower.Printed()
		return o.byCommand.seq == end || strings.Contains(printed, fmt.Sprintf(`{"seq":%d,`, end)) && strings.HasSuffix(printed, "\n")
	})
	o.killTheFollower()
	o.byCommand.wantEqual(o.db)
	o.byBus.wantEqual(o.db)
}
