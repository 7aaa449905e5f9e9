package cosmos

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

// Endpoint describes one node. Its Kind is KindRPC or KindREST.
type Endpoint struct {
	fleet.Spec
	Encoding Encoding // Auto if empty
}

// Options configure a Client.
type Options struct {
	Endpoints    []Endpoint
	ChainID      string        // "" accepts any until SetChainID
	PollInterval time.Duration // between readings of each node's heights; 3 s if zero
	Websocket    bool          // also learn of new blocks from RPC nodes' websockets
	Fleet        fleet.Options // the client sets Probe
}

// Client fetches checked blocks from the nodes of one chain.
type Client struct {
	opts     Options
	log      *slog.Logger
	fleet    *fleet.Fleet
	nodes    []*node
	oversize chan struct{}
	// rightOfWay is closed once the latest fetch that went Ahead has passed.
	rightOfWay atomic.Pointer[<-chan struct{}]

	mu      sync.Mutex
	chainID string
	changed chan struct{}
}

// NewClient returns a client that knows nothing of its nodes until Run has started.
func NewClient(opts Options) (*Client, error) {
	opts.PollInterval = cmp.Or(opts.PollInterval, 3*time.Second)
	c := &Client{
		opts: opts, log: cmp.Or(opts.Fleet.Log, slog.New(slog.DiscardHandler)), chainID: opts.ChainID,
		oversize: make(chan struct{}, 1), changed: make(chan struct{}),
	}
	specs := make([]fleet.Spec, len(opts.Endpoints))
	for i, e := range opts.Endpoints {
		specs[i] = e.Spec
	}
	opts.Fleet.Probe = c.probe
	var err error
	if c.fleet, err = fleet.New(specs, opts.Fleet); err != nil {
		return nil, err
	}
	for i, e := range c.fleet.Endpoints() {
		c.nodes = append(c.nodes, &node{Endpoint: e, encoding: cmp.Or(opts.Endpoints[i].Encoding, Auto), changed: c.announce})
	}
	return c, nil
}

// Fleet returns the client's endpoints, with their health and statistics.
func (c *Client) Fleet() *fleet.Fleet { return c.fleet }

// Nodes returns what is known of each node, in the order of Options.Endpoints.
func (c *Client) Nodes() []NodeInfo {
	infos := make([]NodeInfo, len(c.nodes))
	for i, n := range c.nodes {
		infos[i] = n.info()
	}
	return infos
}

// ChainID returns the chain that replies must be of, or "" if none is set.
func (c *Client) ChainID() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.chainID
}

// SetChainID fixes the chain, and cools the nodes that serve another.
func (c *Client) SetChainID(id string) {
	c.mu.Lock()
	c.chainID = id
	c.mu.Unlock()
	for _, n := range c.Nodes() {
		if n.ChainID != "" && n.ChainID != id {
			n.Endpoint.Report(wrongChain(n.ChainID, id))
		}
	}
}

// Changed returns a channel that is closed when a node's health or heights next change.
func (c *Client) Changed() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.changed
}

func (c *Client) announce() {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Client) newFetch(n *node, heights span.Range, filter *Filter) *fetch {
	return &fetch{client: c, node: n, chainID: c.ChainID(), filter: filter, batch: newBatch(heights, n.Endpoint, c.oversize)}
}

// Fetch returns every block of heights from one node that holds them all, failing over as
// fleet.Do does. The error is one of Do's, or wraps ErrBatchTooBig.
func (c *Client) Fetch(ctx context.Context, heights span.Range, filter Filter) (batch *Batch, err error) {
	err = c.fleet.Do(ctx, c.holders(heights, filter), func(ctx context.Context, e *fleet.Endpoint) (err error) {
		batch, err = c.FetchFrom(ctx, e, heights, filter)
		return err
	})
	return batch, err
}

func (c *Client) holders(heights span.Range, filter Filter) func(*fleet.Endpoint) bool {
	return func(e *fleet.Endpoint) bool {
		info := c.nodes[e.Index()].info()
		return info.Serves(filter) && info.Holds.Covers(heights)
	}
}

// FetchFrom fetches from one endpoint, whatever its health, and leaves its health as it is.
func (c *Client) FetchFrom(ctx context.Context, e *fleet.Endpoint, heights span.Range, filter Filter) (*Batch, error) {
	n := c.nodes[e.Index()]
	f := c.newFetch(n, heights, &filter)
	via := f.viaRPC
	if e.Kind() == KindREST {
		via = f.viaREST
	}
	if err := via(ctx); err != nil {
		f.batch.Release()
		if errors.Is(err, ErrBatchTooBig) {
			return nil, err
		}
		return nil, n.learn(heights, err)
	}
	n.remember(f.batch)
	return f.batch, nil
}

// Header returns the block at a height with its time and its transactions' hashes, but no events.
func (c *Client) Header(ctx context.Context, height int64) (block Block, err error) {
	at := span.At(height)
	err = c.fleet.Do(fleet.Quiet(ctx), c.holders(at, Filter{}), func(ctx context.Context, e *fleet.Endpoint) (err error) {
		f := c.newFetch(c.nodes[e.Index()], at, &Filter{})
		defer f.batch.Release()
		if e.Kind() == KindREST {
			err = f.restBlock(ctx, height)
		} else {
			err = f.blocks(ctx, []span.Range{at})
		}
		if block = f.batch.Blocks[0]; err != nil {
			return f.node.learn(at, err)
		}
		return nil
	})
	return block, err
}
