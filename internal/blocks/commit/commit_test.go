package commit_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

const state = `SELECT (SELECT string_agg(block_height || ':' || cu, ' ' ORDER BY block_height) FROM relay_payments),
	(SELECT string_agg(from_height || '-' || to_height, ' ' ORDER BY from_height) FROM indexer_ranges)`

func block(height int64, cu string) cosmos.Block {
	return eventstest.Block(height, relaypayment.Name, []string{"provider", "p", "chainID", "X", "CU", cu, "relayNumber", "1"})
}

func TestRepeatsStoreNothingAndRangesMerge(t *testing.T) {
	t.Parallel()
	h := relaypayment.New()
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, block(1, "1"), block(3, "1"), block(7, "1"))
	eventstest.Must(t, coverage.RecordFailure(t.Context(), db, []string{h.Name()}, coverage.Failure{Height: 2}, 0))
	if count := eventstest.Store(t, db, h, block(1, "2"), block(2, "2"), block(3, "2")); count != (commit.Count{Blocks: 1, Rows: 1}) {
		t.Errorf("stored %+v, want height 2 alone", count)
	}
	eventstest.Expect(t, db, state, `"1:1 2:2 3:1 7:1","1-3 7-7"`)
	eventstest.Expect(t, db, "SELECT height FROM indexer_failures")
}

// spy is a handler with a rollup of its own.
type spy struct {
	events.Handler
	update func(pgx.Tx, events.Change) error
}

func (*spy) BuildRollup(context.Context, *pg.DB, func(float64)) error { return nil }

func (s *spy) UpdateRollup(_ context.Context, _ *pg.DB, tx pgx.Tx, change events.Change) error {
	return s.update(tx, change)
}

func TestRowsAtUncoveredHeightsAreReplacedAndTheRollupIsTold(t *testing.T) {
	t.Parallel()
	var removed []int64
	h := &spy{relaypayment.New(), func(tx pgx.Tx, change events.Change) error {
		if change.Removed == "" {
			return nil
		}
		return tx.QueryRow(t.Context(), "SELECT array_agg(cu) FROM "+change.Removed).Scan(&removed)
	}}
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, block(1, "5"), block(2, "99999999999999999999"))
	eventstest.Exec(t, db, "UPDATE indexer_ranges SET to_height = 1")
	eventstest.Store(t, db, h, block(1, "7"), block(2, "7"))
	eventstest.Expect(t, db, state, `"1:5 2:7",1-2`)
	eventstest.Expect(t, db, "SELECT value FROM indexer_anomalies")
	if len(removed) != 1 || removed[0] != 1<<63-1 {
		t.Errorf("the rollup was told of %v", removed)
	}
}

// Rows from REST and from RPC have different keys, so no index stops them from doubling.
func TestOfTwoWritersAtOneHeightOnlyOneCommits(t *testing.T) {
	t.Parallel()
	other := relaypayment.New()
	db := eventstest.Open(t, other)
	shifted := block(1, "2")
	shifted.Events[0].Index = 200
	h := &spy{relaypayment.New(), func(pgx.Tx, events.Change) error {
		eventstest.Store(t, db, other, shifted)
		return nil
	}}
	_, err := commit.Writer{DB: db, Handlers: []events.Handler{h}}.Add(t.Context(), []commit.Piece{eventstest.Piece(h, block(1, "1"))})
	if !errors.Is(err, commit.ErrOverlap) {
		t.Fatalf("got %v, want commit.ErrOverlap", err)
	}
	eventstest.Expect(t, db, state, "1:2,1-1")
}

func TestIDsThatTheDatabaseLostAreNotUsed(t *testing.T) {
	t.Parallel()
	h := relaypayment.New()
	db := eventstest.Open(t, h)
	eventstest.Store(t, db, h, block(1, "1"))
	eventstest.Exec(t, db, "TRUNCATE providers, relay_payments, indexer_ranges")
	// A new name gets a higher id that does stand, beside the lost one.
	newcomer := eventstest.Block(3, relaypayment.Name, []string{"provider", "q", "chainID", "X", "CU", "1", "relayNumber", "1"})
	writer, pieces := commit.Writer{DB: db, Handlers: []events.Handler{h}}, []commit.Piece{eventstest.Piece(h, block(2, "1"), newcomer)}
	if _, err := writer.Add(t.Context(), pieces); !commit.IsContention(err) {
		t.Fatalf("got %v, want an error that is retried", err)
	}
	_, err := writer.Add(t.Context(), pieces)
	eventstest.Must(t, err)
	eventstest.Expect(t, db, "SELECT addr FROM relay_payments JOIN providers ON id = provider_id ORDER BY 1", "p", "q")
}
