package explore

import (
	"context"
	"slices"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/basalt-indexer/basalt/internal/monitor"
	"github.com/basalt-indexer/basalt/internal/pure/span"
)

// Blocks implements monitor.Explorer.
func (e *Explorer) Blocks(ctx context.Context, after string) (monitor.Page[monitor.BlockSummary], error) {
	return read(ctx, e, func(r reading) (page monitor.Page[monitor.BlockSummary], err error) {
		heights, err := below(after)
		if err != nil {
			return page, err
		}
		if r.keepsUp(chainBlocks) {
			page.Items, err = r.headers(ctx, heights)
		} else {
			page, err = r.tracedBlocks(ctx, heights)
		}
		if len(page.Items) >= pageSize {
			page.Items = page.Items[:pageSize]
			page.Next = strconv.FormatInt(page.Items[pageSize-1].Height, 10)
		}
		return page, err
	})
}

func (r reading) headers(ctx context.Context, heights span.Range) ([]monitor.BlockSummary, error) {
	return pgx.CollectRows(r.query(ctx, `
		SELECT block_height, timestamp, coalesce(upper(encode(hash, 'hex')), ''),
		       coalesce(nullif(left(moniker, $4), ''), upper(encode(proposer, 'hex')), ''), tx_count, coalesce(length(signed), 0), absent
		FROM chain_blocks LEFT JOIN chain_validators ON address = proposer
		WHERE block_height BETWEEN $1 AND $2 ORDER BY block_height DESC LIMIT $3`, heights.From, heights.To, pageSize, cellLength),
		func(row pgx.CollectableRow) (b monitor.BlockSummary, err error) {
			err = row.Scan(&b.Height, &b.Time, &b.Hash, &b.Proposer, &b.Txs, &b.Validators, &b.Absent)
			b.Time = b.Time.UTC()
			return b, err
		})
}

// tracedBlocks lists the blocks that have rows of events.
func (r reading) tracedBlocks(ctx context.Context, heights span.Range) (page monitor.Page[monitor.BlockSummary], err error) {
	traced, err := r.traces(ctx, heights, nil)
	page.Next = traced.Next
	for _, tx := range traced.Items {
		if n := len(page.Items); n == 0 || page.Items[n-1].Height != tx.Height {
			page.Items = append(page.Items, monitor.BlockSummary{Height: tx.Height, Time: tx.Time})
		}
		block := &page.Items[len(page.Items)-1]
		if !tx.OfBlock {
			block.Txs++
		}
		for _, count := range tx.Stored {
			block.Stored = addCount(block.Stored, count)
		}
	}
	return page, err
}

func addCount(counts []monitor.RowCount, more monitor.RowCount) []monitor.RowCount {
	i := slices.IndexFunc(counts, func(c monitor.RowCount) bool { return c.Table == more.Table })
	if i < 0 {
		return append(counts, more)
	}
	counts[i].Rows += more.Rows
	return counts
}

// Block implements monitor.Explorer.
func (e *Explorer) Block(ctx context.Context, height int64) (monitor.Block, error) {
	return read(ctx, e, func(r reading) (block monitor.Block, err error) {
		block.Height = height
		traced, err := r.tracedBlocks(ctx, span.At(height))
		if err != nil {
			return block, err
		}
		if len(traced.Items) > 0 {
			block.BlockSummary = traced.Items[0]
		}
		if r.has(chainBlocks) {
			if err := r.addHeader(ctx, &block); err != nil {
				return block, err
			}
		}
		if !block.Time.IsZero() {
			return block, nil
		}
		return block, r.requireIndexed(ctx, height)
	})
}

func (r reading) addHeader(ctx context.Context, block *monitor.Block) error {
	headers, err := r.headers(ctx, span.At(block.Height))
	if len(headers) == 0 {
		return err
	}
	headers[0].Stored = block.Stored
	block.BlockSummary = headers[0]
	block.Missed, err = pgx.CollectRows(r.query(ctx, `
		SELECT coalesce(nullif(left(moniker, $2), ''), validator) FROM chain_signatures LEFT JOIN chain_validators ON address = decode(validator, 'hex')
		WHERE block_height = $1 AND NOT signed ORDER BY 1`, block.Height, cellLength), pgx.RowTo[string])
	return err
}

// requireIndexed tells a block that made no row from one that was never read.
func (r reading) requireIndexed(ctx context.Context, height int64) error {
	for _, t := range r.all {
		from, err := r.coveredFrom(ctx, t.Handler, height)
		if err != nil || from > 0 {
			return err
		}
	}
	return notFoundf("height %d is not indexed", height)
}

// coveredFrom returns the start of a handler's stored range that holds a height, or 0.
func (r reading) coveredFrom(ctx context.Context, handler string, height int64) (int64, error) {
	return pgx.CollectOneRow(r.query(ctx, `
		SELECT coalesce(max(from_height), 0) FROM (
			SELECT from_height FROM indexer_ranges WHERE handler = $1 AND to_height >= $2 ORDER BY to_height LIMIT 1) AS next
		WHERE from_height <= $2`, handler, height), pgx.RowTo[int64])
}
