package rpc

import (
	"context"
	"sync"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

const (
	// headersPerCall is the most that the blockchain method returns; it drops the rest in silence.
	headersPerCall = 20
	// After this many failures of blockchain in a row, a node is read without it for a pause.
	blockchainFailures = 3
	blockchainPause    = 20 * time.Second
)

// headers gives every block its header and its size. What blockchain does not give comes from
// block, whose errors also say why a height is missing.
func (r *reader) headers(ctx context.Context, batch *source.Batch) error {
	var refusal error
	// Where every block must be asked for anyway, it brings its own header.
	if !batch.Filter.TxHashes && r.blockchain.inUse() {
		refusal = r.askBlockchainAndAnchor(ctx, batch)
		goOn := r.blockchain.record(refusal)
		if !goOn {
			return refusal
		}
	}
	err := r.blocks(ctx, batch, batch.Needing(source.HeaderPart))
	if err == nil && refusal != nil {
		r.blockchain.pause(refusal)
	}
	return err
}

// askBlockchainAndAnchor also asks for the anchor, but not beside a lone height: that may be on
// trial, so no fault of another may fail it.
func (r *reader) askBlockchainAndAnchor(ctx context.Context, batch *source.Batch) error {
	if anchor := batch.WantsAnchor(); anchor > 0 && batch.Heights.Len() > 1 {
		err := r.askBlockchain(ctx, batch, anchor)
		if class := fleet.ClassOf(err); class != fleet.Unsupported && class != fleet.Behind && class != fleet.Pruned {
			return err
		}
	}
	return r.askBlockchain(ctx, batch, 0)
}

func (r *reader) askBlockchain(ctx context.Context, batch *source.Batch, anchor int64) error {
	wanted := batch.Heights
	if batch.WantsNext() && wanted.Len() > 1 {
		wanted.To++
	}
	var calls []call
	for rest := wanted; !rest.Empty(); rest.From += headersPerCall {
		calls = append(calls, call{method: methodHeaders, heights: rest.Head(headersPerCall), weight: source.LeastWeight})
	}
	if anchor > 0 && !wanted.Contains(anchor) {
		calls = append(calls, call{method: methodHeaders, heights: span.At(anchor), weight: source.LeastWeight})
	}
	return r.sendAll(ctx, batch, calls, func(d *fromjson.Decoder) {
		d.Headers(func(h cosmos.Header) {
			isAnchor := anchor > 0 && h.Height == anchor
			if isAnchor {
				batch.SetAnchor(h)
			}
			if h.Height == wanted.To && h.Height > batch.Heights.To {
				batch.SetNext(h)
			} else if !isAnchor {
				d.Check(batch.SetHeader(h))
			}
		})
	})
}

// blockchainHealth says whether a node's blockchain method is worth calling. Some gateways lack it.
type blockchainHealth struct {
	mu          sync.Mutex
	failures    int // in a row
	pausedUntil time.Time
}

func (h *blockchainHealth) inUse() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return time.Now().After(h.pausedUntil)
}

// record takes the outcome of a call, and reports whether to go on to block. One failure may be
// chance, and failing over costs less than fetching whole blocks.
func (h *blockchainHealth) record(err error) (goOn bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch fleet.ClassOf(err) {
	case "":
		h.failures = 0
		return err == nil
	case fleet.Unsupported:
		return true
	case fleet.Rejected, fleet.ServerError, fleet.BadReply, fleet.Cut, fleet.Timeout, fleet.TooLarge:
		h.failures++
		return h.failures >= blockchainFailures
	default:
		return false
	}
}

// pause leaves the method alone for a while, after block has served what it refused.
func (h *blockchainHealth) pause(refusal error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	length := blockchainPause
	if fleet.ClassOf(refusal) == fleet.Unsupported {
		length = source.HintLife
	}
	h.pausedUntil = time.Now().Add(length)
}
