package commit_test

import (
	"encoding/binary"
	"errors"
	"testing"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/hashes"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

func hashOn(fork byte, height int64) (hash cosmos.Hash) {
	binary.BigEndian.PutUint64(hash[:], uint64(height))
	hash[31] = fork
	return hash
}

// stretch is linked blocks of a fork. The last has a payment.
func stretch(w commit.Writer, fork byte, from, to int64) commit.Piece {
	var blocks []cosmos.Block
	for height := from; height < to; height++ {
		blocks = append(blocks, eventstest.Block(height, ""))
	}
	blocks = append(blocks, block(to, "1"))
	for i := range blocks {
		blocks[i].Links = cosmos.Links{Hash: hashOn(fork, blocks[i].Height), Parent: hashOn(fork, blocks[i].Height-1)}
	}
	piece := eventstest.Piece(w.Handlers[0], blocks...)
	piece.Marks = cosmos.Marks(blocks)
	return piece
}

func newWriter(t *testing.T) (w commit.Writer, add func(...commit.Piece)) {
	t.Parallel()
	h := relaypayment.New()
	w = commit.Writer{DB: eventstest.Open(t, h), Handlers: []events.Handler{h}}
	return w, func(pieces ...commit.Piece) {
		t.Helper()
		_, err := w.Add(t.Context(), pieces)
		eventstest.Must(t, err)
	}
}

const keptHashes = "SELECT lower(r), upper(r) - 1 FROM unnest((SELECT range_agg(int8range(height, height + 1)) FROM indexer_hashes)) r"

func TestHashesAreKeptOfTheNewestHeightsAndAtEachRangesEnds(t *testing.T) {
	w, add := newWriter(t)
	add(stretch(w, 1, 1, 100), stretch(w, 1, 201, 300))
	eventstest.Expect(t, w.DB, keptHashes, "1,100", "201,300")
	add(stretch(w, 1, 10_241, 10_250))
	eventstest.Expect(t, w.DB, keptHashes, "1,1", "100,100", "201,201", "251,300", "10241,10250")
	add(stretch(w, 1, 101, 150))
	eventstest.Expect(t, w.DB, keptHashes, "1,1", "150,150", "201,201", "251,300", "10241,10250")
	add(stretch(w, 1, 151, 200), stretch(w, 1, 50_000, 50_000))
	eventstest.Expect(t, w.DB, keptHashes, "1,1", "300,300", "10241,10241", "10250,10250", "50000,50000")
}

func TestABlockThatDoesNotLinkIsRefused(t *testing.T) {
	w, add := newWriter(t)
	add(stretch(w, 1, 11, 20))
	for want, pieces := range map[hashes.UnlinkedError][]commit.Piece{
		{Fetched: 21, Other: 20}: {stretch(w, 2, 21, 25)},
		{Fetched: 10, Other: 11}: {stretch(w, 2, 5, 10)},
		{Fetched: 36, Other: 35}: {stretch(w, 2, 36, 40), stretch(w, 1, 30, 35)},
	} {
		_, err := w.Add(t.Context(), pieces)
		if got, ok := errors.AsType[*hashes.UnlinkedError](err); !ok || *got != want {
			t.Errorf("got %v, want %v", err, &want)
		}
	}
	eventstest.Expect(t, w.DB, state, "20:1,11-20")
}

func TestARemovalTakesRowsRollupsHashesAndEveryHandlersCoverage(t *testing.T) {
	w, add := newWriter(t)
	add(stretch(w, 1, 1, 4), stretch(w, 1, 5, 8), stretch(w, 1, 9, 12))
	eventstest.Exec(t, w.DB, `INSERT INTO indexer_ranges VALUES ('elsewhere', 3, 7);
		INSERT INTO indexer_failures (handler, height, reason) VALUES ('elsewhere', 8, ''), ('elsewhere', 2, '')`)
	remove := func(heights span.Range, wrong cosmos.Hash) bool {
		removed, err := w.Remove(t.Context(), heights, cosmos.Mark{Height: heights.From, Links: cosmos.Links{Hash: wrong}})
		eventstest.Must(t, err)
		return removed
	}
	if remove(span.Range{From: 6, To: 9}, hashOn(2, 6)) || !remove(span.Range{From: 6, To: 9}, hashOn(1, 6)) {
		t.Error("a removal must happen only while the wrong block is stored")
	}
	eventstest.Expect(t, w.DB, state, `"4:1 12:1","1-5 3-5 10-12"`)
	eventstest.Expect(t, w.DB, keptHashes, "1,5", "10,12")
	eventstest.Expect(t, w.DB, "SELECT height FROM indexer_failures", "2")

	remove(span.Range{From: 5, To: span.MaxHeight}, hashOn(1, 5))
	eventstest.Expect(t, w.DB, state, `4:1,"1-4 3-4"`)
	eventstest.Expect(t, w.DB, "SELECT sum(cu) FROM relay_daily_totals", "1")
}
