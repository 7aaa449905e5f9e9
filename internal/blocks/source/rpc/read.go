// Package rpc reads a node through CometBFT's JSON-RPC.
package rpc

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/blocks/source/fromjson"
	"github.com/basalt-indexer/basalt/internal/fleet"
	"github.com/basalt-indexer/basalt/internal/pure/jsonscan"
)

// Kind is CometBFT's JSON-RPC.
var Kind = source.Kind{
	Name:          "rpc",
	Cost:          1,
	BlockEvents:   true,
	HeadersAtOnce: headersPerCall,
	NewReader:     func(e *fleet.Endpoint) source.Reader { return &reader{endpoint: e} },
}

type reader struct {
	endpoint   *fleet.Endpoint
	blockchain blockchainHealth

	byGET       atomic.Bool // calls take the GET form
	postRefused atomic.Bool // a proxy has plainly refused POST, so no poll tries it
	postServed  atomic.Bool // some POST has succeeded
}

// Status implements source.Reader.
func (r *reader) Status(ctx context.Context, scratch *source.Batch, _ source.Status) (source.Status, error) {
	var wire struct {
		NodeInfo struct {
			Network string         `json:"network"`
			Version source.Version `json:"version"`
		} `json:"node_info"`
		SyncInfo struct {
			Earliest     int64     `json:"earliest_block_height,string"`
			EarliestTime time.Time `json:"earliest_block_time"`
			Latest       int64     `json:"latest_block_height,string"`
			LatestTime   time.Time `json:"latest_block_time"`
			LatestHash   string    `json:"latest_block_hash"`
		} `json:"sync_info"`
	}
	err := r.sendInEitherForm(ctx, scratch, call{method: methodStatus}, func(d *fromjson.Decoder) { jsonscan.Decode(d.Scanner, &wire) })
	return source.Status{
		ChainID:      wire.NodeInfo.Network,
		Version:      wire.NodeInfo.Version,
		Earliest:     wire.SyncInfo.Earliest,
		EarliestTime: wire.SyncInfo.EarliestTime,
		Latest:       wire.SyncInfo.Latest,
		LatestTime:   wire.SyncInfo.LatestTime,
		LatestHash:   wire.SyncInfo.LatestHash,
	}, err
}

// Read implements source.Reader. It asks for as little as it can: headers for every height,
// results where an event may be, and the transactions only where a wanted event needs a hash.
func (r *reader) Read(ctx context.Context, batch *source.Batch) error {
	if err := r.headers(ctx, batch); err != nil {
		return err
	}
	batch.Trim()
	failure := r.results(ctx, batch)
	if lacking := batch.Needing(source.ResultsPart); len(lacking) > 0 {
		if lacking[0] == batch.Heights.From || !source.CanAskAgain(failure) {
			return failure
		}
		// The results that came are the dear part, so their blocks are made whole.
		return cmp.Or(r.blocks(ctx, batch, below(lacking[0], batch.Needing(source.HashesPart))), failure)
	}
	if failure != nil {
		return failure
	}
	return r.blocks(ctx, batch, batch.Needing(source.HashesPart))
}

// below returns the leading heights that are lower than limit.
func below(limit int64, heights []int64) []int64 {
	for i, height := range heights {
		if height >= limit {
			return heights[:i]
		}
	}
	return heights
}

func (r *reader) blocks(ctx context.Context, batch *source.Batch, heights []int64) error {
	awaited := newAwaited(heights)
	return r.sendAll(ctx, batch, callsAt(batch, methodBlock, heights), func(d *fromjson.Decoder) {
		header := d.Block()
		awaited.arrive(d, header.Height)
		if d.Err() == nil {
			d.Check(batch.SetHeader(header))
		}
	})
}

func (r *reader) results(ctx context.Context, batch *source.Batch) error {
	heights := batch.Needing(source.ResultsPart)
	awaited := newAwaited(heights)
	return r.sendAll(ctx, batch, callsAt(batch, methodResults, heights), func(d *fromjson.Decoder) {
		results := d.Results()
		awaited.arrive(d, results.Height)
		if d.Err() == nil {
			d.Check(batch.SetResults(results))
		}
	})
}

// awaited is the heights that were asked for and have not come.
type awaited map[int64]bool

func newAwaited(heights []int64) awaited {
	a := make(awaited, len(heights))
	for _, height := range heights {
		a[height] = true
	}
	return a
}

// arrive ticks off a height, and fails the reply if it was not awaited.
func (a awaited) arrive(d *fromjson.Decoder, height int64) {
	switch {
	case d.Err() != nil:
		return
	case height == 0:
		d.Failf("an answer is hollow: it names no height")
	case !a[height]:
		d.Failf("an answer is for height %d, in place of one that was asked for", height)
	}
	delete(a, height)
}
