package source

import (
	"cmp"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// HintLife is how long a limit learned from an error outranks what the node says of itself.
	// One URL may front several nodes, and nodes are replaced.
	HintLife = 10 * time.Minute
	// tipGrace is how long a node may lack the results of its newest blocks: it shows a block
	// before it has executed it.
	tipGrace = 15 * time.Second
)

// Node is what is known of the node behind an endpoint.
type Node struct {
	Endpoint *fleet.Endpoint
	Kind     Kind
	ChainID  string // "" until it has answered
	// Holds is the heights that it can serve: what it says, less what its errors have shown.
	Holds                    span.Range
	EarliestTime, LatestTime time.Time
	// Tip is the newest block that it had shown at its last poll. It is zero if it failed to
	// show one, and then the end of Holds is only its word.
	Tip      cosmos.Mark
	BatchCap int // calls in one request; 0 if no limit is known
	// Rendered counts the heights whose results it was asked for, and Wasted those of them that
	// came to nothing, so that some node must render them again.
	Rendered, Wasted int64
}

// Serves reports whether the node is of a kind that can serve a filter.
func (n Node) Serves(filter cosmos.Filter) bool { return n.Kind.BlockEvents || !filter.BlockEvents }

// Healthy reports whether the node takes work now.
func (n Node) Healthy() bool {
	state, _, _ := n.Endpoint.State()
	return state == fleet.Healthy
}

// Usable reports whether the node counts as a holder of its heights. One that is away does;
// one that serves another chain, or keeps no results, does not.
func (n Node) Usable() bool {
	_, _, cause := n.Endpoint.State()
	return n.ChainID != "" && (cause == nil || cause.Class != fleet.WrongChain && cause.Class != fleet.Unusable)
}

type node struct {
	*fleet.Endpoint
	kind     Kind
	reader   Reader
	encoding Encoding
	changed  func() // reports a change in what the node holds

	sizer            sizer
	checks           hashChecks
	weights          *knownWeights
	sets             validatorSets
	rendered, wasted atomic.Int64
	warnOfFalseTip   sync.Once
	setAside         atomic.Pointer[string] // the reason; nil for a node that may work

	mu         sync.Mutex
	status     Status
	advancedAt time.Time // when its latest height last rose
	floor      floor
	probing    probing
}

func (n *node) lastStatus() Status {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.status
}

func (n *node) describe() Node {
	_, callCap := n.sizer.limits()
	n.mu.Lock()
	defer n.mu.Unlock()
	known := Node{
		Endpoint:     n.Endpoint,
		Kind:         n.kind,
		ChainID:      n.status.ChainID,
		Holds:        span.Range{From: max(1, n.status.Earliest), To: n.status.Latest},
		EarliestTime: n.status.EarliestTime,
		LatestTime:   n.status.LatestTime,
		Tip:          n.status.Tip,
		BatchCap:     callCap,
		Rendered:     n.rendered.Load(),
		Wasted:       n.wasted.Load(),
	}
	if lowest := n.floor.lowest(n.status.Earliest); lowest != known.Holds.From {
		known.Holds.From = lowest
		known.EarliestTime = time.Time{}
	}
	if !n.checks.links.isOn() {
		known.Tip.Parent = cosmos.Hash{}
	}
	return known
}

// update changes what is known of the node's heights. change runs under the node's lock.
func (n *node) update(change func()) {
	before := n.describe()
	n.mu.Lock()
	change()
	if n.status.Latest > before.Holds.To {
		n.advancedAt = time.Now()
	}
	n.mu.Unlock()
	after := n.describe()
	if after.Holds != before.Holds || after.ChainID != before.ChainID || (after.Tip.Height == 0) != (before.Tip.Height == 0) {
		n.changed()
	}
}

// served learns from a batch whose blocks are whole.
func (n *node) served(batch *Batch) {
	var used int64
	for _, has := range batch.filled {
		if has.results {
			used++
		}
	}
	n.rendered.Add(max(used, batch.resultsAsked))
	n.wasted.Add(max(0, batch.resultsAsked-used))
	n.sizer.batchServed(sum(batch.weights()), batch.memory.kept, batch.slowest)
	n.chooseControl(batch)
}

// waste counts the node's work on a batch that is not delivered.
func (n *node) waste(batch *Batch) {
	n.rendered.Add(batch.resultsAsked)
	n.wasted.Add(batch.resultsAsked)
}

// learn takes what a failure to serve heights says of the node, and returns the error to report.
func (n *node) learn(heights span.Range, err error) error {
	said, class := hintOf(err), fleet.ClassOf(err)
	switch {
	case said.kind == lowestHeight:
		n.update(func() { n.floor.raise(heights.From) })
	case class == fleet.Behind:
		// This holds until the next poll.
		n.update(func() { n.status.Latest = min(n.status.Latest, heights.To-1, cmp.Or(said.number, math.MaxInt64)) })
	case said.kind == missingResults && n.justReached(said.number):
		return fleet.Faultf(fleet.Behind, "has not yet executed height %d", said.number)
	case heights.Len() == 1 && class.CanBeItemsFault():
		n.suspect(heights.From)
	}
	return err
}

func (n *node) justReached(height int64) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return !n.kind.Local && height >= n.status.Latest-1 && time.Since(n.advancedAt) < tipGrace
}
