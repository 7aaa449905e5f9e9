package feed_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/changelog"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pg/embedded"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

// rig is a database with the tables notes and memos.
type rig struct {
	t        *testing.T
	db       *pg.DB
	feed     *feed.Feed
	handlers map[string]events.Handler
}

var tableNames = []string{"memos", "notes"}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return rigOn(t, eventstest.Open(t))
}

func rigOn(t *testing.T, db *pg.DB) *rig {
	r := &rig{t: t, db: db, feed: feed.New(db, app.Tables), handlers: map[string]events.Handler{}}
	r.start()
	return r
}

// start does what an indexer does when it starts.
func (r *rig) start() {
	cfg := config.Default()
	for _, name := range tableNames {
		cfg.Events = append(cfg.Events, config.Event{Name: name, Types: []string{"note"}, Columns: []config.EventColumn{{Name: "text", Key: "text", Type: "text"}}})
	}
	handlers, err := app.SetUpHandlers(r.t.Context(), cfg, r.db, slog.New(slog.DiscardHandler))
	eventstest.Must(r.t, err)
	for _, h := range handlers {
		r.handlers[h.Name()] = h
	}
}

func block(height int64, texts ...string) cosmos.Block {
	var attributes [][]string
	for _, text := range texts {
		attributes = append(attributes, []string{"text", text})
	}
	return eventstest.Block(height, "note", attributes...)
}

func (r *rig) store(table string, blocks ...cosmos.Block) {
	eventstest.Store(r.t, r.db, r.handlers[table], blocks...)
}

// removeFrom removes heights as a rewind does.
func (r *rig) removeFrom(table string, from int64) {
	batch := &pgx.Batch{}
	batch.Queue("DELETE FROM "+table+" WHERE block_height >= $1", from)
	changelog.QueueRemoval(batch, r.db, table, span.Set{{From: from, To: span.MaxHeight}})
	eventstest.Must(r.t, r.db.Pool.SendBatch(r.t.Context(), batch).Close())
}

func (r *rig) fold() {
	eventstest.Must(r.t, changelog.Fold(r.t.Context(), r.db, changelog.Folding{Entries: 1}))
}

type row struct {
	Height int64  `json:"block_height"`
	Event  int    `json:"event_idx"`
	Text   string `json:"text"`
}

type message struct {
	Seq, From, To int64
	Table         string
	After         *row
	More          bool
	Rows          []row
}

// reader keeps a copy of the tables from the messages alone.
type reader struct {
	*rig
	query feed.Query
	rows  map[string][]row
}

func (r *rig) reader(tables ...string) *reader {
	return &reader{rig: r, query: feed.Query{Tables: tables}, rows: map[string][]row{}}
}

func (r *reader) apply(m message) {
	r.rows[m.Table] = append(slices.DeleteFunc(r.rows[m.Table], func(old row) bool {
		return m.From <= old.Height && old.Height <= m.To && (m.After == nil || old.Event > m.After.Event)
	}), m.Rows...)
}

// step reads a page, applies each message twice, and keeps only the last seq.
func (r *reader) step(limit int) (messages []message) {
	r.t.Helper()
	r.query.Limit = limit
	page, err := r.feed.Read(r.t.Context(), r.query)
	eventstest.Must(r.t, err)
	for _, sent := range page.Messages {
		var m message
		eventstest.Must(r.t, json.Unmarshal(sent.Body, &m))
		if m.Seq <= r.query.After || len(m.Rows) > 1 && len(sent.Body) > feed.MaxRowBytes+300 {
			r.t.Fatalf("message %d of %d bytes follows %d", m.Seq, len(sent.Body), r.query.After)
		}
		r.apply(m)
		r.apply(m)
		r.query.After = m.Seq
		messages = append(messages, m)
	}
	return messages
}

// catchUp reads to the end, and compares the copy with the tables.
func (r *reader) catchUp(limit int) (messages []message) {
	r.t.Helper()
	for page := r.step(limit); len(page) > 0; page = r.step(limit) {
		messages = append(messages, page...)
	}
	for _, table := range tableNames {
		rows, _ := r.db.Pool.Query(r.t.Context(), "SELECT block_height, event_idx, text FROM "+table+" ORDER BY 1, 2")
		want, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
		eventstest.Must(r.t, err)
		if len(r.query.Tables) > 0 && !slices.Contains(r.query.Tables, table) {
			want = nil
		}
		slices.SortStableFunc(r.rows[table], func(a, b row) int { return int(a.Height - b.Height) })
		if !slices.Equal(r.rows[table], want) {
			r.t.Fatalf("the copy of %s at %d is\n%.20v, want\n%.20v", table, r.query.After, r.rows[table], want)
		}
	}
	return messages
}

func (r *reader) expect(limit int, want ...string) {
	r.t.Helper()
	var got []string
	for _, m := range r.catchUp(limit) {
		line := fmt.Sprintf("%s %d-%d: %d", m.Table, m.From, m.To, len(m.Rows))
		if m.After != nil {
			line += fmt.Sprint(" after ", m.After.Event)
		}
		if m.More {
			line += " and more"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		r.t.Errorf("the messages are %q, want %q", got, want)
	}
}

func TestMessagesComeInCommitOrder(t *testing.T) {
	r := newRig(t)
	all := r.reader()
	for _, height := range []int64{645, 648, 642, 649} {
		r.store("notes", block(height, "a"))
	}
	r.store("memos", block(1), block(2, "a", "b"), block(7))
	all.expect(0, "notes 645-645: 1", "notes 648-648: 1", "notes 642-642: 1", "notes 649-649: 1", "memos 1-2: 2", "memos 7-7: 0")

	eventstest.Replace(t, r.db, r.handlers["notes"], block(642, "b", "c"))
	r.removeFrom("notes", 646)
	all.expect(0, "notes 642-642: 2", "notes 648-649: 0")

	eventstest.Exec(t, r.db, "DROP TABLE memos")
	r.start()
	all.expect(0, "memos 1-2: 0", "memos 7-7: 0")

	if _, err := r.feed.Read(t.Context(), feed.Query{After: all.query.After + 1}); !errors.Is(err, feed.ErrPosition) {
		t.Errorf("a position past the end gave %v", err)
	}
}

func TestALargeHeightIsSplitTheSameForEveryReader(t *testing.T) {
	r := newRig(t)
	third := strings.Repeat("x", feed.MaxRowBytes/3)
	r.store("notes", block(1), block(2, third), block(3, slices.Repeat([]string{third}, 5)...), block(4, "a"),
		block(5, strings.Repeat(third, 4)), block(6, "a"))
	for _, limit := range []int{0, 1} {
		r.reader().expect(limit, "notes 1-2: 1", "notes 3-3: 2 and more", "notes 3-3: 2 after 1 and more", "notes 3-3: 1 after 3",
			"notes 4-4: 1", "notes 5-5: 1", "notes 6-6: 1")
	}
}

// Readers of every pace meet every kind of change, at any point of a fold.
func TestReadersEndUpRightThroughFolds(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := newRig(t)
			dice := rand.New(rand.NewPCG(seed, 16))
			eager, slow, narrow, away := r.reader(), r.reader(), r.reader("memos"), r.reader()
			for step := range 60 {
				table, from := tableNames[dice.IntN(2)], 1+dice.Int64N(40)
				var blocks []cosmos.Block
				for height := from; height < from+6; height += 1 + dice.Int64N(2) {
					text := fmt.Sprint(step, strings.Repeat("x", dice.IntN(20)/19*feed.MaxRowBytes/2))
					blocks = append(blocks, block(height, slices.Repeat([]string{text}, dice.IntN(4))...))
				}
				switch dice.IntN(6) {
				case 0:
					r.removeFrom(table, from+10)
				case 1:
					r.fold()
					eager.expect(0)
				default:
					eventstest.Replace(t, r.db, r.handlers[table], blocks...)
				}
				eager.catchUp(0)
				slow.step(1 + dice.IntN(3))
				narrow.step(1)
				if step == 10 {
					away.step(3)
				}
			}
			r.fold()
			r.fold()
			eventstest.Expect(t, r.db, "SELECT count(*) FROM indexer_feed WHERE stands_for IS NULL OR hidden", "0")
			eager.expect(0)
			for _, each := range []*reader{slow, narrow, away, r.reader()} {
				each.catchUp(2)
			}
		})
	}
}

func TestFoldingLeavesYoungEntriesAlone(t *testing.T) {
	r := newRig(t)
	const counts = "SELECT count(*), count(*) FILTER (WHERE hidden) FROM indexer_feed"
	for height := range int64(5) {
		r.store("notes", block(height+1, "a"))
	}
	for _, want := range []string{"5,0", "6,1", "1,0", "1,0"} {
		for range 2 {
			eventstest.Must(t, changelog.Fold(t.Context(), r.db, changelog.Daily))
			eventstest.Expect(t, r.db, counts, want)
		}
		eventstest.Exec(t, r.db, "UPDATE indexer_feed SET at = at - interval '25 hours'")
	}
	r.reader().expect(0, "notes 1-5: 5")
}

func TestAFollowerMissesNoCommitOfParallelWriters(t *testing.T) {
	r := newRig(t)
	follower := r.reader()
	var writers sync.WaitGroup
	for writer := range int64(4) {
		writers.Go(func() {
			for n := range int64(25) {
				r.store(tableNames[writer%2], block(1+writer+4*n, "a"))
			}
		})
	}
	for seen := 0; seen < 100; seen += len(follower.step(0)) {
		eventstest.Must(t, r.feed.Wait(t.Context(), follower.query.After))
	}
	writers.Wait()
	follower.expect(0)
}

func TestRowsFromBeforeTheFeedAreInIt(t *testing.T) {
	r := newRig(t)
	r.store("notes", block(5, "a"), block(6), block(20, "b"))
	r.store("memos", block(9, "c"))
	eventstest.Exec(t, r.db, "DROP TABLE indexer_feed, basalt_feed_versions")
	r.feed = feed.New(r.db, app.Tables)
	if _, err := r.feed.Read(t.Context(), feed.Query{After: 1000}); !errors.Is(err, feed.ErrPosition) {
		t.Errorf("another process's provisional position gave %v", err)
	}
	early := r.reader()
	early.expect(1, "memos 9-9: 1", "notes 5-20: 2")
	eventstest.Expect(t, r.db, "SELECT to_regclass('indexer_feed') IS NULL", "t")

	// A program without a log goes on writing, before the log begins and after.
	const copyRow = "INSERT INTO notes SELECT %d, tx_hash, 0, 0, timestamp, event_type, 0, 'old' FROM notes LIMIT 1"
	eventstest.Exec(t, r.db, fmt.Sprintf(copyRow, 2))
	r.start()
	early.catchUp(0)
	eventstest.Exec(t, r.db, fmt.Sprintf(copyRow, 12))
	r.start()
	early.expect(0, "notes 12-12: 1")
	r.start()
	early.expect(0)
}

// The server flushes its log only when it must, so a crash takes back every commit that nobody has read.
func TestNoCrashUndoesWhatWasHandedOn(t *testing.T) {
	t.Parallel()
	server, err := embedded.Throwaway(t.Context(), "synchronous_commit = off", "wal_writer_delay = 10s", "wal_writer_flush_after = 1GB")
	eventstest.Must(t, err)
	t.Cleanup(func() { _ = server.Close() })
	open := func(user string) *pg.DB {
		db, err := pg.Open(t.Context(), pg.Options{URL: server.URL + "&options=-c%20role%3D" + user})
		eventstest.Must(t, err)
		t.Cleanup(db.Close)
		return db
	}
	db := open("none")
	eventstest.Must(t, coverage.Migrate(t.Context(), db))
	r := rigOn(t, db)
	eventstest.Exec(t, db, "CREATE ROLE analyst IN ROLE pg_read_all_data; CHECKPOINT")
	r.feed = feed.New(open("analyst"), app.Tables)
	follower := r.reader()

	r.store("notes", block(1, "handed on"))
	follower.expect(0, "notes 1-1: 1")
	r.store("notes", block(2, "not yet"))
	eventstest.Must(t, server.Crash())
	eventstest.Must(t, server.Restart(t.Context()))

	r.db = open("none")
	r.feed = feed.New(r.db, app.Tables)
	eventstest.Expect(t, r.db, "SELECT min(block_height) FROM notes", "1")
	follower.catchUp(0)
}
