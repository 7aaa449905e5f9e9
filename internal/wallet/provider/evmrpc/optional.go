package evmrpc

import (
	"context"
	"errors"
	"net/http"
	"sort"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/wallet/provider/wire"
)

const (
	// A node's refusal is believed for this long: one that lacks a method, and one that lacks old blocks.
	unsupportedFor, prunedFor = time.Hour, 10 * time.Minute
	// maxMisses is how many depths a method may fail at, with no success between, before it counts as lacking.
	maxMisses = 3
)

// errLacking means that the node does not offer a method, or not for that block.
var errLacking = errors.New("the node does not offer this")

// optional is a method that a node may lack, wholly or for old blocks. It
// remembers a refusal, so that the node is not asked again and again.
type optional struct {
	// probe, if set, is a cheap request with which to find out exactly how far back the method works.
	probe func(ctx context.Context, block int64) error

	trial sync.Mutex // held while a method that has never worked is tried

	mu     sync.Mutex
	worked bool
	misses int
	reach  int64 // how many of the newest blocks it works for
	until  time.Time
}

// oldest returns the first block that the method is worth asking about.
func (o *optional) oldest(head int64) int64 {
	o.mu.Lock()
	defer o.mu.Unlock()
	if time.Now().After(o.until) {
		return 0
	}
	return head - o.reach + 1
}

func (o *optional) hasWorked() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.worked
}

// try runs a request about a block, unless the node is known to refuse it. The
// error is errLacking for a refusal by a node that is otherwise up.
func try[T any](ctx context.Context, a *api, o *optional, block int64, request func() (T, error)) (result T, err error) {
	if !o.hasWorked() {
		o.trial.Lock()
		defer o.trial.Unlock()
	}
	if head := a.head.Load(); min(block, head) < o.oldest(head) {
		return result, errLacking
	}
	result, err = request()
	if isRefusal(err) && !isUnsupported(err) && fleet.ClassOf(err) != fleet.Pruned {
		result, err = request() // it gave no reason, so it may pass
	}
	if !isRefusal(err) {
		if err == nil {
			o.succeed()
		}
		return result, err
	}
	if _, down := a.Head(ctx); down != nil {
		return result, down
	}
	o.refuse(ctx, max(a.head.Load(), block), block, err)
	return result, errLacking
}

func (o *optional) succeed() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.worked = true
	o.misses = 0
}

// refuse records how far back the method works, now that it has failed for a block.
func (o *optional) refuse(ctx context.Context, head, block int64, err error) {
	reach, lasting := (head-block)/2, prunedFor
	switch {
	case isUnsupported(err):
		reach, lasting = 0, unsupportedFor
	case o.probe != nil:
		reach = int64(sort.Search(int(head-block), func(depth int) bool { return isRefusal(o.probe(ctx, head-int64(depth))) }))
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if fleet.ClassOf(err) != fleet.Pruned {
		o.misses++
	}
	o.reach = reach
	if o.misses >= maxMisses {
		o.reach = 0
	}
	o.until = time.Now().Add(lasting)
}

// isRefusal reports whether an error can be about the method, as opposed to the node or the moment.
func isRefusal(err error) bool {
	switch fleet.ClassOf(err) {
	case "", fleet.Network, fleet.Overtaken, fleet.Behind, fleet.WrongChain:
		return false
	case fleet.RateLimited:
		return isUnsupported(err)
	}
	return true
}

// isUnsupported reports whether a refusal says that the method is off, or is not in the plan.
func isUnsupported(err error) bool {
	switch fleet.ClassOf(err) {
	case fleet.Unsupported, fleet.Rejected, fleet.Unusable:
		return true
	case fleet.RateLimited:
		fault, _ := errors.AsType[*fleet.Fault](err)
		return fault.Status == http.StatusPaymentRequired
	case fleet.ServerError:
		said := err.Error()
		return wire.Mentions(said, "method", "trace_", "debug_") && wire.Mentions(said,
			"not available", "not supported", "unsupported", "not allowed", "not found", "not exist", "disabled", "whitelist", "upgrade")
	}
	return false
}
