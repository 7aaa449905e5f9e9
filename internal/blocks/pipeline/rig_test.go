package pipeline_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/basalt-indexer/basalt/internal/blocks/commit"
	"github.com/basalt-indexer/basalt/internal/blocks/coverage"
	"github.com/basalt-indexer/basalt/internal/blocks/events"
	"github.com/basalt-indexer/basalt/internal/blocks/pipeline"
	"github.com/basalt-indexer/basalt/internal/config"
	"github.com/basalt-indexer/basalt/internal/lava/relaypayment"
	"github.com/basalt-indexer/basalt/internal/pg"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/sim/truth"
	"github.com/basalt-indexer/basalt/internal/testkit/eventstest"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// A PostgreSQL that the tests start for themselves outlasts them.
func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("os/exec.(*Cmd).Wait"), goleak.IgnoreAnyFunction("os/exec.(*Cmd).writerDescriptor.func1"))
}

// indexer is a running pipeline, with a pool of nodes and of connections to itself.
type indexer struct {
	*pipeline.Pipeline
	t     testing.TB
	drain func()
	ended chan struct{}
	err   error // of Run, once ended is closed

	mu  sync.Mutex
	log bytes.Buffer
}

func (x *indexer) Write(line []byte) (int, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.log.Write(line)
}

func (x *indexer) logged() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.log.String()
}

// start indexes the nodes' chain into the database at url. edit may be nil.
func start(t testing.TB, url string, edit func(*config.Indexer), nodes ...*sim.Node) *indexer {
	t.Helper()
	db, err := pg.Open(t.Context(), pg.Options{URL: url, PoolSize: 7})
	eventstest.Must(t, err)
	t.Cleanup(db.Close)
	handler := relaypayment.New()
	eventstest.Must(t, coverage.Migrate(t.Context(), db))
	eventstest.Must(t, commit.SetUp(t.Context(), db, handler))

	settings := config.Default().Indexer
	settings.FetchWorkers = 4
	settings.FetchBatchSize = 10
	settings.FailureRetryInterval = 50 * time.Millisecond
	settings.FailureMaxRetries = 0
	if edit != nil {
		edit(&settings)
	}
	drain := make(chan struct{})
	x := &indexer{t: t, drain: sync.OnceFunc(func() { close(drain) }), ended: make(chan struct{})}
	x.Pipeline = pipeline.New(pipeline.Options{Settings: settings, Notice: time.Millisecond, Index: pipeline.Index{
		DB: db, Source: simtest.Pool(t, nodes...), Handlers: []events.Handler{handler}, Log: slog.New(slog.NewTextHandler(x, nil)),
	}})
	go func() {
		defer close(x.ended)
		x.err = x.Run(context.Background(), drain)
	}()
	t.Cleanup(func() {
		x.drain()
		<-x.ended
		if t.Failed() {
			t.Log(x.logged())
		}
	})
	return x
}

// until waits for a condition. Meanwhile it reads the status, as the console does.
func (x *indexer) until(what string, holds func() bool) {
	x.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		progress := x.Progress()
		select {
		case <-x.ended:
			if !holds() {
				x.t.Fatalf("ended before %s: %v", what, x.err)
			}
		default:
		}
		if time.Now().After(deadline) {
			x.t.Fatalf("waited in vain for %s: %+v\n%+v", what, progress, x.Coverage())
		}
	}
}

func (x *indexer) untilStored(from, to int64) {
	x.t.Helper()
	heights := span.Range{From: from, To: to}
	x.until("heights "+heights.String(), func() bool { return x.Coverage()[0].Indexed.Covers(heights) })
}

func (x *indexer) untilLogged(words string) {
	x.t.Helper()
	x.until(words, func() bool { return strings.Contains(x.logged(), words) })
}

// wait returns the error of a run that ends by itself.
func (x *indexer) wait() error {
	x.t.Helper()
	select {
	case <-x.ended:
	case <-time.After(time.Minute):
		x.t.Fatal("the run did not end")
	}
	return x.err
}

func (x *indexer) stop() {
	x.t.Helper()
	x.drain()
	eventstest.Must(x.t, x.wait())
}

func endAt(height int64) func(*config.Indexer) {
	return func(s *config.Indexer) { s.EndHeight = height }
}

// wantChain checks that the database holds the whole chain and nothing else, in the rollup too.
func wantChain(t *testing.T, url string, chain *sim.Chain) {
	t.Helper()
	simtest.Check(t, url, chain, truth.Want{From: 1, To: chain.Tip(), Rollup: true})
}
