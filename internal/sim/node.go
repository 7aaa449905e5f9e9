package sim

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"
)

// Ledger is what a node serves: a [Chain] or a [Recording].
type Ledger interface {
	ID() string
	First() int64
	TimeOf(height int64) time.Time
	TxCount(height int64) int

	tip() head
	foreign() Ledger
	resultsAt(height int64, d Dialect) renderedResults
	writeBlockHash(w wire, height int64)
	writeHeader(w wire, height int64)
	writeMeta(w wire, height int64)
	writeBlock(w wire, height int64)
	writeLCDBlock(w wire, height int64, d Dialect)
	writeTx(w wire, height int64, index int)
	writeTxResponse(w wire, height int64, index int, d Dialect)
}

// NodeOptions describe a node. The zero value is an instant archive node that speaks Lava's dialect.
type NodeOptions struct {
	Dialect  Dialect
	Earliest int64  // the lowest height held; see also [Node.Prune]
	Seed     uint64 // draws which requests a [Rule] with a Share hits

	// The node works on Slots requests at once (0: any number), which is its
	// knee, and holds a slot for CallCost per call. With a Queue, requests
	// beyond that many waiting ones get HTTP 429.
	Slots     int
	CallCost  time.Duration
	Queue     int
	RoundTrip time.Duration // added to every request, outside the slots

	BatchCap     int           // calls per batch; by default 10 from Comet38 on, else none; -1 lifts it
	TimeoutCalls int           // a longer batch outlasts the write timeout: the connection closes
	ResultsDelay time.Duration // a new tip's results are missing for this long

	NoBlockchain  bool // a gateway without the `blockchain` method
	NoDescriptors bool // a Decodable chain does not describe its types, as Lava does not over RPC
	NoWebsocket   bool
	Reorder       bool // a proxy that answers a batch back to front
	Indent        bool // indented JSON, as up to Tendermint 0.34.23
	Gzip          bool // a proxy that compresses when asked

	Rewrite func(reply []byte) []byte // a proxy that changes each reply

	Path    string      // a prefix of every route, such as "/v1/KEY"; part of [Node.URL]
	Headers http.Header // required on every request, or HTTP 401

	OnRequest func(Request) // called as each request arrives, concurrently; it may block
}

// Request is what a client asked for.
type Request struct{ Calls []Call }

// Call is one RPC method or LCD route, and the heights that it names (0 if none).
// The LCD's are "lcd_block", "lcd_txs", "lcd_node_info" and "lcd_state".
type Call struct {
	Method   string
	From, To int64
}

// Node serves a ledger on loopback, RPC and LCD at the same URL.
type Node struct {
	served   atomic.Pointer[Ledger]
	opts     NodeOptions
	server   *httptest.Server
	stop     context.CancelFunc
	slots    chan struct{}
	earliest atomic.Int64
	faults   faults
	meter    meter
}

// Serve starts a node on a free port. Close it when done.
func Serve(ledger Ledger, opts NodeOptions) *Node {
	if opts.Dialect.finalizes() {
		opts.BatchCap = cmp.Or(opts.BatchCap, 10)
	}
	ctx, stop := context.WithCancel(context.Background())
	n := &Node{opts: opts, stop: stop, slots: make(chan struct{}, opts.Slots)}
	n.Switch(ledger)
	n.faults.dice = newDice(opts.Seed, 0)
	n.Prune(opts.Earliest)
	n.server = httptest.NewUnstartedServer(http.StripPrefix(opts.Path, http.HandlerFunc(n.route)))
	n.server.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	n.server.Start()
	return n
}

// URL is the base of both the RPC and the LCD routes.
func (n *Node) URL() string { return n.server.URL + n.opts.Path }

// Switch has the node serve another ledger from now on, as after a rollback or a reset.
func (n *Node) Switch(ledger Ledger) { n.served.Store(&ledger) }

func (n *Node) ledger() Ledger { return *n.served.Load() }

// Prune moves the node's horizon, up or down.
func (n *Node) Prune(earliest int64) { n.earliest.Store(max(earliest, n.ledger().First())) }

// Close ends every request and stops the node.
func (n *Node) Close() {
	n.stop()
	n.server.CloseClientConnections()
	n.server.Close()
}

// A plan is a parsed request, and answers it from the node's state at the time.
type plan struct {
	Request
	answer func(view) answer
}

type answer struct {
	status int
	header http.Header
	body   func(wire)
}

func (n *Node) route(w http.ResponseWriter, r *http.Request) {
	for name := range n.opts.Headers {
		if r.Header.Get(name) != n.opts.Headers.Get(name) {
			http.Error(w, "missing or wrong "+name, http.StatusUnauthorized)
			return
		}
	}
	switch {
	case r.URL.Path == "/websocket":
		n.serveWebsocket(w, r)
	case r.Method == http.MethodPost:
		n.serve(w, r, n.planPost(w, r))
	case strings.Count(r.URL.Path, "/") > 1:
		n.serve(w, r, planLCD(r))
	default:
		n.serve(w, r, planGet(r))
	}
}

func (n *Node) serve(w http.ResponseWriter, r *http.Request, p plan) {
	waiting := n.meter.arrive(p.Request) - n.opts.Slots
	defer n.meter.leave()
	if n.opts.OnRequest != nil {
		n.opts.OnRequest(p.Request)
	}
	if n.opts.Queue > 0 && waiting > n.opts.Queue {
		http.Error(w, "too many requests", http.StatusTooManyRequests)
		return
	}
	if !n.work(r.Context(), len(p.Calls)) || n.opts.TimeoutCalls > 0 && len(p.Calls) > n.opts.TimeoutCalls {
		panic(http.ErrAbortHandler)
	}
	v := n.viewFor(p.Request)
	n.send(w, r, v, p.answer(v))
}

// work spends the time that a request costs, and reports false if the client left meanwhile.
func (n *Node) work(ctx context.Context, calls int) bool {
	if !pause(ctx, n.opts.RoundTrip) {
		return false
	}
	if n.opts.Slots > 0 {
		select {
		case n.slots <- struct{}{}:
			defer func() { <-n.slots }()
		case <-ctx.Done():
			return false
		}
	}
	return pause(ctx, time.Duration(calls)*n.opts.CallCost)
}

func pause(ctx context.Context, d time.Duration) bool {
	if d <= 0 {
		return true
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
