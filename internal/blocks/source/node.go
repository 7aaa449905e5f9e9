package cosmos

import (
	"cmp"
	"math"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/span"
)

// The kinds of endpoint.
const (
	KindRPC  = "rpc"
	KindREST = "rest"
)

const (
	// lessonLife is how long a limit learned from an error outranks what the node says of itself.
	// One URL may front several nodes, and nodes are replaced.
	lessonLife = 10 * time.Minute
	// tipGrace is how long a node may lack the results of its newest blocks: it shows a block
	// before it has executed it.
	tipGrace = 15 * time.Second
	// regrowAfter is how many requests in a row must succeed before a shrunken batch grows.
	regrowAfter = 32
	// After metasStrikes failures in a row, a node is read without blockchain for metasPause.
	metasStrikes, metasPause = 3, 20 * time.Second
)

// NodeInfo is what is known of the node behind an endpoint.
type NodeInfo struct {
	Endpoint *fleet.Endpoint
	ChainID  string // "" until it has answered
	Version  string
	// Holds is the heights that it can serve: what it says, less what its errors have shown.
	Holds                    span.Range
	EarliestTime, LatestTime time.Time
	BatchCap                 int // calls in one request; 0 if no limit is known
}

// Serves reports whether the node is of a kind that can serve a filter.
func (n NodeInfo) Serves(filter Filter) bool {
	return !filter.BlockEvents || n.Endpoint.Kind() != KindREST
}

// Usable reports whether the node counts as a holder of its heights. One that is away does;
// one that serves another chain, or keeps no results, does not.
func (n NodeInfo) Usable() bool {
	_, _, cause := n.Endpoint.State()
	return n.ChainID != "" && (cause == nil || cause.Class != fleet.WrongChain && cause.Class != fleet.Unusable)
}

type node struct {
	*fleet.Endpoint
	encoding Encoding
	changed  func() // reports a change in what the node holds

	mu         sync.Mutex
	status     status
	advancedAt time.Time // when its latest height last rose
	floor      int64     // its lowest height, from an error
	floorAt    time.Time

	statedCap int // calls in a request, from an error that names the limit
	shrunkCap int // the same, from requests that were cut off
	cutSize   int // of a request that was cut off, until one as large succeeds
	successes int

	metasFailures int       // calls of blockchain in a row
	metasShunned  time.Time // until when it is not called

	control  control
	failed   []rpcMethod // since the last probe
	suspects []int64     // heights that it has lately failed to serve alone
}

func (n *node) info() NodeInfo {
	n.mu.Lock()
	defer n.mu.Unlock()
	info := NodeInfo{
		Endpoint: n.Endpoint, ChainID: n.status.chainID, Version: n.status.version, BatchCap: n.statedCap,
		Holds:        span.Range{From: max(1, n.status.earliest), To: n.status.latest},
		EarliestTime: n.status.earliestTime, LatestTime: n.status.latestTime,
	}
	if n.floor > info.Holds.From && time.Since(n.floorAt) < lessonLife {
		info.Holds.From, info.EarliestTime = n.floor, time.Time{}
	}
	return info
}

// update changes what is known of the node's heights.
func (n *node) update(change func()) {
	before := n.info()
	n.mu.Lock()
	if change(); n.status.latest > before.Holds.To {
		n.advancedAt = time.Now()
	}
	n.mu.Unlock()
	if after := n.info(); after.Holds != before.Holds || after.ChainID != before.ChainID {
		n.changed()
	}
}

// learn takes what a failed fetch of heights says of the node, and returns the error to report.
func (n *node) learn(heights span.Range, err error) error {
	l, class := lessonOf(err), fleet.ClassOf(err)
	switch {
	case l.kind == lowestHeight:
		n.update(func() { n.floor, n.floorAt = max(l.number, heights.From+1), time.Now() })
	case class == fleet.Behind:
		// It holds until the next poll.
		n.update(func() { n.status.latest = min(n.status.latest, heights.To-1, cmp.Or(l.number, math.MaxInt64)) })
	case l.kind == missingResults && n.justReached(l.number):
		return fleet.Faultf(fleet.Behind, "has not yet executed height %d", l.number)
	case heights.Len() == 1 && class.MayBeTheItems():
		n.mu.Lock()
		defer n.mu.Unlock()
		n.suspects = append(n.suspects[max(0, len(n.suspects)-keptSuspects+1):], heights.From)
	}
	return err
}

func (n *node) justReached(height int64) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return height >= n.status.latest-1 && time.Since(n.advancedAt) < tipGrace
}

func (n *node) callsPerRequest() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return min(cmp.Or(n.statedCap, math.MaxInt), cmp.Or(n.shrunkCap, math.MaxInt))
}

// learnBatchSize takes the outcome of a request of size calls, and reports whether the same
// calls should be sent again at once, fewer at a time.
func (n *node) learnBatchSize(size int, err error) (again bool) {
	l, class := lessonOf(err), fleet.ClassOf(err)
	n.mu.Lock()
	defer n.mu.Unlock()
	switch {
	case err == nil:
		if size >= n.cutSize {
			n.cutSize = 0
		}
		if n.successes++; n.shrunkCap > 0 && size == n.shrunkCap && n.successes >= regrowAfter {
			n.shrunkCap, n.successes = size+max(1, size/2), 0
		}
	case size == 1:
	case l.kind == batchCap:
		n.statedCap = size / 2
		if l.number > 0 && l.number < int64(size) {
			n.statedCap = int(l.number)
		}
		return true
	case class == fleet.Cut || class == fleet.Timeout || class == fleet.TooLarge:
		// A node builds a batch's whole reply within one write timeout. One cut may be chance,
		// and smaller batches mean more requests for a flaky node to spoil.
		if class == fleet.Cut && n.cutSize == 0 {
			n.cutSize = size
			break
		}
		n.shrunkCap, n.successes, n.cutSize = size/2, 0, 0
	}
	return false
}

func (n *node) triesMetas() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Now().After(n.metasShunned)
}

// learnMetas takes the outcome of a call of blockchain, and reports whether to go on to block.
// One failure may be chance, and failing over costs less than fetching whole blocks.
func (n *node) learnMetas(err error) (goOn bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	switch fleet.ClassOf(err) {
	case "":
		n.metasFailures = 0
		return err == nil
	case fleet.Unsupported:
		return true
	case fleet.Rejected, fleet.ServerError, fleet.BadReply, fleet.Cut, fleet.Timeout:
		n.metasFailures++
		return n.metasFailures >= metasStrikes
	default:
		return false
	}
}

// shunMetas leaves blockchain alone for a while, after block has served what it refused.
func (n *node) shunMetas(refusal error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	pause := metasPause
	if fleet.ClassOf(refusal) == fleet.Unsupported {
		pause = lessonLife
	}
	n.metasShunned = time.Now().Add(pause)
}
