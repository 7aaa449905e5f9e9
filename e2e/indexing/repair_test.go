package indexing_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
)

func TestDeadLetterTriage(t *testing.T) {
	s := newSite(t, 400)
	node := s.node(sim.NodeOptions{})
	byHeight, byClass, dismissed, offline := s.busy(50), s.busy(150), s.busy(250), s.busy(350)
	for height, fault := range map[int64]sim.Fault{byHeight: sim.ServerError, byClass: sim.MissingResults, dismissed: sim.ShortResults, offline: sim.ServerError} {
		node.Inject(sim.Rule{Fault: fault, Method: "block_results", From: height, To: height})
	}
	s.use("failure_max_retries: 1", node)
	p := s.Start()
	p.Until("four dead letters", func() bool { return len(s.letters()) == 4 && s.covers(396)() })
	node.Heal()

	var listed []struct{ Class string }
	if err := json.Unmarshal([]byte(s.MustRun("dead", "list", "-json").Stdout), &listed); err != nil || len(listed) != 4 {
		t.Fatalf("listed %v, %v", listed, err)
	}
	s.Expect(2, "dead", "retry")
	s.MustRun("dead", "dismiss", "200-300")
	s.MustRun("dead", "retry", fmt.Sprint(byHeight))
	s.MustRun("dead", "retry", "-class", "no_results")
	p.Until("the retries", s.covers(398))
	p.Stop()
	s.wantLetters(dismissed, offline)

	s.MustRun("dead", "retry", "-all") // with no indexer running; it leaves the dismissed one alone
	wantText(t, s.Expect(3, s.toTip()...).Output(), fmt.Sprint(dismissed))
	s.check(truth.Want{Holes: []int64{dismissed}})

	s.MustRun("dead", "retry", fmt.Sprint(dismissed))
	s.MustRun(s.toTip()...)
	s.checkComplete()
}

func TestVerifyFindsDamageAndRepairsItBesideAnIndexer(t *testing.T) {
	s := newSite(t, 500)
	node := s.node(sim.NodeOptions{})
	s.use("", node)
	p := s.Start()
	p.Until("the backfill", s.covers(500))
	s.MustRun("verify", "-sample", "50")

	lost, changed, empty := s.busy(100), s.busy(200), int64(300)
	for len(s.chain.Payments(empty)) > 0 {
		empty++
	}
	s.db.Exec(`DELETE FROM app.relay_payments WHERE block_height = $1`, lost)
	s.db.Exec(`UPDATE app.relay_payments SET cu = cu + 1 WHERE block_height = $1`, changed)
	s.db.Exec(`INSERT INTO app.relay_payments (block_height, tx_hash, event_idx, record_idx, timestamp, provider_id, chain_id, cu, relay_number)
		SELECT $1, tx_hash, event_idx, record_idx, timestamp, provider_id, chain_id, 5, 5 FROM app.relay_payments LIMIT 1`, empty)
	wantText(t, s.Expect(3, "verify").Stdout, fmt.Sprint(lost), fmt.Sprint(changed), fmt.Sprint(empty))

	// A node that gives hollow results must not talk a repair into deleting good rows.
	sound := s.busy(400)
	lift := node.Inject(sim.Rule{Fault: sim.NullResults, From: sound, To: sound})
	wantText(t, s.Expect(3, "verify", "-repair", "-from", "390").Stdout, fmt.Sprint("not checked: ", sound))
	s.Expect(3, "reindex", "-from", "390", "-to", "420")
	lift()

	s.chain.Advance(50)
	s.MustRun("verify", "-repair")
	p.Until("the new blocks", s.covers(550))
	s.MustRun("verify")
	p.Stop()
	s.checkComplete() // the rollup too, though the damage went round it
}

// Reindexes race each other and the indexer over covered and uncovered heights, and some are killed.
func TestReindexIsAtomicBesideAnIndexer(t *testing.T) {
	s := newSite(t, 600)
	var grow atomic.Bool
	s.use("tip_poll_interval: 20ms", s.node(sim.NodeOptions{OnRequest: func(r sim.Request) {
		if r.Calls[0].Method == "status" && grow.Load() {
			s.chain.Advance(10)
		}
	}}))
	p := s.Start()
	p.Until("the backfill", s.covers(600))
	grow.Store(true)
	dice := rand.New(rand.NewPCG(5, 6))
	for range harness.Rounds(2, 40) {
		tip := s.chain.Advance(100)
		reindex := func() *harness.Process {
			return s.Start("reindex", "-from", fmt.Sprint(tip-300-dice.Int64N(200)), "-to", fmt.Sprint(tip))
		}
		first, second, doomed := reindex(), reindex(), reindex()
		time.Sleep(time.Duration(dice.IntN(300)) * time.Millisecond)
		doomed.Kill()
		grow.Store(false)
		s.check(truth.Want{From: 1, To: s.chain.Tip() + 1000, Partial: true})
		grow.Store(true)
		if a, b := first.Wait(), second.Wait(); a.Code != 0 || b.Code != 0 {
			t.Fatalf("exit codes %d and %d", a.Code, b.Code)
		}
	}
	grow.Store(false)
	p.Until("the tip", func() bool { return s.covers(s.chain.Tip())() })
	p.Stop()
	s.checkComplete()
}

func TestARepairAsksEveryNodeAndLeavesDisputedHeightsAlone(t *testing.T) {
	s := newSite(t, 100)
	sound, lossy, away := s.node(sim.NodeOptions{}), s.node(sim.NodeOptions{}), s.node(sim.NodeOptions{})
	use := func(nodes map[string]*sim.Node) {
		var endpoints []harness.Endpoint
		for name, node := range nodes {
			endpoints = append(endpoints, harness.Endpoint(fmt.Sprintf("{name: %s, url: %q}", name, node.URL())))
		}
		s.Configure(harness.Network(endpoints...))
	}
	use(map[string]*sim.Node{"sound": sound})
	s.MustRun(s.toTip()...)

	// Whichever node the comparison meets, it finds the changed row.
	disputed, changed, lost := s.busy(20), s.busy(50), s.busy(80)
	lossy.Inject(sim.Rule{Fault: sim.LostEvents, From: disputed, To: disputed})
	const rowsAt = `SELECT count(*) FROM app.relay_payments WHERE block_height = $1`
	s.db.Exec(`UPDATE app.relay_payments SET cu = cu + 1 WHERE block_height IN ($1, $2)`, disputed, changed)
	use(map[string]*sim.Node{"sound": sound, "lossy": lossy})
	wantText(t, s.Expect(3, "verify", "-repair").Stdout, fmt.Sprintf("repaired: %d\n", changed), "on the word of: ",
		fmt.Sprintf("left alone: %d (the nodes disagree: ", disputed), "lossy", "sound")

	// A node that does not answer keeps rows from being removed, but not from being added.
	away.Inject(sim.Rule{Fault: sim.Down})
	s.db.Exec(`DELETE FROM app.relay_payments WHERE block_height = $1`, lost)
	use(map[string]*sim.Node{"lossy": lossy, "away": away})
	wantText(t, s.Expect(3, "verify", "-repair").Stdout, fmt.Sprintf("repaired: %d\n", lost), fmt.Sprintf("left alone: %d (no answer from away)", disputed))
	if rows := harness.Value[int](s.db, rowsAt, disputed); rows != len(s.chain.Payments(disputed)) {
		t.Errorf("%d rows are left at the disputed height", rows)
	}

	s.MustRun("verify", "-repair", "-rpc", sound.URL())
	s.checkComplete()

	// A node that the operator has disabled has no say.
	s.db.Exec(`UPDATE app.relay_payments SET cu = cu + 1 WHERE block_height = $1`, disputed)
	s.Configure(harness.Network(harness.Endpoint(fmt.Sprintf("{url: %q}", sound.URL())), harness.Endpoint(fmt.Sprintf("{url: %q, disabled: true}", lossy.URL()))))
	s.MustRun("verify", "-repair")
	s.checkComplete()
}
