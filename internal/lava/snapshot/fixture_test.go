package snapshot_test

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/denomprices"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/lcd"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/rewards"
	"github.com/basalt-indexer/basalt/internal/lava/snapshot/supply"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/pgtest"
	"github.com/basalt-indexer/basalt/internal/testkit/snapshottest"
)

// fixture is a database with one connection, the recorded node, and a stand-in
// for CoinGecko. Its calendar has one slot, at the recorded height.
type fixture struct {
	*testing.T
	db   *pg.DB
	node *snapshottest.Node
	slot snapshot.Slot

	months     int // the length of the calendar, which only supply follows to its start
	supplyFrom time.Time
	jobs       *jobs.Client // of the last process
	stop       func()

	geckoURL string
	mu       sync.Mutex
	coins    []string // in the order asked
	quotes   map[string][]snapshottest.Reply
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{T: t, months: 1, node: snapshottest.NewNode(t), quotes: map[string][]snapshottest.Reply{}}
	f.slot.At = f.node.TimeOf(snapshottest.Height)
	var err error
	f.db, err = pg.Open(t.Context(), pg.Options{URL: pgtest.URL(t), PoolSize: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.db.Close)
	f.must(coverage.Migrate(t.Context(), f.db))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /coins/{id}/history", f.serveQuote)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.geckoURL = server.URL
	return f
}

// serveQuote gives a coin's scripted replies in turn, and 0.25 after them.
func (f *fixture) serveQuote(w http.ResponseWriter, r *http.Request) {
	// With the pool's only connection held across this call, the ping would never end.
	if err := f.db.Pool.Ping(r.Context()); err != nil || r.URL.RawQuery != "date="+f.slot.At.Format("02-01-2006")+"&localization=false" {
		f.Errorf("%s: %v", r.URL, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	coin := r.PathValue("id")
	f.coins = append(f.coins, coin)
	reply := snapshottest.Reply{Body: []byte(`{"id":"x","market_data":{"current_price":{"usd":2.5e-1}}}`)}
	if script := f.quotes[coin]; len(script) > 0 {
		reply, f.quotes[coin] = script[0], script[1:]
	}
	w.WriteHeader(max(reply.Status, http.StatusOK))
	_, _ = w.Write(reply.Body)
}

func (f *fixture) quote(coin string, times, status int, body string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.quotes[coin] = slices.Repeat([]snapshottest.Reply{{Status: status, Body: []byte(body)}}, times)
}

// askedCoins lists those asked for since the last call.
func (f *fixture) askedCoins() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	defer func() { f.coins = nil }()
	return f.coins
}

// open is one start of a process, which ends the one before.
func (f *fixture) open() *snapshot.Runner {
	f.Helper()
	if f.stop != nil {
		f.stop()
	}
	return f.openAnother()
}

// openAnother starts a process that works jobs, and checks only when the test says so.
func (f *fixture) openAnother() *snapshot.Runner {
	f.Helper()
	var err error
	f.jobs, err = jobs.New(f.db, jobs.Options{Poll: 10 * time.Millisecond, Takeover: 4 * time.Second})
	f.must(err)
	snapshot.HandleDismissals(f.jobs)
	node, err := lcd.New(lcd.Options{Node: fleet.Spec{Name: "node", URL: f.node.URL}, ChainID: snapshottest.ChainID, Cooldown: time.Millisecond})
	f.must(err)
	gecko, err := denomprices.NewSource(f.geckoURL, nil, time.Millisecond)
	f.must(err)
	f.Cleanup(node.Close)
	f.Cleanup(gecko.Close)
	r, err := snapshot.Open(f.Context(), snapshot.Options{
		DB: f.db, Jobs: f.jobs, Anchor: f.slot.At.AddDate(0, -f.months, 0), Interval: time.Hour, Log: slog.New(slog.DiscardHandler),
		Series: []snapshot.Series{
			{Snapshotter: rewards.New(f.db, node, 3), Earliest: f.slot.At},
			{Snapshotter: denomprices.New(f.db, gecko), Earliest: f.slot.At},
			{Snapshotter: supply.New(f.db, node), Earliest: f.supplyFrom},
		},
	})
	f.must(err)
	r.StopClock(f.slot.At)
	ctx, cancel := context.WithCancel(f.Context())
	var running errgroup.Group
	running.Go(func() error { return r.WorkOnly(ctx) })
	f.stop = func() {
		cancel()
		f.must(running.Wait())
	}
	f.Cleanup(f.stop)
	return r
}

// check is one tick, and returns the slot's state for rewards, prices and supply.
func (f *fixture) check(r *snapshot.Runner) []monitor.Slot {
	f.Helper()
	f.settle()
	f.must(r.CheckAll(f.Context(), false))
	f.settle()
	return f.states(r)
}

// settle waits until no job is ready or running.
func (f *fixture) settle() {
	f.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		depths, err := f.jobs.Depths(f.Context())
		f.must(err)
		if !slices.ContainsFunc(depths, func(d jobs.Depth) bool { return d.Ready+d.Running > 0 }) {
			return
		}
	}
	f.Fatal("the jobs never ended")
}

func (f *fixture) states(r *snapshot.Runner) (slots []monitor.Slot) {
	var data monitor.Data
	f.must(r.Report(f.Context(), &data))
	for _, s := range data.Snapshotters {
		slots = append(slots, s.Slots...)
	}
	return slots
}

func (f *fixture) retry(r *snapshot.Runner, name string) {
	f.Helper()
	_, err := r.Retry(f.Context(), monitor.Command{Snapshotter: name, Date: f.slot.Date()})
	f.must(err)
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) exec(sql string) {
	f.Helper()
	_, err := f.db.Pool.Exec(f.Context(), sql)
	f.must(err)
}

// want compares a query's rows with their text, such as "(1,ok) (2,)".
func (f *fixture) want(sql, want string) {
	f.Helper()
	rows, _ := f.db.Pool.Query(context.Background(), fmt.Sprintf("SELECT q::text FROM (%s) AS q", sql))
	got, err := pgx.CollectRows(rows, pgx.RowTo[string])
	f.must(err)
	if strings.Join(got, " ") != want {
		f.Errorf("%s\n got %s\nwant %s", sql, strings.Join(got, " "), want)
	}
}

func (f *fixture) wantSlot(got monitor.Slot, state monitor.SlotState, reason string) {
	f.Helper()
	if got.State != state || !strings.Contains(got.Reason, reason) || reason == "" && got.Reason != "" {
		f.Errorf("got %+v, want %s with %q", got, state, reason)
	}
}
