// Package sdk reads a node through the Cosmos SDK's block and transaction services, over REST or
// over gRPC. Events come from the node's transaction index, so neither shows a block's own.
package sdk

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// latest stands for the height of the node's newest block.
const latest = 0

// services is the calls that a reader makes, in one spelling.
type services interface {
	block(ctx context.Context, batch *source.Batch, height int64) (cosmos.Header, error)
	nodeInfo(ctx context.Context, batch *source.Batch) (nodeInfo, error)
	// search returns a page of the transactions at a height. The first page is number 0.
	search(ctx context.Context, batch *source.Batch, height int64, page, pageSize int) ([]foundTx, error)
	// validatorPage returns a page of the validator set of a height. The first is number 0.
	validatorPage(ctx context.Context, batch *source.Batch, height int64, page int) ([]cosmos.Address, error)
	source.StakingReader
}

type nodeInfo struct {
	Version source.Version `json:"version"`
	Other   struct {
		TxIndex string `json:"tx_index"`
	} `json:"other"`
}

type reader struct {
	services
	// pageWeight is the most bytes of transactions to ask for at once, since more made a reply
	// too large for the node. It is 0 until one was.
	pageWeight atomic.Int64
}

// Status implements source.Reader. The first time it also reads the version, and asks for block 1,
// since only that error tells the lowest height.
func (r *reader) Status(ctx context.Context, scratch *source.Batch, last source.Status) (source.Status, error) {
	newest, err := r.block(ctx, scratch, latest)
	if err != nil {
		return source.Status{}, err
	}
	now := last
	now.ChainID = newest.ChainID
	now.Latest = newest.Height
	now.LatestTime = newest.Time
	now.Tip = cosmos.Mark{Height: newest.Height, Time: newest.Time, Links: newest.Links}
	if last.ChainID == newest.ChainID {
		return now, nil
	}
	// Neither answer is needed to index, so errors are passed over: later ones tell the same.
	info, _ := r.nodeInfo(ctx, scratch)
	if info.Other.TxIndex == "off" {
		return source.Status{}, source.Classify("transaction indexing is disabled", fleet.Unusable)
	}
	first, err := r.block(ctx, scratch, 1)
	now.Version = info.Version
	now.Earliest = cmp.Or(source.LowestHeight(err), 1)
	now.EarliestTime = first.Time
	return now, ctx.Err()
}

// Read implements source.Reader. It reads the blocks first, which is cheap and tells how many of
// them make a batch, and then searches for their transactions' results.
func (r *reader) Read(ctx context.Context, batch *source.Batch) error {
	var failure error
	for height := batch.Heights.From; height <= batch.Heights.To && failure == nil; height++ {
		failure = r.header(ctx, batch, height)
		batch.Trim()
	}
	if !source.CanAskAgain(failure) {
		return failure
	}
	for height := batch.Heights.From; height <= batch.Heights.To && !batch.Needs(source.HeaderPart, height); height++ {
		if !batch.Needs(source.ResultsPart, height) {
			continue
		}
		if err := r.results(ctx, batch, height); err != nil {
			return err
		}
		if batch.Full() {
			batch.EndAt(height)
		}
	}
	return failure
}

func (r *reader) header(ctx context.Context, batch *source.Batch, height int64) error {
	header, err := r.block(ctx, batch, height)
	switch {
	case err != nil:
		return err
	case header.Height == 0:
		return source.BadReplyf("an answer is hollow: it names no height")
	case header.Height != height:
		return source.BadReplyf("asked for height %d and got height %d", height, header.Height)
	}
	return batch.SetHeader(header)
}
