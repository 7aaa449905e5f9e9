package indexing_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

// host is another process on the same database, with a node of its own.
func (s *site) host(opts sim.NodeOptions, args ...string) (*harness.Process, *sim.Node) {
	other := openSite(s.t, s.chain, s.db)
	node := other.node(opts)
	other.use("", node)
	return other.Start(args...), node
}

func TestHostsStartTogetherAndShareTheWork(t *testing.T) {
	s := newSite(t, 4000)
	running := map[*harness.Process]*sim.Node{}
	for range 4 {
		p, node := s.host(sim.NodeOptions{Slots: 2, CallCost: 2 * time.Millisecond}, s.toTip()...)
		running[p] = node
	}
	fetched, needed := 0, 0
	for p, node := range running {
		if code := p.Wait().Code; code != 0 {
			t.Fatalf("exit code %d", code)
		}
		fetched += node.Stats().Calls["block_results"]
	}
	for height := range s.chain.Tip() {
		needed += min(s.chain.TxCount(height+1), 1)
	}
	if fetched > needed*11/10 {
		t.Errorf("four hosts fetched %d results where one needs %d", fetched, needed)
	}
	s.wantCountedOnce(s.check(truth.Want{}))
}

// A frozen host keeps its connections open, and with them its claims and the locks of its transaction.
func TestAFrozenHostStallsNobodyForGood(t *testing.T) {
	if harness.Rounds(0, 1) == 0 {
		t.Skip("it waits out real time limits; make soak runs it")
	}
	s := newSite(t, 100)
	frozen, _ := s.host(slowly)
	frozen.Until("the first blocks", s.covers(100))

	// The trigger makes its transaction linger at the last step, under every lock it takes.
	s.db.Exec(`CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(1); RETURN NEW; END';
		CREATE TRIGGER hold BEFORE INSERT ON app.indexer_ranges FOR EACH ROW EXECUTE FUNCTION hold()`)
	s.chain.Advance(2000)
	frozen.Until("a commit under way", func() bool {
		return harness.Value[bool](s.db, `SELECT true FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'`)
	})
	frozen.Signal(syscall.SIGSTOP)
	s.db.Exec(`CREATE OR REPLACE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END'`)

	other, _ := s.host(slowly)
	other.Until("the whole chain", s.covers(s.chain.Tip()))
	frozen.Signal(syscall.SIGCONT)
	other.Stop()
	frozen.Until("the thawed host to work again", s.covers(s.chain.Advance(100)))
	frozen.Stop()
	s.wantCountedOnce(s.check(truth.Want{}))
}
