package live

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/logs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// running runs a test beside a monitor, on a fake clock.
func running(t *testing.T, test func(*testing.T, *Monitor)) {
	synctest.Test(t, func(t *testing.T) {
		log := logs.New(logs.Options{Output: io.Discard, Secrets: []string{"hunter2"}})
		defer log.Close()
		m := New(Options{Log: log})
		m.SetState("", "")
		go m.Run(t.Context())
		synctest.Wait()
		test(t, m)
	})
}

func after(t *testing.T, m *Monitor, d time.Duration) monitor.Status {
	time.Sleep(d)
	synctest.Wait()
	s, _ := m.Snapshot(t.Context())
	return s
}

// steady stores 100 blocks a second on top of 50,000 from an earlier run, and waits mostly on the database.
type steady struct{ began time.Time }

func (p steady) Progress() Progress {
	ran := time.Since(p.began)
	blocks := int64(100 * ran.Seconds())
	return Progress{State: monitor.Backfilling, Chain: monitor.Chain{Tip: 100_000}, Totals: Totals{
		Blocks: blocks, Rows: 7 * blocks, Nodes: ran, Decoding: 2 * ran, Database: 6 * ran, FetchersIdle: ran, Writing: 3 * ran, WritersIdle: ran,
	}}
}

func (p steady) Coverage() []monitor.Coverage {
	return []monitor.Coverage{{
		Handler: "h", Window: span.Range{From: 1001, To: 100_000},
		Indexed:     span.NewSet(span.Range{From: 1, To: 50_000 + p.Progress().Totals.Blocks}),
		Dead:        span.NewSet(span.At(2000), span.At(99_000)),
		Unreachable: span.NewSet(span.Range{From: 99_000, To: 100_000}),
	}}
}

func TestRatesWaitsAndETAComeFromTheCounters(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		m.SetBlocks(steady{time.Now()})
		s := after(t, m, 10*time.Second)
		if r := s.Rates; r.Blocks != 100 || r.Rows != 700 || len(r.BlockHistory) != 10 || r.BlocksTotal != 1000 {
			t.Errorf("rates %+v", r)
		}
		if s.Waits != (monitor.Waits{Nodes: 0.1, Decoding: 0.2, Database: 0.6, WritersIdle: 0.25}) || !strings.Contains(s.Limit(), "database") {
			t.Errorf("%+v: %s", s.Waits, s.Limit())
		}
		h := s.Handlers[0]
		if h.Indexed != 50_000 || h.Dead != 1 || h.Unreachable != 1000 || s.Chain.Lag != 49_000 || math.Abs(h.ETA.Seconds()-479.99) > 0.01 {
			t.Errorf("lag %d, %+v", s.Chain.Lag, h)
		}
		if !s.Chain.TipMovedAt.IsZero() || !s.Chain.AdvancedAt.Equal(s.At) {
			t.Errorf("chain %+v", s.Chain)
		}
	})
}

func TestHistoriesStayBounded(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		for range 2 {
			f, _ := fleet.New([]fleet.Spec{{Name: "node", URL: "http://127.0.0.1"}}, fleet.Options{})
			m.AddFleet(f, func(*fleet.Endpoint, *monitor.Endpoint) {})
		}
		s := after(t, m, 95*time.Minute)
		detail, err := m.Endpoint(t.Context(), "node#2")
		if err != nil || len(detail.Samples) != 1800 || detail.Samples[1].At.Sub(detail.Samples[0].At) != 3*time.Second {
			t.Fatalf("%d samples, %v", len(detail.Samples), err)
		}
		if len(s.Rates.BlockHistory) != monitor.HistoryLen || len(s.Endpoints[0].History.P99) != monitor.TrendLen {
			t.Errorf("%d and %d points", len(s.Rates.BlockHistory), len(s.Endpoints[0].History.P99))
		}
		second, err := m.FindEndpoint("node#2")
		if err != nil {
			t.Fatal(err)
		}
		second.SetEnabled(false)
		if e := after(t, m, 0).Endpoints; e[0].Health != monitor.Healthy || e[1].Health != monitor.Disabled {
			t.Errorf("%s and %s", e[0].Health, e[1].Health)
		}
	})
}

func TestTheStatusJSONHasNoNull(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		f, _ := fleet.New([]fleet.Spec{{Name: "node", URL: "http://127.0.0.1"}}, fleet.Options{})
		m.AddFleet(f, func(*fleet.Endpoint, *monitor.Endpoint) {})
		for range 2 { // without a pipeline, and with one
			if text, err := json.Marshal(after(t, m, 0)); err != nil || strings.Contains(string(text), "null") {
				t.Errorf("%v: %s", err, text)
			}
			m.SetBlocks(steady{time.Now()})
		}
	})
}

// hanging is a database that, once told to, answers nothing until it is given up on.
type hanging struct{ hung atomic.Bool }

func (d *hanging) Ping(ctx context.Context) error {
	if !d.hung.Load() {
		return nil
	}
	<-ctx.Done()
	return errors.New("no answer for the password hunter2")
}

func (*hanging) Overview(context.Context) (Overview, error) { return Overview{SizeBytes: 42}, nil }

func (d *hanging) Inspect(ctx context.Context, _ monitor.InspectQuery) (monitor.Inspection, error) {
	return monitor.Inspection{}, d.Ping(ctx)
}

func TestASnapshotNeverWaitsForTheDatabase(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		db := &hanging{}
		m.SetDatabase(db)
		after(t, m, pollEvery)
		db.hung.Store(true)
		if s := after(t, m, 2*pollEvery); !s.At.Equal(time.Now()) || s.Database != (monitor.Database{SizeBytes: 42}) {
			t.Errorf("while it hangs: %+v", s.Database)
		}
		if s := after(t, m, readTimeout); s.Database != (monitor.Database{SizeBytes: 42, Error: "no answer for the password ***"}) {
			t.Errorf("after the time-out: %+v", s.Database)
		}
		if _, err := m.Inspect(t.Context(), monitor.InspectQuery{}); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("inspect: %v", err)
		}
		db.hung.Store(false)
		if s := after(t, m, readTimeout+pollEvery); s.Database.Error != "" {
			t.Errorf("once it is back: %+v", s.Database)
		}
	})
}

type unaskedWallets = Wallets

// slowCount takes a while to count, and gives the number of times that it was asked.
type slowCount struct {
	unaskedWallets
	takes time.Duration
	asked atomic.Int64
}

func (*slowCount) StoredActions() int64 { return 0 }

func (c *slowCount) Summary(context.Context) (monitor.WalletSummary, error) {
	time.Sleep(c.takes)
	return monitor.WalletSummary{Total: c.asked.Add(1)}, nil
}

func TestWalletsAreCountedLessOftenTheLongerItTakes(t *testing.T) {
	for takes, want := range map[time.Duration]int64{time.Millisecond: 30, 200 * time.Millisecond: 6, time.Second / 2: 3} {
		running(t, func(t *testing.T, m *Monitor) {
			m.SetWallets(&slowCount{takes: takes})
			if got := after(t, m, 61*time.Second).Wallets.Total; got != want {
				t.Errorf("a count that takes %v was made %d times in a minute, want %d", takes, got, want)
			}
		})
	}
}

func TestSlowDataIsReadBehindTheReadersBack(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		var reads atomic.Int64
		m.AddData(func(_ context.Context, into *monitor.Data) error {
			time.Sleep(2 * time.Second)
			into.AnomalyCount = reads.Add(1)
			return nil
		})
		m.SetCommands(func(context.Context, monitor.Command) (monitor.Result, error) { return monitor.Result{}, nil })
		want := func(read int64, wait time.Duration) {
			t.Helper()
			asked := time.Now()
			if data, _ := m.Data(t.Context()); data.AnomalyCount != read || time.Since(asked) != wait {
				t.Errorf("got read %d after %s, want %d after %s", data.AnomalyCount, time.Since(asked), read, wait)
			}
		}
		want(1, 2*time.Second)
		time.Sleep(9 * time.Second)
		want(1, 0)
		time.Sleep(3 * time.Second)
		want(2, 0)
		_, _ = m.Do(t.Context(), monitor.Command{Op: monitor.RetrySnapshot})
		want(3, 2*time.Second) // a command's effect shows in the very next read
		time.Sleep(time.Hour)
		want(4, 2*time.Second) // nothing was read, or kept, while nobody asked
	})
}

type broken struct{ steady }

func (broken) Progress() Progress { panic("no progress") }

func TestASourceThatPanicsEndsNothing(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		m.SetBlocks(broken{})
		m.AddData(func(context.Context, *monitor.Data) error { panic("no data") })
		time.Sleep(sampleEvery)
		synctest.Wait()
		_, err := m.Data(t.Context())
		if page, _ := m.Logs(t.Context(), monitor.LogQuery{}); err == nil || !strings.Contains(page.Lines[0].Fields[0].Value, "no progress") {
			t.Errorf("%v, %+v", err, page)
		}
	})
}

// fragmented is a pipeline whose coverage is slow to read.
type fragmented struct {
	steady
	reads *atomic.Int64
}

func (p fragmented) Coverage() []monitor.Coverage {
	p.reads.Add(1)
	time.Sleep(10 * cheapReading)
	return p.steady.Coverage()
}

func TestViewersShareACostlyReading(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		p := fragmented{steady{time.Now()}, new(atomic.Int64)}
		m.SetBlocks(p)
		var last monitor.Status
		for range 35 {
			last = after(t, m, sampleEvery/10)
		}
		if p.reads.Load() != 4 || last.Rates.BlocksTotal != 300 {
			t.Errorf("%d readings, the last at %d blocks", p.reads.Load(), last.Rates.BlocksTotal)
		}
	})
}

func TestASwapShowsNothingHalfMadeAndTheCountsGoOn(t *testing.T) {
	running(t, func(t *testing.T, m *Monitor) {
		problem := func(kind monitor.ProblemKind) func() []monitor.Problem {
			return func() []monitor.Problem { return []monitor.Problem{{Kind: kind, Text: string(kind)}} }
		}
		has := func(s monitor.Status, kind monitor.ProblemKind) bool {
			return slices.ContainsFunc(s.Problems, func(p monitor.Problem) bool { return p.Kind == kind })
		}
		m.AddProblems(problem(monitor.NoWebServer))
		m.Keep()
		m.SetBlocks(steady{time.Now()})
		m.AddProblems(problem(monitor.SinkDown))
		after(t, m, 10*time.Second)

		m.Stage()
		m.SetBlocks(steady{time.Now()})
		if s := after(t, m, 0); s.Rates.BlocksTotal != 1000 || !has(s, monitor.SinkDown) {
			t.Errorf("before the swap: %d blocks, %v", s.Rates.BlocksTotal, s.Problems)
		}
		m.Swap()
		if s := after(t, m, 2*time.Second); s.Rates.BlocksTotal != 1200 || s.Rates.Blocks != 100 || has(s, monitor.SinkDown) || !has(s, monitor.NoWebServer) {
			t.Errorf("after it: %+v, %v", s.Rates, s.Problems)
		}
	})
}

func TestAnEndpointsRateOutlastsItsCounter(t *testing.T) {
	var s samples
	began := time.Now()
	for second, requests := range []int64{100, 110, 120, 10, 20} {
		s.add(tick{at: began.Add(time.Duration(second) * time.Second)}, []monitor.Endpoint{{Name: "node", Requests: requests}})
	}
	if rate := s.endpoints["node"].perSec(rateWindow); rate != 10 {
		t.Errorf("%v requests a second", rate)
	}
}
