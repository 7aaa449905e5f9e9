package source

import (
	"context"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// A refusal costs a node nothing, so one is repeated this often, and at most for this long, before
// it is believed. The mixed ones are for a URL that has shown itself to front unlike nodes.
const (
	refusalsToBelieve, mixedRefusalsToBelieve = 24, 100
	timeToBelieve, mixedTimeToBelieve         = 1500 * time.Millisecond, 15 * time.Second
)

// floor is what a node's errors have shown of its lowest height. One URL may front several nodes,
// some of them pruned, so neither one refusal nor one status proves that a height cannot be had.
// It is guarded by the node's lock.
type floor struct {
	// The refusals in a row, since when, and the lowest height that any of them named.
	refusals int
	since    time.Time
	named    int64

	believedAt time.Time // when refusals last bore the node out
	mixedAt    time.Time // when it last served what it had refused, or its status had ruled out

	height   int64 // learned from believed refusals
	raisedAt time.Time
}

func isRecent(at time.Time) bool { return time.Since(at) < HintLife }

// lowest returns the node's lowest height, given the one in its status.
func (f *floor) lowest(stated int64) int64 {
	if isRecent(f.mixedAt) {
		stated = 1
	}
	if isRecent(f.raisedAt) {
		return max(stated, f.height)
	}
	return max(stated, 1)
}

// raise takes it that the node lacks a height, and all below the one that its refusals named.
func (f *floor) raise(refused int64) {
	f.height = max(f.named, refused+1)
	f.raisedAt = time.Now()
}

// noteRefusal takes a refusal of blocks from a height on, which named the node's lowest, and
// reports whether the same request should be made again.
func (n *node) noteRefusal(from, named int64) (again bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	f := &n.floor
	mixed := isRecent(f.mixedAt)
	if f.refusals == 0 {
		f.since = time.Now()
		f.named = named
	}
	f.refusals++
	f.named = min(f.named, named)
	enough, longEnough := refusalsToBelieve, timeToBelieve
	if mixed {
		enough, longEnough = mixedRefusalsToBelieve, mixedTimeToBelieve
	}
	switch {
	case !mixed && isRecent(f.believedAt), from < f.height && isRecent(f.raisedAt):
	case f.refusals < enough && time.Since(f.since) < longEnough:
		return true
	default:
		f.believedAt = time.Now()
	}
	f.refusals = 0
	return false
}

// endDoubt takes the last outcome of a request that was made again after a refusal.
func (n *node) endDoubt(served bool) {
	n.update(func() {
		n.floor.refusals = 0
		if served {
			n.floor.mixedAt = time.Now()
		}
	})
}

// testEarliest asks for the block below the earliest that a status names, unless that was lately
// put to the test. If it comes, the status was that of one node among unlike ones.
func (p *Pool) testEarliest(ctx context.Context, n *node, earliest int64) {
	n.mu.Lock()
	untested := !isRecent(n.floor.believedAt) && !isRecent(n.floor.mixedAt)
	n.mu.Unlock()
	if earliest <= 1 || !untested || n.kind.Local {
		return
	}
	ctx, cancel := context.WithTimeout(fleet.Quiet(ctx), statusTimeout)
	defer cancel()
	_, err := p.readAside(ctx, n, span.At(earliest-1), cosmos.Filter{TxHashes: true})
	n.mu.Lock()
	defer n.mu.Unlock()
	if err == nil {
		n.floor.mixedAt = time.Now()
	} else {
		n.floor.believedAt = time.Now()
	}
}
