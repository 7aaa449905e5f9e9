package delivery_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/app"
	"github.com/basalt-indexer/basalt/internal/blocks/declared"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/feed"
	"github.com/basalt-indexer/basalt/internal/feed/delivery"
	"github.com/basalt-indexer/basalt/internal/jobs"
	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
)

const patience = time.Minute

type rig struct {
	t            *testing.T
	db           *pg.DB
	jobs         *jobs.Client
	notes, memos events.Handler
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t}
	r.notes = declared.New(config.Event{Name: "notes", Types: []string{"note"}})
	r.memos = declared.New(config.Event{Name: "memos", Types: []string{"note"}})
	r.db = eventstest.Open(t, r.notes, r.memos)
	var err error
	r.jobs, err = app.NewJobs(config.Default(), &app.Database{DB: r.db}, slog.New(slog.DiscardHandler))
	eventstest.Must(t, err)
	return r
}

func (r *rig) store(table events.Handler, heights ...int64) {
	for _, height := range heights {
		eventstest.Store(r.t, r.db, table, eventstest.Block(height, "note", nil))
	}
}

// host runs a process's runner until stop is called or the test ends.
func (r *rig) host(sinks ...config.Sink) (runner *delivery.Runner, stop func()) {
	runner = app.NewSinks(&app.Database{DB: r.db}, feed.New(r.db, app.Tables), r.jobs, slog.New(slog.DiscardHandler))
	eventstest.Must(r.t, runner.Configure(r.t.Context(), sinks))
	ctx, cancel := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := runner.Run(ctx); err != nil {
			r.t.Error(err)
		}
	})
	stop = func() {
		cancel()
		running.Wait()
		runner.Set.Close()
	}
	r.t.Cleanup(stop)
	return runner, stop
}

func (r *rig) until(what string, met func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !met(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatal("gave up waiting for ", what)
		}
	}
}

func (r *rig) dead() (ids []int64, subjects []string) {
	dead, err := r.jobs.ListDead(r.t.Context())
	eventstest.Must(r.t, err)
	for _, letter := range dead {
		ids = append(ids, letter.ID)
		subjects = append(subjects, letter.Subject+": "+letter.Reason)
	}
	return ids, subjects
}

// consumer answers with status, for the one height in only if that is set.
type consumer struct {
	config.Sink
	t            *testing.T
	status, only atomic.Int64
	accepted     chan accepted
}

type accepted struct{ line, id string }

func (r *rig) consumer(name string) *consumer {
	c := &consumer{t: r.t, accepted: make(chan accepted, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var m struct {
			Table string
			From  int64
		}
		_ = json.NewDecoder(request.Body).Decode(&m)
		status, only := c.status.Load(), c.only.Load()
		if status != 0 && (only == 0 || only == m.From) {
			w.WriteHeader(int(status))
			return
		}
		c.accepted <- accepted{fmt.Sprint(m.Table, " ", m.From), request.Header.Get("webhook-id")}
	}))
	r.t.Cleanup(server.Close)
	c.Sink = config.Sink{Type: config.SinkHTTP, Consumer: config.Consumer{
		Name: name, URL: server.URL, Secret: strings.Repeat("A", 32), Timeout: patience, RetryDelay: time.Millisecond,
	}}
	return c
}

// expect waits for the next messages, and returns their ids.
func (c *consumer) expect(want ...string) (ids []string) {
	c.t.Helper()
	for _, line := range want {
		select {
		case got := <-c.accepted:
			if got.line != line {
				c.t.Fatalf("%s got %q, want %q", c.Name, got.line, line)
			}
			ids = append(ids, got.id)
		case <-time.After(patience):
			c.t.Fatalf("%s did not get %q", c.Name, line)
		}
	}
	return ids
}

func TestOneHostAtATimeDeliversInOrder(t *testing.T) {
	r := newRig(t)
	c := r.consumer("app")
	first, stopFirst := r.host(c.Sink)
	r.store(r.notes, 7)
	c.expect("notes 7")
	second, _ := r.host(c.Sink)
	r.store(r.notes, 5, 8, 2)
	first.Finish(t.Context())
	stopFirst()
	r.store(r.memos, 1)
	second.Finish(t.Context())
	c.expect("notes 5", "notes 8", "notes 2", "memos 1")
}

func TestADeadHostsTurnRunsOut(t *testing.T) {
	r := newRig(t)
	c := r.consumer("app")
	_, stop := r.host(c.Sink)
	stop()
	eventstest.Exec(t, r.db, "UPDATE indexer_sinks SET holder = 'gone', held_until = now() + interval '300 ms'")
	r.store(r.notes, 1)
	r.host(c.Sink)
	c.expect("notes 1")
}

func TestASinkWhoseRowIsDeletedStartsOver(t *testing.T) {
	r := newRig(t)
	c := r.consumer("app")
	r.store(r.notes, 1)
	r.host(c.Sink)
	c.expect("notes 1")
	eventstest.Exec(t, r.db, "DELETE FROM indexer_sinks")
	c.expect("notes 1")
}

func TestAFeedThatCannotBeReadShowsOnItsSink(t *testing.T) {
	r := newRig(t)
	c := r.consumer("app")
	r.store(r.notes, 1)
	eventstest.Exec(t, r.db, "ALTER TABLE notes ALTER block_height TYPE text")
	runner, _ := r.host(c.Sink)
	r.until("the problem", func() bool { return len(runner.Problems()) == 1 })
	eventstest.Exec(t, r.db, "ALTER TABLE notes ALTER block_height TYPE bigint USING block_height::bigint")
	c.expect("notes 1")
}

func TestASinkThatIsDownLosesNothingAndHoldsUpNoOther(t *testing.T) {
	r := newRig(t)
	well, down := r.consumer("well"), r.consumer("down")
	down.status.Store(http.StatusUnauthorized)
	r.store(r.notes, 3, 1)
	runner, _ := r.host(down.Sink, well.Sink)
	runner.Finish(t.Context())
	well.expect("notes 3", "notes 1")
	r.until("the problem", func() bool { return len(runner.Problems()) == 1 })
	problem, status := runner.Problems()[0], runner.Status()[0]
	if problem.Text != "sink down is down: the consumer answered 401 Unauthorized" || status.LagHeights != 2 || status.Lag <= 0 {
		t.Errorf("the problem is %q, and the status %+v", problem.Text, status)
	}

	down.status.Store(0)
	down.expect("notes 3", "notes 1")
	r.until("the end of the problem", func() bool { return runner.Status()[0].State() == "up to date" })
	if _, dead := r.dead(); len(dead) > 0 {
		t.Errorf("an outage made the dead letters %q", dead)
	}
}

func TestARefusedMessageIsADeadLetterUntilItIsRetried(t *testing.T) {
	r := newRig(t)
	c := r.consumer("app")
	c.only.Store(2)
	c.status.Store(http.StatusRequestEntityTooLarge)
	r.store(r.notes, 1, 2, 3)
	r.host(c.Sink)
	c.expect("notes 1", "notes 3")
	ids, dead := r.dead()
	if want := "notes 2 to app: the consumer answered 413 Request Entity Too Large"; !slices.Equal(dead, []string{want}) {
		t.Fatalf("the dead letters are %q", dead)
	}

	c.status.Store(0)
	retried, err := r.jobs.RetryDead(t.Context(), ids...)
	c.expect("notes 2")
	if _, dead := r.dead(); err != nil || retried != 1 || len(dead) > 0 {
		t.Errorf("retried %d, %v, and left %q", retried, err, dead)
	}
}

func TestASinkThatRefusesEverythingIsDown(t *testing.T) {
	r := newRig(t)
	c := r.consumer("app")
	c.status.Store(http.StatusBadRequest)
	for height := range int64(delivery.MaxLetters + 2) {
		r.store(r.notes, height+1)
	}
	runner, _ := r.host(c.Sink)
	r.until("the problem", func() bool { return len(runner.Problems()) == 1 })
	if ids, _ := r.dead(); len(ids) != delivery.MaxLetters || runner.Status()[0].LagHeights != 2 {
		t.Errorf("%d dead letters, and the status %+v", len(ids), runner.Status())
	}
}

func TestMovingAndReconfiguringARunningSink(t *testing.T) {
	r := newRig(t)
	c, late := r.consumer("app"), r.consumer("late")
	r.store(r.notes, 1, 2)
	runner, _ := r.host(c.Sink)
	ids := c.expect("notes 1", "notes 2")

	_, err := runner.Move(t.Context(), "app", 1000, false)
	eventstest.Must(t, err)
	if again := c.expect("notes 2"); again[0] == ids[1] {
		t.Errorf("after a rewind the id is still %s, so the message would pass for a repeat", again[0])
	}
	for name, want := range map[string]error{"app": monitor.ErrInvalid, "other": monitor.ErrNotFound} {
		if _, err := runner.Move(t.Context(), name, 9000, false); !errors.Is(err, want) {
			t.Errorf("moving %s gave %v", name, err)
		}
	}

	runner.Finish(t.Context())
	moved := r.consumer("app")
	late.Start = config.StartNow
	late.Tables = config.Names{"memos"}
	r.store(r.memos, 8)
	runner.Finish(t.Context())
	eventstest.Must(t, runner.Configure(t.Context(), []config.Sink{moved.Sink, late.Sink}))
	r.store(r.notes, 3)
	r.store(r.memos, 9)
	moved.expect("notes 3", "memos 9")
	late.expect("memos 9")

	runner.Finish(t.Context())
	moved.only.Store(4)
	moved.status.Store(http.StatusServiceUnavailable)
	r.store(r.notes, 4)
	_, err = runner.Move(t.Context(), "app", 0, true)
	eventstest.Must(t, err)
	r.store(r.notes, 5)
	moved.expect("notes 5")
}
