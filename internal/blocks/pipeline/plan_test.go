package pipeline

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// plannerOf returns a planner of a chain of 1,000 heights, on an archive and a node that starts at 601.
func plannerOf(edit func(*config.Indexer), standing coverage.Standing) *planner {
	settings := config.Default().Indexer
	edit(&settings)
	p := newPlanner(settings, []events.Handler{relaypayment.New()})
	all := []span.Set{{{From: 1, To: 1000}}}
	p.horizon = horizon{earliest: 1, tip: 1000, anyHealthy: true, held: all, reach: all, cuts: []int64{1, 601, 1001}}
	p.phase, p.standing[0], p.stale = "", newStanding(standing), true
	return p
}

// nextNow returns the job that the planner has ready. It must run in a synctest bubble.
func nextNow(p *planner, size int64) (job, bool) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
	defer cancel()
	p.settings.FetchBatchSize = int(size)
	return p.next(ctx)
}

func expectJobs(t *testing.T, p *planner, want ...string) {
	t.Helper()
	var got []string
	for j, ok := nextNow(p, 150); ok; j, ok = nextNow(p, 150) {
		got = append(got, j.heights.String())
	}
	if !slices.Equal(got, want) {
		t.Errorf("jobs are %v, want %v", got, want)
	}
}

func TestTipFirstWithTheInterleaveAndNoJobAcrossAHorizon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := plannerOf(func(s *config.Indexer) { s.BackfillInterleave = 3 }, coverage.Standing{})
		expectJobs(t, p, "993-1000", "601-750", "751-900", "1-150", "901-992", "151-300", "301-450", "451-600")
	})
}

func TestRetriesAndTheOperatorsChoiceGoFirstAndParkedHeightsStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := plannerOf(func(s *config.Indexer) { s.EndHeight, s.FetchWorkers = 800, 4 }, coverage.Standing{
			Covered: span.Set{{From: 1, To: 9}}, Queued: span.Set{span.At(10)}, Permanent: span.Set{span.At(700)}, Dismissed: span.Set{span.At(800)},
		})
		p.first = span.Set{{From: 100, To: 120}}
		expectJobs(t, p, "10", "100-120", "701-799", "601-699")
	})
}

func TestAShortGapDoesNotWaitForTheEndOfTheBackfill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := plannerOf(func(s *config.Indexer) { s.EndHeight, s.FetchWorkers = 1000, stragglerTurn }, coverage.Standing{
			Covered: span.Set{{From: 400, To: 449}, {From: 451, To: 600}},
		})
		var out span.Set
		for j, ok := nextNow(p, 10); ok; j, ok = nextNow(p, 10) {
			out = out.Add(j.heights)
		}
		if want := (span.Set{{From: 1, To: 10}, span.At(450), {From: 601, To: 660}}); !slices.Equal(out, want) {
			t.Errorf("%v are out, want %v", out, want)
		}
	})
}

func TestAmongManyGapsTheOrderHoldsAndNoneIsLeftOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var even span.Set
		for height := int64(2); height <= 1000; height += 2 {
			even = append(even, span.At(height))
		}
		p := plannerOf(func(s *config.Indexer) { s.EndHeight, s.FetchWorkers = 1000, 1000 }, coverage.Standing{Covered: even, Queued: span.Set{span.At(501)}})
		p.first = span.Set{{From: 400, To: 402}}
		var out []span.Range
		for j, ok := nextNow(p, 10); ok; j, ok = nextNow(p, 10) {
			out = append(out, j.needs[0]...)
		}
		if want := []span.Range{span.At(501), span.At(401), span.At(999)}; len(out) != 500 || !slices.Equal(out[:3], want) || even.Union(span.NewSet(out...)).Len() != 1000 {
			t.Errorf("%d jobs, beginning with %v", len(out), out[:3])
		}
	})
}

func TestTheTipHasWorkersOfItsOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := plannerOf(func(s *config.Indexer) { s.FetchWorkers, s.TipConfirmations = 1, 5 }, coverage.Standing{Covered: span.Set{{From: 900, To: 995}}})
		expectJobs(t, p, "601-750")
		p.change(func() { p.settings.TipConfirmations, p.stale = 4, true })
		expectJobs(t, p, "996")
	})
}

// The database is read while jobs come and go, and now and then loses its last commits.
func TestNoHeightIsOutTwiceAndAllEndUpStored(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rapid.SyncTest(t, func(t *rapid.T) {
			p := plannerOf(func(s *config.Indexer) { s.EndHeight = 1000 }, coverage.Standing{})
			var (
				out             []job
				disk, snapshot  span.Set
				loading, crashy = false, true
			)
			load := func() {
				loading = !loading
				if loading {
					p.beginLoad()
					snapshot = disk
				} else {
					p.endLoad(map[string]coverage.Standing{relaypayment.Name: {Covered: snapshot}})
				}
			}
			start := func(size int64) {
				j, ok := nextNow(p, size)
				if ok && (disk.Overlaps(j.heights) || slices.ContainsFunc(out, func(o job) bool { return !o.heights.Intersect(j.heights).Empty() })) {
					t.Fatalf("%v is stored or out already", j.heights)
				} else if ok {
					out = append(out, j)
				}
			}
			finish := func(i int, stored bool) {
				j := out[i]
				out = slices.Delete(out, i, i+1)
				p.fetched(j)
				if !stored {
					p.postpone(span.Set{j.heights}, time.Millisecond/2)
					return
				}
				disk = disk.Add(j.heights)
				p.stored(span.Set{j.heights}, j.needs)
			}
			for _, step := range rapid.SliceOfN(rapid.IntRange(0, 9), 0, 80).Draw(t, "steps") {
				switch {
				case step < 4:
					start(rapid.Int64Range(1, 120).Draw(t, "size"))
				case step < 7 && len(out) > 0:
					finish(rapid.IntRange(0, len(out)-1).Draw(t, "job"), step < 6)
				case step == 9 && crashy && !loading && len(disk) > 0:
					disk, crashy = disk[:len(disk)-1], false
				default:
					load()
				}
			}
			for range 4 {
				load()
			}
			for start(100); len(out) > 0; start(100) {
				finish(0, true)
			}
			if disk.Len() != 1000 || !p.isSettled() {
				t.Fatalf("stored %v; settled: %v", disk, p.isSettled())
			}
		})
	})
}
