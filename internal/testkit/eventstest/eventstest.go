// Package eventstest stores blocks through a handler in a real database, for tests.
package eventstest

import (
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
)

// Open returns a fresh database with the indexer's tables and the handlers' own.
func Open(t *testing.T, handlers ...events.Handler) *pg.DB {
	t.Helper()
	db, err := pg.Open(t.Context(), pg.Options{URL: pgtest.URL(t)})
	Must(t, err)
	t.Cleanup(db.Close)
	Must(t, coverage.Migrate(t.Context(), db))
	Must(t, commit.SetUp(t.Context(), db, handlers...))
	for _, h := range handlers {
		if rollup, ok := h.(events.Rollup); ok {
			Must(t, rollup.BuildRollup(t.Context(), db, func(float64) {}))
		}
	}
	return db
}

// Block returns a block of one transaction with an event for each list of keys and values.
// Blocks are six hours apart.
func Block(height int64, kind string, attributes ...[]string) cosmos.Block {
	b := cosmos.Block{Height: height, Time: time.Unix(1_700_006_400+height*6*3600, 0), Txs: []cosmos.Tx{{Hash: [32]byte{byte(height)}}}}
	for i, pairs := range attributes {
		b.Events = append(b.Events, cosmos.NewEvent(kind, int32(i), 0, pairs...))
	}
	return b
}

// Piece decodes blocks for a commit.
func Piece(h events.Handler, blocks ...cosmos.Block) commit.Piece {
	var heights span.Set
	for _, b := range blocks {
		heights = heights.Add(span.At(b.Height))
	}
	rows := events.Decode([]events.Handler{h}, []span.Set{heights}, heights.Hull(), blocks)
	return commit.Piece{Handler: h, Heights: heights, Rows: rows[0]}
}

// Store commits blocks as the pipeline does.
func Store(t *testing.T, db *pg.DB, h events.Handler, blocks ...cosmos.Block) commit.Count {
	t.Helper()
	count, err := commit.Writer{DB: db, Handlers: []events.Handler{h}}.Add(t.Context(), []commit.Piece{Piece(h, blocks...)})
	Must(t, err)
	return count
}

// Replace commits blocks as reindex does.
func Replace(t *testing.T, db *pg.DB, h events.Handler, blocks ...cosmos.Block) {
	t.Helper()
	piece := Piece(h, blocks...)
	spool, err := commit.NewSpool(h)
	Must(t, err)
	defer spool.Close()
	Must(t, piece.Rows.Resolve(t.Context(), db))
	Must(t, spool.Add(piece.Heights, piece.Rows))
	_, err = commit.Writer{DB: db, Handlers: []events.Handler{h}}.Replace(t.Context(), []*commit.Spool{spool})
	Must(t, err)
}

// Exec runs SQL.
func Exec(t testing.TB, db *pg.DB, sql string) {
	t.Helper()
	_, err := db.Pool.Exec(t.Context(), sql)
	Must(t, err)
}

// Expect compares a query's rows with want. Each is written as PostgreSQL prints a row,
// without the parentheses.
func Expect(t *testing.T, db *pg.DB, query string, want ...string) {
	t.Helper()
	rows, _ := db.Pool.Query(t.Context(), "SELECT substr(q::text, 2, length(q::text) - 2) FROM ("+query+") q")
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	Must(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s\ngave %q\nwant %q", query, got, want)
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
