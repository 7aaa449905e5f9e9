package sdk

import (
	"context"
	"strconv"

	"github.com/basalt-indexer/basalt/internal/blocks/cosmos"
	"github.com/basalt-indexer/basalt/internal/blocks/source"
	"github.com/basalt-indexer/basalt/internal/fleet"
)

// pageSizes begin with the most transactions that the search returns at once. Each divides the
// one before, so a search can go on in smaller pages from wherever it is.
var pageSizes = []int{100, 50, 25, 5, 1}

// foundTx is one transaction in a page of the search.
type foundTx struct {
	height int64
	hash   cosmos.Hash
	result cosmos.TxResult
	events cosmos.EventList
	// lacksEvents is for nodes before SDK 0.42.11, whose search leaves them out.
	lacksEvents bool
}

func searchFilter(height int64) string { return "tx.height=" + strconv.FormatInt(height, 10) }

// results finds every transaction of a block. The index behind the search may lag or have gaps,
// so the block's own list of transactions is the measure.
func (r *reader) results(ctx context.Context, batch *source.Batch, height int64) error {
	block := batch.Block(height)
	txWeight := int64(batch.Weight(height) / max(1, len(block.Txs)))
	weightOf := func(size int) int64 { return txWeight * int64(min(size, len(block.Txs))) }
	batch.CountResults(1)
	var found []foundTx
	for sizes := pageSizes; ; {
		limit := r.pageWeight.Load()
		for len(sizes) > 1 && limit > 0 && weightOf(sizes[0]) > limit {
			sizes = sizes[1:]
		}
		size := sizes[0]
		page, err := r.search(ctx, batch, height, len(found)/size, size)
		if fleet.ClassOf(err) == fleet.TooLarge && min(size, len(block.Txs)) > 1 {
			r.pageWeight.Store(max(1, weightOf(size)/2))
			sizes = sizes[1:]
			continue
		}
		if err != nil {
			return err
		}
		found = append(found, page...)
		if len(page) < size || len(found) >= len(block.Txs) {
			break
		}
	}
	results, err := inBlockOrder(block, found)
	if err != nil {
		return err
	}
	return batch.SetResults(results)
}

// inBlockOrder checks that the search found the block's transactions and no others, and joins them.
func inBlockOrder(block *cosmos.Block, found []foundTx) (*cosmos.Results, error) {
	awaited := make(map[cosmos.Hash]int, len(block.Txs))
	for position, tx := range block.Txs {
		awaited[tx.Hash] = position
	}
	ordered := make([]foundTx, len(block.Txs))
	for _, tx := range found {
		position, ok := awaited[tx.hash]
		switch {
		case tx.height != block.Height:
			return nil, source.BadReplyf("the search for height %d gave a transaction of height %d", block.Height, tx.height)
		case !ok:
			return nil, source.BadReplyf("the search for height %d gave transaction %v, which the block lacks or which came already", tx.height, tx.hash)
		case tx.lacksEvents:
			return nil, fleet.Faultf(fleet.Unusable, "this node's search gives no events; use its RPC port")
		}
		delete(awaited, tx.hash)
		ordered[position] = tx
	}
	if len(found) < len(block.Txs) {
		return nil, source.WrongCount(block, len(found))
	}
	results := &cosmos.Results{Height: block.Height}
	for position, tx := range ordered {
		for _, event := range cosmos.Renumber(tx.events.Kept, results.InTxs.Count) {
			event.Tx = int32(position)
			results.InTxs.Kept = append(results.InTxs.Kept, event)
		}
		results.InTxs.Count += tx.events.Count
		results.AddTx(tx.result)
	}
	return results, nil
}

// checkPageLength keeps a node that never ends its page from filling the memory.
func checkPageLength(page []foundTx) error {
	const longestPage = 10_000
	if len(page) > longestPage {
		return source.BadReplyf("a page of the search has more than %d transactions", longestPage)
	}
	return nil
}
