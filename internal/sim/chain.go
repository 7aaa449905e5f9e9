// Package sim simulates a Lava-shaped chain and the nodes that serve it over
// loopback HTTP, for tests, benchmarks and the demo.
//
// A [Chain] is a pure function of its seed, so it knows the right answer at
// every height ([Chain.Payments]). It shares no code with the indexer.
//
//	chain := sim.NewChain(sim.ChainOptions{Seed: 1, Tip: 1000})
//	node := sim.Serve(chain, sim.NodeOptions{Dialect: sim.Comet38})
//	defer node.Close()
//	lift := node.Inject(sim.Rule{Fault: sim.NullResults, From: 500, To: 500})
package sim

import (
	"cmp"
	"context"
	"math"
	"sync"
	"time"
)

// Shape says what a chain's blocks hold.
type Shape struct {
	EmptyShare  float64 // share of blocks without transactions
	Swing       float64 // how far that share moves either way, over a week and over months
	Garbled     float64 // share of QoS reports with a value that is no number
	Payments    int     // mean payments in a block that has transactions
	BlockEvents int     // events outside transactions, in every block
	Signatures  int     // commit signatures, in every block
	Providers   int
	Bodies      int // distinct block contents; this alone bounds the chain's memory
	// Decodable makes transactions protobuf, addresses Bech32 and commits those of one set of
	// validators, and has the nodes describe all that. Otherwise they only have the right size.
	Decodable bool
}

var (
	// Dense has about 50 payments and 230 KB of replies in every block.
	Dense = Shape{Payments: 50, BlockEvents: 200, Signatures: 100, Providers: 100, Bodies: 128}
	// Sparse is Dense with nine blocks in ten empty.
	Sparse = Shape{EmptyShare: 0.9, Payments: 50, BlockEvents: 200, Signatures: 100, Providers: 100, Bodies: 128}
	// Light has small blocks, a third of them empty, and suits tests.
	Light = Shape{EmptyShare: 0.33, Payments: 5, BlockEvents: 12, Signatures: 2, Providers: 12, Bodies: 48}
)

// ChainOptions describe a chain. Only Tip is required.
type ChainOptions struct {
	Seed      uint64
	ID        string        // default "lava-sim-1"
	Shape     Shape         // default Light
	First     int64         // the genesis height, default 1
	Tip       int64         // the newest height at the start
	BlockTime time.Duration // between the blocks up to Tip, default 15 s
	Pace      time.Duration // between the blocks above Tip, default BlockTime
	TipTime   time.Time     // of block Tip; by default the chain starts when Lava's mainnet did
}

// Chain is a deterministic chain whose tip can move. It is safe for concurrent use.
type Chain struct {
	opts    ChainOptions
	genesis time.Time
	cast    *cast
	bodies  []func() *body // the last one is the empty block
	twin    func() *Chain  // another network, for the OtherChain fault

	// A fork has the blocks of its trunk up to lastShared, and then those of its own seed.
	trunk      *Chain
	lastShared int64
	seed       uint64
	delay      time.Duration // of its own blocks

	mu   sync.Mutex
	head head
}

// head is the tip at one moment.
type head struct {
	height int64
	since  time.Time
	moved  chan struct{} // closed when the tip next moves
}

// NewChain is cheap: block contents are made when first asked for.
func NewChain(opts ChainOptions) *Chain {
	opts.ID = cmp.Or(opts.ID, "lava-sim-1")
	opts.Shape = cmp.Or(opts.Shape, Light)
	opts.First = cmp.Or(opts.First, 1)
	opts.BlockTime = cmp.Or(opts.BlockTime, 15*time.Second)
	opts.Pace = cmp.Or(opts.Pace, opts.BlockTime)

	c := &Chain{
		opts:    opts,
		seed:    opts.Seed,
		genesis: time.Date(2024, 1, 17, 15, 0, 0, 0, time.UTC),
		cast:    newCast(opts.Seed, opts.Shape),
		head:    head{height: opts.Tip, moved: make(chan struct{})},
	}
	if !opts.TipTime.IsZero() {
		c.genesis = opts.TipTime.UTC().Add(-time.Duration(opts.Tip-opts.First) * opts.BlockTime)
	}
	for i := range opts.Shape.Bodies + 1 {
		c.bodies = append(c.bodies, sync.OnceValue(func() *body {
			return newBody(newDice(opts.Seed, uint64(i)+1), c.cast, opts, i < opts.Shape.Bodies)
		}))
	}
	c.twin = sync.OnceValue(func() *Chain {
		other := opts
		other.Seed, other.ID = ^opts.Seed, "other-net-7"
		return NewChain(other)
	})
	return c
}

// Fork returns a chain of the same id that has c's blocks up to lastShared, and other, later
// blocks from there to its own tip. With lastShared at [Chain.First] it is a reset from the same genesis file,
// and below that from another. See [Node.Switch].
func (c *Chain) Fork(lastShared, tip int64) *Chain {
	return &Chain{
		opts: c.opts, genesis: c.genesis, cast: c.cast, bodies: c.bodies, twin: c.twin,
		trunk: c, lastShared: lastShared, seed: c.noise(c.Tip()+tip, saltFork),
		delay: c.delay + time.Duration(max(0, c.Tip()-lastShared)+1)*c.opts.BlockTime,
		head:  head{height: tip, moved: make(chan struct{})},
	}
}

// ID is the chain id.
func (c *Chain) ID() string { return c.opts.ID }

// First is the genesis height.
func (c *Chain) First() int64 { return c.opts.First }

// Tip is the newest height.
func (c *Chain) Tip() int64 { return c.tip().height }

// Advance adds n blocks and returns the new tip.
func (c *Chain) Advance(n int64) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.head.moved)
	c.head = head{height: c.head.height + n, since: time.Now(), moved: make(chan struct{})}
	return c.head.height
}

// Grow adds a block at every Pace until ctx ends.
func (c *Chain) Grow(ctx context.Context) {
	ticker := time.NewTicker(c.opts.Pace)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			c.Advance(1)
		}
	}
}

// TimeOf is the header time of a height, with nanoseconds as on a real chain.
func (c *Chain) TimeOf(height int64) time.Time {
	if c.trunk != nil && height <= c.lastShared {
		return c.trunk.TimeOf(height)
	}
	if height == c.opts.First {
		return c.genesis.Add(c.delay)
	}
	past := min(height, c.opts.Tip)
	age := time.Duration(past-c.opts.First)*c.opts.BlockTime + time.Duration(height-past)*c.opts.Pace
	jitter := c.noise(height, saltTime) % uint64(min(c.opts.BlockTime, c.opts.Pace, time.Second))
	return c.genesis.Add(c.delay + age + time.Duration(jitter))
}

// TxCount is the number of transactions at a height.
func (c *Chain) TxCount(height int64) int { return len(c.bodyAt(height).txs) }

// Prerender makes every reply body of a dialect now, so that a benchmark's
// first run does not pay for it.
func (c *Chain) Prerender(d Dialect) {
	for _, b := range c.bodies {
		b().results[d]()
	}
}

func (c *Chain) tip() head {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.head
}

func (c *Chain) foreign() Ledger { return c.twin() }

func (c *Chain) bodyAt(height int64) *body {
	shape := c.opts.Shape
	if float64(c.noise(height, saltEmpty)>>11)/(1<<53) < c.emptyShare(height) {
		return c.bodies[shape.Bodies]()
	}
	return c.bodies[c.noise(height, saltBody)%uint64(shape.Bodies)]()
}

func (c *Chain) emptyShare(height int64) float64 {
	shape := c.opts.Shape
	if shape.Swing == 0 {
		return shape.EmptyShare
	}
	weeks := 2 * math.Pi * c.TimeOf(height).Sub(c.genesis).Hours() / (7 * 24)
	return shape.EmptyShare + shape.Swing*(math.Sin(weeks)+math.Cos(weeks/9))/2
}

// Salts keep the values drawn for one height independent. A hash takes four.
const (
	saltEmpty = iota * 4
	saltBody
	saltTime
	saltBlockID
	saltParts
	saltCommit
	saltApp
	saltFork
)

// noise is a value fixed by the seed, the height and the salt (SplitMix64's finaliser).
func (c *Chain) noise(height int64, salt uint64) uint64 {
	if c.trunk != nil && height <= c.lastShared {
		return c.trunk.noise(height, salt)
	}
	z := c.seed*0xd1342543de82ef95 + (uint64(height)<<8|salt)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
