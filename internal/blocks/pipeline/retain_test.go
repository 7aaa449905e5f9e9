package pipeline_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/repair"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// aging is a database and a node of a chain of 240 blocks, an hour apart. Days begin at multiples of 24.
type aging struct {
	t     *testing.T
	url   string
	chain *sim.Chain
	node  *sim.Node
}

func newAging(t *testing.T) *aging {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 5, Tip: 240, BlockTime: time.Hour, TipTime: time.Date(2025, 1, 11, 0, 0, 0, 0, time.UTC)})
	return &aging{t, pgtest.URL(t), chain, simtest.Node(t, chain, sim.NodeOptions{})}
}

// run indexes some heights to the end. It keeps the blocks from keepFrom on, or all if that is 0.
func (a *aging) run(from, to, keepFrom int64) *indexer {
	a.t.Helper()
	x := start(a.t, a.url, func(s *config.Indexer) {
		s.StartHeight, s.EndHeight = from, to
		if keepFrom > 0 {
			s.Keep = config.Age(time.Duration(a.chain.Tip()-keepFrom)*time.Hour + 30*time.Minute)
		}
	}, a.node)
	eventstest.Must(a.t, x.wait())
	return x
}

// wantTotals compares the rollup with the chain's payments at some heights.
func (a *aging) wantTotals(x *indexer, heights ...span.Range) {
	a.t.Helper()
	var want, got [2]int64
	for _, r := range heights {
		for height := r.From; height <= r.To; height++ {
			for _, p := range a.chain.Payments(height) {
				want[0] += p.CU
				want[1] += int64(p.RelayNumber)
			}
		}
	}
	eventstest.Must(a.t, x.DB.Pool.QueryRow(a.t.Context(), "SELECT sum(cu)::bigint, sum(relays)::bigint FROM mv_relay_daily").Scan(&got[0], &got[1]))
	if got != want {
		a.t.Errorf("the rollup has %v CU and relays, want %v", got, want)
	}
}

func reindex(x *indexer, heights span.Range) repair.Reindexed {
	x.t.Helper()
	done, err := repair.Runner{Index: x.Index, Workers: 2, Batch: 10, Progress: func(int64, int64) {}}.Reindex(x.t.Context(), heights)
	eventstest.Must(x.t, err)
	return done
}

func TestOldRowsGoForGoodAndTheirTotalsStay(t *testing.T) {
	a := newAging(t)
	all := span.Range{From: 1, To: 240}
	a.run(1, 240, 0)
	x := a.run(1, 240, 110) // in the middle of a day
	if !strings.Contains(x.logged(), "indexer.keep will remove") {
		t.Error("nothing was said first")
	}
	simtest.Check(t, a.url, a.chain, truth.Want{From: 110, To: 240})
	a.wantTotals(x, all)

	// Neither a longer keep nor none brings them back.
	for _, keepFrom := range []int64{110, 50, 0} {
		x = a.run(1, 240, keepFrom)
		if c := x.Coverage()[0].Disjoint(); x.Progress().Totals.Blocks > 0 || strings.Contains(x.logged(), "will remove") || c.Expired.String() != "1-109" {
			t.Errorf("keeping from %d: stored %d blocks, and %v are expired", keepFrom, x.Progress().Totals.Blocks, c.Expired)
		}
	}
	if done := reindex(x, span.Range{From: 100, To: 115}); done.Blocks != 6 || done.Expired.String() != "100-109" {
		t.Errorf("reindexed %+v", done)
	}
	simtest.Check(t, a.url, a.chain, truth.Want{From: 110, To: 240})
	a.wantTotals(x, all)
}

func TestHeightsThatWereNeverStoredAreNoHoleAndCanBeAddedLater(t *testing.T) {
	a := newAging(t)
	x := a.run(1, 240, 110)
	if x.Progress().Totals.Blocks != 131 || x.Coverage()[0].Disjoint().Expired.String() != "1-109" {
		t.Errorf("stored %d blocks: %+v", x.Progress().Totals.Blocks, x.Coverage())
	}
	a.run(1, 240, 115)
	x = a.run(100, 120, 0) // all in one day, of which a part has expired
	eventstest.Expect(t, x.DB, "SELECT from_height, to_height FROM indexer_ranges ORDER BY 1", "100,109", "115,240")
	a.wantTotals(x, span.Range{From: 100, To: 240})
	reindex(x, span.Range{From: 100, To: 120})
	a.wantTotals(x, span.Range{From: 100, To: 240})
}

func TestRowsExpireByTheirOwnTimesWhereTheNodeIsPruned(t *testing.T) {
	a := newAging(t)
	x := a.run(1, 240, 0)
	// Rows without coverage, as lava-indexer leaves them, and a dead letter.
	eventstest.Exec(t, x.DB, `UPDATE indexer_ranges SET from_height = 40; INSERT INTO indexer_failures (handler, height, reason, permanent)
		SELECT handler, 39, '', true FROM indexer_ranges`)
	a.node.Prune(200)
	x = a.run(1, 240, 110)
	eventstest.Expect(t, x.DB, "SELECT count(*) FROM indexer_failures", "0")
	simtest.Check(t, a.url, a.chain, truth.Want{From: x.Coverage()[0].Indexed[0].From, To: 240})
	eventstest.Expect(t, x.DB, "SELECT min(block_height) >= 110 AND (SELECT min(from_height) <= 110 FROM indexer_ranges) FROM relay_payments", "t")

	a.node = simtest.Node(t, a.chain, sim.NodeOptions{})
	a.wantTotals(a.run(1, 240, 0), span.Range{From: 1, To: 240})
}

func TestAWriterThatComesLateStoresNothingAtExpiredHeights(t *testing.T) {
	a := newAging(t)
	a.run(1, 240, 0)
	x := a.run(1, 240, 110)
	w := commit.Writer{DB: x.DB, Handlers: x.Handlers}
	late := eventstest.Piece(x.Handlers[0], eventstest.Block(50, ""))
	if count, err := w.Add(t.Context(), []commit.Piece{late}); err != nil || count.Blocks != 0 {
		t.Errorf("added %+v, %v", count, err)
	}
	spool, err := commit.NewSpool(x.Handlers[0])
	eventstest.Must(t, err)
	defer spool.Close()
	eventstest.Must(t, spool.Add(late.Heights, late.Rows))
	if _, err := w.Replace(t.Context(), []*commit.Spool{spool}); !errors.Is(err, commit.ErrExpired) {
		t.Errorf("a replacement gave %v", err)
	}
}

func TestTheCutMovesOnWithTheChain(t *testing.T) {
	t.Parallel()
	chain := sim.NewChain(sim.ChainOptions{Seed: 5, Tip: 100, BlockTime: time.Second})
	url := pgtest.URL(t)
	x := start(t, url, func(s *config.Indexer) { s.Keep = config.Age(50500 * time.Millisecond) }, simtest.Node(t, chain, sim.NodeOptions{}))
	x.untilStored(50, 100)
	chain.Advance(20)
	x.until("the next cut", func() bool { return slices.Equal(x.Coverage()[0].Indexed, span.Set{{From: 70, To: 120}}) })
	simtest.Check(t, url, chain, truth.Want{From: 70, To: 120})
}
