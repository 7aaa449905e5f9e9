package source_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
	"github.com/basalt-indexer/basalt/internal/sim"
	"github.com/basalt-indexer/basalt/internal/testkit/simtest"
)

// The recording of a real Lava node has these heights and payments.
var recordedHeights = span.Range{From: 55, To: 154}

const recordedPayments = 727

func recordedNode(t *testing.T) string {
	return simtest.Node(t, simtest.Recording(t), sim.NodeOptions{}).URL()
}

// running is a pool that has heard from its nodes, and its log.
type running struct {
	*source.Pool
	t *testing.T

	mu  sync.Mutex
	log bytes.Buffer
}

func (r *running) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *running) timesLogged(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.log.String(), text)
}

func run(t *testing.T, kind source.Kind, urls ...string) *running {
	r := &running{t: t}
	opts := source.Options{PollInterval: time.Hour, Fleet: fleet.Options{Cooldown: time.Millisecond, Log: slog.New(slog.NewTextHandler(r, nil))}}
	for _, url := range urls {
		opts.Endpoints = append(opts.Endpoints, source.Endpoint{Kind: kind, Spec: fleet.Spec{URL: url}})
	}
	var err error
	r.Pool, err = source.NewPool(opts)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	var wg sync.WaitGroup
	wg.Go(func() { r.Run(ctx) })
	t.Cleanup(wg.Wait)
	t.Cleanup(stop)
	if err := source.AwaitEveryNode(ctx, r); err != nil {
		t.Fatal(err)
	}
	return r
}

// walk fetches heights from the first node, a batch after another, until all have come or a fetch
// fails. It returns the blocks, whose events have lost their attributes.
func (r *running) walk(heights span.Range) (blocks []cosmos.Block, err error) {
	for !heights.Empty() {
		batch, err := fetch(r.t.Context(), r.Pool, heights)
		if err != nil {
			return blocks, err
		}
		blocks = append(blocks, batch.Blocks...)
		heights.From = batch.Heights.To + 1
		batch.Release()
	}
	return blocks, nil
}

// expectPayments fails the test unless the heights hold so many.
func (r *running) expectPayments(heights span.Range, want int) {
	r.t.Helper()
	blocks, err := r.walk(heights)
	got := 0
	for _, b := range blocks {
		got += len(b.Events)
	}
	if got != want || err != nil {
		r.t.Fatalf("%d payments, want %d: %v", got, want, err)
	}
}

// passOn makes a request of the node at a URL, and returns its reply.
type passOn func(node string) (status int, reply []byte)

// gateway stands before nodes, and answers each request as answer says.
func gateway(t *testing.T, answer func(r *http.Request, body []byte, ask passOn) (status int, reply []byte)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status, reply := answer(r, body, func(node string) (int, []byte) {
			request, _ := http.NewRequestWithContext(r.Context(), r.Method, node+r.URL.RequestURI(), bytes.NewReader(body))
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				return http.StatusBadGateway, nil
			}
			defer response.Body.Close()
			reply, _ := io.ReadAll(response.Body)
			return response.StatusCode, reply
		})
		w.WriteHeader(status)
		_, _ = w.Write(reply)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// rewriting is a gateway that changes a node's replies.
func rewriting(t *testing.T, node string, change func(reply []byte) []byte) string {
	return gateway(t, func(_ *http.Request, _ []byte, ask passOn) (int, []byte) {
		status, reply := ask(node)
		return status, change(reply)
	})
}
