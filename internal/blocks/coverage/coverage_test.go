package coverage_test

import (
	"errors"
	"reflect"
	"testing"
	"testing/fstest"

	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

func TestProcessesStartTogetherOnOneConnectionEach(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var starts errgroup.Group
	for range 4 {
		starts.Go(func() error {
			db, err := pg.Open(t.Context(), pg.Options{URL: url, Schema: `Odd "name"; --`, PoolSize: 1})
			if err != nil {
				return err
			}
			defer db.Close()
			return errors.Join(coverage.Migrate(t.Context(), db), coverage.BindChain(t.Context(), db, "one"))
		})
	}
	eventstest.Must(t, starts.Wait())
}

func TestRefusesANewerDatabaseAndAnotherChain(t *testing.T) {
	t.Parallel()
	db := eventstest.Open(t)
	step := &fstest.MapFile{Data: []byte("-- +goose Up\nSELECT 1;")}
	eventstest.Must(t, db.Migrate(t.Context(), "part", fstest.MapFS{"migrations/1_a.sql": step, "migrations/2_b.sql": step}))
	if err := db.Migrate(t.Context(), "part", fstest.MapFS{"migrations/1_a.sql": step}); !errors.Is(err, pg.ErrNewer) {
		t.Errorf("an older Basalt got %v", err)
	}
	eventstest.Must(t, coverage.BindChain(t.Context(), db, "one"))
	if err := coverage.BindChain(t.Context(), db, "two"); !errors.Is(err, coverage.ErrOtherChain) {
		t.Errorf("another chain got %v", err)
	}
}

func TestTidyMergesRangesAndPrunes(t *testing.T) {
	t.Parallel()
	db := eventstest.Open(t)
	eventstest.Exec(t, db, `INSERT INTO indexer_ranges VALUES ('h', 1, 5), ('h', 10, 20), ('h', 12, 14), ('h', 21, 30), ('h', 40, 50), ('other', 1, 2);
		INSERT INTO indexer_failures VALUES ('h', 7, ''), ('h', 13, ''), ('h', 35, '')`)
	eventstest.Must(t, coverage.Tidy(t.Context(), db, "h", span.Range{From: 15, To: 45}))
	eventstest.Expect(t, db, "SELECT handler, from_height, to_height FROM indexer_ranges ORDER BY 1, 2", "h,10,30", "h,40,50", "other,1,2")
	eventstest.Expect(t, db, "SELECT height FROM indexer_failures", "35")
}

func TestALettersLife(t *testing.T) {
	t.Parallel()
	db, ctx, at := eventstest.Open(t), t.Context(), span.Set{span.At(7)}
	expect := func(step string, err error, want coverage.Standing) {
		t.Helper()
		got, readErr := coverage.Standings(ctx, db.Pool, []string{"h"}, coverage.Everywhere)
		eventstest.Must(t, errors.Join(err, readErr))
		if !reflect.DeepEqual(got["h"], want) {
			t.Fatalf("after %s: %+v, want %+v", step, got["h"], want)
		}
	}
	fail := func() error { return coverage.RecordFailure(ctx, db, []string{"h"}, coverage.Failure{Height: 7}, 2) }
	sweep := func() error { return coverage.Sweep(ctx, db, "h", coverage.Everywhere, 0, 10) }
	expect("a failure", fail(), coverage.Standing{Retrying: at})
	expect("a sweep", sweep(), coverage.Standing{Queued: at})
	expect("the cap", errors.Join(fail(), sweep()), coverage.Standing{Permanent: at})
	_, err := coverage.DismissLetters(ctx, db, "h", at)
	expect("dismissal", errors.Join(err, sweep()), coverage.Standing{Dismissed: at})
	_, err = coverage.RetryLetters(ctx, db, "h", at)
	expect("a retry", err, coverage.Standing{Queued: at})
	expect("its failure", fail(), coverage.Standing{Permanent: at})
	eventstest.Expect(t, db, "SELECT retries, max_retries_reached_at < last_seen_at FROM indexer_failures", "3,t")

	eventstest.Exec(t, db, "INSERT INTO indexer_runs DEFAULT VALUES")
	_, err = coverage.ForgetLetters(ctx, db, 2, "h", at)
	expect("forgetting beside another run", err, coverage.Standing{Permanent: at})
	_, err = coverage.ForgetLetters(ctx, db, 1, "h", at)
	expect("forgetting alone", err, coverage.Standing{})

	eventstest.Exec(t, db, "INSERT INTO indexer_ranges VALUES ('h', 1, 9)")
	eventstest.Must(t, fail())
	eventstest.Expect(t, db, "SELECT height FROM indexer_failures")
}

func TestClaimsAndLiveRuns(t *testing.T) {
	t.Parallel()
	db, ctx := eventstest.Open(t), t.Context()
	start := func() *coverage.Claims {
		run, err := coverage.StartRun(ctx, db)
		eventstest.Must(t, err)
		claims := coverage.NewClaims(ctx, db, run)
		t.Cleanup(claims.Close)
		return claims
	}
	eventstest.Exec(t, db, "INSERT INTO indexer_runs DEFAULT VALUES")
	one, two := start(), start()
	eventstest.Expect(t, db, "SELECT id, end_reason FROM indexer_runs ORDER BY id", "1,interrupted", "2,", "3,")

	first, _ := one.Take(ctx, span.Range{From: 101, To: 150}, nil)
	second, _ := one.Take(ctx, span.Range{From: 151, To: 200}, nil)
	for _, step := range []struct {
		release coverage.Claim
		want    string
	}{{first, "90-100, 201-210"}, {second, "90-210"}} {
		one.Release(ctx, step.release)
		if got, _ := two.Take(ctx, span.Range{From: 90, To: 210}, nil); got.Won.String() != step.want {
			t.Errorf("won %v, want %s", got.Won, step.want)
		}
	}
}
