package indexing_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/e2e/harness"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// wantCountedOnce checks the runs' counters, which commit with the rows.
func (s *site) wantCountedOnce(stored truth.Summary) {
	s.t.Helper()
	blocks := harness.Value[int64](s.db, `SELECT sum(blocks_indexed)::bigint FROM app.indexer_runs`)
	rows := harness.Value[int64](s.db, `SELECT sum(rows_written)::bigint FROM app.indexer_runs`)
	if blocks != stored.Heights || rows != stored.Rows {
		s.t.Errorf("the runs count %d blocks and %d rows, but %d and %d are stored", blocks, rows, stored.Heights, stored.Rows)
	}
}

// The first kills fall in the migrations. Later ones follow a random number of
// requests, while earlier batches are being copied and committed.
func TestSurvivesKills(t *testing.T) {
	s := newSite(t, 2000)
	dice := rand.New(rand.NewPCG(1, 2))
	node := s.node(sim.NodeOptions{Slots: 4, CallCost: 100 * time.Microsecond})
	s.use("fetch_batch_size: 10, write_batch_rows: 100", node)
	kills, midway := harness.Rounds(8, 200), 0
	for kill := range kills {
		covered, asked := s.db.Covered(payments), node.Stats().Requests
		s.chain.Advance(max(0, covered+2000-s.chain.Tip())) // there is always work left
		p := s.Start()
		if kill >= kills/4 || kill%2 == 0 && kill > 2 {
			target := asked + 20 + dice.IntN(150)
			p.Until("some requests", func() bool { return node.Stats().Requests >= target })
		}
		time.Sleep(time.Duration(dice.IntN(60)) * time.Millisecond)
		if result := p.Kill(); result.Code != -1 {
			t.Fatalf("run %d ended by itself, with code %d", kill, result.Code)
		}
		if s.db.Covered(payments) > covered {
			if midway++; midway%20 == 1 {
				s.check(truth.Want{Partial: true})
			}
		}
	}
	t.Logf("%d kills, %d of them after a commit of that run; %d blocks", kills, midway, s.chain.Tip())
	s.MustRun(s.toTip()...)
	s.wantCountedOnce(s.check(truth.Want{}))
	s.wantLetters()
}

// One process lives through every crash. The server writes its log lazily, so
// a crash takes back commits that the process has seen succeed.
func TestSurvivesDatabaseCrashes(t *testing.T) {
	t.Parallel()
	server, err := embedded.Throwaway(t.Context(), "synchronous_commit = off", "wal_writer_delay = 10s", "wal_writer_flush_after = 1GB")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() })
	chain := sim.NewChain(sim.ChainOptions{Seed: 3, Tip: 1000})
	// A pool does not outlive a crash, so each look has its own.
	look := func() *site { return openSite(t, chain, harness.Connect(t, server.URL)) }
	s, dice := look(), rand.New(rand.NewPCG(3, 4))
	s.use("tip_poll_interval: 100ms, fetch_batch_size: 10", simtest.Node(t, chain, slowly))
	p, lost := s.Start(), 0
	for crash := range harness.Rounds(2, 20) {
		// By turns the crash comes in the middle of the work, or when the process believes it is done.
		target := chain.Tip() - int64(crash%2*(100+dice.IntN(500)))
		p.Until("progress", s.covers(target))
		if err := server.Crash(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(dice.IntN(500)) * time.Millisecond)
		if err := server.Restart(t.Context()); err != nil {
			t.Fatal(err)
		}
		s = look()
		if !s.covers(target)() {
			lost++
		}
		p.Until("the lost commits to be made again", s.covers(chain.Tip()))
		s.checkComplete()
		chain.Advance(1000)
	}
	t.Logf("%d crashes took back acknowledged commits", lost)
	p.Stop()
}
