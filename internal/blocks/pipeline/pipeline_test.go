package pipeline_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/pgproxy"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

func TestStartsAndStopsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 300})
	node := simtest.Node(t, chain, sim.NodeOptions{})
	for range 4 {
		x := start(t, url, nil, node)
		x.untilStored(chain.Tip(), chain.Tip())
		x.stop()
		simtest.Check(t, url, chain, truth.Want{From: 1, To: chain.Tip(), Partial: true, Rollup: true})
		chain.Advance(50)
	}
	eventstest.Must(t, start(t, url, endAt(chain.Tip()), node).wait())
	wantChain(t, url, chain)
}

func TestABoundedRunNamesItsHoles(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 100})
	bad := int64(40)
	for chain.TxCount(bad) == 0 {
		bad++
	}
	node := simtest.Node(t, chain, sim.NodeOptions{})
	node.Inject(sim.Rule{Fault: sim.MissingResults, From: bad, To: bad})
	err := start(t, url, func(s *config.Indexer) {
		s.EndHeight = 90
		s.FailureMaxRetries = 2
	}, node).wait()
	var holes *pipeline.HolesError
	if !errors.As(err, &holes) || holes.Holes[0].Dead.String() != fmt.Sprint(bad) {
		t.Fatalf("got %v, want a hole at %d", err, bad)
	}
	simtest.Check(t, url, chain, truth.Want{From: 1, To: 90, Holes: []int64{bad}, Rollup: true})
}

// The database fails the first of two writes for good, and holds the second until the first has failed.
func TestOneWritersSuccessDoesNotLiftAnothersPause(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 20})
	x := start(t, url, func(s *config.Indexer) { s.FetchBatchSize = 4 }, simtest.Node(t, chain, sim.NodeOptions{}))
	x.untilStored(1, 20)
	eventstest.Exec(t, x.DB, `
		CREATE FUNCTION trouble() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
			IF NEW.block_height <= 24 THEN RAISE disk_full; END IF;
			PERFORM pg_advisory_xact_lock_shared(7);
			RETURN NEW;
		END $$;
		CREATE TRIGGER trouble BEFORE INSERT ON relay_payments FOR EACH ROW EXECUTE FUNCTION trouble()`)
	holder, err := x.DB.Pool.Begin(t.Context())
	eventstest.Must(t, err)
	defer holder.Rollback(t.Context()) //nolint:errcheck // it only frees the connection after a failure
	_, err = holder.Exec(t.Context(), "SELECT pg_advisory_xact_lock(7)")
	eventstest.Must(t, err)

	x.SetPaused(true)
	chain.Advance(8)
	x.until("the new tip", func() bool { return x.Progress().Chain.Tip == 28 })
	x.SetPaused(false)
	x.untilLogged("the database does not take work")
	eventstest.Must(t, holder.Rollback(t.Context()))
	x.untilStored(25, 28)
	if x.Progress().State != monitor.Waiting || strings.Contains(x.logged(), "the database is back") {
		t.Errorf("the pause was lifted while heights 21-24 still fail: %s", x.Progress().State)
	}
	eventstest.Exec(t, x.DB, "DROP TRIGGER trouble ON relay_payments")
	x.untilStored(1, 28)
	wantChain(t, url, chain)
}

// This is the fault simulation of e2e/indexing in one process, where the race detector sees it.
func TestTwoPipelinesThroughFaults(t *testing.T) {
	t.Parallel()
	faults := []sim.Fault{sim.Down, sim.RateLimited, sim.ServerError, sim.CutOff, sim.Truncated, sim.NullResults, sim.OtherHeight, sim.FalseTip}
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			dice := rand.New(rand.NewPCG(seed, 0))
			url := pgtest.URL(t)
			chain := sim.NewChain(sim.ChainOptions{Seed: seed, Tip: 200})
			var both []*indexer
			for range 2 {
				var nodes []*sim.Node
				for range 2 {
					node := simtest.Node(t, chain, sim.NodeOptions{Seed: dice.Uint64()})
					for range 4 {
						node.Inject(sim.Rule{Fault: faults[dice.IntN(len(faults))], Share: 0.2, Times: 3})
					}
					nodes = append(nodes, node)
				}
				proxy, err := pgproxy.Start(url, dice.Uint64())
				eventstest.Must(t, err)
				t.Cleanup(proxy.Close)
				both = append(both, start(t, proxy.URL, nil, nodes...))
				proxy.Arm(pgproxy.Odds{Cut: 0.01, Commit: 0.3, Limit: 4})
			}
			both[0].untilStored(1, 100)
			both[0].SetWorkers(2)
			chain.Advance(30)
			for _, x := range both {
				x.untilStored(1, chain.Tip())
			}
			wantChain(t, url, chain)
		})
	}
}
